//! Permutation tests: does a statistic stand out from its values under shuffled classes?
//!
//! Rows must be exchangeable, so give one row for each group. Several statistics are combined by
//! their smallest p-value within the same shuffles (Westfall and Young), which corrects exactly for
//! having looked at them all.

mod kernel;
mod scan;

use ndarray::ArrayView2;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

pub use scan::Scan;

use crate::Result;
use crate::error::{expect_at_least, expect_length};
use crate::samples::check_finite;

/// The true classes of some rows, and random shuffles of them.
#[derive(Debug, Clone)]
pub struct Shuffles {
    /// For each labelling, the true one first, the rows of class 0, then those of class 1, and so on.
    orders: Vec<Vec<u32>>,
    class_sizes: Vec<usize>,
}

impl Shuffles {
    /// Draws `count` shuffles of `classes`, which are numbered from 0.
    ///
    /// # Errors
    /// If there are fewer than two classes, or a class has fewer than two rows.
    pub fn new(classes: &[usize], count: usize, seed: u64) -> Result<Self> {
        let mut order = Vec::from_iter(0..classes.len() as u32);
        order.sort_by_key(|&row| classes[row as usize]);
        let runs = order.chunk_by(|&a, &b| classes[a as usize] == classes[b as usize]);
        let class_sizes = Vec::from_iter(runs.map(<[_]>::len));
        let has_gaps = classes.iter().any(|&class| class >= class_sizes.len());
        let smallest = class_sizes.iter().copied().min().filter(|_| !has_gaps);
        expect_at_least("classes", 2, class_sizes.len())?;
        expect_at_least("rows in each class", 2, smallest.unwrap_or(0))?;

        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut orders = vec![order.clone()];
        for _ in 0..count {
            order.shuffle(&mut random);
            // Sums are then taken in one order, so a shuffle that repeats the truth ties with it.
            let mut sorted = order.clone();
            let mut rest = &mut sorted[..];
            for &size in &class_sizes {
                rest.split_off_mut(..size).unwrap_or_default().sort_unstable();
            }
            orders.push(sorted);
        }
        Ok(Self { orders, class_sizes })
    }

    /// In how many ways the rows can be parted into classes of these sizes. A test cannot give a
    /// p-value much below one over this.
    pub fn partitions(&self) -> f64 {
        let log_factorial = |n: usize| (1..=n).map(|factor| (factor as f64).ln()).sum::<f64>();
        let mut sizes = self.class_sizes.clone();
        sizes.sort_unstable();
        let swaps = sizes.chunk_by(|a, b| a == b).map(<[_]>::len);
        let alike = sizes.iter().copied().chain(swaps).map(log_factorial).sum::<f64>();
        (log_factorial(self.rows()) - alike).exp().round()
    }

    fn check(&self, records: ArrayView2<f32>) -> Result<()> {
        expect_length("rows, one for each class given", self.rows(), records.nrows())?;
        check_finite(records)
    }

    fn rows(&self) -> usize {
        self.orders[0].len()
    }

    fn classes<'a>(&'a self, mut order: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
        self.class_sizes.iter().map(move |&size| order.split_off(..size).unwrap_or_default())
    }
}

/// A statistic's value under each labelling of some [`Shuffles`]. Larger means more different.
#[derive(Debug, Clone, PartialEq)]
pub struct Null(Vec<f64>);

impl Null {
    /// Its value with the true classes.
    pub fn observed(&self) -> f64 {
        self.0[0]
    }

    /// Its values under the shuffles, rising.
    pub fn shuffled(&self) -> Vec<f64> {
        sorted(&self.0[1..])
    }
}

fn sorted(values: &[f64]) -> Vec<f64> {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

/// How many of some rising values reach `value`, allowing for round-off.
fn reaching(rising: &[f64], value: f64) -> usize {
    rising.len() - rising.partition_point(|&other| other < value - 1e-6 * value.abs())
}

/// Some statistics of the same shuffles, under the Westfall-Young correction for looking at all.
#[derive(Debug, Clone)]
pub struct Family {
    /// For each labelling, the fewest labellings that reach it on any statistic; rising.
    best_ranks: Vec<usize>,
}

impl Family {
    /// Combines the statistics, which must all come from one [`Shuffles`].
    pub fn of<'a>(members: impl IntoIterator<Item = &'a Null>) -> Self {
        let mut best_ranks = Vec::new();
        for Null(values) in members {
            let rising = sorted(values);
            best_ranks.resize(values.len(), usize::MAX);
            for (best, &value) in best_ranks.iter_mut().zip(values) {
                *best = reaching(&rising, value).min(*best);
            }
        }
        best_ranks.sort_unstable();
        Self { best_ranks }
    }

    /// The p-value of one member's observed value, corrected for the whole family.
    pub fn p_value(&self, member: &Null) -> f64 {
        self.p_value_of_rank(reaching(&sorted(&member.0), member.observed()))
    }

    /// The value that one member must exceed to be significant at `level`, corrected for the whole
    /// family. It is infinite if there are too few shuffles for that level.
    pub fn threshold(&self, member: &Null, level: f64) -> f64 {
        let rising = sorted(&member.0);
        match (1..rising.len()).take_while(|&rank| self.p_value_of_rank(rank) <= level).last() {
            Some(rank) => rising[rising.len() - 1 - rank] * (1.0 + 1e-6),
            None => f64::INFINITY,
        }
    }

    fn p_value_of_rank(&self, rank: usize) -> f64 {
        let as_good = self.best_ranks.partition_point(|&best| best <= rank);
        as_good.max(1) as f64 / self.best_ranks.len().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::RngExt;

    use super::*;

    /// Three classes of eight rows of noise.
    pub fn noise(seed: u64, features: usize) -> (Array2<f32>, Shuffles) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let records = Array2::from_shape_simple_fn((24, features), || random.random::<f32>());
        (records, Shuffles::new(&Vec::from_iter((0..24).map(|row| row % 3)), 199, seed).unwrap())
    }

    #[test]
    fn equal_classes_are_called_different_as_often_as_the_level_says() {
        let is_alarm = |&seed: &u64| {
            let (records, shuffles) = noise(seed, 40);
            let scan = shuffles.scan(records.view(), 0.0).unwrap();
            let nulls = [shuffles.kernel(records.view()).unwrap(), scan.null];
            let family = Family::of(&nulls);
            let alarms = nulls.each_ref().map(|null| family.p_value(null) <= 0.1);
            assert_eq!(
                alarms,
                nulls.each_ref().map(|null| null.observed() > family.threshold(null, 0.1))
            );
            alarms.contains(&true)
        };
        let alarms = (0..400).filter(is_alarm).count();
        assert!((22..=55).contains(&alarms), "{alarms} of 400");
    }

    #[test]
    fn a_value_that_is_no_number_is_refused_and_not_taken_for_no_difference() {
        let (mut records, shuffles) = noise(1, 5);
        records[[3, 2]] = f32::NEG_INFINITY;
        assert!(
            shuffles.kernel(records.view()).is_err() && shuffles.scan(records.view(), 0.0).is_err()
        );
    }

    #[test]
    fn few_rows_allow_few_partitions() {
        let partitions = |classes: &[usize]| Shuffles::new(classes, 0, 0).unwrap().partitions();
        assert_eq!(partitions(&[0, 0, 0, 1, 1, 1]), 10.0);
        assert_eq!(partitions(&[0, 0, 1, 1, 1]), 10.0);
        assert!(
            Shuffles::new(&[0, 0, 2, 2], 0, 0).is_err() && Shuffles::new(&[0, 0, 1], 0, 0).is_err()
        );
    }
}
