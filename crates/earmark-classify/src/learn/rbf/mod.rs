//! The SVM with a Gaussian kernel: one machine for each pair of classes, and their vote.

mod draw;
mod pair;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis, Zip};

use self::draw::even_draw;
use self::pair::Pair;
use crate::error::{Result, expect_at_least, expect_positive};
use crate::estimator::{Fitted, Schema, Training, highest, linfa_classifier};
use crate::exponential::exponentiate;
use crate::standardise::Standardiser;

/// How many rows are predicted at once, which bounds the kernel values held.
const BATCH_ROWS: usize = 256;

/// A support vector machine with a Gaussian kernel, on standardised features.
#[derive(Debug, Clone, PartialEq)]
pub struct RbfSvm {
    schema: Schema,
    standardiser: Standardiser,
    kernel: Kernel,
    /// One for each label.
    supports: Vec<Support>,
    /// The intercept of the machine for labels `[a, b]`, where `a < b` and `a` is positive.
    intercepts: Array2<f32>,
    training_row_bound: Option<usize>,
}

/// One label's support vectors, over all the machines that it takes part in.
#[derive(Debug, Clone, PartialEq)]
struct Support {
    vectors: Array2<f32>,
    /// Signed, as `[vector, opposing label]`.
    weights: Array2<f32>,
}

linfa_classifier!(
    RbfSvm,
    RbfSvmParams,
    RbfSvmValidParams {
        /// The weight of the loss against the penalty, above 0. Where classes overlap, the time
        /// grows with it, to minutes at a million.
        c: f64 = 10.0,
        /// The most rows to train on, at least one for each class. From more, a subsample is drawn that
        /// is as even across classes as they allow, because the cost grows with the square of the rows.
        max_training_rows: usize = 4000,
        /// The seed of that subsample.
        seed: u64 = 0,
    }
);

impl RbfSvm {
    /// The bound on training rows, if there were more and they were subsampled.
    pub fn training_row_bound(&self) -> Option<usize> {
        self.training_row_bound
    }

    fn vote(&self, rows: ArrayView2<f32>) -> Vec<usize> {
        let pull = |support: &Support| {
            self.kernel.between(rows, support.vectors.view()).dot(&support.weights)
        };
        let pulls: Vec<_> = self.supports.iter().map(pull).collect();
        let winner = |row| {
            let mut votes = vec![0; pulls.len()];
            for (a, b) in pairs(pulls.len()) {
                let decision = pulls[a][(row, b)] + pulls[b][(row, a)] + self.intercepts[(a, b)];
                votes[if decision > 0.0 { a } else { b }] += 1;
            }
            highest(votes)
        };
        (0..rows.nrows()).map(winner).collect()
    }
}

impl Fitted for RbfSvm {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn labels(&self, records: ArrayView2<f64>) -> Vec<usize> {
        let batches = records.axis_chunks_iter(Axis(0), BATCH_ROWS);
        batches
            .flat_map(|batch| self.vote(self.standardiser.apply_in_single(batch).view()))
            .collect()
    }
}

impl RbfSvmValidParams {
    fn validate(&self) -> Result<()> {
        expect_positive("c", self.c)?;
        expect_at_least("training rows", 2, self.max_training_rows)
    }

    pub(crate) fn train(&self, training: Training) -> Result<RbfSvm> {
        let label_count = training.label_count();
        expect_at_least("training rows, one for each class", label_count, self.max_training_rows)?;
        let standardiser = Standardiser::fit(training.records);
        let kernel = Kernel { gamma: 1.0 / standardiser.varying_features().max(1) as f32 };
        let gather = |rows: &Vec<_>| {
            standardiser.apply_in_single(training.records.select(Axis(0), rows).view())
        };
        let members: Vec<_> = self.draw(&training).iter().map(gather).collect();
        let within: Vec<_> =
            members.iter().map(|rows| kernel.between(rows.view(), rows.view())).collect();

        let zeros = |rows: &Array2<f32>| Array2::zeros((rows.nrows(), label_count));
        let mut weights: Vec<_> = members.iter().map(zeros).collect();
        let mut intercepts = Array2::zeros((label_count, label_count));
        for (a, b) in pairs(label_count) {
            let pair = Pair::new(kernel, [&members[a], &members[b]], [&within[a], &within[b]]);
            let machine = pair.solve(self.c)?;
            let (of_a, of_b) = machine.weights.view().split_at(Axis(0), members[a].nrows());
            weights[a].column_mut(b).assign(&of_a);
            weights[b].column_mut(a).assign(&of_b);
            intercepts[(a, b)] = machine.intercept;
        }

        let bound = self.max_training_rows;
        Ok(RbfSvm {
            supports: members.iter().zip(&weights).map(Support::among).collect(),
            training_row_bound: (training.labels.len() > bound).then_some(bound),
            schema: training.schema,
            standardiser,
            kernel,
            intercepts,
        })
    }

    /// Each label's rows to train on.
    fn draw(&self, training: &Training) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); training.label_count()];
        for row in even_draw(&training.labels, self.max_training_rows, self.seed) {
            members[training.labels[row]].push(row);
        }
        members
    }
}

impl Support {
    fn among((rows, weights): (&Array2<f32>, &Array2<f32>)) -> Self {
        let is_used = |&row: &usize| weights.row(row).iter().any(|&weight| weight != 0.0);
        let used: Vec<_> = (0..rows.nrows()).filter(is_used).collect();
        Self { vectors: rows.select(Axis(0), &used), weights: weights.select(Axis(0), &used) }
    }
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count).flat_map(move |a| (a + 1..count).map(move |b| (a, b)))
}

/// exp(−gamma · distance²), in single precision as LIBSVM keeps it.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Kernel {
    gamma: f32,
}

impl Kernel {
    /// The kernel of each row of `a` with each row of `b`, from one matrix product.
    fn between(self, a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
        let squares = |rows: ArrayView2<f32>| -> Array1<f32> {
            rows.rows().into_iter().map(|row| row.dot(&row)).collect()
        };
        let (b_squares, mut values) = (squares(b), Array2::zeros((a.nrows(), b.nrows())));
        general_mat_mul(2.0, &a, &b.t(), 0.0, &mut values);
        for (row, a_square) in values.rows_mut().into_iter().zip(squares(a)) {
            Zip::from(row).and(&b_squares).for_each(|value, b_square| {
                *value = (self.gamma * (*value - a_square - b_square)).min(0.0);
            });
        }
        exponentiate(values.as_slice_mut().unwrap_or_default());
        values
    }
}
