//! The permutation test behind every verdict, which shuffles people between labs.

use earmark_classify::{Family, Null, Shuffles};
use ndarray::ArrayView2;

use crate::Error;
use crate::budget::SHUFFLES;

/// Shuffles of some subjects' labs, and the accepted risk of a false alarm.
pub(crate) struct PermutationTest {
    pub shuffles: Shuffles,
    level: f64,
}

impl PermutationTest {
    pub fn new(labs: &[usize], level: f64, seed: u64) -> Result<Self, Error> {
        Ok(Self { shuffles: Shuffles::new(labs, SHUFFLES, seed)?, level })
    }

    /// The MMD and the max-t of one row for each subject.
    pub fn statistics(&self, rows: ArrayView2<f32>, least: f32) -> Result<[Null; 2], Error> {
        Ok([self.shuffles.kernel(rows)?, self.shuffles.scan(rows, least)?.null])
    }

    /// The least p-value of some statistics, corrected for their `family`, and whether it is within
    /// the level. Neither if the subjects cannot be parted in enough ways to get well below that.
    pub fn outcome(&self, statistics: &[Null], family: &Family) -> (Option<f64>, Option<bool>) {
        let p_value = statistics.iter().map(|null| family.p_value(null)).reduce(f64::min);
        let p_value = p_value.filter(|_| self.shuffles.partitions() * self.level >= 2.0);
        (p_value, p_value.map(|p_value| p_value <= self.level))
    }
}
