//! The minimum-phase response of a magnitude spectrum, through the real cepstrum.

use crate::level::at_least;
use crate::{Complex64, Fft};

/// The cepstrum of a deep notch decays slowly, and aliases in a shorter FFT.
const LEAST_SIZE: usize = 4_096;
/// Powers are held within 200 dB of the peak, so that a zero has a logarithm.
const RELATIVE_POWER_FLOOR: f64 = 1e-20;

/// Builds minimum-phase responses of one length.
#[derive(Clone, Debug)]
pub struct MinimumPhase {
    fft: Fft,
    /// `n c[n]` of the causal cepstrum `c`.
    weighted_cepstrum: Vec<f64>,
    response: Vec<f64>,
}

impl MinimumPhase {
    /// For responses of `taps` samples, and at least one.
    pub fn new(taps: usize) -> Self {
        Self::with_size(taps, (16 * taps).next_power_of_two().max(LEAST_SIZE))
    }

    /// The same on an FFT of `size` points, of which the taps take at most half. A short one is
    /// quicker, and will do for a spectrum without sharp notches.
    pub fn with_size(taps: usize, size: usize) -> Self {
        let fft = Fft::new(size);
        let taps = taps.min(size / 2).max(1);
        Self { fft, weighted_cepstrum: vec![0.0; taps], response: vec![0.0; taps] }
    }

    /// The size of the FFT at whose `size / 2 + 1` bins the spectrum is given.
    pub fn size(&self) -> usize {
        self.fft.size()
    }

    /// The first taps of the minimum-phase response with this spectrum's magnitude. A spectrum of
    /// another even [size](Self::size) sets that size.
    pub fn of_spectrum(&mut self, spectrum: &[Complex64]) -> &[f64] {
        if spectrum.len() != self.size() / 2 + 1 {
            *self = Self::with_size(self.response.len(), 2 * spectrum.len().saturating_sub(1));
        }
        let peak = spectrum.iter().map(Complex64::norm_sqr).fold(0.0, f64::max);
        let floor = (peak * RELATIVE_POWER_FLOOR).max(f64::MIN_POSITIVE);
        self.of_log_magnitude(spectrum.iter().map(|bin| 0.5 * at_least(bin.norm_sqr(), floor).ln()))
    }

    /// The same, from the natural logarithm of the magnitude.
    pub fn of_log_magnitude(&mut self, bins: impl IntoIterator<Item = f64>) -> &[f64] {
        let cepstrum = self.fft.signal(bins.into_iter().map(Complex64::from));
        for (n, weighted) in self.weighted_cepstrum.iter_mut().enumerate() {
            *weighted = 2.0 * n as f64 * cepstrum[n];
        }
        // n h[n] = Σ k c[k] h[n - k]. For a short response this is several times cheaper than
        // two more transforms and a complex exponential, and adds no aliasing of its own.
        self.response.fill(0.0);
        self.response[0] = cepstrum[0].exp();
        for n in 0..self.response.len() {
            self.response[n] /= n.max(1) as f64;
            let tap = self.response[n];
            for (sum, weighted) in
                self.response[n + 1..].iter_mut().zip(&self.weighted_cepstrum[1..])
            {
                *sum += weighted * tap;
            }
        }
        &self.response
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn minimum_phase(response: &[f64]) -> Vec<f64> {
        let mut builder = MinimumPhase::new(response.len());
        builder.of_spectrum(Fft::new(builder.size()).spectrum(response)).to_vec()
    }

    #[test]
    fn a_delay_goes_and_a_zero_moves_inside_the_circle() {
        let found = minimum_phase(&[0.0, 0.0, 0.5, 1.0]);
        assert!(found.iter().zip([1.0, 0.5, 0.0, 0.0]).all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn a_shorter_spectrum_gives_the_same_response() {
        let mut builder = MinimumPhase::new(4);
        let found = builder.of_spectrum(Fft::new(512).spectrum(&[0.0, 0.5, 1.0]));
        assert!(found.iter().zip([1.0, 0.5, 0.0, 0.0]).all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn nan_does_not_come_out_as_a_level() {
        assert!(Fft::new(4).magnitude_db(&minimum_phase(&[1.0, f64::NAN])).all(f64::is_nan));
    }

    #[test]
    fn silence_stays_silent() {
        assert!(minimum_phase(&[0.0; 8]).iter().all(|tap| tap.abs() < 1e-100));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn the_magnitude_stays_and_the_energy_comes_no_later(
            mut response in prop::collection::vec(-0.1..0.1, 24),
            peak in 0..24_usize,
        ) {
            response[peak] = 3.0;
            let found = minimum_phase(&response);
            let (mut before, mut after) = (Fft::new(64), Fft::new(64));
            for (a, b) in before.magnitude_db(&response).zip(after.magnitude_db(&found)) {
                prop_assert!((a - b).abs() < 1e-6);
            }
            for n in 1..=24 {
                prop_assert!(crate::energy(&found[..n]) >= crate::energy(&response[..n]) - 1e-9);
            }
        }
    }
}
