//! Spectra as levels at a few frequencies, and back.

use crate::{bin_frequencies_hz, power_to_db};

/// The way between some rising knots and the bins of one FFT.
#[derive(Clone, Debug)]
pub struct Resolution {
    /// For each bin up to one step past the last knot: the knot below, and how far on it lies.
    places: Vec<(usize, f64)>,
    /// The summed weight of each knot's bins.
    weights: Vec<f64>,
    bins: usize,
}

impl Resolution {
    /// For a `size`-point FFT. Like indexing, it panics on fewer than two knots.
    pub fn new(knots_hz: &[f64], size: usize, rate_hz: f64) -> Self {
        let last = knots_hz.len() - 1;
        let place = |hz: f64| {
            let below = knots_hz.partition_point(|&knot| knot <= hz).saturating_sub(1);
            let step = below.min(last - 1);
            (below, (hz - knots_hz[below]) / (knots_hz[step + 1] - knots_hz[step]))
        };
        let places = bin_frequencies_hz(size, rate_hz).into_iter().map(place);
        let places = places.take_while(|&(_, onward)| onward < 1.0).collect();
        let mut resolution = Self { places, weights: vec![0.0; last + 1], bins: size / 2 + 1 };
        resolution.weights = resolution.gather(std::iter::repeat(1.0));
        resolution
    }

    /// The mean power around each knot, under a triangle that reaches to its neighbours.
    pub fn levels_db(&self, power: impl IntoIterator<Item = f64>) -> impl Iterator<Item = f64> {
        let sums = self.gather(power).into_iter().zip(&self.weights);
        sums.map(|(sum, weight)| power_to_db(sum / weight.max(f64::MIN_POSITIVE)))
    }

    fn gather(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.weights.len() + 1];
        for (&(below, onward), value) in self.places.iter().zip(values) {
            sums[below] += (1.0 - onward) * value;
            sums[below + 1] += onward * value;
        }
        sums.pop();
        sums
    }

    /// A smooth curve through the knots' levels (Catmull-Rom), held level past the last.
    pub fn curve(&self, levels: &[f64]) -> impl Iterator<Item = f64> {
        let last = self.weights.len() - 1;
        let value = move |&(below, t): &(usize, f64)| {
            let [a, b, c, d] =
                [below.abs_diff(1), below, below + 1, below + 2].map(|knot| levels[knot.min(last)]);
            let bend = 2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a);
            b + 0.5 * t * (c - a + t * bend)
        };
        self.places.iter().map(value).chain(std::iter::repeat(levels[last])).take(self.bins)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smooth_spectrum_survives_and_a_ripple_does_not() {
        let resolution = Resolution::new(
            &Vec::from_iter((0..95).map(|knot| 190.0 * f64::from(knot))),
            1_024,
            44_100.0,
        );
        let smooth = |bin: usize| 6.0 * (bin as f64 / 60.0).cos();
        let ripple = |bin: usize| 0.5 * (bin as f64 * 1.4).sin();
        let power = (0..513).map(|bin| 10_f64.powf((smooth(bin) + ripple(bin)) / 10.0));
        let levels = Vec::from_iter(resolution.levels_db(power));
        let curve = Vec::from_iter(resolution.curve(&levels));
        assert_eq!(curve.len(), 513);
        assert!((0..380).all(|bin| (curve[bin] - smooth(bin)).abs() < 0.2));
    }
}
