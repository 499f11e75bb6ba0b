//! The exact loss of multinomial logistic regression, and its minimum by preconditioned L-BFGS.

use std::cell::RefCell;

use argmin::core::{CostFunction, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use nalgebra::DMatrix;
use ndarray::{Array2, ArrayView2, Axis, s};

use super::{factorise, to_array, to_matrix};
use crate::{Error, Result};

/// How many past steps L-BFGS remembers.
const HISTORY: usize = 20;
/// A typical `p (1 - p)` near the minimum, by which the loss's curvature is guessed.
const CURVATURE: f64 = 0.01;
/// The length of the preconditioned gradient at which to stop: the summed loss is then within
/// about a thousandth of its minimum.
const TOLERANCE: f64 = 0.02;

/// The cross-entropy summed over the rows, plus `penalty` / 2 × the squared weights. Its unknowns
/// are a row of weights for each feature and then the intercepts, with a column for each label.
pub(super) struct Loss<'a> {
    pub rows: ArrayView2<'a, f64>,
    /// The same values, stored column by column. A product reads its left factor fastest so.
    pub columns: ArrayView2<'a, f64>,
    pub labels: &'a [usize],
    pub penalty: f64,
}

/// The loss at one point.
pub(super) struct Point {
    pub value: f64,
    pub gradient: Array2<f64>,
    /// How far the rows' highest logits lie apart.
    pub logit_span: f64,
}

impl Loss<'_> {
    pub fn at(&self, unknowns: &Array2<f64>) -> Point {
        let (weights, intercepts) = unknowns.view().split_at(Axis(0), self.rows.ncols());
        let mut errors =
            (self.columns.dot(&weights) + intercepts).as_standard_layout().into_owned();
        let mut value = 0.5 * self.penalty * weights.pow2().sum();
        let (mut lowest, mut highest) = (f64::MAX, f64::MIN);
        let rows = errors.as_slice_mut().unwrap_or_default().chunks_mut(unknowns.ncols());
        for (row, &label) in rows.zip(self.labels) {
            let (top, own) = (row.iter().copied().fold(f64::MIN, f64::max), row[label]);
            (lowest, highest) = (lowest.min(top), highest.max(top));
            row.iter_mut().for_each(|logit| *logit = (*logit - top).exp());
            let sum = row.iter().sum::<f64>();
            row.iter_mut().for_each(|odds| *odds /= sum);
            row[label] -= 1.0;
            value += top + sum.ln() - own;
        }
        let mut gradient = Array2::zeros(unknowns.dim());
        gradient
            .slice_mut(s![..-1, ..])
            .assign(&(self.rows.t().dot(&errors) + self.penalty * &weights));
        gradient.slice_mut(s![-1, ..]).assign(&errors.sum_axis(Axis(0)));
        Point { value, gradient, logit_span: highest - lowest }
    }

    /// Goes from `start` to the minimum, in coordinates in which the loss is about round.
    pub fn minimise(&self, start: Array2<f64>, iterations: u64) -> Result<Array2<f64>> {
        let features = self.rows.ncols();
        let mut curvature = DMatrix::zeros(features + 1, features + 1);
        let products = to_matrix(self.rows.t().dot(&self.rows).view());
        curvature.view_mut((0, 0), (features, features)).copy_from(&products);
        curvature[(features, features)] = self.rows.nrows() as f64;
        let lower = factorise(curvature * CURVATURE, self.penalty)?.unpack();
        let identity = DMatrix::identity(features + 1, features + 1);
        let stretch = to_array(&lower.tr_solve_lower_triangular_unchecked(&identity));

        let no_step = vec![0.0; start.len()];
        let problem = Stretched { loss: self, start, stretch, last: RefCell::default() };
        let run = || {
            let solver =
                LBFGS::new(MoreThuenteLineSearch::new(), HISTORY).with_tolerance_grad(TOLERANCE)?;
            let run = Executor::new(&problem, solver)
                .configure(|state| state.param(no_step.clone()).max_iters(iterations))
                .run()?;
            if run.state.iter == iterations {
                tracing::warn!(iterations, "logistic regression stopped short of its minimum");
            }
            problem.unknowns(run.state.best_param.as_ref().unwrap_or(&no_step))
        };
        run().map_err(|error| Error::Fit(error.to_string()))
    }
}

type Solved<T> = Result<T, argmin::core::Error>;
type ValueAndGradient = (f64, Vec<f64>);

/// The loss at `start + stretch × step`, as a function of the step.
struct Stretched<'a, 'rows> {
    loss: &'a Loss<'rows>,
    start: Array2<f64>,
    stretch: Array2<f64>,
    /// The solver asks for the value and the gradient of one step separately.
    last: RefCell<(Vec<f64>, ValueAndGradient)>,
}

impl Stretched<'_, '_> {
    fn unknowns(&self, step: &[f64]) -> Solved<Array2<f64>> {
        Ok(&self.start + self.stretch.dot(&ArrayView2::from_shape(self.start.dim(), step)?))
    }

    fn evaluate(&self, step: &[f64]) -> Solved<ValueAndGradient> {
        let mut last = self.last.borrow_mut();
        if last.0 != step {
            let Point { value, gradient, .. } = self.loss.at(&self.unknowns(step)?);
            *last = (step.to_vec(), (value, self.stretch.t().dot(&gradient).into_iter().collect()));
        }
        Ok(last.1.clone())
    }
}

impl CostFunction for &Stretched<'_, '_> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, step: &Vec<f64>) -> Solved<f64> {
        Ok(self.evaluate(step)?.0)
    }
}

impl Gradient for &Stretched<'_, '_> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, step: &Vec<f64>) -> Solved<Vec<f64>> {
        Ok(self.evaluate(step)?.1)
    }
}
