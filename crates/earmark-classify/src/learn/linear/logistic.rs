//! Multinomial logistic regression, solved by linfa-logistic and held to the true minimum.
//!
//! linfa-logistic 0.8 shifts every row's logits by the largest of all rows, and clamps the sum of
//! their exponentials at 1e-15. Once the rows' top logits span more than 34.5, which one outlier
//! or well-parted classes cause, its loss is wrong, and it searches for minutes and stops far from
//! the minimum. So it runs in rounds, and hands over to an exact loss before that happens. It
//! also hands over where it crawls, as it cannot be preconditioned.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_logistic::MultiLogisticRegression;
use ndarray::{Array1, Array2, ArrayView2, ShapeBuilder, aview1, s};

use super::Hyperplanes;
use super::softmax::Loss;
use crate::error::{Result, expect_at_least, expect_positive};
use crate::estimator::{Fitted, Schema, Training, linfa_classifier};

/// The root mean square of the mean loss's gradient at which to stop. It comes to about the same
/// as scikit-learn's 1e-4 on the largest component.
const TOLERANCE: f64 = 3e-5;
/// The steps in linfa-logistic's first round. Each later round doubles the steps so far.
const FIRST_ROUND: u64 = 8;
/// What is left after so many is ill-conditioned, as neighbouring bins are, and would take hundreds.
const PLAIN_STEPS: u64 = 16;
/// The span of logits from which another round might pass 34.5.
const SAFE_LOGIT_SPAN: f64 = 20.0;

/// Multinomial logistic regression on standardised features.
#[derive(Debug, Clone, PartialEq)]
pub struct Logistic {
    schema: Schema,
    hyperplanes: Hyperplanes,
}

linfa_classifier!(
    Logistic,
    LogisticParams,
    LogisticValidParams {
        /// The weight of the loss against the penalty, above 0.
        c: f64 = 1.0,
        /// The most steps that either solver takes, at least 1.
        max_iterations: usize = 1000,
    }
);

impl Fitted for Logistic {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn labels(&self, records: ArrayView2<f64>) -> Vec<usize> {
        self.hyperplanes.labels(records)
    }
}

impl LogisticValidParams {
    fn validate(&self) -> Result<()> {
        expect_positive("c", self.c)?;
        expect_at_least("iteration", 1, self.max_iterations)
    }

    pub(crate) fn train(&self, training: Training) -> Result<Logistic> {
        let hyperplanes = Hyperplanes::fit(training.records, |rows| self.solve(rows, &training))?;
        Ok(Logistic { schema: training.schema, hyperplanes })
    }

    fn solve(&self, rows: Array2<f64>, training: &Training) -> Result<(Array2<f64>, Array1<f64>)> {
        // Two classes share one hyperplane, half each. Doubling makes that the usual binary penalty.
        let penalty = if training.label_count() == 2 { 2.0 } else { 1.0 } / self.c;
        let shape = (rows.ncols() + 1, training.label_count());
        let mut columns = Array2::zeros(rows.dim().f());
        columns.assign(&rows);
        let columns = columns.view();
        let loss = Loss { rows: rows.view(), columns, labels: &training.labels, penalty };
        let tolerance = TOLERANCE * rows.nrows() as f64 * ((shape.0 * shape.1) as f64).sqrt();
        // The search runs in single precision, and its outcome is checked in double.
        let single = |value: f64| value as f32;
        let dataset = DatasetBase::new(columns.mapv(single), aview1(&training.labels));
        let (mut unknowns, mut steps, most_steps) =
            (Array2::zeros(shape), 0, self.max_iterations as u64);
        // Preconditioning costs about as much as a step for every sixth feature.
        let plain_steps = PLAIN_STEPS.max(rows.ncols() as u64 / 6).min(most_steps);

        loop {
            let point = loss.at(&unknowns);
            if point.gradient.pow2().sum().sqrt() <= tolerance {
                break;
            }
            let round = steps.max(FIRST_ROUND).min(plain_steps - steps);
            let fitted = (round > 0 && point.logit_span < SAFE_LOGIT_SPAN).then(|| {
                let solver = MultiLogisticRegression::new()
                    .alpha(single(penalty))
                    .gradient_tolerance(single(tolerance));
                solver.max_iterations(round).initial_params(unknowns.mapv(single)).fit(&dataset)
            });
            let Some(Ok(model)) = fitted else {
                unknowns = loss.minimise(unknowns, most_steps)?;
                break;
            };
            unknowns.slice_mut(s![..-1, ..]).assign(&model.params().mapv(f64::from));
            unknowns.slice_mut(s![-1, ..]).assign(&model.intercept().mapv(f64::from));
            steps += round;
        }
        Ok((unknowns.slice(s![..-1, ..]).to_owned(), unknowns.row(rows.ncols()).to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use linfa::ParamGuard;
    use ndarray::Axis;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn the_gradient_vanishes_even_with_an_outlier() {
        let mut rng = ChaCha8Rng::seed_from_u64(3);
        let labels: Vec<usize> = (0..300).map(|row| row % 3).collect();
        let mut rows = Array2::from_shape_fn((300, 3), |(row, feature)| {
            f64::from(labels[row] == feature) + rng.random_range(-0.8..0.8)
        });
        rows[(0, 0)] = 100.0;
        let training = Training::new(rows.view(), aview1(&labels)).unwrap();
        let (weights, intercepts) =
            Logistic::params().check_unwrap().solve(rows.clone(), &training).unwrap();

        // Differences of the cost, so that a wrong gradient cannot vouch for itself.
        let loss = Loss { rows: rows.view(), columns: rows.view(), labels: &labels, penalty: 1.0 };
        let best = ndarray::concatenate![Axis(0), weights, intercepts.insert_axis(Axis(0))];
        for unknown in ndarray::indices(best.dim()) {
            let mut nudged = best.clone();
            nudged[unknown] += 1e-6;
            let slope = (loss.at(&nudged).value - loss.at(&best).value) / 1e-6;
            assert!(slope.abs() < 0.05, "slope {slope} along unknown {unknown:?}");
        }
    }
}
