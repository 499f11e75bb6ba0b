//! Gradient boosting with XGBoost's softmax objective: one tree for each class in each round.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use ndarray::ArrayView2;

use super::bins::Bins;
use super::grower::{Grower, Shape};
use super::sampler::{MOST_DEPTH, Sampler};
use super::{Tree, label_batches, shares};
use crate::error::{Result, expect_at_least, expect_positive, expect_within};
use crate::estimator::{Fitted, Schema, Training, highest, linfa_classifier};
use crate::exponential::exponentiate;

/// So many rows' probabilities stay in the fastest cache.
const ROWS_AT_ONCE: usize = 256;

/// Gradient-boosted trees.
#[derive(Debug, Clone, PartialEq)]
pub struct BoostedTrees {
    schema: Schema,
    /// Round after round, one for each label.
    trees: Vec<Tree<f32>>,
    gains: Vec<f64>,
    training_row_bound: Option<usize>,
}

linfa_classifier!(
    BoostedTrees,
    BoostedTreesParams,
    BoostedTreesValidParams {
        /// How many trees each class gets, at least 1.
        rounds: usize = 100,
        /// The most splits between a root and a leaf, at least 1.
        max_depth: usize = 6,
        /// The factor on each tree's output (XGBoost's `eta`), above 0 and up to 1.
        learning_rate: f64 = 0.3,
        /// The L2 penalty on the values of leaves, from 0 to a million.
        lambda: f64 = 1.0,
        /// The least sum of hessians on each side of a split, from 0 to a million.
        min_child_weight: f64 = 1.0,
        /// About the most rows that a round's trees are grown on, at least 1. From more, each round
        /// draws its own, and favours those that are still wrong. The depth is then at most 7.
        max_rows_per_round: usize = usize::MAX,
    }
);

impl BoostedTrees {
    /// Each feature's share of the total gain of all splits, or zeros if there was no split.
    pub fn importance(&self) -> Vec<f64> {
        shares(&self.gains)
    }

    /// The bound on each round's rows, if there were more.
    pub fn training_row_bound(&self) -> Option<usize> {
        self.training_row_bound
    }
}

impl Fitted for BoostedTrees {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn labels(&self, records: ArrayView2<f64>) -> Vec<usize> {
        let label_count = self.schema.classes.len();
        label_batches(records, |batch| {
            let mut scores = vec![vec![0.0; batch.rows]; label_count];
            for (tree, label) in self.trees.iter().zip((0..label_count).cycle()) {
                for (score, value) in scores[label].iter_mut().zip(tree.predict(batch)) {
                    *score += value;
                }
            }
            (0..batch.rows).map(|row| highest(scores.iter().map(|scores| scores[row]))).collect()
        })
    }
}

impl BoostedTreesValidParams {
    fn validate(&self) -> Result<()> {
        expect_at_least("round", 1, self.rounds)?;
        expect_at_least("level of depth", 1, self.max_depth)?;
        expect_at_least("row in a round", 1, self.max_rows_per_round)?;
        if self.max_rows_per_round != usize::MAX {
            expect_within(
                "max_depth, with a bound on the rows,",
                MOST_DEPTH as f64,
                self.max_depth as f64,
            )?;
        }
        expect_positive("learning_rate", self.learning_rate)?;
        expect_within("learning_rate", 1.0, self.learning_rate)?;
        expect_within("lambda", 1e6, self.lambda)?;
        expect_within("min_child_weight", 1e6, self.min_child_weight)
    }

    pub(crate) fn train(&self, training: Training) -> Result<BoostedTrees> {
        let rows = training.labels.len();
        let bins = Bins::new(training.records);
        let shape = Shape {
            max_depth: self.max_depth,
            learning_rate: self.learning_rate as f32,
            lambda: self.lambda as f32,
            min_child_weight: self.min_child_weight as f32,
        };
        let mut grower = Grower::new(&bins.cuts, shape);
        let mut scores = vec![vec![0.0; rows]; training.label_count()];
        let mut derivatives = vec![vec![[0.0; 2]; rows]; training.label_count()];
        let labels = Vec::from_iter(training.labels.iter().map(|&label| label as u32));
        let mut trees = Vec::new();
        let training_row_bound = Some(self.max_rows_per_round).filter(|&most| most < rows);
        let mut sampler = training_row_bound.map(|most| Sampler::new(&bins, most));
        for _ in 0..self.rounds {
            dispatch!(Level::new(), simd => differentiate(simd, &scores, &labels, &mut derivatives));
            trees.extend(match &mut sampler {
                Some(sampler) => sampler.grow_round(&mut grower, &derivatives, &mut scores),
                None => grower.grow_round(&bins.blocks, &derivatives, &mut scores),
            });
        }
        Ok(BoostedTrees { schema: training.schema, trees, gains: grower.gains, training_row_bound })
    }
}

/// Writes the softmax loss's `[gradient, hessian]`, by label and row like `scores`.
#[simd]
fn differentiate<S: Simd>(
    _: S,
    scores: &[Vec<f32>],
    labels: &[u32],
    derivatives: &mut [Vec<[f32; 2]>],
) {
    let mut odds = vec![[0.0; ROWS_AT_ONCE]; scores.len()];
    for (first, truths) in (0..).step_by(ROWS_AT_ONCE).zip(labels.chunks(ROWS_AT_ONCE)) {
        let (mut tops, mut totals) = ([f32::MIN; ROWS_AT_ONCE], [0.0; ROWS_AT_ONCE]);
        for scores in scores {
            for (top, &score) in tops.iter_mut().zip(&scores[first..]) {
                *top = if score > *top { score } else { *top };
            }
        }
        for (odds, scores) in odds.iter_mut().zip(scores) {
            for ((odds, score), top) in odds.iter_mut().zip(&scores[first..]).zip(&tops) {
                *odds = score - top;
            }
            exponentiate(&mut odds[..truths.len()]);
            for (total, odds) in totals.iter_mut().zip(&*odds) {
                *total += odds;
            }
        }
        for ((odds, derivatives), label) in odds.iter().zip(&mut *derivatives).zip(0..) {
            let rows = odds.iter().zip(&totals).zip(truths);
            for (derivatives, ((odds, total), &truth)) in derivatives[first..].iter_mut().zip(rows)
            {
                let probability = odds / total;
                // Twice the hessian's diagonal bounds the whole hessian, so all classes can step at once.
                let hessian = 2.0 * probability * (1.0 - probability);
                *derivatives = [probability - f32::from(label == truth), hessian];
            }
        }
    }
}
