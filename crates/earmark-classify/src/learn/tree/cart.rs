//! CART: one tree of exact Gini splits.

use std::ops::Range;

use ndarray::{ArrayView2, Axis};

use super::{Entry, Tree, label_batches, partition, shares, sorted_columns};
use crate::error::{Result, expect_at_least};
use crate::estimator::{Fitted, Schema, Training, highest, linfa_classifier};

/// A decision tree, grown until its leaves are pure.
#[derive(Debug, Clone, PartialEq)]
pub struct DecisionTree {
    schema: Schema,
    tree: Tree<usize>,
    gains: Vec<f64>,
}

linfa_classifier!(
    DecisionTree,
    DecisionTreeParams,
    DecisionTreeValidParams {
        /// The most splits between the root and a leaf, at least 1.
        max_depth: usize = usize::MAX,
    }
);

impl DecisionTree {
    /// Each feature's share of the total fall in Gini impurity, or zeros if there was no split.
    pub fn importance(&self) -> Vec<f64> {
        shares(&self.gains)
    }
}

impl Fitted for DecisionTree {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn labels(&self, records: ArrayView2<f64>) -> Vec<usize> {
        label_batches(records, |batch| self.tree.predict(batch).collect())
    }
}

impl DecisionTreeValidParams {
    fn validate(&self) -> Result<()> {
        expect_at_least("level of depth", 1, self.max_depth)
    }

    pub(crate) fn train(&self, training: Training) -> Result<DecisionTree> {
        let mut columns = Columns::new(&training);
        let mut tree = Tree::new();
        let mut gains = vec![0.0; training.schema.feature_count];
        let mut open = vec![(0, 0, 0..training.labels.len())];
        while let Some((node, depth, span)) = open.pop() {
            let counts = columns.label_counts(span.clone());
            tree.values[node] = highest(&counts);
            if depth == self.max_depth || counts[tree.values[node]] == span.len() as i64 {
                continue;
            }
            let Some(split) = columns.best_split(span.clone(), &counts) else { continue };
            let unsplit_purity = sum_of_squares(&counts) as f64 / span.len() as f64;
            gains[split.feature] += (split.purity - unsplit_purity).max(0.0);
            let [left, right] = tree.split(node, depth, split.feature, split.threshold);
            let middle = span.start + columns.divide(span.clone(), &split);
            open.extend([
                (left, depth + 1, span.start..middle),
                (right, depth + 1, middle..span.end),
            ]);
        }
        Ok(DecisionTree { schema: training.schema, tree, gains })
    }
}

struct Split {
    feature: usize,
    threshold: f32,
    /// The sum over both sides of rows × (1 − Gini impurity).
    purity: f64,
    /// The gap between the sides, in standard deviations of the feature.
    margin: f64,
}

/// Every feature, sorted once. A node's rows fill the same span of each, and stay sorted in it.
struct Columns<'a> {
    labels: &'a [usize],
    label_count: usize,
    entries: Vec<Vec<Entry>>,
    deviations: Vec<f64>,
    goes_left: Vec<bool>,
    spare: Vec<Entry>,
}

impl<'a> Columns<'a> {
    fn new(training: &'a Training) -> Self {
        let rows = training.labels.len();
        Self {
            labels: &training.labels,
            label_count: training.label_count(),
            entries: sorted_columns(training.records).collect(),
            deviations: training.records.std_axis(Axis(0), 0.0).to_vec(),
            goes_left: vec![false; rows],
            spare: vec![Entry::default(); rows],
        }
    }

    fn label_counts(&self, span: Range<usize>) -> Vec<i64> {
        let mut counts = vec![0; self.label_count];
        for entry in &self.entries[0][span] {
            counts[self.labels[entry.row as usize]] += 1;
        }
        counts
    }

    /// The purest split. With few rows many features tie, and then the widest margin wins, so that
    /// neither the tree nor the importance favours the first features.
    fn best_split(&self, span: Range<usize>, counts: &[i64]) -> Option<Split> {
        let mut best = Split { feature: 0, threshold: 0.0, purity: 0.0, margin: 0.0 };
        let mut left_counts = vec![0; counts.len()];
        for (feature, column) in self.entries.iter().enumerate() {
            left_counts.fill(0);
            let (mut left_squares, mut right_squares) = (0, sum_of_squares(counts));
            for (pair, left_rows) in column[span.clone()].windows(2).zip(1_i64..) {
                let label = self.labels[pair[0].row as usize];
                left_squares += 2 * left_counts[label] + 1;
                right_squares -= 2 * (counts[label] - left_counts[label]) - 1;
                left_counts[label] += 1;

                // One division of whole numbers, so that equally pure splits compare as equal.
                let (left, right) = (left_rows as f64, (span.len() as i64 - left_rows) as f64);
                let purity =
                    (left_squares as f64 * right + right_squares as f64 * left) / (left * right);
                let (below, above) = (pair[0].value, pair[1].value);
                if purity >= best.purity && below < above {
                    let margin = (f64::from(above) - f64::from(below)) / self.deviations[feature];
                    if purity > best.purity || margin > best.margin {
                        let threshold = below.midpoint(above).max(below.next_up());
                        best = Split { feature, threshold, purity, margin };
                    }
                }
            }
        }
        (best.purity > 0.0).then_some(best)
    }

    /// Moves the rows that go left to the front of the span, and counts them.
    fn divide(&mut self, span: Range<usize>, split: &Split) -> usize {
        for entry in &self.entries[split.feature][span.clone()] {
            self.goes_left[entry.row as usize] = entry.value < split.threshold;
        }
        let goes_left = |entry: Entry| self.goes_left[entry.row as usize];
        let mut left_rows = 0;
        for column in &mut self.entries {
            left_rows = partition(&mut column[span.clone()], &mut self.spare, goes_left);
        }
        left_rows
    }
}

fn sum_of_squares(counts: &[i64]) -> i64 {
    counts.iter().map(|count| count * count).sum()
}
