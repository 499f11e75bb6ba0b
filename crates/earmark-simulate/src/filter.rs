//! The filters from which people and artefacts are built, all at the model's one rate.

use std::f64::consts::{PI, SQRT_2};

use earmark_dsp::db_to_amplitude;

/// The rate at which the model runs, whatever rate a lab records at.
pub(crate) const MODEL_RATE_HZ: f64 = 44_100.0;

/// The whole number of the model's samples nearest to a time.
pub(crate) fn model_samples(time_s: f64) -> usize {
    (time_s * MODEL_RATE_HZ).round() as usize
}

/// Adds a delayed copy of the signal to itself.
pub(crate) fn add_echo(signal: &mut [f64], delay_samples: usize, gain: f64) {
    for at in (delay_samples..signal.len()).rev() {
        signal[at] += gain * signal[at - delay_samples];
    }
}

/// A recursive filter of at most second order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    forward: [f64; 3],
    feedback: [f64; 2],
}

impl Section {
    fn new(forward: [f64; 3], [a0, a1, a2]: [f64; 3]) -> Self {
        Self { forward: forward.map(|b| b / a0), feedback: [a1 / a0, a2 / a0] }
    }

    /// A peak or a notch, `width_hz` wide where it has half its gain in dB.
    pub(crate) fn peak(frequency_hz: f64, width_hz: f64, gain_db: f64) -> Self {
        let middle = -2.0 * (2.0 * PI * frequency_hz / MODEL_RATE_HZ).cos();
        let side = |damping: f64| [1.0 + damping, middle, 1.0 - damping];
        let (width, half_gain) = (warped(width_hz), db_to_amplitude(gain_db / 2.0));
        Self::new(side(width * half_gain), side(width / half_gain))
    }

    /// A first-order step from a gain of 1 to `high_gain`, with its pole at `corner_hz`.
    pub(crate) fn gentle_shelf(corner_hz: f64, high_gain: f64) -> Self {
        let corner = warped(corner_hz);
        let side = |high: f64| [corner + high, corner - high, 0.0];
        Self::new(side(high_gain), side(1.0))
    }

    /// A second-order Butterworth step from `low_gain` to `high_gain`.
    pub(crate) fn steep_shelf(corner_hz: f64, low_gain: f64, high_gain: f64) -> Self {
        let side = |low: f64, high: f64| {
            let low = low * warped(corner_hz).powi(2);
            let damping = SQRT_2 * (low * high).sqrt();
            [low + damping + high, 2.0 * (low - high), low - damping + high]
        };
        Self::new(side(low_gain, high_gain), side(1.0, 1.0))
    }

    /// A delay of 0.5 to 1.5 samples. As an all-pass filter, it leaves no trace in the magnitude.
    pub(crate) fn short_delay(samples: f64) -> Self {
        let pole = (1.0 - samples) / (1.0 + samples);
        Self::new([pole, 1.0, 0.0], [1.0, pole, 0.0])
    }

    pub(crate) fn apply(self, signal: &mut [f64]) {
        let Self { forward: [b0, b1, b2], feedback: [a1, a2] } = self;
        let mut state = [0.0; 2];
        for sample in signal {
            let output = b0 * *sample + state[0];
            state = [b1 * *sample + state[1] - a1 * output, b2 * *sample - a2 * output];
            *sample = output;
        }
    }
}

/// A frequency as the bilinear transform needs it.
fn warped(frequency_hz: f64) -> f64 {
    (PI * frequency_hz / MODEL_RATE_HZ).tan()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn response(section: Section) -> [f64; 200] {
        let mut signal = [0.0; 200];
        signal[0] = 1.0;
        section.apply(&mut signal);
        signal
    }

    #[test]
    fn shelves_end_at_their_gains() {
        for (section, low, high) in [
            (Section::gentle_shelf(2_000.0, 0.3), 1.0, 0.3),
            (Section::steep_shelf(5_000.0, 0.5, 2.0), 0.5, 2.0),
        ] {
            let signal = response(section);
            let at_nyquist: f64 = signal.chunks(2).map(|pair| pair[0] - pair[1]).sum();
            assert!((signal.iter().sum::<f64>() - low).abs() < 1e-9);
            assert!((at_nyquist - high).abs() < 1e-9);
        }
    }

    #[test]
    fn a_short_delay_moves_the_centre_and_keeps_the_energy() {
        let signal = response(Section::short_delay(0.7));
        let centre: f64 = signal.iter().enumerate().map(|(at, value)| at as f64 * value).sum();
        assert!((centre - 0.7).abs() < 1e-9);
        assert!((signal.iter().map(|value| value * value).sum::<f64>() - 1.0).abs() < 1e-9);
    }
}
