//! The common transfer function (CTF): what an ear's responses share, whatever the direction.

use earmark_dsp::{Complex64, Fft, MinimumPhase, Resampler};

use crate::Head;

/// Each ear's mean power over some of a head's measurements.
#[derive(Clone, Debug, PartialEq)]
pub struct Ctf {
    /// For the left and the right ear, at the bins of the resampler.
    pub power: [Vec<f64>; 2],
}

impl Ctf {
    /// The mean over each ear's `rows`. A row that comes twice counts twice.
    pub fn of(head: &Head, rows: [&[usize]; 2], resampler: &mut Resampler) -> Self {
        let power = [0, 1].map(|ear| {
            let mut mean = Vec::new();
            for same in rows[ear].chunk_by(|a, b| a == b) {
                let spectrum = resampler.spectrum(head.response(same[0], ear));
                mean.resize(spectrum.len(), f64::MIN_POSITIVE);
                let share = same.len() as f64 / rows[ear].len() as f64;
                mean.iter_mut()
                    .zip(spectrum)
                    .for_each(|(mean, bin)| *mean += share * bin.norm_sqr());
            }
            mean
        });
        Self { power }
    }

    /// Each ear's minimum-phase filter of `taps` that turns HRTFs into DTFs, at the same bins. It
    /// lifts no bin by more than `most_lift_db` over the loudest, lest it be noise that is lifted.
    pub fn inverse(&self, taps: usize, most_lift_db: f64) -> [Vec<Complex64>; 2] {
        self.power.each_ref().map(|power| {
            let size = 2 * power.len().saturating_sub(1);
            let floor =
                power.iter().copied().fold(0.0, f64::max) * 10_f64.powf(-most_lift_db / 10.0);
            let mut minimum_phase = MinimumPhase::with_size(taps, size);
            let inverse =
                minimum_phase.of_log_magnitude(power.iter().map(|bin| -0.5 * bin.max(floor).ln()));
            Fft::new(size).spectrum(inverse).to_vec()
        })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::*;
    use crate::{Direction, Measurements};

    #[test]
    fn a_minimum_phase_colouration_is_undone_in_phase_too() {
        let responses = Array3::from_shape_fn((1, 2, 3), |(.., tap)| [2.0, -1.0, 0.5][tap]);
        let front = [Direction::from_degrees(0.0, 0.0)];
        let head = Measurements::new(responses, &front, 48e3).check().unwrap();
        let mut resampler = Resampler::new(3, 48e3, 48e3, 128).unwrap();
        let [inverse, _] = Ctf::of(&head, [&[0], &[0]], &mut resampler).inverse(64, 60.0);
        let spectrum = resampler.spectrum(head.response(0, 0));
        assert!(spectrum.iter().zip(inverse).all(|(x, h)| (x * h - 1.0).norm() < 1e-9));
    }
}
