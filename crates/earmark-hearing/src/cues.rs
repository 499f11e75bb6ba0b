//! What a listener can tell of each direction: time and level differences, and both ears' spectra.

use std::ops::RangeInclusive;

use earmark_dsp::{Complex64, EnvelopeItd, Fft, Itd, Resampler, power_to_db};
use earmark_head::{Ctf, Direction, Grid, Head};

use crate::Error;
use crate::bands::{BANDS, Bank};

pub(crate) const MOST_TAPS: usize = 32_768;
pub(crate) const RATES_HZ: RangeInclusive<f64> = 36_000.0..=768_000.0;
/// A listener adapts to nearly any colouration.
const MOST_LIFT_DB: f64 = 60.0;
/// The lowest band rings for about this long.
const LEAST_DURATION_S: f64 = 0.02;
/// What lies above is left out, so that the rate does not matter.
const HIGHEST_HZ: f64 = 22_050.0;
/// The ITD rests on what is below 3 kHz, and is found sooner at a rate from this one up.
const LEAST_ITD_RATE_HZ: f64 = 16_000.0;

/// The cues at each direction of one set of responses.
#[derive(Clone, Debug, PartialEq)]
pub struct Cues(pub(crate) Vec<Cue>);

/// The cues at one direction.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cue {
    pub direction: Direction,
    pub itd_s: f64,
    /// The ITD that the model listens to.
    pub envelope_itd_s: f64,
    pub ild_db: f64,
    /// Each ear's rectified output, which the model listens to.
    pub excitations_db: [[f64; BANDS]; 2],
    /// Each ear's power, always with the common part left in.
    pub levels_db: [[f64; BANDS]; 2],
}

impl Cues {
    /// The cues in the directional part: each ear's mean power over the directions is divided out,
    /// in minimum phase. So a colouration or gain that all directions share costs nothing.
    pub fn of(head: &Head) -> Result<Self, Error> {
        Self::new(head, false)
    }

    /// The cues with the common part left in, as heard by someone who never adapts to it. Only one
    /// gain for both ears is taken out. Compare these with others of their kind only.
    pub fn with_colouration(head: &Head) -> Result<Self, Error> {
        Self::new(head, true)
    }

    fn new(head: &Head, keep_colouration: bool) -> Result<Self, Error> {
        let (taps, rate_hz) = (head.taps(), head.rate_hz);
        if taps > MOST_TAPS {
            return Err(Error::Taps(taps));
        }
        if !RATES_HZ.contains(&rate_hz) {
            return Err(Error::Rate(rate_hz));
        }
        let size = (2 * taps).max((LEAST_DURATION_S * rate_hz) as usize).next_power_of_two();
        let (mut fft, mut bank) =
            (Resampler::new(taps, rate_hz, rate_hz, size)?, Bank::new(size, rate_hz));

        let rows = Vec::from_iter(0..head.rows());
        let ctf = Ctf::of(head, [&rows, &rows], &mut fft);
        let mean_db = ctf.power.iter().flat_map(|power| bank.levels_db(power)).sum::<f64>();
        let gain = earmark_dsp::db_to_amplitude(-mean_db / (2 * BANDS) as f64);
        let filters = match keep_colouration {
            true => ctf.power.map(|power| vec![gain.into(); power.len()]),
            false => ctf.inverse(size / 2, MOST_LIFT_DB),
        };
        let filters = filters.map(|mut filter| {
            filter.iter_mut().skip((HIGHEST_HZ / rate_hz * size as f64) as usize).for_each(|bin| {
                *bin = Complex64::ZERO;
            });
            filter
        });

        let decimation = 1 << ((rate_hz / LEAST_ITD_RATE_HZ) as usize).ilog2();
        let mut slow = Fft::new(size / decimation);
        // The last quarter holds no response, and without it the estimator's FFT is half as long.
        let slow_taps = 3 * slow.size() / 4;
        let slow_hz = rate_hz / decimation as f64;
        let mut itd = Itd::new(slow_taps, slow_hz)?;
        let mut envelope_itd = EnvelopeItd::new(slow_taps, slow_hz)?;
        let mut for_itds = Fft::new(itd.size());

        let cue = |row| {
            let [left, right] = [0, 1].map(|ear| {
                let spectrum = fft.spectrum(head.response(row, ear));
                let power: Vec<_> = spectrum.iter().map(Complex64::norm_sqr).collect();
                let heard: Vec<_> =
                    spectrum.iter().zip(&filters[ear]).map(|(x, h)| x * h).collect();
                Ear {
                    levels_db: bank.levels_db(&power),
                    excitations_db: bank.excitations_db(&heard),
                    energy: heard.iter().map(Complex64::norm_sqr).sum(),
                    slow_spectrum: for_itds.spectrum(&slow.signal(heard)[..slow_taps]).to_vec(),
                }
            });
            let stated_s = head.stated_itd_s(row);
            let (slow_left, slow_right) = (&left.slow_spectrum, &right.slow_spectrum);
            Cue {
                direction: head.direction(row),
                itd_s: itd.seconds_of_spectra(slow_left, slow_right) + stated_s,
                envelope_itd_s: envelope_itd.seconds_of_spectra(slow_left, slow_right) + stated_s,
                ild_db: power_to_db(left.energy) - power_to_db(right.energy),
                excitations_db: [left.excitations_db, right.excitations_db],
                levels_db: [left.levels_db, right.levels_db],
            }
        };
        Ok(Self(rows.into_iter().map(cue).collect()))
    }

    /// The distinct directions, each with its place among the cues.
    pub(crate) fn grid(&self) -> Grid {
        Grid::new(self.0.iter().map(|cue| cue.direction).enumerate())
    }
}

/// What one response gives.
struct Ear {
    levels_db: [f64; BANDS],
    excitations_db: [f64; BANDS],
    energy: f64,
    slow_spectrum: Vec<Complex64>,
}
