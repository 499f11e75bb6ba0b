//! The linear SVM of LIBLINEAR (one against the rest, squared hinge), solved by Newton's method.

use nalgebra::{DMatrix, DVector};
use ndarray::{ArrayView2, s};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::{Hyperplanes, factorise, to_array, to_matrix};
use crate::error::{Result, expect_positive};
use crate::estimator::{Fitted, Schema, Training, linfa_classifier};

/// The method ends by itself, usually within twenty steps. This guards against rounding.
const MAX_STEPS: usize = 200;
/// The relative change in the weights, or in a step's length, that counts as none.
const TOLERANCE: f64 = 1e-9;

/// With this many points and features, the first Newton steps are worth avoiding.
const COSTLY_FROM: usize = 400;
const ROUGH_PASSES: usize = 40;

/// A linear support vector machine on standardised features.
#[derive(Debug, Clone, PartialEq)]
pub struct LinearSvm {
    schema: Schema,
    hyperplanes: Hyperplanes,
}

linfa_classifier!(
    LinearSvm,
    LinearSvmParams,
    LinearSvmValidParams {
        /// The weight of the loss against the penalty, above 0.
        c: f64 = 1.0,
    }
);

impl Fitted for LinearSvm {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn labels(&self, records: ArrayView2<f64>) -> Vec<usize> {
        self.hyperplanes.labels(records)
    }
}

impl LinearSvmValidParams {
    fn validate(&self) -> Result<()> {
        expect_positive("c", self.c)
    }

    pub(crate) fn train(&self, training: Training) -> Result<LinearSvm> {
        let hyperplanes = Hyperplanes::fit(training.records, |rows| {
            // The intercept is the weight of a constant feature, and so is penalised too.
            let points = to_matrix(rows.t()).insert_row(rows.ncols(), 1.0);
            let signs = DMatrix::from_fn(rows.nrows(), training.label_count(), |row, label| {
                if training.labels[row] == label { 1.0 } else { -1.0 }
            });
            let weights = to_array(&Problem { points, ridge: 0.5 / self.c }.solve(&signs)?);
            Ok((weights.slice(s![..-1, ..]).to_owned(), weights.row(rows.ncols()).to_owned()))
        })?;
        Ok(LinearSvm { schema: training.schema, hyperplanes })
    }
}

/// To minimise `ridge`·|w|² + Σ max(0, 1 − sign·w·point)², after Keerthi and DeCoste (2005).
struct Problem {
    /// One in each column.
    points: DMatrix<f64>,
    ridge: f64,
}

impl Problem {
    /// A column of weights for each column of signs.
    fn solve(&self, signs: &DMatrix<f64>) -> Result<DMatrix<f64>> {
        let (features, points) = self.points.shape();
        // Every step of every class needs a part of these, where there are few enough to keep.
        let products = (points <= 3 * features).then(|| self.points.transpose() * &self.points);
        let weights = if features.min(points) < COSTLY_FROM {
            // From zero every point is inside the margin, so all classes share their first step.
            self.regress(&self.points, signs)?
        } else {
            let rough = signs.column_iter().map(|signs| self.rough_weights(signs.as_slice()));
            DMatrix::from_columns(&Vec::from_iter(rough))
        };
        // Five folds seldom fill a machine's cores evenly, so the classes are shared out too.
        let descend = |class: usize| {
            self.descend(
                weights.column(class).into(),
                &signs.column(class).into(),
                products.as_ref(),
            )
        };
        let columns: Vec<_> = (0..signs.ncols()).into_par_iter().map(descend).collect();
        Ok(DMatrix::from_columns(&columns.into_iter().collect::<Result<Vec<_>>>()?))
    }

    /// Some passes of LIBLINEAR's dual coordinate descent. They cost less than one Newton step on all
    /// points, and leave few inside the margin.
    fn rough_weights(&self, signs: &[f64]) -> DVector<f64> {
        let mut weights = DVector::zeros(self.points.nrows());
        let mut duals = vec![0.0; signs.len()];
        let curvatures = Vec::from_iter(
            self.points.column_iter().map(|point| point.norm_squared() + self.ridge),
        );
        let (mut order, mut random) =
            (Vec::from_iter(0..signs.len()), ChaCha8Rng::seed_from_u64(0));
        for _ in 0..ROUGH_PASSES {
            order.shuffle(&mut random);
            for &index in &order {
                let point = self.points.column(index);
                let slack = 1.0 - signs[index] * point.dot(&weights) - self.ridge * duals[index];
                let step = (slack / curvatures[index]).max(-duals[index]);
                if step != 0.0 {
                    duals[index] += step;
                    weights.axpy(step * signs[index], &point, 1.0);
                }
            }
        }
        weights
    }

    /// Steps towards the ridge regression on the points inside the margin until it stays put.
    fn descend(
        &self,
        mut weights: DVector<f64>,
        signs: &DVector<f64>,
        products: Option<&DMatrix<f64>>,
    ) -> Result<DVector<f64>> {
        let margins = |weights: &DVector<f64>| self.points.tr_mul(weights).component_mul(signs);
        let mut slacks = margins(&weights).map(|margin| 1.0 - margin);
        for _ in 0..MAX_STEPS {
            let inside: Vec<_> = (0..slacks.len()).filter(|&point| slacks[point] > 0.0).collect();
            let targets = DMatrix::from_fn(inside.len(), 1, |point, _| signs[inside[point]]);
            let points = self.points.select_columns(&inside);
            let goal = match products.filter(|_| inside.len() < points.nrows()) {
                Some(all) => {
                    let own = DMatrix::from_fn(inside.len(), inside.len(), |a, b| {
                        all[(inside[a], inside[b])]
                    });
                    points * factorise(own, self.ridge)?.solve(&targets)
                }
                None => self.regress(&points, &targets)?,
            };
            let direction = goal.column(0) - &weights;
            if direction.norm() <= TOLERANCE * weights.norm() {
                return Ok(weights);
            }
            let rates = margins(&direction);
            let length = self.step_length(&weights, &direction, &slacks, &rates);
            weights += length * direction;
            slacks -= length * rates;
            // A whole step that moves no point across the margin has reached the minimum.
            if (length - 1.0).abs() <= TOLERANCE {
                return Ok(weights);
            }
        }
        tracing::warn!(steps = MAX_STEPS, "the linear SVM stopped short of its minimum");
        Ok(weights)
    }

    /// Ridge regression, through whichever of its two systems is smaller.
    fn regress(&self, points: &DMatrix<f64>, targets: &DMatrix<f64>) -> Result<DMatrix<f64>> {
        // nalgebra multiplies matrices much faster with `*` than with `tr_mul`.
        let transposed = points.transpose();
        Ok(if points.ncols() < points.nrows() {
            points * factorise(transposed * points, self.ridge)?.solve(targets)
        } else {
            factorise(points * transposed, self.ridge)?.solve(&(points * targets))
        })
    }

    /// The minimum along `direction`, where slacks fall at `rates`. The slope is piecewise linear
    /// and rising, so its zero lies on the first piece that ends above zero.
    fn step_length(
        &self,
        weights: &DVector<f64>,
        direction: &DVector<f64>,
        slacks: &DVector<f64>,
        rates: &DVector<f64>,
    ) -> f64 {
        let mut slope = self.ridge * weights.dot(direction);
        let mut curvature = self.ridge * direction.norm_squared();
        let mut crossings = Vec::new();
        for (&slack, &rate) in slacks.iter().zip(rates) {
            if slack > 0.0 {
                slope -= slack * rate;
                curvature += rate * rate;
            }
            if rate != 0.0 && (slack > 0.0) == (rate > 0.0) {
                crossings.push((slack / rate, rate));
            }
        }
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (length, rate) in crossings {
            if slope + curvature * length >= 0.0 {
                break;
            }
            // A point with a positive rate leaves the loss here, and any other enters it.
            let change = -rate * rate.abs();
            slope -= change * length;
            curvature += change;
        }
        -slope / curvature
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_gradient_vanishes_at_the_solution() {
        let mut rng = ChaCha8Rng::seed_from_u64(2);
        for (features, count) in [(3, 200), (30, 60), (80, 20), (400, 450)] {
            let points = DMatrix::from_fn(features, count, |_, _| rng.random_range(-3.0..3.0));
            let noisy = |point, _| f64::signum(points[(0, point)] + rng.random_range(-1.0..1.0));
            let signs = DMatrix::from_fn(count, 2, noisy);
            let problem = Problem { points, ridge: 0.5 };
            let weights = problem.solve(&signs).unwrap();
            let margins = problem.points.tr_mul(&weights).component_mul(&signs);
            let pulls = margins.map(|margin| (1.0 - margin).max(0.0)).component_mul(&signs);
            assert!((0.5 * weights - &problem.points * pulls).amax() < 1e-6);
        }
    }
}
