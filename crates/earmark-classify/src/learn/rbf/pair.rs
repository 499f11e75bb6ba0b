//! One two-class machine, solved by linfa-svm on only the rows that can matter.
//!
//! linfa-svm takes no ready-made kernel, and spends most of its time computing one value by value.
//! A row beyond the margin has no effect on the solution, so the solver is given the rows near it,
//! and the answer is then checked against all.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use linfa::Dataset;
use linfa::traits::Fit;
use linfa_svm::Svm;
use ndarray::{Array1, Array2, Axis, s};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Kernel;
use crate::linear::{in_own_span, to_array};
use crate::{Error, Result};

/// How far the optimality conditions may be missed, as in LIBSVM.
const TOLERANCE: f32 = 1e-3;

// These four affect the speed alone.
/// Rows whose margin seems below this go to the solver.
const NEAR_MARGIN: f32 = 1.02;
/// The passes over the rows that estimate the margins.
const SWEEPS: usize = 100;
/// How far each step of the estimate overshoots, from 1 to below 2.
const RELAXATION: f32 = 1.6;
/// How hard the estimate is pulled towards weights that add up to zero.
const STIFFNESS: f32 = 0.05;

/// A solution: the decision is the intercept plus the weighted kernels with the rows.
pub(super) struct Machine {
    pub weights: Array1<f32>,
    pub intercept: f32,
}

/// The rows of a positive class followed by those of a negative one.
pub(super) struct Pair {
    kernel: Kernel,
    rows: Array2<f32>,
    signs: Array1<f32>,
    positives: usize,
    kernel_values: Array2<f32>,
}

impl Pair {
    /// `within` holds the kernel values within each class, which all its pairs share.
    pub fn new(kernel: Kernel, members: [&Array2<f32>; 2], within: [&Array2<f32>; 2]) -> Self {
        let rows = ndarray::concatenate![Axis(0), *members[0], *members[1]];
        let (count, positives) = (rows.nrows(), members[0].nrows());
        let across = kernel.between(members[0].view(), members[1].view());
        let mut kernel_values = Array2::zeros((count, count));
        kernel_values.slice_mut(s![..positives, ..positives]).assign(within[0]);
        kernel_values.slice_mut(s![..positives, positives..]).assign(&across);
        kernel_values.slice_mut(s![positives.., ..positives]).assign(&across.t());
        kernel_values.slice_mut(s![positives.., positives..]).assign(within[1]);
        let signs = (0..count).map(|row| if row < positives { 1.0 } else { -1.0 }).collect();
        Self { kernel, rows, signs, positives, kernel_values }
    }

    pub fn solve(&self, c: f64) -> Result<Machine> {
        self.solve_from(dispatch!(Level::new(), simd => self.estimate_margins(simd, c)), c)
    }

    /// Adds the rows near the margin, and solves again, until no row that is left out lies inside it.
    fn solve_from(&self, mut margins: Array1<f32>, c: f64) -> Result<Machine> {
        // The solver needs both classes.
        margins[0] = 0.0;
        margins[self.positives] = 0.0;
        let (mut chosen, mut rest): (Vec<_>, Vec<_>) = (Vec::new(), (0..margins.len()).collect());
        loop {
            chosen.extend(rest.extract_if(.., |row| margins[*row] < NEAR_MARGIN));
            // With like rows side by side, the solver's branches are easy to predict.
            let is_positive = |row: usize| row < self.positives;
            chosen.sort_by(|&a, &b| {
                is_positive(a).cmp(&is_positive(b)).then(margins[a].total_cmp(&margins[b]))
            });
            let machine = self.solve_on(&chosen, c)?;
            margins = (self.kernel_values.dot(&machine.weights) + machine.intercept) * &self.signs;
            if !rest.iter().any(|&row| margins[row] < 1.0 - TOLERANCE) {
                return Ok(machine);
            }
        }
    }

    /// Rough margins, from coordinate ascent on the dual problem. Its constraint, that the weights
    /// add up to zero, is met by an augmented Lagrangian whose multiplier is the intercept.
    #[simd]
    fn estimate_margins<S: Simd>(&self, _: S, c: f64) -> Array1<f32> {
        let count = self.signs.len();
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut order: Vec<_> = (0..count).collect();
        let mut multipliers = vec![0.0; count];
        let (mut pulls, kernel_values) =
            (vec![0.0; count], self.kernel_values.as_slice().unwrap_or_default());
        let (mut intercept, mut imbalance) = (0.0, 0.0);
        for _ in 0..SWEEPS {
            // In a fixed order it converges many times more slowly.
            order.shuffle(&mut rng);
            for &row in &order {
                let (sign, old) = (self.signs[row], multipliers[row]);
                let margin = sign * (pulls[row] + intercept + STIFFNESS * imbalance);
                multipliers[row] = f32::clamp(
                    old + RELAXATION * (1.0 - margin) / (1.0 + STIFFNESS),
                    0.0,
                    c as f32,
                );
                let change = sign * (multipliers[row] - old);
                if change != 0.0 {
                    for (pull, value) in pulls.iter_mut().zip(&kernel_values[row * count..]) {
                        *pull += change * value;
                    }
                    imbalance += change;
                }
            }
            intercept += STIFFNESS * imbalance;
        }
        (Array1::from(pulls) + intercept) * &self.signs
    }

    fn solve_on(&self, rows: &[usize], c: f64) -> Result<Machine> {
        let is_positive: Array1<bool> = rows.iter().map(|&row| row < self.positives).collect();
        let mut records = self.rows.select(Axis(0), rows).mapv(f64::from);
        // The solver's time goes on distances, which fewer columns give as well.
        if 2 * records.nrows() < records.ncols() {
            records = to_array(&in_own_span(&records)?);
        }
        let svm = Svm::<f64, bool>::params()
            .pos_neg_weights(c, c)
            .gaussian_kernel(f64::from(self.kernel.gamma).recip())
            .eps(TOLERANCE.into())
            .shrinking(false)
            .fit(&Dataset::new(records, is_positive))
            .map_err(|error| Error::Fit(error.to_string()))?;
        let mut weights = Array1::zeros(self.signs.len());
        for (&row, &weight) in rows.iter().zip(&svm.alpha) {
            weights[row] = weight as f32;
        }
        Ok(Machine { weights, intercept: -svm.rho as f32 })
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn leaving_rows_out_does_not_change_the_machine_however_poor_the_estimate() {
        let mut rng = ChaCha8Rng::seed_from_u64(4);
        let mut cloud =
            |at: f32| Array2::from_shape_fn((90, 3), |_| at + rng.random_range(-1.0..1.0));
        let (a, b) = (cloud(0.0), cloud(0.8));
        let kernel = Kernel { gamma: 0.3 };
        let within = [&a, &b].map(|rows| kernel.between(rows.view(), rows.view()));
        let pair = Pair::new(kernel, [&a, &b], within.each_ref());
        let decisions = |machine: Result<Machine>| {
            let machine = machine.unwrap();
            pair.kernel_values.dot(&machine.weights) + machine.intercept
        };
        let on_all = decisions(pair.solve_on(&(0..180).collect::<Vec<_>>(), 10.0));
        for machine in [pair.solve(10.0), pair.solve_from(Array1::from_elem(180, 9.0), 10.0)] {
            assert!((decisions(machine) - &on_all).iter().all(|error| error.abs() < 0.01));
        }
    }
}
