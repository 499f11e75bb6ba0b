//! The scan, which finds the class and feature of a difference that is confined to a few.
//!
//! Each class is set against the median of the other classes' means. Against their mean, one odd
//! class would make all the others look odd too.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use super::{Null, Shuffles};
use crate::Result;

/// So many features are worked on side by side.
const LANES: usize = 64;
type Lanes = [f32; LANES];

/// How each class differs on each feature.
#[derive(Debug, Clone)]
pub struct Scan {
    /// A class's mean less the median of the others' means, as `[class, feature]`.
    pub difference: Array2<f32>,
    /// That difference over its standard error.
    pub t: Array2<f32>,
    /// The largest `|t|` of any class and feature.
    pub null: Null,
}

impl Shuffles {
    /// Compares the classes' means, feature by feature. `least_deviation` is added in quadrature
    /// to the standard deviation within classes, so that a difference too small to matter does not
    /// stand out on a feature that hardly varies.
    ///
    /// # Errors
    /// If `records` has not one row for each class given, or a value is not finite.
    pub fn scan(&self, records: ArrayView2<f32>, least_deviation: f32) -> Result<Scan> {
        self.scan_blocks(records, least_deviation, false)
    }

    /// The same, but shuffling what is left once each class's mean is removed. Use it to mark which
    /// differences are real where some are known to be: a large one would otherwise make all
    /// features move together, and so lower the threshold for the rest. It is not an exact test.
    ///
    /// # Errors
    /// If `records` has not one row for each class given, or a value is not finite.
    pub fn scan_residuals(&self, records: ArrayView2<f32>, least_deviation: f32) -> Result<Scan> {
        self.scan_blocks(records, least_deviation, true)
    }

    fn scan_blocks(
        &self,
        records: ArrayView2<f32>,
        least_deviation: f32,
        on_residuals: bool,
    ) -> Result<Scan> {
        self.check(records)?;
        let blocks = Vec::from_iter(records.axis_chunks_iter(Axis(1), LANES));
        let scan_block = |records: &ArrayView2<f32>| {
            let mut block = Block::new(self, *records, least_deviation);
            let observed = block.observed();
            if on_residuals {
                block.remove_class_means();
            }
            (observed, dispatch!(Level::new(), simd => block.largest_under_each_labelling(simd)))
        };
        let shape = (self.class_sizes.len(), records.ncols());
        let (mut difference, mut t) = (Array2::zeros(shape), Array2::zeros(shape));
        let mut largest = vec![0.0; self.orders.len()];
        let scanned: Vec<_> = blocks.par_iter().map(scan_block).collect();
        for (index, ((differences, inverse_errors), own_largest)) in scanned.into_iter().enumerate()
        {
            for feature in index * LANES..records.ncols().min((index + 1) * LANES) {
                for (class, lanes) in differences.iter().enumerate() {
                    difference[[class, feature]] = lanes[feature % LANES];
                    t[[class, feature]] = lanes[feature % LANES] * inverse_errors[feature % LANES];
                }
            }
            largest
                .iter_mut()
                .zip(own_largest)
                .for_each(|(all, own)| *all = f64::from(own).max(*all));
        }
        largest[0] = t.iter().map(|t: &f32| f64::from(t.abs())).fold(0.0, f64::max);
        Ok(Scan { difference, t, null: Null(largest) })
    }
}

/// Up to [`LANES`] centred features, and room to work on them.
struct Block<'a> {
    shuffles: &'a Shuffles,
    rows: Vec<Lanes>,
    total_squares: Lanes,
    least_variance: f32,
    means: Vec<Lanes>,
}

impl<'a> Block<'a> {
    fn new(shuffles: &'a Shuffles, records: ArrayView2<f32>, least_deviation: f32) -> Self {
        let centred = &records - &(records.sum_axis(Axis(0)) / records.nrows() as f32);
        let padded =
            |row: ndarray::ArrayView1<f32>| lanes(|lane| row.get(lane).copied().unwrap_or(0.0));
        let rows = Vec::from_iter(centred.outer_iter().map(padded));
        Self {
            shuffles,
            total_squares: squares(&rows),
            rows,
            least_variance: (least_deviation * least_deviation).max(1e-30),
            means: vec![[0.0; LANES]; shuffles.class_sizes.len()],
        }
    }

    fn remove_class_means(&mut self) {
        let truth = &self.shuffles.orders[0];
        self.compare(truth);
        for (mean, class) in self.means.iter().zip(self.shuffles.classes(truth)) {
            for &row in class {
                let row = &mut self.rows[row as usize];
                *row = lanes(|lane| row[lane] - mean[lane]);
            }
        }
        self.total_squares = squares(&self.rows);
    }

    #[simd]
    fn largest_under_each_labelling<S: Simd>(&mut self, _: S) -> Vec<f32> {
        let mut largest = Vec::with_capacity(self.shuffles.orders.len());
        for order in &self.shuffles.orders {
            let inverse_errors = self.compare(order);
            self.sort_means();
            let (sorted, last) = (&self.means, self.means.len() - 1);
            let mut sizes = lanes(|lane| {
                let above = sorted[last][lane] - sorted[last / 2][lane];
                let below = sorted[last.div_ceil(2)][lane] - sorted[0][lane];
                larger(above, below) * inverse_errors[lane]
            });
            for half in [32, 16, 8, 4, 2, 1] {
                for lane in 0..half {
                    sizes[lane] = larger(sizes[lane], sizes[lane + half]);
                }
            }
            largest.push(sizes[0]);
        }
        largest
    }

    /// Each class's differences under the true labelling, and one over their standard errors.
    fn observed(&mut self) -> (Vec<Lanes>, Lanes) {
        let inverse_errors = self.compare(&self.shuffles.orders[0]);
        let means = self.means.clone();
        self.sort_means();
        let (lower, upper) = (&self.means[(means.len() - 1) / 2], &self.means[means.len() / 2]);
        // Without a class of the upper half, the median is the lower of the middle two.
        let difference = |own: &Lanes| {
            lanes(|lane| {
                own[lane] - if own[lane] >= upper[lane] { lower[lane] } else { upper[lane] }
            })
        };
        (means.iter().map(difference).collect(), inverse_errors)
    }

    /// Sets the classes' means, and returns one over the standard error of a difference of two.
    #[inline(always)]
    fn compare(&mut self, order: &[u32]) -> Lanes {
        let mut within = self.total_squares;
        for (mean, class) in self.means.iter_mut().zip(self.shuffles.classes(order)) {
            let mut sum = [0.0; LANES];
            for &row in class {
                let row = &self.rows[row as usize];
                sum = lanes(|lane| sum[lane] + row[lane]);
            }
            let share = 1.0 / class.len() as f32;
            *mean = lanes(|lane| sum[lane] * share);
            within = lanes(|lane| within[lane] - sum[lane] * mean[lane]);
        }
        let (rows, classes) = (self.rows.len() as f32, self.means.len() as f32);
        let (per_freedom, per_pair) = (1.0 / (rows - classes), 2.0 * classes / rows);
        lanes(|lane| {
            1.0 / ((larger(within[lane], 0.0) * per_freedom + self.least_variance) * per_pair)
                .sqrt()
        })
    }

    /// An insertion sort without branches, in every lane at once.
    #[inline(always)]
    fn sort_means(&mut self) {
        for next in 1..self.means.len() {
            for index in (0..next).rev() {
                let (a, b) = (self.means[index], self.means[index + 1]);
                self.means[index] = lanes(|lane| if a[lane] > b[lane] { b[lane] } else { a[lane] });
                self.means[index + 1] = lanes(|lane| larger(a[lane], b[lane]));
            }
        }
    }
}

fn squares(rows: &[Lanes]) -> Lanes {
    lanes(|lane| rows.iter().map(|row| row[lane] * row[lane]).sum())
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; LANES];
    for (lane, slot) in lanes.iter_mut().enumerate() {
        *slot = value(lane);
    }
    lanes
}

/// Unlike `f32::max`, this is one instruction.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use ndarray::{array, s};

    use super::*;
    use crate::Family;
    use crate::permutation::tests::noise;

    #[test]
    fn only_the_odd_class_and_feature_stand_out() {
        let (mut records, shuffles) = noise(2, 150);
        records.slice_mut(s![1..;3, 140]).mapv_inplace(|value| value - 3.0);
        let scan = shuffles.scan(records.view(), 0.0).unwrap();
        let threshold = Family::of([&scan.null]).threshold(&scan.null, 0.02) as f32;
        let marked = scan.t.indexed_iter().filter(|(_, t)| t.abs() > threshold).map(|cell| cell.0);
        assert_eq!(Vec::from_iter(marked), [(1, 140)]);
        assert_eq!(scan.null.observed(), f64::from(-scan.t[[1, 140]]));
    }

    #[test]
    fn a_large_shift_does_not_lower_the_threshold_on_residuals() {
        let (plain, shuffles) = noise(3, 150);
        let mut shifted = plain.clone();
        shifted.slice_mut(s![..;3, ..]).mapv_inplace(|value| value + 30.0);
        let threshold = |scan: Result<Scan>| {
            let null = scan.unwrap().null;
            Family::of([&null]).threshold(&null, 0.1)
        };
        let due = threshold(shuffles.scan(plain.view(), 0.0));
        assert!(threshold(shuffles.scan(shifted.view(), 0.0)) < 0.7 * due);
        assert!(threshold(shuffles.scan_residuals(shifted.view(), 0.0)) > 0.9 * due);
    }

    #[test]
    fn two_classes_give_students_t() {
        let shuffles = Shuffles::new(&[0, 0, 0, 1, 1, 1], 0, 0).unwrap();
        let scan =
            shuffles.scan(array![[1.0], [2.0], [3.0], [5.0], [6.0], [7.0]].view(), 0.0).unwrap();
        assert_eq!(scan.difference, array![[-4.0], [4.0]]);
        assert!((scan.t[[1, 0]] - 4.0 / (2.0_f32 / 3.0).sqrt()).abs() < 1e-5);
    }
}
