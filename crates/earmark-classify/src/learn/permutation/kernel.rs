//! The maximum mean discrepancy (MMD), which finds a difference spread thinly over many features.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::{Null, Shuffles};
use crate::Result;

/// So many features are standardised at a time, which bounds the copy.
const BLOCK: usize = 2_048;

impl Shuffles {
    /// How much more alike rows of one class are than any two rows: the MMD, with a Gaussian
    /// kernel as wide as the median distance between standardised rows. Nothing in the kernel
    /// depends on the classes. Time and memory grow with the square of the rows.
    ///
    /// # Errors
    /// If `records` has not one row for each class given, or a value is not finite.
    pub fn kernel(&self, records: ArrayView2<f32>) -> Result<Null> {
        self.check(records)?;
        let kernel = gaussian_kernel(records);
        let overall = kernel.sum() / kernel.len() as f64;
        let within = |class: &[u32]| {
            let row_sum =
                |&a: &u32| class.iter().map(|&b| kernel[[a as usize, b as usize]]).sum::<f64>();
            class.iter().map(row_sum).sum::<f64>() / (class.len() * self.rows()) as f64
        };
        let statistic = |order: &Vec<u32>| self.classes(order).map(within).sum::<f64>() - overall;
        Ok(Null(self.orders.par_iter().map(statistic).collect()))
    }
}

fn gaussian_kernel(records: ArrayView2<f32>) -> Array2<f64> {
    let rows = records.nrows();
    let mut products = Array2::<f32>::zeros((rows, rows));
    for block in records.axis_chunks_iter(Axis(1), BLOCK) {
        let centred = &block - &(block.sum_axis(Axis(0)) / rows as f32);
        let lengths = centred.mapv(|value| value * value).sum_axis(Axis(0)).mapv(f32::sqrt);
        let standard = centred / lengths.mapv(|length| length.max(f32::MIN_POSITIVE));
        general_mat_mul(1.0, &standard, &standard.t(), 1.0, &mut products);
    }
    let squared_distances = Array2::from_shape_fn((rows, rows), |(a, b)| {
        f64::from(products[[a, a]] + products[[b, b]] - 2.0 * products[[a, b]]).max(0.0)
    });
    let mut all = Vec::from_iter(squared_distances.iter().copied());
    let median = all.select_nth_unstable_by((rows * rows + rows) / 2, f64::total_cmp).1.max(1e-12);
    squared_distances.mapv_into(|squared| (-squared / median).exp())
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use crate::Family;
    use crate::learn::permutation::tests::noise;

    #[test]
    fn a_slight_shift_of_many_features_is_found_where_a_scan_misses_it() {
        let (mut records, shuffles) = noise(1, 3_000);
        records.slice_mut(s![..;3, ..]).mapv_inplace(|value| value + 0.05);
        let p_value = |null| Family::of([&null]).p_value(&null);
        assert_eq!(p_value(shuffles.kernel(records.view()).unwrap()), 1.0 / 200.0);
        assert!(p_value(shuffles.scan(records.view(), 0.0).unwrap().null) > 0.05);
    }
}
