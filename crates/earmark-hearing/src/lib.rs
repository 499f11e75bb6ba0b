#![doc = include_str!("../README.md")]

mod bands;
mod cues;
mod distance;
mod listener;
mod scoring;

pub use bands::auditory_gain;
pub use cues::Cues;
pub use distance::Distance;
pub use earmark_head::{Direction, Head, Measurements};
pub use listener::Listener;
pub use ndarray;
pub use scoring::Errors;

/// Why some responses cannot be listened to.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The responses are too long.
    #[error("expected responses of at most {most} taps, but found {0}", most = cues::MOST_TAPS)]
    Taps(usize),
    /// The rate is too low for the highest auditory band, or beyond belief.
    #[error(
        "the hearing model listens up to 18 kHz, so it needs a rate of {least} to {most} Hz, but \
         found {0} Hz",
        least = cues::RATES_HZ.start(),
        most = cues::RATES_HZ.end()
    )]
    Rate(f64),
    /// Too few directions, or too small a part of the sphere, to learn a template from.
    #[error(
        "a model listener needs at least {least} directions that come within {reach}° of {share} \
         % of the sphere, but found {directions} that reach {covered_percent:.0} %; use a denser \
         grid",
        least = listener::LEAST_DIRECTIONS,
        reach = listener::REACH_DEG,
        share = listener::LEAST_COVERED_PERCENT
    )]
    SparseGrid {
        /// How many distinct directions there are.
        directions: usize,
        /// The share of the sphere that lies near one of them.
        covered_percent: f64,
    },
    /// There was nothing to score.
    #[error(
        "the errors need sounds from elevations of -30° to 75° that are heard near the median \
         plane and in the right quadrant, but there were none; give directions all round"
    )]
    NoTrials,
    /// Two sets of cues cannot be compared.
    #[error(
        "a distance needs directions that both sets have, within {}°, but there are none",
        distance::TOLERANCE_DEG
    )]
    NoSharedDirections,
    /// The signal processing refused its parameters.
    #[error(transparent)]
    Dsp(#[from] earmark_dsp::Error),
}
