//! Boosting on very many rows. Each round's trees are shaped by a draw of the rows, in which a row's
//! chance follows its gradient (Ibragimov and Gusev, Minimal Variance Sampling, 2019). Their leaves
//! then get their values from all rows.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::Tree;
use super::bins::{Bins, Block, LANES};
use super::grower::Grower;

/// A node's number must fit a byte.
pub(super) const MOST_DEPTH: usize = 7;

pub(super) struct Sampler<'a> {
    bins: &'a Bins,
    /// For each feature, every row's bin.
    columns: Vec<Vec<u8>>,
    /// The bins of the rows that were drawn last.
    drawn_blocks: Vec<Block>,
    most_rows: usize,
    random: ChaCha8Rng,
}

impl<'a> Sampler<'a> {
    pub fn new(bins: &'a Bins, most_rows: usize) -> Self {
        let mut columns = vec![Vec::new(); bins.cuts.len()];
        for (columns, block) in columns.chunks_mut(LANES).zip(&bins.blocks) {
            for rows in block.rows.chunks(1_024) {
                for (lane, column) in columns.iter_mut().enumerate() {
                    column.extend(rows.iter().map(|row| row[lane % LANES]));
                }
            }
        }
        let drawn_blocks =
            bins.blocks.iter().map(|all| Block { rows: Vec::new(), ..*all }).collect();
        Self { bins, columns, drawn_blocks, most_rows, random: ChaCha8Rng::seed_from_u64(0) }
    }

    /// As [`Grower::grow_round`] on all rows.
    pub fn grow_round(
        &mut self,
        grower: &mut Grower,
        derivatives: &[Vec<[f32; 2]>],
        scores: &mut [Vec<f32>],
    ) -> Vec<Tree<f32>> {
        let drawn = dispatch!(Level::new(), simd => self.draw(simd, derivatives));
        for (some, all) in self.drawn_blocks.iter_mut().zip(&self.bins.blocks) {
            some.rows.clear();
            some.rows.extend(drawn.iter().map(|&(row, _)| all.rows[row]));
        }
        let weighted = Vec::from_iter(derivatives.iter().map(|all| {
            Vec::from_iter(drawn.iter().map(|&(row, weight)| all[row].map(|part| part * weight)))
        }));
        let mut trees = grower.grow_round(
            &self.drawn_blocks,
            &weighted,
            &mut vec![vec![0.0; drawn.len()]; scores.len()],
        );

        for ((tree, derivatives), scores) in trees.iter_mut().zip(derivatives).zip(scores) {
            let leaves = dispatch!(Level::new(), simd => self.leaves(simd, tree));
            // Neighbouring rows often share a leaf, and would wait for each other's sum.
            let mut sums = [[[0.0_f32; 2]; 8]; 256];
            for (leaves, derivatives) in leaves.chunks(8).zip(derivatives.chunks(8)) {
                for (place, (&leaf, own)) in (0..8).zip(leaves.iter().zip(derivatives)) {
                    let sum = &mut sums[usize::from(leaf)][place];
                    *sum = [sum[0] + own[0], sum[1] + own[1]];
                }
            }
            let values = sums.map(|sums| {
                let [gradient, hessian] = [0, 1].map(|part| sums.iter().map(|sum| sum[part]).sum());
                grower.shape.leaf_value(gradient, hessian)
            });
            tree.values = values[..tree.values.len()].to_vec();
            scores
                .iter_mut()
                .zip(leaves)
                .for_each(|(score, leaf)| *score += values[usize::from(leaf)]);
        }
        trees
    }

    /// Some rows, each with the inverse of its chance. The draw is systematic, and so evenly spread.
    #[simd]
    fn draw<S: Simd>(&mut self, _: S, derivatives: &[Vec<[f32; 2]>]) -> Vec<(usize, f32)> {
        let mut sizes = vec![1e-12_f32; derivatives[0].len()];
        for own in derivatives {
            sizes
                .iter_mut()
                .zip(own)
                .for_each(|(size, [gradient, _])| *size += gradient * gradient);
        }
        sizes.iter_mut().for_each(|size| *size = size.sqrt());
        let total_up_to = |step: f32| {
            let mut sums = [0.0; 16];
            for some in sizes.chunks(sums.len()) {
                for (sum, &size) in sums.iter_mut().zip(some) {
                    *sum += if size < step { size } else { step };
                }
            }
            sums.iter().sum::<f32>()
        };
        // Once most rows are right, a smaller draw holds enough of the others.
        let (total, most) = (total_up_to(f32::INFINITY), self.most_rows as f32);
        let count = (total / 3.0).clamp(most / 5.0, most);
        // Rows above the step are certain, which leaves more of the draw for the others.
        let step = total_up_to(total_up_to(total / count) / count) / count;
        sizes.iter_mut().for_each(|size| *size = (*size / step).min(1.0));
        // In whole numbers a row is drawn at each carry, and no branch has to be guessed.
        let mut drawn = vec![(0, 1.0); sizes.len().min(2 * self.most_rows) + 2];
        let (mut due, last) = (u64::from(self.random.random::<u16>()), drawn.len() - 1);
        for (row, chance) in sizes.into_iter().enumerate() {
            drawn[last.min((due >> 16) as usize)] = (row, chance);
            due += u64::from((chance * 65_535.0) as u16) + 1;
        }
        drawn.truncate(last.min((due >> 16) as usize));
        drawn.iter_mut().for_each(|(_, chance)| *chance = chance.max(1.0 / 65_536.0).recip());
        drawn
    }

    /// Each row's leaf. A pass over a column of bytes for each split is sooner done than a walk for
    /// each row, and a node comes before its children.
    #[simd]
    fn leaves<S: Simd>(&self, _: S, tree: &Tree<f32>) -> Vec<u8> {
        let mut places = vec![0_u8; self.columns[0].len()];
        for (index, node) in
            tree.nodes.iter().enumerate().filter(|(at, node)| node.left as usize != *at)
        {
            let feature = node.feature as usize;
            let last_left =
                self.bins.cuts[feature].partition_point(|&cut| cut < node.threshold) as u8;
            let (index, left) = (index as u8, node.left as u8);
            for (place, &bin) in places.iter_mut().zip(&self.columns[feature]) {
                let child = left.wrapping_add(u8::from(bin > last_left));
                *place = if *place == index { child } else { *place };
            }
        }
        places
    }
}
