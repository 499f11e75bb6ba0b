//! Features cut at their quantiles into bins, laid out for building histograms.

use ndarray::ArrayView2;

use super::{Entry, sorted_columns};

/// A feature with up to this many values has a bin for each.
pub(super) const BINS: usize = 256;
/// One with more is cut into this many. Twice as many take a third longer, and gain no accuracy.
const QUANTILES: usize = 128;
/// The features in a block. Its histogram, of 32 kB, fits the fastest cache.
pub(super) const LANES: usize = 16;

/// The bins of [`LANES`] features. Lanes past the last feature hold bin 0, which never splits.
pub(super) struct Block {
    pub rows: Vec<[u8; LANES]>,
    /// The most bins that any lane uses.
    pub bin_count: usize,
}

pub(super) struct Bins {
    pub blocks: Vec<Block>,
    /// For each feature, the lowest value of every bin but the first.
    pub cuts: Vec<Vec<f32>>,
}

impl Bins {
    pub fn new(records: ArrayView2<f64>) -> Self {
        let (rows, features) = records.dim();
        let empty = |_| Block { rows: vec![[0; LANES]; rows], bin_count: 1 };
        let mut blocks: Vec<_> = (0..features.div_ceil(LANES)).map(empty).collect();
        let cut = |(feature, entries): (usize, Vec<Entry>)| {
            let block = &mut blocks[feature / LANES];
            let runs = || entries.chunk_by(|a, b| a.value == b.value);
            let bin_for_each_value = runs().nth(BINS).is_none();
            let mut cuts = Vec::new();
            let (mut bin_start, mut position) = (0, 0);
            for run in runs() {
                // A bin is full with its share of the rows that were left when it began.
                let full = (position - bin_start) * QUANTILES.saturating_sub(cuts.len())
                    >= rows - bin_start;
                if position > 0 && (full || bin_for_each_value) {
                    cuts.push(run[0].value);
                    bin_start = position;
                }
                for entry in run {
                    block.rows[entry.row as usize][feature % LANES] = cuts.len() as u8;
                }
                position += run.len();
            }
            block.bin_count = block.bin_count.max(cuts.len() + 1);
            cuts
        };
        let cuts = sorted_columns(records).enumerate().map(cut).collect();
        Self { blocks, cuts }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn bins_are_even_and_agree_with_their_cuts() {
        let records = Array2::from_shape_fn((1024, 2), |(row, feature)| match feature {
            0 => (row * 37 % 1024) as f64,
            _ => f64::from(row == 5),
        });
        let bins = Bins::new(records.view());
        assert_eq!(bins.cuts[0], (1..128).map(|bin| 8.0 * bin as f32).collect::<Vec<_>>());
        assert_eq!(bins.cuts[1], [1.0], "a rare value keeps a bin of its own");
        for ((row, feature), &value) in records.indexed_iter() {
            let bin = bins.cuts[feature].partition_point(|&cut| cut <= value as f32);
            assert_eq!(usize::from(bins.blocks[0].rows[row][feature]), bin);
        }
    }
}
