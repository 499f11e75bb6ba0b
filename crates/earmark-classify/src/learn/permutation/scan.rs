//! The max-t test, which finds the class and feature of a difference that is confined to a few.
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
    /// The max-t test: compares the classes' means, feature by feature. `least_deviation` is added
    /// in quadrature to the standard deviation within classes, so that a difference too small to
    /// matter does not stand out on a feature that hardly varies.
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
        let weights = self.weights();
        let scan_block = |records: &ArrayView2<f32>| {
            let mut block = Block::new(self, &weights, *records, least_deviation);
            let inverse_errors = block.compare(&self.orders[0]);
            let differences = Vec::from_iter(block.differences());
            if on_residuals {
                block.remove_class_means();
            }
            let largest = dispatch!(Level::new(), simd => block.largest_under_each_labelling(simd));
            ((differences, inverse_errors), largest)
        };
        let (observed, each_largest): (Vec<_>, Vec<_>) = blocks.par_iter().map(scan_block).unzip();
        let shape = (self.class_sizes.len(), records.ncols());
        let difference =
            Array2::from_shape_fn(shape, |(class, at)| observed[at / LANES].0[class][at % LANES]);
        let t = Array2::from_shape_fn(shape, |(class, at)| {
            difference[[class, at]] * observed[at / LANES].1[at % LANES] * weights[class]
        });
        let over_blocks = |order| each_largest.iter().map(|own| own[order]).fold(0.0, f32::max);
        let mut largest = Vec::from_iter((0..self.orders.len()).map(over_blocks).map(f64::from));
        largest[0] = t.iter().map(|t: &f32| f64::from(t.abs())).fold(0.0, f64::max);
        Ok(Scan { difference, t, null: Null(largest) })
    }

    /// What each class's `t` is multiplied by, against classes of equal size. The variance of its
    /// difference goes with 1 / its size + the mean of 1 / the others' sizes.
    fn weights(&self) -> Vec<f32> {
        let (sizes, classes) = (&self.class_sizes, self.class_sizes.len() as f64);
        let all: f64 = sizes.iter().map(|&size| 1.0 / size as f64).sum();
        let variance = |&size: &usize| (all + (classes - 2.0) / size as f64) / (classes - 1.0);
        let if_equal = 2.0 * classes / self.rows() as f64;
        sizes.iter().map(|size| (if_equal / variance(size)).sqrt() as f32).collect()
    }
}

/// Up to [`LANES`] centred features, and room to work on them.
struct Block<'a> {
    shuffles: &'a Shuffles,
    weights: &'a [f32],
    rows: Vec<Lanes>,
    total_squares: Lanes,
    least_variance: f32,
    means: Vec<Lanes>,
    /// The means, rising in each lane.
    sorted: Vec<Lanes>,
}

impl<'a> Block<'a> {
    fn new(of: &'a Shuffles, weights: &'a [f32], records: ArrayView2<f32>, least: f32) -> Self {
        let centred = &records - &(records.sum_axis(Axis(0)) / records.nrows() as f32);
        let padded =
            |row: ndarray::ArrayView1<f32>| lanes(|lane| row.get(lane).copied().unwrap_or(0.0));
        let rows = Vec::from_iter(centred.outer_iter().map(padded));
        Self {
            shuffles: of,
            weights,
            total_squares: squares(&rows),
            rows,
            least_variance: (least * least).max(1e-30),
            means: vec![[0.0; LANES]; weights.len()],
            sorted: vec![[0.0; LANES]; weights.len()],
        }
    }

    /// Follows a comparison under the true labelling.
    fn remove_class_means(&mut self) {
        let truth = &self.shuffles.orders[0];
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
        let are_equal = self.weights.iter().all(|&weight| weight == 1.0);
        for order in &self.shuffles.orders {
            let inverse_errors = self.compare(order);
            let mut sizes = [0.0; LANES];
            if are_equal {
                // Only the highest and the lowest class can then have the largest.
                let (sorted, [lower, upper]) = (&self.sorted, self.middle());
                let (lowest, highest) = (&sorted[0], &sorted[sorted.len() - 1]);
                sizes = lanes(|at| larger(highest[at] - lower[at], upper[at] - lowest[at]));
            } else {
                for (own, weight) in self.differences().zip(self.weights) {
                    sizes = lanes(|lane| larger(sizes[lane], own[lane].abs() * weight));
                }
            }
            sizes = lanes(|lane| sizes[lane] * inverse_errors[lane]);
            for half in [32, 16, 8, 4, 2, 1] {
                for lane in 0..half {
                    sizes[lane] = larger(sizes[lane], sizes[lane + half]);
                }
            }
            largest.push(sizes[0]);
        }
        largest
    }

    /// The middle two means, which are one with an odd number of classes.
    #[inline(always)]
    fn middle(&self) -> [&Lanes; 2] {
        [&self.sorted[(self.sorted.len() - 1) / 2], &self.sorted[self.sorted.len() / 2]]
    }

    /// Each class's mean less the median of the others'.
    #[inline(always)]
    fn differences(&self) -> impl Iterator<Item = Lanes> {
        let [lower, upper] = self.middle();
        // Without a class of the upper half, the median is the lower of the middle two.
        self.means.iter().map(|own| {
            lanes(|at| own[at] - if own[at] >= upper[at] { lower[at] } else { upper[at] })
        })
    }

    /// Sets the means, and returns one over the standard error of a difference of equal classes.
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
        self.sort_means();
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
        for (next, mean) in self.means.iter().enumerate() {
            let mut new = *mean;
            for index in (0..next).rev() {
                let old = self.sorted[index];
                self.sorted[index + 1] = lanes(|lane| larger(old[lane], new[lane]));
                new = lanes(|lane| if old[lane] > new[lane] { new[lane] } else { old[lane] });
            }
            self.sorted[0] = new;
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
    use crate::learn::permutation::tests::noise;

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
    fn two_classes_give_students_t_whatever_their_sizes() {
        let records = array![[1.0], [2.0], [3.0], [5.0], [6.0], [7.0]];
        for (classes, difference, squared_error) in
            [([0, 0, 0, 1, 1, 1], 4.0, 2.0_f32 / 3.0), ([0, 0, 1, 1, 1, 1], 3.75, 2.3125 * 0.75)]
        {
            let scan = Shuffles::new(&classes, 0, 0).unwrap().scan(records.view(), 0.0).unwrap();
            assert_eq!(scan.difference, array![[-difference], [difference]]);
            assert!((scan.t[[1, 0]] - difference / squared_error.sqrt()).abs() < 1e-5);
        }
    }
}
