//! Growing one regression tree on gradients, from histograms.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use wide::f32x8;

use super::bins::{Block, LANES};
use super::histogram::{ForTrees, Histogram, Penalty, RootHistograms, Split, Sums, TREES};
use super::{Tree, partition};

/// Below this many rows, building a histogram afresh is faster than keeping one to subtract from.
const ROWS_WORTH_KEEPING: usize = 64;
/// Roots are filled together if that spares this many passes over a row.
const ROWS_WORTH_SHARING: usize = 4_000;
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

impl Shape {
    /// The output of a leaf whose rows have these sums.
    pub fn leaf_value(&self, gradient: f32, hessian: f32) -> f32 {
        -self.learning_rate * gradient / (hessian + self.lambda).max(f32::EPSILON)
    }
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

/// One tree's gradients and hessians in fixed point.
#[derive(Default)]
struct FixedPoint {
    /// The units in 1.
    scale: f32,
    sums: Vec<Sums>,
}

impl FixedPoint {
    fn of(derivatives: &[[f32; 2]]) -> Self {
        let magnitude = |&[gradient, hessian]: &[f32; 2]| gradient.abs().max(hessian);
        let of_some = |some: &[[f32; 2]]| f64::from(some.iter().map(magnitude).sum::<f32>());
        let total = derivatives.chunks(16).map(of_some).sum::<f64>();
        let scale = FIXED_POINT_RANGE / total.max(1.0) as f32;
        let mut sums = Vec::with_capacity(derivatives.len() + 4);
        let mut add = |four: [f32; 8]| {
            let fixed = (f32x8::new(four) * scale).fast_round_int().to_array();
            sums.extend([0, 2, 4, 6].map(|at| Sums::new(fixed[at], fixed[at + 1])));
        };
        let (whole, rest) = derivatives.as_flattened().as_chunks();
        whole.iter().copied().for_each(&mut add);
        add(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0.0)));
        sums.truncate(derivatives.len());
        Self { scale, sums }
    }
}

/// Grows trees, reusing its buffers.
pub(super) struct Grower<'a> {
    /// For each feature, the lowest value of every bin but the first.
    cuts: &'a [Vec<f32>],
    pub shape: Shape,
    level: Level,
    /// Those of the current tree.
    fixed: FixedPoint,
    rows: Vec<u32>,
    spare_rows: Vec<u32>,
    scratch: Box<Histogram>,
    roots: RootHistograms,
    spare_histograms: Vec<Vec<Histogram>>,
    /// Each feature's gain, over all trees so far.
    pub gains: Vec<f64>,
}

impl<'a> Grower<'a> {
    pub fn new(cuts: &'a [Vec<f32>], shape: Shape) -> Self {
        Self {
            cuts,
            shape,
            level: Level::new(),
            fixed: FixedPoint::default(),
            rows: Vec::new(),
            spare_rows: Vec::new(),
            scratch: Box::new(Histogram::EMPTY),
            roots: RootHistograms::new(),
            spare_histograms: Vec::new(),
            gains: vec![0.0; cuts.len()],
        }
    }

    /// Fits a tree to each label's `[gradient, hessian]` of the rows in `blocks`, and adds its
    /// output to that label's scores.
    pub fn grow_round(
        &mut self,
        blocks: &[Block],
        derivatives: &[Vec<[f32; 2]>],
        scores: &mut [Vec<f32>],
    ) -> Vec<Tree<f32>> {
        let mut trees = Vec::new();
        for (derivatives, scores) in derivatives.chunks(TREES).zip(scores.chunks_mut(TREES)) {
            let all = Vec::from_iter(derivatives.iter().map(|own| FixedPoint::of(own)));
            let mut roots = self.shared_roots(blocks, &all).into_iter();
            for (fixed, scores) in all.into_iter().zip(scores) {
                self.fixed = fixed;
                trees.push(self.grow(blocks, roots.next(), scores));
            }
        }
        trees
    }

    /// Each tree's histograms of all rows; or none, if they are as soon filled one by one.
    fn shared_roots(&mut self, blocks: &[Block], trees: &[FixedPoint]) -> Vec<Vec<Histogram>> {
        let rows = blocks[0].rows.len();
        if (trees.len() - 1) * rows < ROWS_WORTH_SHARING {
            return Vec::new();
        }
        let mut sums = vec![ForTrees::default(); rows];
        for (index, tree) in trees.iter().enumerate() {
            sums.iter_mut().zip(&tree.sums).for_each(|(all, &own)| all.set(index, own));
        }
        let mut roots = Vec::from_iter(trees.iter().map(|_| self.histograms(blocks)));
        for (index, block) in blocks.iter().enumerate() {
            let mut own = Vec::from_iter(roots.iter_mut().map(|root| &mut root[index]));
            dispatch!(self.level, simd => self.roots.fill(simd, block, &sums, &mut own));
        }
        roots
    }

    fn histograms(&mut self, blocks: &[Block]) -> Vec<Histogram> {
        self.spare_histograms.pop().unwrap_or_else(|| vec![Histogram::EMPTY; blocks.len()])
    }

    fn grow(
        &mut self,
        blocks: &[Block],
        root: Option<Vec<Histogram>>,
        scores: &mut [f32],
    ) -> Tree<f32> {
        let mut tree = Tree::new();
        let mut open = vec![self.root(blocks, root)];
        while let Some(leaf) = open.pop() {
            let (hessian, lambda) = (leaf.total.hessian() as f32, self.penalty().lambda);
            let step = -leaf.total.gradient() as f32 / (hessian + lambda);
            let cost = step * step * lambda * (hessian + lambda) / (hessian + 2.0 * lambda);
            let gain = |split: &Split| (split.score - cost) / self.fixed.scale;
            if let Some(split) = leaf.split.filter(|split| gain(split) > MIN_GAIN) {
                self.gains[split.feature] += f64::from(gain(&split));
                let threshold = self.cuts[split.feature][usize::from(split.bin)];
                let nodes = tree.split(leaf.node, leaf.depth, split.feature, threshold);
                open.extend(self.divide(blocks, leaf, split, nodes));
            } else {
                let scale = self.fixed.scale;
                let value =
                    self.shape.leaf_value(leaf.total.gradient() as f32 / scale, hessian / scale);
                tree.values[leaf.node] = value;
                for &row in &self.rows[leaf.span] {
                    scores[row as usize] += value;
                }
                self.spare_histograms.extend(leaf.histograms);
            }
        }
        tree
    }

    fn root(&mut self, blocks: &[Block], histograms: Option<Vec<Histogram>>) -> Leaf {
        let rows = self.fixed.sums.len();
        self.rows.clear();
        self.rows.extend(0..rows as u32);
        self.spare_rows.resize(rows, 0);
        let mut root = Leaf { histograms, ..self.leaf(0, 0, 0..rows) };
        self.search(blocks, &mut root, None);
        root
    }

    fn leaf(&self, node: usize, depth: usize, span: Range<usize>) -> Leaf {
        let add = |total, &row: &u32| total + self.fixed.sums[row as usize];
        let total = self.rows[span.clone()].iter().fold(Sums::default(), add);
        Leaf { node, depth, span, total, split: None, histograms: None }
    }

    fn penalty(&self) -> Penalty {
        // So much that no side is empty, and single precision never takes a side's weight for zero.
        Penalty {
            lambda: (self.shape.lambda * self.fixed.scale).max(1.0),
            min_child_hessian: ((self.shape.min_child_weight * self.fixed.scale) as i32).max(512),
        }
    }

    fn may_split(&self, leaf: &Leaf) -> bool {
        leaf.depth < self.shape.max_depth
            && leaf.total.hessian() / 2 >= self.penalty().min_child_hessian
    }

    /// Makes the two children, each with its best split. The smaller comes last and so is grown
    /// first, which bounds the histograms in use by the logarithm of the rows.
    fn divide(
        &mut self,
        blocks: &[Block],
        parent: Leaf,
        split: Split,
        nodes: [usize; 2],
    ) -> [Leaf; 2] {
        let Leaf { span, depth, total, histograms, .. } = parent;
        let bins = &blocks[split.feature / LANES].rows;
        let goes_left = |row: u32| bins[row as usize][split.feature % LANES] <= split.bin;
        let middle =
            span.start + partition(&mut self.rows[span.clone()], &mut self.spare_rows, goes_left);
        let (left, right) = ((nodes[0], span.start..middle), (nodes[1], middle..span.end));
        let [(node, span), small] =
            if left.1.len() >= right.1.len() { [left, right] } else { [right, left] };
        let mut small = self.leaf(small.0, depth + 1, small.1);
        let total = total - small.total;
        let mut large = Leaf { node, depth: depth + 1, span, total, split: None, histograms };

        if large.histograms.is_some() && self.may_split(&large) {
            self.search(blocks, &mut small, Some(&mut large));
        } else {
            self.spare_histograms.extend(large.histograms.take());
            self.search(blocks, &mut small, None);
            self.search(blocks, &mut large, None);
        }
        [large, small]
    }

    /// Finds the best split of `leaf` from its rows, and that of a `sibling`, which holds their
    /// parent's histograms, by subtraction. Each block is finished while it is still in the cache.
    fn search(&mut self, blocks: &[Block], leaf: &mut Leaf, mut sibling: Option<&mut Leaf>) {
        let may_split = self.may_split(leaf);
        if !may_split && sibling.is_none() {
            return;
        }
        let children_may_split = may_split && leaf.depth + 1 < self.shape.max_depth;
        let is_filled = leaf.histograms.is_some();
        if !is_filled && children_may_split && leaf.span.len() >= ROWS_WORTH_KEEPING {
            leaf.histograms = Some(self.histograms(blocks));
        }
        let (level, penalty) = (self.level, self.penalty());
        for (index, block) in blocks.iter().enumerate() {
            let improve = |best: &mut Option<Split>, histogram: &Histogram, total| {
                let split =
                    dispatch!(level, simd => histogram.best_split(simd, block, total, penalty));
                if split.score > best.map_or(0.0, |best| best.score) {
                    *best = Some(Split { feature: index * LANES + split.feature, ..split });
                }
            };
            let own = leaf.histograms.as_mut().map_or(&mut *self.scratch, |kept| &mut kept[index]);
            if !is_filled {
                own.fill(block, &self.rows[leaf.span.clone()], &self.fixed.sums);
            }
            if may_split {
                improve(&mut leaf.split, own, leaf.total);
            }
            if let Some(Leaf { histograms: Some(kept), split, total, .. }) = &mut sibling {
                dispatch!(level, simd => kept[index].subtract(simd, block, own));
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

    use super::super::bins::Bins;
    use super::super::label_batches;
    use super::*;

    #[test]
    fn gains_from_histograms_add_up_to_what_the_rows_gain() {
        let mut rng = ChaCha8Rng::seed_from_u64(7);
        let rows = ROWS_WORTH_SHARING / 2;
        let records = Array2::from_shape_fn((rows, LANES + 3), |_| rng.random_range(-1.0..1.0));
        let bins = Bins::new(records.view());
        let shape = Shape { max_depth: 5, learning_rate: 1.0, lambda: 1.0, min_child_weight: 1.0 };
        let mut grower = Grower::new(&bins.cuts, shape);
        // Three trees at once share their roots, and the second round reuses the first one's buffers.
        for (feature, trees) in [(0, 1), (LANES, 3)] {
            let gradients = (&records.column(feature) + &records.column(1)).mapv(|sum| sum as f32);
            let derivatives: Vec<_> = gradients.iter().map(|&gradient| [gradient, 0.25]).collect();
            let mut scores = vec![vec![0.0; rows]; trees];
            grower.gains.fill(0.0);
            let round = grower.grow_round(&bins.blocks, &vec![derivatives; trees], &mut scores);
            let (tree, scores) = (&round[trees - 1], scores.remove(0));

            let of_leaves = -gradients.dot(&ndarray::aview1(&scores));
            let of_root = gradients.sum().powi(2) / (0.25 * rows as f32 + 1.0);
            let ratio =
                grower.gains.iter().sum::<f64>() / f64::from(of_leaves - of_root) / trees as f64;
            assert!((ratio - 1.0).abs() < 1e-4, "{ratio}");

            let bits = |value: f32| value.to_bits() as usize;
            let predicted =
                label_batches(records.view(), |batch| tree.predict(batch).map(bits).collect());
            assert_eq!(predicted, scores.into_iter().map(bits).collect::<Vec<_>>());
        }
    }
}
