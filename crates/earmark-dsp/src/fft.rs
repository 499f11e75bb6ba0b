//! The real FFT, with its plans and buffers kept between calls.

use std::cell::RefCell;
use std::f64::consts::TAU;
use std::fmt;
use std::sync::Arc;

use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{FftDirection, FftPlanner};

use crate::{Complex64, power_to_db};

thread_local! {
    // Planning costs more than a transform, and callers set one up for each file.
    static REAL_PLANS: RefCell<RealFftPlanner<f64>> = RefCell::default();
    static COMPLEX_PLANS: RefCell<FftPlanner<f64>> = RefCell::new(FftPlanner::new());
}

/// The frequencies of the bins of a `size`-point real FFT, from 0 Hz up.
pub fn bin_frequencies_hz(size: usize, rate_hz: f64) -> Vec<f64> {
    (0..=size / 2).map(|bin| bin as f64 * rate_hz / size.max(1) as f64).collect()
}

/// A real FFT of one size, in both directions.
#[derive(Clone)]
pub struct Fft {
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
    signal: Vec<f64>,
    spectrum: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl Fft {
    /// A transform of `size` points, and at least one.
    pub fn new(size: usize) -> Self {
        let size = size.max(1);
        let (forward, inverse) = REAL_PLANS
            .with_borrow_mut(|plans| (plans.plan_fft_forward(size), plans.plan_fft_inverse(size)));
        let scratch =
            vec![Complex64::ZERO; forward.get_scratch_len().max(inverse.get_scratch_len())];
        Self {
            signal: vec![0.0; size],
            spectrum: forward.make_output_vec(),
            scratch,
            forward,
            inverse,
        }
    }

    /// The number of points.
    pub fn size(&self) -> usize {
        self.signal.len()
    }

    /// The signal's spectrum at `size / 2 + 1` bins. A shorter signal is padded; a longer one is
    /// wrapped around, which samples its whole spectrum at the same frequencies.
    pub fn spectrum(&mut self, signal: &[f64]) -> &[Complex64] {
        self.signal.fill(0.0);
        for lap in signal.chunks(self.size()) {
            self.signal.iter_mut().zip(lap).for_each(|(sum, sample)| *sum += sample);
        }
        (self.forward.process_with_scratch(
            &mut self.signal,
            &mut self.spectrum,
            &mut self.scratch,
        ))
        .expect("the buffers were sized by the plan");
        &self.spectrum
    }

    /// The magnitude of [`Fft::spectrum`] in dB.
    pub fn magnitude_db(&mut self, signal: &[f64]) -> impl Iterator<Item = f64> + use<'_> {
        self.spectrum(signal).iter().map(|bin| power_to_db(bin.norm_sqr()))
    }

    /// The signal of a spectrum, later by any fraction of samples. What is delayed past the end
    /// comes round to the start.
    pub fn delayed_signal(&mut self, spectrum: &[Complex64], delay_samples: f64) -> &[f64] {
        let turn =
            |bin: usize| Complex64::cis(-TAU * delay_samples * bin as f64 / self.size() as f64);
        // Eight turns advance side by side, as each product would else wait for the last.
        let (mut turns, step): ([_; 8], _) = (std::array::from_fn(turn), turn(8));
        let mut delayed = spectrum.to_vec();
        for bins in delayed.chunks_mut(8) {
            for (bin, turn) in bins.iter_mut().zip(&mut turns) {
                (*bin, *turn) = (*bin * *turn, *turn * step);
            }
        }
        self.signal(delayed)
    }

    /// The signal that has these bins; missing ones are zero.
    pub fn signal(&mut self, bins: impl IntoIterator<Item = Complex64>) -> &[f64] {
        let size = self.size();
        let scale = 1.0 / size as f64;
        self.spectrum.fill(Complex64::ZERO);
        self.spectrum.iter_mut().zip(bins).for_each(|(slot, bin)| *slot = bin * scale);
        self.spectrum[0].im = 0.0;
        if size.is_multiple_of(2) {
            self.spectrum[size / 2].im = 0.0;
        }
        (self.inverse.process_with_scratch(
            &mut self.spectrum,
            &mut self.signal,
            &mut self.scratch,
        ))
        .expect("the buffers were sized by the plan, and the end bins are real");
        &self.signal
    }
}

impl fmt::Debug for Fft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fft({})", self.size())
    }
}

/// A complex FFT in place, not normalised.
#[derive(Clone)]
pub(crate) struct ComplexFft {
    plan: Arc<dyn rustfft::Fft<f64>>,
    scratch: Vec<Complex64>,
}

impl ComplexFft {
    pub fn new(size: usize, direction: FftDirection) -> Self {
        let plan = COMPLEX_PLANS.with_borrow_mut(|plans| plans.plan_fft(size, direction));
        Self { scratch: vec![Complex64::ZERO; plan.get_inplace_scratch_len()], plan }
    }

    pub fn process(&mut self, buffer: &mut [Complex64]) {
        self.plan.process_with_scratch(buffer, &mut self.scratch);
    }
}

impl fmt::Debug for ComplexFft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ComplexFft({})", self.plan.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_comes_back_at_odd_and_even_sizes() {
        for size in [1, 5, 6, 235] {
            let signal: Vec<_> = (0..size).map(|n| f64::from(n * n % 7) - 2.0).collect();
            let mut fft = Fft::new(signal.len());
            let spectrum = fft.spectrum(&signal).to_vec();
            let back = fft.signal(spectrum);
            assert!(back.iter().zip(&signal).all(|(a, b)| (a - b).abs() < 1e-9));
        }
    }

    #[test]
    fn a_long_signal_keeps_its_tail() {
        let signal = [1.0, 0.0, 0.0, 0.0, 0.0, 0.5];
        let coarse = Fft::new(4).spectrum(&signal)[1];
        assert!((coarse - Fft::new(8).spectrum(&signal)[2]).norm() < 1e-12);
    }
}
