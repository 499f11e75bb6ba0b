//! Levels and decibels.

/// -200 dB: keeps the logarithm of an exact zero finite.
const POWER_FLOOR: f64 = 1e-20;

/// The sum of squares.
pub fn energy(signal: &[f64]) -> f64 {
    signal.iter().map(|sample| sample * sample).sum()
}

/// The root of the mean square; zero for an empty signal.
pub fn rms(signal: &[f64]) -> f64 {
    (energy(signal) / signal.len().max(1) as f64).sqrt()
}

/// Unlike `f64::max`, this keeps NaN, which must not pass for silence.
pub(crate) fn at_least(value: f64, floor: f64) -> f64 {
    if value < floor { floor } else { value }
}

/// 10 log10, and no less than -200 dB.
pub fn power_to_db(power: f64) -> f64 {
    at_least(power, POWER_FLOOR).ln() * (10.0 / std::f64::consts::LN_10)
}

/// 20 log10, and no less than -200 dB.
pub fn amplitude_to_db(amplitude: f64) -> f64 {
    power_to_db(amplitude * amplitude)
}

/// The inverse of [`amplitude_to_db`].
pub fn db_to_amplitude(db: f64) -> f64 {
    (db * (std::f64::consts::LN_10 / 20.0)).exp()
}

/// The middle value, or the mean of the middle two; `None` if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    let upper = values.get(values.len() / 2)?;
    Some((upper + values[(values.len() - 1) / 2]) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decibels_go_there_and_back_and_silence_stays_finite() {
        assert!((amplitude_to_db(db_to_amplitude(-6.0)) + 6.0).abs() < 1e-12);
        assert!((amplitude_to_db(0.0) + 200.0).abs() < 1e-9);
    }

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        assert_eq!(median([9.0, 1.0, 2.0, 4.0]), Some(3.0));
        assert_eq!(median([9.0, 1.0, 2.0]), Some(2.0));
        assert_eq!(median([]), None);
    }
}
