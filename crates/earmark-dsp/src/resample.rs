//! A response's spectrum at another rate's frequencies, and from that the response at that rate.
//!
//! The spectrum is evaluated exactly, by the chirp z-transform, so the transfer function stays as
//! it was: no filter colours it, nothing aliases, and the level does not follow the rate.

use std::f64::consts::PI;

use rustfft::FftDirection;

use crate::fft::ComplexFft;
use crate::{Complex64, Error, Fft, checked_rate};

/// Takes responses of one length and rate to the bins of a `size`-point FFT at another rate.
#[derive(Clone, Debug)]
pub struct Resampler {
    fft: Fft,
    /// `None` where the rates are equal and the FFT serves.
    chirp: Option<Chirp>,
}

impl Resampler {
    /// For responses of `taps` samples at `from_hz`. A longer one costs a new set-up.
    pub fn new(taps: usize, from_hz: f64, to_hz: f64, size: usize) -> Result<Self, Error> {
        let (from_hz, to_hz, fft) = (checked_rate(from_hz)?, checked_rate(to_hz)?, Fft::new(size));
        let cycles_per_sample = to_hz / from_hz / fft.size() as f64;
        let chirp =
            (from_hz != to_hz).then(|| Chirp::new(taps, fft.size() / 2 + 1, cycles_per_sample));
        Ok(Self { fft, chirp })
    }

    /// The spectrum at the new rate's `size / 2 + 1` bins; zero above half the old rate.
    pub fn spectrum(&mut self, response: &[f64]) -> &[Complex64] {
        match &mut self.chirp {
            Some(chirp) => chirp.transform(response),
            None => self.fft.spectrum(response),
        }
    }

    /// The response at the new rate, `size` samples long and later by `delay_samples` of that rate.
    /// What is delayed past the end comes round to the start, so choose `size` generously.
    pub fn response(&mut self, response: &[f64], delay_samples: f64) -> &[f64] {
        let spectrum = self.spectrum(response).to_vec();
        self.fft.delayed_signal(&spectrum, delay_samples)
    }
}

/// Bluestein's form of the chirp z-transform: `nk = (n² + k² - (k - n)²) / 2` turns the sum into
/// a convolution.
#[derive(Clone, Debug)]
struct Chirp {
    taps: usize,
    bins: usize,
    cycles_per_sample: f64,
    bins_below_nyquist: usize,
    chirp: Vec<Complex64>,
    kernel: Vec<Complex64>,
    buffer: Vec<Complex64>,
    forward: ComplexFft,
    inverse: ComplexFft,
}

impl Chirp {
    fn new(taps: usize, bins: usize, cycles_per_sample: f64) -> Self {
        let size = fast_size(taps + bins);
        let chirp: Vec<_> = (0..taps.max(bins))
            .map(|n| Complex64::cis(-PI * (cycles_per_sample * (n as f64).powi(2) % 2.0)))
            .collect();
        let mut kernel = vec![Complex64::ZERO; size];
        for (index, n) in (0..bins).map(|n| (n, n)).chain((1..taps).map(|n| (size - n, n))) {
            kernel[index] = chirp[n].conj() / size as f64;
        }
        let mut forward = ComplexFft::new(size, FftDirection::Forward);
        forward.process(&mut kernel);
        Self {
            taps,
            bins,
            cycles_per_sample,
            bins_below_nyquist: ((0.5 / cycles_per_sample + 1.0) as usize).min(bins),
            chirp,
            kernel,
            buffer: vec![Complex64::ZERO; size],
            forward,
            inverse: ComplexFft::new(size, FftDirection::Inverse),
        }
    }

    fn transform(&mut self, response: &[f64]) -> &[Complex64] {
        if response.len() > self.taps {
            *self = Self::new(response.len(), self.bins, self.cycles_per_sample);
        }
        let chirped = response.iter().zip(&self.chirp).map(|(x, turn)| turn * x);
        self.buffer.iter_mut().zip(chirped).for_each(|(slot, value)| *slot = value);
        self.buffer[response.len()..].fill(Complex64::ZERO);
        self.forward.process(&mut self.buffer);
        self.buffer.iter_mut().zip(&self.kernel).for_each(|(bin, kernel)| *bin *= kernel);
        self.inverse.process(&mut self.buffer);
        self.buffer.iter_mut().zip(&self.chirp).for_each(|(bin, turn)| *bin *= turn);
        self.buffer[self.bins_below_nyquist..self.bins].fill(Complex64::ZERO);
        &self.buffer[..self.bins]
    }
}

/// A size from `least` up that is a power of two times 4, 5 or 6, which transforms quickly.
fn fast_size(least: usize) -> usize {
    let eighth = least.next_power_of_two().max(8) / 8;
    [5, 6].map(|parts| parts * eighth).into_iter().find(|&size| size >= least).unwrap_or(8 * eighth)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_delay_moves_the_response() {
        let mut resampler = Resampler::new(4, 48e3, 48e3, 16).unwrap();
        let moved = resampler.response(&[1.0, -0.5], 3.0);
        assert!((moved[3] - 1.0).abs() < 1e-12 && (moved[4] + 0.5).abs() < 1e-12);
    }

    #[test]
    fn raising_the_rate_leaves_no_images() {
        let mut resampler = Resampler::new(1, 24e3, 48e3, 16).unwrap();
        let magnitudes: Vec<_> =
            resampler.spectrum(&[1.0]).iter().map(|b| b.norm().round()).collect();
        assert_eq!(magnitudes, [1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0]);
    }

    #[test]
    fn a_rate_of_zero_is_refused() {
        assert_eq!(Resampler::new(4, 0.0, 48e3, 16).err(), Some(Error::Rate(0.0)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn the_spectrum_is_the_fourier_sum(
            response in prop::collection::vec(-1.0..1.0, 1..200),
            from_hz in 44_100.0..200_000.0,
            size in 1..130_usize,
        ) {
            let mut resampler = Resampler::new(100, from_hz, 44_100.0, size).unwrap();
            let frequencies = crate::bin_frequencies_hz(size, 44_100.0);
            for (bin, hz) in resampler.spectrum(&response).iter().zip(frequencies) {
                let turn = |n| Complex64::cis(-TAU * hz * f64::from(n) / from_hz);
                let sum: Complex64 = response.iter().zip(0..).map(|(x, n)| turn(n) * x).sum();
                prop_assert!((bin - sum).norm() < 1e-8);
            }
        }
    }
}
