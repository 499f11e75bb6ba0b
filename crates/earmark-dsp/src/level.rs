//! Levels and decibels.

use std::f32::consts::LN_10;

use wide::{CmpLt, f32x8};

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

/// [`power_to_db`] of many powers at once, in place.
pub fn powers_to_db(powers: &mut [f32]) {
    let floor = f32x8::splat(POWER_FLOOR as f32);
    by_eights(powers, |powers| powers.cmp_lt(floor).blend(floor, powers).ln() * (10.0 / LN_10));
}

/// The inverse, for levels within ±370 dB.
pub fn db_to_powers(levels_db: &mut [f32]) {
    by_eights(levels_db, |levels_db| (levels_db * (LN_10 / 10.0)).exp());
}

fn by_eights(values: &mut [f32], change: impl Fn(f32x8) -> f32x8) {
    let (whole, rest) = values.as_chunks_mut();
    whole.iter_mut().for_each(|eight| *eight = change(f32x8::new(*eight)).to_array());
    let padded = std::array::from_fn(|at| rest.get(at).copied().unwrap_or(1.0));
    rest.copy_from_slice(&change(f32x8::new(padded)).to_array()[..rest.len()]);
}

/// The middle value, or the mean of the middle two; `None` if there are no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values = Vec::from_iter(values);
    let count = Some(values.len()).filter(|&count| count > 0)?;
    let (below, &mut upper, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    let lower = below.iter().copied().max_by(f64::total_cmp).filter(|_| count.is_multiple_of(2));
    Some((upper + lower.unwrap_or(upper)) / 2.0)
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
