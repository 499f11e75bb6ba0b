//! The interaural time difference (ITD), from the waveforms or from their envelopes.

use std::f64::consts::PI;

use rustfft::FftDirection;

use crate::fft::ComplexFft;
use crate::{Complex64, Error, Fft, bin_frequencies_hz, checked_rate};

/// Up to about here, hearing follows the waveform.
const WAVEFORM_LOW_PASS_HZ: f64 = 1_500.0;
const ENVELOPE_LOW_PASS_HZ: f64 = 3_000.0;
const ENVELOPE_LOW_PASS_ORDER: u32 = 10;
/// Either low-pass has rung out after this long.
const RINGING_S: f64 = 0.003;
/// Nothing is left of the low-passed signal up here, so envelopes need no higher a rate.
const ENVELOPE_RATE_HZ: f64 = 10_000.0;

/// Estimates the ITD as the lag of the peak cross-correlation of the ears' waveforms after a
/// fourth-order Butterworth low-pass at 1.5 kHz, to a fraction of a sample and whatever their
/// polarity.
#[derive(Clone, Debug)]
pub struct Itd {
    rate_hz: f64,
    /// The low-pass's power at each bin.
    weights: Vec<f64>,
    fft: Fft,
}

impl Itd {
    /// How much a frequency counts: the low-pass's power.
    pub fn weight(hz: f64) -> f64 {
        (1.0 + (hz / WAVEFORM_LOW_PASS_HZ).powi(8)).recip()
    }

    /// For responses of up to `taps` samples.
    pub fn new(taps: usize, rate_hz: f64) -> Result<Self, Error> {
        let fft = with_room_to_ring(taps, rate_hz)?;
        let weights =
            bin_frequencies_hz(fft.size(), rate_hz).into_iter().map(Self::weight).collect();
        Ok(Self { rate_hz, weights, fft })
    }

    /// How much later the sound reaches the right ear: positive for a source on the left.
    pub fn seconds(&mut self, left: &[f64], right: &[f64]) -> f64 {
        let [left, right] = [left, right].map(|response| self.fft.spectrum(response).to_vec());
        self.seconds_of_spectra(&left, &right)
    }

    /// The size of the FFT at whose bins [`Itd::seconds_of_spectra`] takes its spectra.
    pub fn size(&self) -> usize {
        self.fft.size()
    }

    /// The same, from the responses' spectra.
    pub fn seconds_of_spectra(&mut self, left: &[Complex64], right: &[Complex64]) -> f64 {
        let cross = left.iter().zip(right).zip(&self.weights).map(|((l, r), w)| l.conj() * r * w);
        lag(self.fft.signal(cross), f64::abs) / self.rate_hz
    }
}

/// Estimates the ITD as localisation models do: from the ears' Hilbert envelopes after a
/// tenth-order Butterworth low-pass at 3 kHz.
///
/// Where sound reaches the far ear round both sides of the head, this can jump by 0.4 ms between
/// the two arrivals. To measure or rebuild a pair of responses, take [`Itd`].
#[derive(Clone, Debug)]
pub struct EnvelopeItd {
    rate_hz: f64,
    low_pass: Vec<Complex64>,
    full: Fft,
    analytic: ComplexFft,
    envelope: Fft,
}

impl EnvelopeItd {
    /// For responses of up to `taps` samples.
    pub fn new(taps: usize, rate_hz: f64) -> Result<Self, Error> {
        let full = with_room_to_ring(taps, rate_hz)?;
        let size = full.size();
        let envelope_size = (size as f64 * ENVELOPE_RATE_HZ / rate_hz) as usize;
        let envelope_size = envelope_size.next_power_of_two().min(size);
        let low_pass = (0..envelope_size.min(size / 2))
            .map(|bin| butterworth(bin as f64 / size as f64, ENVELOPE_LOW_PASS_HZ / rate_hz))
            .collect();
        Ok(Self {
            rate_hz,
            low_pass,
            full,
            analytic: ComplexFft::new(envelope_size, FftDirection::Inverse),
            envelope: Fft::new(envelope_size),
        })
    }

    /// How much later the sound reaches the right ear: positive for a source on the left.
    pub fn seconds(&mut self, left: &[f64], right: &[f64]) -> f64 {
        let [left, right] = [left, right].map(|response| self.full.spectrum(response).to_vec());
        self.seconds_of_spectra(&left, &right)
    }

    /// The same, from spectra at the bins of an [`Itd`] for the same length and rate.
    pub fn seconds_of_spectra(&mut self, left: &[Complex64], right: &[Complex64]) -> f64 {
        let (left, right) = (self.envelope_spectrum(left), self.envelope_spectrum(right));
        let correlation = self.full.signal(left.iter().zip(&right).map(|(l, r)| l.conj() * r));
        lag(correlation, |value| value) / self.rate_hz
    }

    fn envelope_spectrum(&mut self, spectrum: &[Complex64]) -> Vec<Complex64> {
        let mut analytic: Vec<_> =
            spectrum.iter().zip(&self.low_pass).map(|(x, h)| x * h).collect();
        analytic.resize(self.envelope.size(), Complex64::ZERO);
        analytic[0] *= 0.5;
        self.analytic.process(&mut analytic);
        let envelope: Vec<_> = analytic.iter().map(|sample| sample.norm_sqr().sqrt()).collect();
        self.envelope.spectrum(&envelope).to_vec()
    }
}

fn with_room_to_ring(taps: usize, rate_hz: f64) -> Result<Fft, Error> {
    Ok(Fft::new((taps + (RINGING_S * checked_rate(rate_hz)?) as usize + 4).next_power_of_two()))
}

/// Where a circular cross-correlation peaks, in samples either way.
fn lag(correlation: &[f64], height: impl Fn(f64) -> f64) -> f64 {
    let (size, lag) = (correlation.len() as f64, peak_position(correlation, height));
    if lag > size / 2.0 { lag - size } else { lag }
}

/// Where the `height` of a periodic signal peaks, between samples by a parabola; 0 if it is flat.
pub fn peak_position(signal: &[f64], height: impl Fn(f64) -> f64) -> f64 {
    let (mut peak, mut at) = (0, f64::NEG_INFINITY);
    for (first, some) in (0..).step_by(8).zip(signal.chunks(8)) {
        // Few stretches hold a new peak, and a look at eight at once rules the others out.
        if some.iter().fold(false, |is_higher, &value| is_higher | (height(value) >= at)) {
            for (index, own) in (first..).zip(some.iter().map(|&value| height(value))) {
                (peak, at) = if own >= at { (index, own) } else { (peak, at) };
            }
        }
    }
    if signal.is_empty() {
        return 0.0;
    }
    let [before, after] =
        [signal.len() - 1, 1].map(|step| height(signal[(peak + step) % signal.len()]));
    let curvature = before - 2.0 * at + after;
    if curvature >= 0.0 { 0.0 } else { peak as f64 + 0.5 * (before - after) / curvature }
}

/// The digital Butterworth low-pass at one frequency; both are given as shares of the rate.
fn butterworth(frequency: f64, cutoff: f64) -> Complex64 {
    let s = Complex64::I * (PI * frequency).tan() / (PI * cutoff.min(0.49)).tan();
    let damping =
        |pair| (PI * f64::from(2 * pair + 1) / f64::from(2 * ENVELOPE_LOW_PASS_ORDER)).sin();
    (0..ENVELOPE_LOW_PASS_ORDER / 2)
        .map(|pair| (s * s + 2.0 * damping(pair) * s + 1.0).inv())
        .product()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Resampler;

    #[test]
    fn a_known_lag_is_found_at_any_rate_and_level() {
        for rate_hz in [12_000.0, 44_100.0, 96_000.0] {
            let mut shift = Resampler::new(3, rate_hz, rate_hz, 512).unwrap();
            let left = shift.response(&[0.5, 1.0, 0.5], 100.0).to_vec();
            for lag_s in [-700e-6, -13e-6, 0.0, 333e-6] {
                let right = shift.response(&[0.05, 0.1, 0.05], 100.0 + lag_s * rate_hz);
                let of_waveforms = Itd::new(512, rate_hz).unwrap().seconds(&left, right);
                let of_envelopes = EnvelopeItd::new(512, rate_hz).unwrap().seconds(&left, right);
                for found in [of_waveforms, of_envelopes] {
                    assert!((found - lag_s).abs() < 2e-6, "{found} s for {lag_s} s, {rate_hz} Hz");
                }
            }
        }
    }

    #[test]
    fn two_arrivals_at_the_far_ear_give_no_jump_and_its_polarity_no_change() {
        let itd_us = |first: f64, second: f64| {
            let (mut left, mut right) = ([0.0; 128], [0.0; 128]);
            (left[10], right[34], right[46]) = (1.0, first, second);
            1e6 * Itd::new(128, 48e3).unwrap().seconds(&left, &right)
        };
        assert!((itd_us(0.21, 0.19) - itd_us(0.19, 0.21)).abs() < 30.0);
        assert!((itd_us(-0.2, -0.2) - 625.0).abs() < 1.0);
    }

    #[test]
    fn silence_has_no_time_difference() {
        assert_eq!(Itd::new(0, 48e3).unwrap().seconds(&[], &[0.0; 4]), 0.0);
    }
}
