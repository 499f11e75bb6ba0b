//! A bank of gammatone filters, applied to spectra.

use std::sync::Arc;

use earmark_dsp::{Complex64, power_to_db};
use rustfft::FftPlanner;
use rustfft::num_complex::Complex32;

/// As many as fit between the edges, one equivalent rectangular bandwidth (ERB) apart.
pub(crate) const BANDS: usize = 28;
const EDGES_HZ: [f64; 2] = [700.0, 18_000.0];
/// Glasberg and Moore's ERB is `LEAST_ERB_HZ + f / EAR_QUALITY`.
const LEAST_ERB_HZ: f64 = 24.7;
const EAR_QUALITY: f64 = 9.265;
/// Gives a fourth-order gammatone a bandwidth of one ERB.
const DECAY_PER_ERB: f64 = 1.0186;
/// A filter is followed over at least this many ERB, at whose ends it is 40 dB down.
const SPAN_ERB: f64 = 6.0;

/// The bands' centres, placed evenly between the edges.
fn centres_hz() -> [f64; BANDS] {
    let knee_hz = LEAST_ERB_HZ * EAR_QUALITY;
    let [low, high] = EDGES_HZ.map(|hz| EAR_QUALITY * (hz / knee_hz).ln_1p());
    let first = (low + high - (BANDS - 1) as f64) / 2.0;
    std::array::from_fn(|band| knee_hz * ((first + band as f64) / EAR_QUALITY).exp_m1())
}

fn erb_hz(centre_hz: f64) -> f64 {
    LEAST_ERB_HZ + centre_hz / EAR_QUALITY
}

/// The gain at some frequency of the auditory filter around `centre_hz`: a fourth-order gammatone
/// that is one equivalent rectangular bandwidth wide.
pub fn auditory_gain(hz: f64, centre_hz: f64) -> Complex64 {
    Complex64::new(1.0, (hz - centre_hz) / (DECAY_PER_ERB * erb_hz(centre_hz))).powi(-4)
}

/// One filter, over the bins that it lets through.
struct Band {
    first_bin: usize,
    gains: Vec<Complex32>,
    inverse: Arc<dyn rustfft::Fft<f32>>,
}

/// The filters for one FFT size and rate.
pub(crate) struct Bank {
    bands: [Band; BANDS],
    bins: Vec<Complex32>,
    output: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Bank {
    pub fn new(size: usize, rate_hz: f64) -> Self {
        let (step_hz, mut planner) = (rate_hz / size as f64, FftPlanner::new());
        let bands = centres_hz().map(|centre_hz| {
            let width = ((SPAN_ERB * erb_hz(centre_hz) / step_hz) as usize).next_power_of_two();
            let first_bin = ((centre_hz / step_hz).round() as usize).saturating_sub(width / 2);
            let gain = |bin| narrowed(&auditory_gain(bin as f64 * step_hz, centre_hz));
            let gains = (first_bin..(first_bin + width).min(size / 2)).map(gain).collect();
            Band { first_bin, gains, inverse: planner.plan_fft_inverse(width) }
        });
        let scratch = bands.iter().map(|band| band.inverse.get_inplace_scratch_len()).max();
        let scratch = vec![Complex32::ZERO; scratch.unwrap_or(0)];
        Self { bands, bins: Vec::new(), output: Vec::new(), scratch }
    }

    /// The mean of `power`, given for each bin, under each filter, in dB.
    pub fn levels_db(&self, power: &[f64]) -> [f64; BANDS] {
        self.bands.each_ref().map(|band| {
            let weights = band.gains.iter().map(|gain| f64::from(gain.norm_sqr()));
            let (sum, total) = (weights.zip(&power[band.first_bin..]))
                .fold((0.0, 0.0), |(sum, total), (w, power)| (sum + w * power, total + w));
            power_to_db(sum / total)
        })
    }

    /// 10 log10 of each filter's summed half-wave rectified output, up to a constant.
    ///
    /// A narrow band's rectified output sums to its envelope's sum over π, and the envelope needs
    /// only a short transform of the band's own bins.
    pub fn excitations_db(&mut self, spectrum: &[Complex64]) -> [f64; BANDS] {
        self.bins.clear();
        self.bins.extend(spectrum.iter().map(narrowed));
        self.bands.each_ref().map(|band| {
            let passed = band.gains.iter().zip(&self.bins[band.first_bin..]).map(|(g, x)| g * x);
            self.output.clear();
            self.output.extend(passed);
            self.output.resize(band.inverse.len(), Complex32::ZERO);
            band.inverse.process_with_scratch(&mut self.output, &mut self.scratch);
            // Several sums side by side let the compiler use vector instructions.
            let mut sums = [0.0_f32; 8];
            for samples in self.output.as_chunks::<8>().0 {
                sums.iter_mut().zip(samples).for_each(|(sum, x)| *sum += x.norm_sqr().sqrt());
            }
            power_to_db(f64::from(sums.iter().sum::<f32>()) / self.output.len() as f64)
        })
    }
}

fn narrowed(value: &Complex64) -> Complex32 {
    Complex32::new(value.re as f32, value.im as f32)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{PI, TAU};

    use earmark_dsp::Fft;

    use super::*;

    #[test]
    fn the_centres_fill_the_range() {
        let centres_hz = centres_hz();
        assert!((700.0..760.0).contains(&centres_hz[0]));
        assert!((17_000.0..18_000.0).contains(&centres_hz[BANDS - 1]));
    }

    #[test]
    fn excitations_match_filtering_and_rectifying_in_time() {
        let mut response = vec![0.0; 4_096];
        (response[3], response[8], response[40]) = (1.0, -0.6, 0.3);
        let found = Bank::new(2_048, 96e3).excitations_db(Fft::new(2_048).spectrum(&response));
        for (centre_hz, found) in centres_hz().into_iter().zip(found) {
            let decay_hz = DECAY_PER_ERB * erb_hz(centre_hz);
            let pole = (Complex64::new(-decay_hz, centre_hz) * TAU / 96e3).exp();
            let mut stages = [Complex64::ZERO; 4];
            let rectified = response.iter().map(|&sample| {
                let output = stages.iter_mut().fold(Complex64::from(sample), |input, stage| {
                    *stage = *stage * pole + input * (1.0 - pole.norm());
                    *stage
                });
                output.re.max(0.0)
            });
            let expected = power_to_db(PI * rectified.sum::<f64>());
            assert!((found - expected).abs() < 0.15, "{found} for {expected} at {centre_hz} Hz");
        }
    }
}
