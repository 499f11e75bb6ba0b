//! Scaling of each feature to mean 0 and variance 1, as learnt from the training rows.

use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Standardiser {
    mean: Array1<f64>,
    /// Zero for a constant feature, which then has no say, whatever it holds in later rows.
    inverse_deviation: Array1<f64>,
}

impl Standardiser {
    pub fn fit(records: ArrayView2<f64>) -> Self {
        let rows = records.nrows() as f64;
        let mean = records.sum_axis(Axis(0)) / rows;
        let mut squares = Array1::zeros(mean.len());
        for row in records.rows() {
            Zip::from(&mut squares)
                .and(row)
                .and(&mean)
                .for_each(|sum: &mut f64, value, mean| *sum += (value - mean).powi(2));
        }
        let deviation = (squares / rows).sqrt();
        let inverse_deviation = Zip::from(&mean).and(&deviation).map_collect(|mean, &deviation| {
            let rounding = rows * f64::EPSILON * mean.abs();
            if deviation > rounding { deviation.recip() } else { 0.0 }
        });
        Self { mean, inverse_deviation }
    }

    /// How many features are not constant, which is the total variance after standardising.
    pub fn varying_features(&self) -> usize {
        self.inverse_deviation.iter().filter(|&&inverse| inverse > 0.0).count()
    }

    pub fn apply(&self, records: ArrayView2<f64>) -> Array2<f64> {
        self.apply_as(records, |value| value)
    }

    /// The same in single precision, and within a range whose squares that can add up.
    pub fn apply_in_single(&self, records: ArrayView2<f64>) -> Array2<f32> {
        self.apply_as(records, |value| value.clamp(-1e12, 1e12) as f32)
    }

    fn apply_as<T>(&self, records: ArrayView2<f64>, convert: impl Fn(f64) -> T) -> Array2<T> {
        let all =
            Zip::from(records).and_broadcast(&self.mean).and_broadcast(&self.inverse_deviation);
        all.map_collect(|value, mean, inverse| convert((value - mean) * inverse))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn later_rows_get_the_training_scale_and_constant_features_vanish() {
        let standardiser = Standardiser::fit(array![[1.0, 0.1], [5.0, 0.1]].view());
        assert_eq!(standardiser.apply(array![[7.0, 9.0]].view()), array![[2.0, 0.0]]);
    }
}
