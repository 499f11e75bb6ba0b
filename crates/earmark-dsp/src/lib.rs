#![doc = include_str!("../README.md")]

mod band;
mod excess_phase;
mod fade;
mod fft;
mod itd;
mod knots;
mod level;
mod minimum_phase;
mod resample;
mod sphere;
mod synthesis;

pub use band::Band;
pub use excess_phase::ExcessPhase;
pub use fade::fade_out;
pub use fft::{Fft, bin_frequencies_hz};
pub use itd::{EnvelopeItd, Itd, peak_position};
pub use knots::Resolution;
pub use level::{
    amplitude_to_db, db_to_amplitude, db_to_powers, energy, median, power_to_db, powers_to_db, rms,
};
pub use minimum_phase::MinimumPhase;
pub use resample::Resampler;
pub use rustfft::num_complex::Complex64;
pub use sphere::SphereFit;
pub use synthesis::{EvenSpectrum, sections_response};

/// Why some parameters cannot be worked with.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A sampling rate is not a positive number.
    #[error("a sampling rate must be positive, but is {0} Hz")]
    Rate(f64),
    /// A spectrum's bins cannot be turned into a response.
    #[error(
        "a response needs evenly spaced bins from 0 Hz or one step above, but there are {bins} \
         frequencies from {first_hz} to {last_hz} Hz that are not; export the whole spectrum"
    )]
    UnevenBins {
        /// How many bins there are.
        bins: usize,
        /// The first one's frequency.
        first_hz: f64,
        /// The last one's frequency.
        last_hz: f64,
    },
    /// A second-order section has a pole on or outside the unit circle.
    #[error("a second-order section is unstable, so it has no response; fit the filters again")]
    UnstableSection,
    /// A fit over the sphere lacks something, which the text names.
    #[error("a fit over the sphere needs {0}")]
    Sphere(String),
}

fn checked_rate(rate_hz: f64) -> Result<f64, Error> {
    if rate_hz.is_finite() && rate_hz > 0.0 { Ok(rate_hz) } else { Err(Error::Rate(rate_hz)) }
}
