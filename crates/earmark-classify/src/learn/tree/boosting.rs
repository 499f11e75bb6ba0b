//! Gradient boosting with XGBoost's softmax objective: one tree for each class in each round.

use ndarray::ArrayView2;

use super::bins::Bins;
use super::grower::{Grower, Shape};
use super::{Tree, label_batches, shares};
use crate::error::{Result, expect_at_least, expect_positive, expect_within};
use crate::estimator::{Fitted, Schema, Training, highest, linfa_classifier};
use crate::exponential::exponentiate;

/// Gradient-boosted trees.
#[derive(Debug, Clone, PartialEq)]
pub struct BoostedTrees {
    schema: Schema,
    /// Round after round, one for each label.
    trees: Vec<Tree<f32>>,
    gains: Vec<f64>,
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
    }
);

impl BoostedTrees {
    /// Each feature's share of the total gain of all splits, or zeros if there was no split.
    pub fn importance(&self) -> Vec<f64> {
        shares(&self.gains)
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
        let mut trees = Vec::new();
        for _ in 0..self.rounds {
            differentiate(&scores, &training.labels, &mut derivatives);
            trees.extend(grower.grow_round(&bins.blocks, &derivatives, &mut scores));
        }
        Ok(BoostedTrees { schema: training.schema, trees, gains: grower.gains })
    }
}

/// Writes the softmax loss's `[gradient, hessian]`, by label and row like `scores`.
fn differentiate(scores: &[Vec<f32>], labels: &[usize], derivatives: &mut [Vec<[f32; 2]>]) {
    let (mut tops, mut totals) = (vec![f32::MIN; labels.len()], vec![0.0; labels.len()]);
    for scores in scores {
        tops.iter_mut().zip(scores).for_each(|(top, score)| *top = top.max(*score));
    }
    let odds = Vec::from_iter(scores.iter().map(|scores| {
        let mut odds = Vec::from_iter(scores.iter().zip(&tops).map(|(score, top)| score - top));
        exponentiate(&mut odds);
        totals.iter_mut().zip(&odds).for_each(|(total, odds)| *total += odds);
        odds
    }));
    for (label, (odds, derivatives)) in odds.iter().zip(derivatives).enumerate() {
        let rows = odds.iter().zip(&totals).zip(labels);
        for (derivatives, ((odds, total), &truth)) in derivatives.iter_mut().zip(rows) {
            let probability = odds / total;
            // Twice the hessian's diagonal bounds the whole hessian, so all classes can step at once.
            let hessian = 2.0 * probability * (1.0 - probability);
            *derivatives = [probability - f32::from(label == truth), hessian];
        }
    }
}
