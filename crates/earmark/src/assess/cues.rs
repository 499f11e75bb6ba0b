//! The personal cues: how each ear's directional pattern differs from its lab's mean.

use earmark_dsp::{db_to_amplitude, power_to_db};
use earmark_features::{Band, Ears};
use earmark_hearing::auditory_gain;
use ndarray::{Array2, Array3, Axis};

use super::views::Views;

const CUE_BAND: Band = Band::new(700.0, 18_000.0);

/// The energy of the cues, and of their change.
#[derive(Default)]
pub(super) struct CuesKept {
    total: f64,
    lost: f64,
}

impl CuesKept {
    /// Adds the same people's ears before and after.
    pub fn add(&mut self, before: &Views, after: &Views) {
        for ((_, from), (_, to)) in before.spectra.iter().zip(&after.spectra) {
            self.add_ears(from, to, &before.frequencies_hz);
        }
    }

    fn add_ears(&mut self, before: &Ears, after: &Ears, frequencies_hz: &[f64]) {
        let weights = auditory_weights(frequencies_hz);
        let [before, after] = [before, after].map(|ears| personal_cues(ears, &weights));
        self.lost += (after - &before).pow2().sum();
        self.total += before.pow2().sum();
    }

    /// `None` if there were no cues to keep.
    pub fn share(&self) -> Option<f64> {
        (self.total > 0.0).then(|| 1.0 - self.lost / self.total)
    }
}

/// `[bin, band]`: the power response of an auditory filter at each bin of the band.
fn auditory_weights(frequencies_hz: &[f64]) -> Array2<f64> {
    let centres_hz = &frequencies_hz[CUE_BAND.bins(frequencies_hz)];
    let weights = Array2::from_shape_fn((frequencies_hz.len(), centres_hz.len()), |(bin, band)| {
        let (hz, centre_hz) = (frequencies_hz[bin], centres_hz[band]);
        if hz > CUE_BAND.high_hz { 0.0 } else { auditory_gain(hz, centre_hz).norm_sqr() }
    });
    &weights / &weights.sum_axis(Axis(0))
}

/// `[ear, direction, band]`, in dB.
fn personal_cues(ears: &Ears, weights: &Array2<f64>) -> Array3<f64> {
    let (count, directions, _) = ears.values.dim();
    let mut cues = Array3::zeros((count, directions, weights.ncols()));
    for (mut pattern, ear) in cues.outer_iter_mut().zip(ears.values.outer_iter()) {
        let power = ear.mapv(|db| db_to_amplitude(db.into()).powi(2));
        let common = power.sum_axis(Axis(0)) / directions as f64;
        pattern.assign(&(power / common).dot(weights).mapv(power_to_db));
    }
    let mut first = 0;
    for lab in ears.labs.chunk_by(|a, b| a == b) {
        let mut own = cues.slice_axis_mut(Axis(0), (first..first + lab.len()).into());
        let mean = own.sum_axis(Axis(0)) / lab.len() as f64;
        own -= &mean;
        first += lab.len();
    }
    cues
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colouring_loses_no_cue_and_flat_spectra_lose_all() {
        let frequencies_hz = earmark_dsp::bin_frequencies_hz(64, 44_100.0);
        let ears = |level: &dyn Fn((usize, usize, usize)) -> f32| Ears {
            values: Array3::from_shape_fn((4, 3, 33), level),
            labs: vec![0, 0, 1, 1],
            people: vec![0, 1, 2, 3],
        };
        let own =
            |(ear, direction, bin): (usize, usize, usize)| ((ear * direction + bin) as f32).sin();
        let kept = |after: Ears| {
            let mut cues = CuesKept::default();
            cues.add_ears(&ears(&own), &after, &frequencies_hz);
            cues.share().unwrap()
        };
        assert!(kept(ears(&|at| own(at) + (at.0 + at.2) as f32)) > 0.999);
        assert!(kept(ears(&|_| 0.0)).abs() < 1e-9);
    }
}
