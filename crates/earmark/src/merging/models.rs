//! Two small linear models, each with one penalty that is chosen among the training people.

use earmark_features::Ears;
use earmark_report::Task;
use nalgebra::DMatrix;
use ndarray::{Array2, Array3, ArrayView2, Axis, Zip};

/// In dB², added to the variance of each input.
const PENALTIES: [f64; 6] = [0.03, 0.2, 1.0, 3.0, 10.0, 40.0];
const INNER_FOLDS: usize = 3;

/// A task, and the directions that upsampling is given.
pub(super) struct Model {
    pub task: Task,
    pub given: Vec<usize>,
}

impl Model {
    /// Each test ear's score. The penalty is the best on training people of the lab `own`, who are
    /// held out in turn; or on all training people, if none is of that lab.
    pub fn scores(&self, train: &Ears, own: usize, test: &Ears) -> Vec<f64> {
        let has_own = train.labs.contains(&own);
        let mut judging = Vec::from_iter(
            (0..train.labs.len())
                .filter(|&ear| !has_own || train.labs[ear] == own)
                .map(|ear| train.people[ear]),
        );
        judging.dedup();
        let mut totals = ndarray::Array1::<f64>::zeros(PENALTIES.len());
        for fold in 0..INNER_FOLDS {
            let held = Vec::from_iter(judging.iter().skip(fold).step_by(INNER_FOLDS));
            let (inner_test, inner_train): (Vec<_>, Vec<_>) =
                (0..train.labs.len()).partition(|&ear| held.contains(&&train.people[ear]));
            if !inner_test.is_empty() && !inner_train.is_empty() {
                totals += &self
                    .trial(&train.select(&inner_train), &train.select(&inner_test), &PENALTIES)
                    .sum_axis(Axis(1));
            }
        }
        let best = totals
            .iter()
            .map(|&total| self.task.gain(total))
            .zip(PENALTIES)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        self.trial(train, test, &[best.map_or(1.0, |best| best.1)]).row(0).to_vec()
    }

    /// `[penalty, test ear]`.
    fn trial(&self, train: &Ears, test: &Ears, penalties: &[f64]) -> Array2<f64> {
        let mean_db = train.values.sum_axis(Axis(0)) / train.labs.len() as f32;
        let residuals = &train.values - &mean_db;
        match self.task {
            Task::Direction => discriminant(&mean_db, &residuals, &test.values, penalties),
            _ => ridge(&self.given, &residuals, &(&test.values - &mean_db), penalties),
        }
    }
}

/// For each penalty, `[target, column]` times the inverse of the rows' covariance with that penalty
/// on its diagonal.
fn divided(targets: &Array2<f32>, rows: ArrayView2<f32>, penalties: &[f64]) -> Vec<Array2<f32>> {
    let matrix = |values: ArrayView2<f32>| {
        DMatrix::from_fn(values.nrows(), values.ncols(), |row, column| {
            f64::from(values[[row, column]])
        })
    };
    let (covariance, size) =
        (matrix(rows.t().dot(&rows).view()) / rows.nrows() as f64, rows.ncols());
    let columns = matrix(targets.t());
    let divide = |&penalty: &f64| {
        let factor = (&covariance + DMatrix::identity(size, size) * penalty).cholesky();
        let solved = factor.map_or_else(|| &columns * 0.0, |factor| factor.solve(&columns));
        Array2::from_shape_fn(targets.dim(), |(target, column)| solved[(column, target)] as f32)
    };
    penalties.iter().map(divide).collect()
}

/// Linear discriminant analysis: the share of each ear's spectra whose direction it names.
fn discriminant(
    mean_db: &Array2<f32>,
    residuals: &Array3<f32>,
    test: &Array3<f32>,
    penalties: &[f64],
) -> Array2<f64> {
    let (ears, directions, bins) = residuals.dim();
    let Ok(rows) = residuals.to_shape((ears * directions, bins)) else {
        return Array2::default((0, 0));
    };
    let mut shares = Array2::zeros((penalties.len(), test.dim().0));
    for (mut shares, weights) in
        shares.outer_iter_mut().zip(divided(mean_db, rows.view(), penalties))
    {
        let biases = (&weights * mean_db).sum_axis(Axis(1)) / 2.0;
        for (share, ear) in shares.iter_mut().zip(test.outer_iter()) {
            let scores = ear.dot(&weights.t()) - &biases;
            let is_named = |&at: &usize| {
                (0..directions).all(|other| other == at || scores[[at, other]] < scores[[at, at]])
            };
            *share = (0..directions).filter(is_named).count() as f64 / directions as f64;
        }
    }
    shares
}

/// Ridge regression in each bin: each ear's log-spectral distance as a mean over all directions,
/// the `given` ones included, as in the LAP challenge.
fn ridge(
    given: &[usize],
    train: &Array3<f32>,
    test: &Array3<f32>,
    penalties: &[f64],
) -> Array2<f64> {
    let (ears, directions, bins) = test.dim();
    let mut squares = Array3::<f32>::zeros((penalties.len(), ears, directions));
    let [train, test] = [train, test]
        .map(|all| all.view().permuted_axes([2, 0, 1]).as_standard_layout().into_owned());
    for (train, test) in train.outer_iter().zip(test.outer_iter()) {
        let [inputs, asked] = [train, test].map(|all| all.select(Axis(1), given));
        let across = inputs.t().dot(&train) / train.nrows() as f32;
        for (squares, asked) in
            squares.outer_iter_mut().zip(divided(&asked, inputs.view(), penalties))
        {
            Zip::from(squares)
                .and(&asked.dot(&across))
                .and(test)
                .for_each(|sum, predicted, due| *sum += (predicted - due).powi(2));
        }
    }
    given.iter().for_each(|&at| squares.index_axis_mut(Axis(2), at).fill(0.0));
    (squares / bins as f32).sqrt().mapv(f64::from).sum_axis(Axis(2)) / directions as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each person has a level of their own, and each direction a peak of its own.
    fn ears(people: std::ops::Range<usize>) -> Ears {
        let level = |(ear, at, bin): (usize, usize, usize)| {
            9.0 * ((people.start + ear) as f32).sin() + if at == bin { 2.0 } else { 0.0 }
        };
        Ears {
            values: Array3::from_shape_fn((people.len(), 4, 6), level),
            labs: vec![0; people.len()],
            people: people.collect(),
        }
    }

    #[test]
    fn both_models_learn_what_carries_over_to_new_people() {
        let scores = |task| Model { task, given: vec![0] }.scores(&ears(0..12), 0, &ears(20..24));
        assert_eq!(scores(Task::Direction), [1.0; 4]);
        assert!(scores(Task::Upsampling5).iter().all(|&db| db < 0.02));
    }
}
