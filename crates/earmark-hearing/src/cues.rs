//! What a listener can tell of each direction: time and level differences, and both ears' spectra.

use std::ops::RangeInclusive;

use earmark_dsp::{Complex64, EnvelopeItd, Fft, Itd, power_to_db};
use earmark_sofa::{Direction, Grid};
use ndarray::{ArrayView2, ArrayView3, s};

use crate::Error;
use crate::bands::{BANDS, Bank};
use crate::common::inverse_filter;

pub(crate) const MOST_TAPS: usize = 32_768;
pub(crate) const RATES_HZ: RangeInclusive<f64> = 36_000.0..=768_000.0;
/// The energy of a sound response, whatever its unit.
const ENERGIES: RangeInclusive<f64> = 1e-60..=1e60;
/// The lowest band rings for about this long.
const LEAST_DURATION_S: f64 = 0.02;
/// What lies above is left out, so that the rate does not matter.
const HIGHEST_HZ: f64 = 22_050.0;
/// The ITD rests on what is below 3 kHz, and is found sooner at a rate from this one up.
const LEAST_ITD_RATE_HZ: f64 = 16_000.0;

/// One person's impulse responses.
#[derive(Clone, Copy, Debug)]
pub struct Responses<'a> {
    /// `[direction, ear, tap]`, the left ear first.
    pub samples: ArrayView3<'a, f64>,
    /// Where each pair of responses comes from.
    pub directions: &'a [Direction],
    /// The sampling rate.
    pub rate_hz: f64,
    /// `[direction, ear]`, or one row for all: a delay that comes before each response, such as
    /// SOFA's `Data.Delay`.
    pub delay_samples: Option<ArrayView2<'a, f64>>,
}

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
    pub fn of(responses: Responses) -> Result<Self, Error> {
        Self::new(responses, false)
    }

    /// The cues with the common part left in, as heard by someone who never adapts to it. Only one
    /// gain for both ears is taken out. Compare these with others of their kind only.
    pub fn with_colouration(responses: Responses) -> Result<Self, Error> {
        Self::new(responses, true)
    }

    fn new(responses: Responses, keep_colouration: bool) -> Result<Self, Error> {
        responses.check()?;
        let Responses { directions, rate_hz, delay_samples, .. } = responses;
        let taps = responses.samples.dim().2;
        let size = (2 * taps).max((LEAST_DURATION_S * rate_hz) as usize).next_power_of_two();
        let (mut fft, mut bank) = (Fft::new(size), Bank::new(size, rate_hz));

        let power = [0, 1].map(|ear| responses.mean_power(ear, &mut fft));
        let mean_db = power.iter().flat_map(|power| bank.levels_db(power)).sum::<f64>();
        let gain = earmark_dsp::db_to_amplitude(-mean_db / (2 * BANDS) as f64);
        let filters = power.map(|power| {
            let mut filter = match keep_colouration {
                true => vec![gain.into(); power.len()],
                false => inverse_filter(&power, taps, &mut fft),
            };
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

        let cue = |(row, &direction)| {
            let [left, right] = [0, 1].map(|ear| {
                let spectrum = responses.spectrum(row, ear, &mut fft);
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
            let stated_s = delay_samples
                .map_or(0.0, |d| d[[row % d.nrows(), 1]] - d[[row % d.nrows(), 0]])
                / rate_hz;
            let (slow_left, slow_right) = (&left.slow_spectrum, &right.slow_spectrum);
            Cue {
                direction,
                itd_s: itd.seconds_of_spectra(slow_left, slow_right) + stated_s,
                envelope_itd_s: envelope_itd.seconds_of_spectra(slow_left, slow_right) + stated_s,
                ild_db: power_to_db(left.energy) - power_to_db(right.energy),
                excitations_db: [left.excitations_db, right.excitations_db],
                levels_db: [left.levels_db, right.levels_db],
            }
        };
        Ok(Self(directions.iter().enumerate().map(cue).collect()))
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

impl Responses<'_> {
    fn check(&self) -> Result<(), Error> {
        let (directions, (rows, ears, taps)) = (self.directions.len(), self.samples.dim());
        if rows != directions || rows == 0 || ears != 2 || !(1..=MOST_TAPS).contains(&taps) {
            return Err(Error::Shape { directions, found: [rows, ears, taps] });
        }
        if !RATES_HZ.contains(&self.rate_hz) {
            return Err(Error::Rate(self.rate_hz));
        }
        let fits = |d: ArrayView2<f64>| {
            [(1, 2), (rows, 2)].contains(&d.dim()) && d.iter().all(|d| d.is_finite())
        };
        if !self.delay_samples.is_none_or(fits) {
            return Err(Error::Delays(directions));
        }
        let unsound = self.samples.rows().into_iter().position(|r| !ENERGIES.contains(&r.dot(&r)));
        unsound.map_or(Ok(()), |index| Err(Error::Unsound(self.directions[index / 2])))
    }

    fn spectrum<'f>(&self, row: usize, ear: usize, fft: &'f mut Fft) -> &'f [Complex64] {
        fft.spectrum(&self.samples.slice(s![row, ear, ..]).to_vec())
    }

    fn mean_power(&self, ear: usize, fft: &mut Fft) -> Vec<f64> {
        let (mut mean, share) = (vec![0.0; fft.size() / 2 + 1], 1.0 / self.directions.len() as f64);
        for row in 0..self.directions.len() {
            let spectrum = self.spectrum(row, ear, fft);
            mean.iter_mut().zip(spectrum).for_each(|(mean, bin)| *mean += share * bin.norm_sqr());
        }
        mean
    }
}
