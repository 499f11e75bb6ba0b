//! Histograms of gradients over one block of features, and the search for their best split.

use std::ops::{Add, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u64x8};
use fearless_simd_macros::simd;

use super::bins::{BINS, Block, LANES};

/// So many trees' sums fill a vector.
pub(super) const TREES: usize = 8;

/// A sum of gradients (high half) and of hessians (low half) in fixed point. One addition updates
/// both, and sums are exact: their order does not matter, and subtraction leaves no residue.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Sums(u64);

impl Sums {
    pub fn new(gradient: i32, hessian: i32) -> Self {
        Self(u64::from(gradient as u32) << 32 | u64::from(hessian as u32))
    }

    pub fn gradient(self) -> i32 {
        (self.0 >> 32) as i32
    }

    pub fn hessian(self) -> i32 {
        self.0 as i32
    }
}

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

/// What holds a split back, in the units of [`Sums`].
#[derive(Debug, Clone, Copy)]
pub(super) struct Penalty {
    pub lambda: f32,
    pub min_child_hessian: i32,
}

/// Rows up to and including `bin` of `feature` go left.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Split {
    pub feature: usize,
    pub bin: u8,
    /// The sum over both sides of gradient² / (hessian + lambda), less the part that every split of
    /// these rows has: gradient² / (hessian + 2 lambda) of them all.
    pub score: f32,
}

/// [`Sums`] by bin and lane, so that one vector holds the same bin of many features.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Histogram([[u64; LANES]; BINS]);

impl Histogram {
    pub const EMPTY: Self = Self([[0; LANES]; BINS]);

    /// Becomes the histogram of `rows`.
    pub fn fill(&mut self, block: &Block, rows: &[u32], sums: &[Sums]) {
        self.0[..block.bin_count].fill([0; LANES]);
        // Fetching some rows first lets their cache misses overlap.
        let mut fetched = [([0; LANES], 0); 16];
        for rows in rows.chunks(fetched.len()) {
            for (slot, &row) in fetched.iter_mut().zip(rows) {
                *slot = (block.rows[row as usize], sums[row as usize].0);
            }
            for (bins, sums) in &fetched[..rows.len()] {
                for (lane, &bin) in bins.iter().enumerate() {
                    let cell = &mut self.0[usize::from(bin)][lane];
                    *cell = cell.wrapping_add(*sums);
                }
            }
        }
    }

    #[simd]
    pub fn subtract<S: Simd>(&mut self, _: S, block: &Block, other: &Self) {
        for (cell, part) in
            self.0[..block.bin_count].as_flattened_mut().iter_mut().zip(other.0.as_flattened())
        {
            *cell = cell.wrapping_sub(*part);
        }
    }

    /// The best split, with its lane as the feature; of equals, the first lane's lowest bin.
    /// Its score is 0 if none is allowed. Lanes never mix, so every vector width gives the same.
    #[simd]
    pub fn best_split<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        total: Sums,
        penalty: Penalty,
    ) -> Split {
        // The score is weight × excess² / (left weight × right weight), in which the excess is the
        // left gradient beyond its share. That form takes the fewest operations.
        let weight = total.hessian() as f32 + 2.0 * penalty.lambda;
        let mean = total.gradient() as f32 / weight;
        let whole = |value: i32| i32x16::splat(simd, value);
        let most_hessian = whole(total.hessian() - penalty.min_child_hessian);
        let (mut left_gradient, mut left_hessian) = (whole(0), whole(0));
        let (mut best_scores, mut best_bins) = (f32x16::splat(simd, 0.0), whole(0));
        for (bin, cells) in self.0[..block.bin_count - 1].iter().enumerate() {
            let first: i32x16<S> = u64x8::from_slice(simd, &cells[..LANES / 2]).bitcast();
            let second: i32x16<S> = u64x8::from_slice(simd, &cells[LANES / 2..]).bitcast();
            let (even, odd) = first.deinterleave(second);
            let (high, low) =
                if cfg!(target_endian = "little") { (odd, even) } else { (even, odd) };
            left_gradient += high;
            left_hessian += low;

            let left_weight = left_hessian.to_float::<f32x16<S>>() + penalty.lambda;
            let excess = left_gradient.to_float::<f32x16<S>>() - left_weight * mean;
            let scores =
                excess * excess / (left_weight * (f32x16::splat(simd, weight) - left_weight));
            let allowed = left_hessian.simd_ge(penalty.min_child_hessian)
                & left_hessian.simd_le(most_hessian);
            let better = allowed & scores.simd_gt(best_scores);
            best_scores = better.select(scores, best_scores);
            best_bins = better.select(whole(bin as i32), best_bins);
        }
        let lane = crate::estimator::highest(best_scores.as_slice());
        Split { feature: lane, bin: best_bins[lane] as u8, score: best_scores[lane] * weight }
    }
}

/// One row's or one bin's [`Sums`] for several trees.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct ForTrees([u64; TREES]);

impl ForTrees {
    pub fn set(&mut self, tree: usize, Sums(sums): Sums) {
        self.0[tree] = sums;
    }
}

/// The histograms of all rows for several trees, by lane and bin. The roots of a round share their
/// rows, so one vector addition serves them all. A spare bin keeps the lanes out of one cache set.
pub(super) struct RootHistograms(Vec<[ForTrees; BINS + 1]>);

impl RootHistograms {
    pub fn new() -> Self {
        Self(vec![[ForTrees::default(); BINS + 1]; LANES])
    }

    /// Makes each of `trees` the histogram of the block's rows, whose `sums` are given.
    #[simd]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        sums: &[ForTrees],
        trees: &mut [&mut Histogram],
    ) {
        // Four lanes at a time stay in the fastest cache.
        for (group, lanes) in self.0.as_chunks_mut::<4>().0.iter_mut().take(LANES / 4).enumerate() {
            lanes.iter_mut().for_each(|lane| lane[..block.bin_count].fill(ForTrees::default()));
            for (bins, sums) in block.rows.iter().zip(sums) {
                let sums = u64x8::from_slice(simd, &sums.0);
                for (lane, &bin) in lanes.iter_mut().zip(&bins[4 * group..][..4]) {
                    let cell = &mut lane[usize::from(bin)].0;
                    (u64x8::from_slice(simd, cell) + sums).store_slice(cell);
                }
            }
        }
        for bin in 0..block.bin_count.min(BINS) {
            for half in [0, TREES] {
                let mut cells = [u64x8::splat(simd, 0); TREES];
                for (cell, lane) in cells.iter_mut().zip(&self.0[half..]) {
                    *cell = u64x8::from_slice(simd, &lane[bin].0);
                }
                // Three perfect shuffles turn eight lanes by eight trees the other way.
                for _ in 0..3 {
                    let before = cells;
                    for at in 0..TREES / 2 {
                        (cells[2 * at], cells[2 * at + 1]) =
                            before[at].interleave(before[at + TREES / 2]);
                    }
                }
                for (cell, histogram) in cells.into_iter().zip(&mut *trees) {
                    cell.store_slice(&mut histogram.0[bin][half..][..TREES]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn every_vector_width_finds_the_split_that_trying_all_finds() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let penalty = Penalty { lambda: 100.0, min_child_hessian: 900 };
        for _ in 0..10 {
            let block = Block { rows: (0..99).map(|_| rng.random()).collect(), bin_count: BINS };
            let draw = |_| Sums::new(rng.random_range(-99..99), rng.random_range(0..50));
            let sums: Vec<_> = (0..99).map(draw).collect();
            let total = sums.iter().fold(Sums::default(), |total, &row| total + row);

            let mut expected = (0, 0, 0.0);
            for (lane, bin) in (0..LANES).flat_map(|lane| (0..u8::MAX).map(move |bin| (lane, bin)))
            {
                let rows = sums.iter().zip(&block.rows).filter(|(_, bins)| bins[lane] <= bin);
                let left = rows.fold(Sums::default(), |left, (&row, _)| left + row);
                let sides = [left, total - left];
                let score = |side: &Sums| {
                    f64::from(side.gradient()).powi(2) / f64::from(side.hessian() + 100)
                };
                let score: f64 = sides.iter().map(score).sum();
                if score > expected.2 && sides.iter().all(|side| side.hessian() >= 900) {
                    expected = (lane, bin, score);
                }
            }

            let mut histogram = Histogram::EMPTY;
            histogram.fill(&block, &(0..99).collect::<Vec<_>>(), &sums);
            let search = |level: Level| dispatch!(level, simd => histogram.best_split(simd, &block, total, penalty));
            let [widest, narrowest] = [Level::new(), Level::baseline()].map(search);
            assert_eq!(widest, narrowest);
            assert_eq!((widest.feature, widest.bin), (expected.0, expected.1));
        }
    }
}
