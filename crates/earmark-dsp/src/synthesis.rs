//! Impulse responses from the other forms of a filter: spectra and second-order sections.

use crate::{Complex64, Error, Fft};

/// Turns evenly spaced spectra, with or without 0 Hz, into responses.
#[derive(Clone, Debug)]
pub struct EvenSpectrum {
    fft: Fft,
    rate_hz: f64,
    lacks_zero_hz: bool,
}

impl EvenSpectrum {
    /// For spectra at these frequencies, the last being taken as half the rate.
    pub fn new(frequencies_hz: &[f64]) -> Result<Self, Error> {
        let first_hz = frequencies_hz.first().copied().unwrap_or_default();
        let last_hz = frequencies_hz.last().copied().unwrap_or_default();
        let skipped = usize::from(first_hz != 0.0);
        let steps = (frequencies_hz.len() + skipped).saturating_sub(1);
        let step_hz = last_hz / steps as f64;
        // Frequencies are often stored rounded.
        let is_in_step = |(hz, bin): (&f64, usize)| (hz / step_hz - bin as f64).abs() < 0.05;
        if !(step_hz > 0.0 && frequencies_hz.iter().zip(skipped..).all(is_in_step)) {
            return Err(Error::UnevenBins { bins: frequencies_hz.len(), first_hz, last_hz });
        }
        Ok(Self { fft: Fft::new(2 * steps), rate_hz: 2.0 * last_hz, lacks_zero_hz: skipped == 1 })
    }

    /// The rate of the responses.
    pub fn rate_hz(&self) -> f64 {
        self.rate_hz
    }

    /// The length of the responses.
    pub fn taps(&self) -> usize {
        self.fft.size()
    }

    /// The response, which is periodic: what comes before time zero lies at its end. A missing
    /// 0 Hz takes the first bin's magnitude, and the last bin is made real at its own magnitude.
    pub fn response(&mut self, spectrum: &[Complex64]) -> &[f64] {
        let real = |bin: &Complex64| Complex64::from(bin.norm().copysign(bin.re));
        let zero_hz = spectrum.first().filter(|_| self.lacks_zero_hz).map(|bin| bin.norm().into());
        let below_last = &spectrum[..spectrum.len().saturating_sub(1)];
        let bins = zero_hz.into_iter().chain(below_last.iter().copied());
        self.fft.signal(bins.chain(spectrum.last().map(real)))
    }
}

/// The first `taps` of the response of a cascade of sections, each b0 b1 b2 a0 a1 a2.
pub fn sections_response(sections: &[[f64; 6]], taps: usize) -> Result<Vec<f64>, Error> {
    let mut response: Vec<_> = (0..taps).map(|n| f64::from(u8::from(n == 0))).collect();
    for section in sections {
        let [b0, b1, b2, _, a1, a2] = section.map(|coefficient| coefficient / section[3]);
        if !(a2.abs() < 1.0 && a1.abs() < 1.0 + a2) {
            return Err(Error::UnstableSection);
        }
        let (mut first, mut second) = (0.0, 0.0);
        for sample in &mut response {
            let output = b0 * *sample + first;
            (first, second) = (b1 * *sample - a1 * output + second, b2 * *sample - a2 * output);
            *sample = output;
        }
    }
    Ok(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spectrum_without_zero_hertz_gives_its_response() {
        let mut synthesis = EvenSpectrum::new(&[100.0, 200.0, 300.0, 400.0]).unwrap();
        assert_eq!((synthesis.rate_hz(), synthesis.taps()), (800.0, 8));
        let spectrum = Fft::new(8).spectrum(&[0.0, 0.0, 0.0, 2.0])[1..].to_vec();
        let response = synthesis.response(&spectrum);
        assert!((response[3] - 2.0).abs() < 1e-12 && (crate::energy(response) - 4.0).abs() < 1e-12);
    }

    #[test]
    fn scattered_frequencies_are_refused() {
        for frequencies in [&[1875.0, 3750.0, 9375.0, 13125.0][..], &[], &[0.0], &[f64::NAN]] {
            assert!(matches!(EvenSpectrum::new(frequencies), Err(Error::UnevenBins { .. })));
        }
    }

    #[test]
    fn sections_are_cascaded_and_normalised() {
        let sections = [[2.0, 0.0, 0.0, 2.0, -1.0, 0.0], [0.0, 1.0, 0.0, 1.0, 0.0, 0.0]];
        assert_eq!(sections_response(&sections, 4), Ok(vec![0.0, 1.0, 0.5, 0.25]));
        let unstable = [[1.0, 0.0, 0.0, 1.0, -1.5, 0.0]];
        assert_eq!(sections_response(&unstable, 4), Err(Error::UnstableSection));
    }
}
