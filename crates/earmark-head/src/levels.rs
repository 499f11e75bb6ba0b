//! A head's levels and ITD on a grid of the caller's choice.

use std::f64::consts::TAU;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use earmark_dsp::{Complex64, Itd, amplitude_to_db, bin_frequencies_hz, powers_to_db};
use earmark_sofa::Direction;
use ndarray::{Array2, Array3, ArrayView2, Axis, aview1, s, stack};

use crate::{Head, Kriging};

/// A response has begun where it comes within 20 dB of its peak...
const ONSET_SHARE: f64 = 0.1;
/// ...and is kept from this long before.
const LEAD_S: f64 = 0.001;
/// So many measurements show where a head's responses begin.
const PROBES: usize = 32;
/// Nothing above this counts in the ITD, which is looked for at these lags.
const ITD_BAND_HZ: f64 = 3_000.0;
const LAG_STEP_S: f64 = 0.000_04;
const LAGS: usize = 71;
/// The weights of this many grids are kept, which is more than a lab has unless each person has one.
const REMEMBERED: usize = 16;

/// Both ears' levels at some directions. The right ear is mirrored, so that it stands for a left one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Levels {
    /// `[ear, direction, bin]`.
    pub magnitude_db: Array3<f32>,
    /// `[ear, direction]`: false where the value is a guess, far from any measurement.
    pub covered: Array2<bool>,
    /// For each direction, not mirrored, how much later the sound reaches the right ear; NaN if the
    /// head has no ITD, and empty if it was not asked for.
    pub itd_s: Vec<f64>,
}

/// Takes heads to the bins of one rate and length, at one set of directions. Each head is
/// interpolated from its own measurements alone.
#[derive(Debug)]
pub struct Regridding {
    directions: Vec<Direction>,
    rate_hz: f64,
    taps: usize,
    remembered: Mutex<Vec<Arc<Weights>>>,
    mirroring: OnceLock<Kriging>,
}

#[derive(Debug)]
struct Weights {
    known: Vec<Direction>,
    for_each_ear: [OnceLock<Kriging>; 2],
}

impl Regridding {
    /// For the `taps / 2 + 1` bins of responses at `rate_hz`.
    pub fn new(directions: &[Direction], rate_hz: f64, taps: usize) -> Self {
        let (remembered, mirroring) = Default::default();
        Self { directions: directions.to_vec(), rate_hz, taps: taps.max(1), remembered, mirroring }
    }

    /// The head on the grid.
    pub fn of(&self, head: &Head) -> Levels {
        self.with_prior(head, None)
    }

    /// The same, given what its ears are expected to be on the grid, as `[ear, direction, bin]`.
    /// Only the head's departure from that is interpolated, which helps where it is sparse.
    pub fn with_prior(&self, head: &Head, prior_db: Option<&Array3<f32>>) -> Levels {
        let (rows, known): (Vec<_>, Vec<_>) = head.grid().points().iter().copied().unzip();
        let ((spectra, peak_db), step_hz) = (self.spectra(head, &rows), self.step_hz());
        let weights = self.weights(known);
        let [left, right] = [0, 1].map(|ear| {
            let known = || Vec::from_iter(weights.known.iter().map(|&at| [at, at.mirrored()][ear]));
            let kriging =
                weights.for_each_ear[ear].get_or_init(|| Kriging::new(&known(), &self.directions));
            let measured_db = levels_db(spectra.slice(s![ear..;2, ..]));
            let Some(prior_db) = prior_db.map(|both| both.index_axis(Axis(0), ear)) else {
                return (kriging, kriging.levels(measured_db.view(), step_hz));
            };
            let expected_db = Kriging::new(&self.directions, &known()).levels(prior_db, step_hz);
            (kriging, kriging.levels((measured_db - expected_db).view(), step_hz) + prior_db)
        });
        let mut itds_s = self.itds_s(&spectra);
        itds_s.iter_mut().zip(rows).for_each(|(itd_s, row)| *itd_s += head.stated_itd_s(row));
        let mut covered = left.0.covered().chain(right.0.covered());
        Levels {
            magnitude_db: stack![Axis(0), left.1, right.1] + peak_db,
            covered: Array2::from_shape_simple_fn((2, self.directions.len()), || {
                covered.next() == Some(true)
            }),
            itd_s: if head.has_itd {
                left.0.itds(&itds_s)
            } else {
                vec![f64::NAN; self.directions.len()]
            },
        }
    }

    /// `[ear, direction, bin]` with the right ear no longer mirrored. On a symmetric grid that only
    /// changes the order.
    pub fn as_heard(&self, magnitude_db: &Array3<f32>) -> Array3<f32> {
        let images = || Vec::from_iter(self.directions.iter().map(|at| at.mirrored()));
        let mirroring = self.mirroring.get_or_init(|| Kriging::new(&self.directions, &images()));
        let [left, right] = [0, 1].map(|ear| magnitude_db.index_axis(Axis(0), ear));
        stack![Axis(0), left, mirroring.levels(right, self.step_hz())]
    }

    fn step_hz(&self) -> f64 {
        self.rate_hz / self.taps as f64
    }

    fn weights(&self, known: Vec<Direction>) -> Arc<Weights> {
        let mut remembered = self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        let found = remembered
            .iter()
            .position(|weights| weights.known == known)
            .map(|at| remembered.remove(at));
        let weights =
            found.unwrap_or_else(|| Weights { known, for_each_ear: Default::default() }.into());
        remembered.truncate(REMEMBERED);
        remembered.insert(0, weights.clone());
        weights
    }

    /// `[row and ear, bin and part]`: the exact spectra at the grid's bins, each real part followed
    /// by the imaginary one. As in harmonising, a response lasts the common length from its onset.
    /// They are relative to the head's peak, whose level comes with them.
    fn spectra(&self, head: &Head, rows: &[usize]) -> (Array2<f32>, f32) {
        let (mut onset, mut peak) = (usize::MAX, 0.0);
        for &row in rows.iter().step_by(rows.len().div_ceil(PROBES)) {
            let ears = head.responses.index_axis(Axis(0), row);
            let own = ears.fold(0.0, |peak: f64, tap| tap.abs().max(peak));
            let has_begun = |taps: ndarray::ArrayView1<f64>| {
                taps.iter().any(|tap| tap.abs() >= ONSET_SHARE * own)
            };
            onset = onset.min(ears.columns().into_iter().position(has_begun).unwrap_or(0));
            peak = own.max(peak);
        }
        let end = onset + ((LEAD_S + self.step_hz().recip()) * head.rate_hz) as usize;
        let kept = onset.saturating_sub((LEAD_S * head.rate_hz) as usize)..end.min(head.taps());

        // Single precision holds any unit once the peak is one.
        let (mut responses, gain) = (Array2::zeros((2 * rows.len(), kept.len())), peak.recip());
        for (index, mut taps) in responses.outer_iter_mut().enumerate() {
            let own = &head.response(rows[index / 2], index % 2)[kept.clone()];
            taps.zip_mut_with(&aview1(own), |to, tap| *to = (tap * gain) as f32);
        }
        let times_s = Vec::from_iter(kept.map(|tap| tap as f64 / head.rate_hz));
        (
            responses.dot(&waves(&times_s, self.step_hz(), self.taps / 2 + 1)),
            amplitude_to_db(peak) as f32,
        )
    }

    /// As [`Itd`] has them, from the same spectra as the levels.
    fn itds_s(&self, spectra: &Array2<f32>) -> Vec<f64> {
        let mut frequencies_hz = bin_frequencies_hz(self.taps, self.rate_hz);
        frequencies_hz.retain(|&hz| hz < ITD_BAND_HZ);
        let weights = Vec::from_iter(frequencies_hz.iter().map(|&hz| Itd::weight(hz) as f32));
        let cross =
            Array2::from_shape_fn((spectra.nrows() / 2, 2 * weights.len()), |(row, column)| {
                let [left, right] = [0, 1].map(|ear| {
                    [column & !1, column | 1].map(|part| spectra[[2 * row + ear, part]])
                });
                let parts = [
                    right[0] * left[0] + right[1] * left[1],
                    right[1] * left[0] - right[0] * left[1],
                ];
                parts[column % 2] * weights[column / 2] * if column < 2 { 0.5 } else { 1.0 }
            });
        let lag_s = |lag: f64| (lag - (LAGS / 2) as f64) * LAG_STEP_S;
        let lags_s = Vec::from_iter((0..LAGS).map(|lag| lag_s(lag as f64)));
        let correlations =
            cross.dot(&waves(&lags_s, self.step_hz(), weights.len()).t()).mapv(f64::from);
        let peak = |correlation: &[f64]| lag_s(earmark_dsp::peak_position(correlation, f64::abs));
        correlations
            .outer_iter()
            .map(|correlation| peak(correlation.as_slice().unwrap_or_default()))
            .collect()
    }
}

/// `[time, bin and part]` of exp(-2πi f t).
fn waves(times_s: &[f64], step_hz: f64, bins: usize) -> Array2<f32> {
    let mut waves = Array2::zeros((times_s.len(), 2 * bins));
    for (mut row, time_s) in waves.outer_iter_mut().zip(times_s) {
        let (step, mut wave) = (Complex64::cis(-TAU * step_hz * time_s), Complex64::ONE);
        for bin in 0..bins {
            (row[2 * bin], row[2 * bin + 1]) = (wave.re as f32, wave.im as f32);
            wave *= step;
        }
    }
    waves
}

fn levels_db(spectra: ArrayView2<f32>) -> Array2<f32> {
    let mut levels = Array2::zeros((spectra.nrows(), spectra.ncols() / 2));
    for (levels, spectrum) in levels.outer_iter_mut().zip(spectra.outer_iter()) {
        let bins = spectrum.to_slice().unwrap_or_default().as_chunks().0;
        for (power, [real, imaginary]) in
            levels.into_slice().unwrap_or_default().iter_mut().zip(bins)
        {
            *power = real * real + imaginary * imaginary;
        }
    }
    powers_to_db(levels.as_slice_mut().unwrap_or_default());
    levels
}

#[cfg(test)]
mod tests {
    use earmark_sofa::{even_directions, symmetric_directions};

    use super::*;
    use crate::Measurements;

    #[test]
    fn a_click_that_follows_the_direction_gives_its_level_difference_and_itd_at_any_rate() {
        let (known, wanted) = (even_directions(200), symmetric_directions(30));
        let responses = Array3::from_shape_fn((200, 2, 512), |(row, ear, tap)| {
            let nearness = known[row].vector()[1] * [1.0, -1.0][ear];
            let from_middle_s = tap as f64 / 96e3 - 0.002 + 0.000_35 * nearness;
            2_f64.powf(nearness) * (-(from_middle_s / 30e-6).powi(2)).exp()
        });
        let head = Measurements::new(responses, &known, 96e3).check().unwrap();
        let regridding = Regridding::new(&wanted, 44_100.0, 235);
        let levels = regridding.of(&head);
        let heard = regridding.as_heard(&levels.magnitude_db);
        for (index, left) in wanted.iter().map(|at| at.vector()[1]).enumerate() {
            assert!(
                (f64::from(heard[[0, index, 20]] - heard[[1, index, 20]]) - 12.04 * left).abs()
                    < 0.1
            );
            assert!((levels.itd_s[index] - 0.000_7 * left).abs() < 15e-6);
        }
    }
}
