//! What a response's phase holds beyond the minimum phase: its onset and excess group delay.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::itd::peak_position;
use crate::{Complex64, Fft, MinimumPhase};

/// Compares responses with their own minimum-phase versions. No minimum-phase colouring, such as a
/// loudspeaker's, changes the outcome.
#[derive(Clone, Debug)]
pub struct ExcessPhase {
    minimum_phase: MinimumPhase,
    fft: Fft,
    /// The all-pass part, weighted by the magnitude so that notches and noise count little.
    all_pass: Vec<Complex64>,
}

impl ExcessPhase {
    /// For responses that have died away `taps` samples after their onset.
    pub fn new(taps: usize) -> Self {
        let minimum_phase = MinimumPhase::new(taps);
        Self { fft: Fft::new(minimum_phase.size()), minimum_phase, all_pass: Vec::new() }
    }

    /// The size of the FFT at whose `size / 2 + 1` bins the spectrum must be given.
    pub fn size(&self) -> usize {
        self.fft.size()
    }

    /// Takes a response's spectrum, and returns its onset in samples: the delay at which its
    /// minimum-phase version matches it best, whatever its polarity.
    pub fn analyse(&mut self, spectrum: &[Complex64]) -> f64 {
        let minimum = self.fft.spectrum(self.minimum_phase.of_spectrum(spectrum));
        let unturned = |(bin, minimum): (&Complex64, &Complex64)| {
            bin * minimum.conj() / minimum.norm_sqr().sqrt().max(f64::MIN_POSITIVE)
        };
        self.all_pass = spectrum.iter().zip(minimum).map(unturned).collect();
        let matches = self.fft.signal(self.all_pass.iter().copied());
        let (size, peak) = (matches.len() as f64, peak_position(matches, f64::abs));
        if peak > 0.875 * size { peak - size } else { peak }
    }

    /// The mean group delay in samples, over some bins, of the last response's all-pass part. It
    /// includes the onset.
    pub fn group_delay(&self, bins: Range<usize>) -> f64 {
        let steps = self.all_pass.get(bins).unwrap_or_default().windows(2);
        let turn: Complex64 = steps.map(|pair| pair[0] * pair[1].conj()).sum();
        turn.arg() * self.size() as f64 / TAU
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Resampler, sections_response};

    #[test]
    fn colouring_and_polarity_leave_the_onset_alone() {
        let mut excess = ExcessPhase::new(256);
        let mut shift = Resampler::new(256, 48e3, 48e3, excess.size()).unwrap();
        for section in [[1.0, 0.9, 0.0, 1.0, 0.0, 0.0], [-1.0, -0.9, 0.0, 1.0, -1.5, 0.8]] {
            let delayed =
                shift.response(&sections_response(&[section], 256).unwrap(), 40.3).to_vec();
            let onset = excess.analyse(Fft::new(delayed.len()).spectrum(&delayed));
            assert!((onset - 40.3).abs() < 0.1, "{onset}");
            assert!((excess.group_delay(100..400) - 40.3).abs() < 0.01);
        }
    }

    #[test]
    fn an_all_pass_delays_only_its_own_band() {
        let mut excess = ExcessPhase::new(256);
        let all_pass = sections_response(&[[0.81, 0.0, 1.0, 1.0, 0.0, 0.81]], 256).unwrap();
        excess.analyse(Fft::new(excess.size()).spectrum(&all_pass));
        assert!(excess.group_delay(1_000..1_048) > 15.0 && excess.group_delay(100..200) < 1.0);
    }
}
