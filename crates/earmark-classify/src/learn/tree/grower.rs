//! Growing one regression tree on gradients, from histograms.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::bins::{Bins, LANES};
use super::histogram::{Histogram, Penalty, Split, Sums};
use super::{Tree, partition};

/// Below this many rows, building a histogram afresh is faster than keeping one to subtract from.
const ROWS_WORTH_KEEPING: usize = 256;
/// XGBoost's floor on a split's gain.
const MIN_GAIN: f32 = 1e-6;
/// What the magnitudes of a tree's gradients add up to in fixed point, with room left for rounding.
const FIXED_POINT_RANGE: f32 = (1 << 30) as f32;

/// The hyper-parameters of one tree.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub max_depth: usize,
    pub learning_rate: f32,
    pub lambda: f32,
    pub min_child_weight: f32,
}

/// A leaf that may yet be split.
struct Leaf {
    node: usize,
    depth: usize,
    /// Where its rows lie in [`Grower::rows`].
    span: Range<usize>,
    total: Sums,
    split: Option<Split>,
    /// One for each block, if they were kept.
    histograms: Option<Vec<Histogram>>,
}

/// Grows trees on one set of rows, reusing its buffers.
pub(super) struct Grower<'a> {
    bins: &'a Bins,
    shape: Shape,
    level: Level,
    /// Fixed-point units in 1, for the current tree.
    scale: f32,
    sums: Vec<Sums>,
    rows: Vec<u32>,
    spare_rows: Vec<u32>,
    scratch: Box<Histogram>,
    spare_histograms: Vec<Vec<Histogram>>,
    /// Each feature's gain, over all trees so far.
    pub gains: Vec<f64>,
}

impl<'a> Grower<'a> {
    pub fn new(bins: &'a Bins, rows: usize, shape: Shape) -> Self {
        Self {
            bins,
            shape,
            level: Level::new(),
            scale: 1.0,
            sums: Vec::new(),
            rows: Vec::new(),
            spare_rows: vec![0; rows],
            scratch: Box::new(Histogram::EMPTY),
            spare_histograms: Vec::new(),
            gains: vec![0.0; bins.cuts.len()],
        }
    }

    /// Fits a tree to each row's `[gradient, hessian]`, and adds its output to each row's score.
    pub fn grow(&mut self, derivatives: &[[f32; 2]], scores: &mut [f32]) -> Tree<f32> {
        let mut tree = Tree::new();
        let mut open = vec![self.root(derivatives)];
        while let Some(leaf) = open.pop() {
            let gradient = leaf.total.gradient() as f32;
            let step = -gradient / (leaf.total.hessian() as f32 + self.penalty().lambda);
            let gain = |split: &Split| (split.score + gradient * step) / self.scale;
            if let Some(split) = leaf.split.filter(|split| gain(split) > MIN_GAIN) {
                self.gains[split.feature] += f64::from(gain(&split));
                let threshold = self.bins.cuts[split.feature][usize::from(split.bin)];
                let nodes = tree.split(leaf.node, leaf.depth, split.feature, threshold);
                open.extend(self.divide(leaf, split, nodes));
            } else {
                let value = self.shape.learning_rate * step;
                tree.values[leaf.node] = value;
                for &row in &self.rows[leaf.span] {
                    scores[row as usize] += value;
                }
                self.spare_histograms.extend(leaf.histograms);
            }
        }
        tree
    }

    fn root(&mut self, derivatives: &[[f32; 2]]) -> Leaf {
        let magnitude = |&[gradient, hessian]: &[f32; 2]| f64::from(gradient.abs().max(hessian));
        self.scale =
            FIXED_POINT_RANGE / derivatives.iter().map(magnitude).sum::<f64>().max(1.0) as f32;
        let fixed = |value: f32| (value * self.scale + 0.5_f32.copysign(value)) as i32;
        self.sums.clear();
        self.sums.extend(derivatives.iter().map(|row| Sums::new(fixed(row[0]), fixed(row[1]))));
        self.rows.clear();
        self.rows.extend(0..derivatives.len() as u32);
        let mut root = self.leaf(0, 0, 0..derivatives.len());
        self.search(&mut root, None);
        root
    }

    fn leaf(&self, node: usize, depth: usize, span: Range<usize>) -> Leaf {
        let add = |total, &row: &u32| total + self.sums[row as usize];
        let total = self.rows[span.clone()].iter().fold(Sums::default(), add);
        Leaf { node, depth, span, total, split: None, histograms: None }
    }

    fn penalty(&self) -> Penalty {
        // At least one unit of each, so that no side is empty and nothing is divided by zero.
        Penalty {
            lambda: (self.shape.lambda * self.scale).max(1.0),
            min_child_hessian: ((self.shape.min_child_weight * self.scale) as i32).max(1),
        }
    }

    fn may_split(&self, leaf: &Leaf) -> bool {
        leaf.depth < self.shape.max_depth
            && leaf.total.hessian() / 2 >= self.penalty().min_child_hessian
    }

    /// Makes the two children, each with its best split. The smaller comes last and so is grown
    /// first, which bounds the histograms in use by the logarithm of the rows.
    fn divide(&mut self, parent: Leaf, split: Split, nodes: [usize; 2]) -> [Leaf; 2] {
        let Leaf { span, depth, histograms, .. } = parent;
        let bins = &self.bins.blocks[split.feature / LANES].rows;
        let goes_left = |row: u32| bins[row as usize][split.feature % LANES] <= split.bin;
        let middle =
            span.start + partition(&mut self.rows[span.clone()], &mut self.spare_rows, goes_left);
        let left = self.leaf(nodes[0], depth + 1, span.start..middle);
        let right = self.leaf(nodes[1], depth + 1, middle..span.end);
        let [mut large, mut small] =
            if left.span.len() >= right.span.len() { [left, right] } else { [right, left] };

        large.histograms = histograms;
        if large.histograms.is_some() && self.may_split(&large) {
            self.search(&mut small, Some(&mut large));
        } else {
            self.search(&mut small, None);
            self.search(&mut large, None);
        }
        [large, small]
    }

    /// Finds the best split of `leaf` from its rows, and that of a `sibling`, which holds their
    /// parent's histograms, by subtraction. Each block is finished while it is still in the cache.
    fn search(&mut self, leaf: &mut Leaf, mut sibling: Option<&mut Leaf>) {
        let may_split = self.may_split(leaf);
        if !may_split && sibling.is_none() {
            return;
        }
        let children_may_split = may_split && leaf.depth + 1 < self.shape.max_depth;
        if children_may_split && leaf.span.len() >= ROWS_WORTH_KEEPING {
            let allocate = || vec![Histogram::EMPTY; self.bins.blocks.len()];
            leaf.histograms = Some(self.spare_histograms.pop().unwrap_or_else(allocate));
        }
        let (level, penalty) = (self.level, self.penalty());
        for (index, block) in self.bins.blocks.iter().enumerate() {
            let improve = |best: &mut Option<Split>, histogram: &Histogram, total| {
                let split =
                    dispatch!(level, simd => histogram.best_split(simd, block, total, penalty));
                if split.score > best.map_or(0.0, |best| best.score) {
                    *best = Some(Split { feature: index * LANES + split.feature, ..split });
                }
            };
            let own = leaf.histograms.as_mut().map_or(&mut *self.scratch, |kept| &mut kept[index]);
            own.fill(block, &self.rows[leaf.span.clone()], &self.sums);
            if may_split {
                improve(&mut leaf.split, own, leaf.total);
            }
            if let Some(Leaf { histograms: Some(kept), split, total, .. }) = &mut sibling {
                dispatch!(level, simd => kept[index].subtract(simd, own));
                improve(split, &kept[index], *total);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::super::label_batches;
    use super::*;

    #[test]
    fn gains_from_histograms_add_up_to_what_the_rows_gain() {
        let mut rng = ChaCha8Rng::seed_from_u64(7);
        let rows = 8 * ROWS_WORTH_KEEPING;
        let records = Array2::from_shape_fn((rows, LANES + 3), |_| rng.random_range(-1.0..1.0));
        let bins = Bins::new(records.view());
        let shape = Shape { max_depth: 5, learning_rate: 1.0, lambda: 1.0, min_child_weight: 1.0 };
        let mut grower = Grower::new(&bins, rows, shape);
        // The second tree reuses the first one's buffers.
        for feature in [0, LANES] {
            let gradients = (&records.column(feature) + &records.column(1)).mapv(|sum| sum as f32);
            let derivatives: Vec<_> = gradients.iter().map(|&gradient| [gradient, 0.25]).collect();
            let mut scores = vec![0.0; rows];
            grower.gains.fill(0.0);
            let tree = grower.grow(&derivatives, &mut scores);

            let of_leaves = -gradients.dot(&ndarray::aview1(&scores));
            let of_root = gradients.sum().powi(2) / (0.25 * rows as f32 + 1.0);
            let ratio = grower.gains.iter().sum::<f64>() / f64::from(of_leaves - of_root);
            assert!((ratio - 1.0).abs() < 1e-4, "{ratio}");

            let bits = |value: f32| value.to_bits() as usize;
            let predicted =
                label_batches(records.view(), |batch| tree.predict(batch).map(bits).collect());
            assert_eq!(predicted, scores.into_iter().map(bits).collect::<Vec<_>>());
        }
    }
}
