//! Grouped cross-validation of any linfa classifier, and its scores.

use linfa::Dataset;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2, Axis};
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::classifier::Insight;
use crate::{Error, Estimate, FoldScore, Folds, Result, Samples};

/// The outcome of a cross-validation.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Validation {
    /// The accuracies of each fold.
    pub folds: Vec<FoldScore>,
    /// Each row's class according to the model that did not see its group.
    pub predictions: Vec<usize>,
    /// The share of those that are right, with an interval that counts groups.
    pub estimate: Estimate,
    /// Counts of those predictions, as `[true class, predicted class]`.
    pub confusion: Array2<usize>,
    /// For the tree models, each feature's share of the total gain, as a mean over the folds.
    /// A fold whose model has no split adds zeros.
    pub importance: Option<Vec<f64>>,
    /// The bound on the training rows, or on those of each round of boosting, if some fold had more.
    pub training_row_bound: Option<usize>,
}

impl Validation {
    /// The mean of the folds' training accuracies.
    pub fn train_accuracy(&self) -> f64 {
        self.mean(|fold| fold.train_accuracy)
    }

    /// The mean of the folds' test accuracies.
    pub fn test_accuracy(&self) -> f64 {
        self.mean(|fold| fold.test_accuracy)
    }

    fn mean(&self, score: fn(&FoldScore) -> f64) -> f64 {
        self.folds.iter().map(score).sum::<f64>() / self.folds.len() as f64
    }
}

/// Fits `params` once for each fold, on the rows of all other folds, and scores it on the fold.
///
/// Folds run in parallel on the current rayon pool, and the result does not depend on its size.
///
/// # Errors
/// If a group has no fold, a fold has no row, fitting fails, or a model predicts an unknown class.
pub fn cross_validate<P, E>(params: &P, samples: &Samples, folds: &Folds) -> Result<Validation>
where
    P: Fit<Array2<f64>, Array1<usize>, E> + Sync,
    P::Object: PredictInplace<Array2<f64>, Array1<usize>> + 'static,
    E: std::error::Error + From<linfa::Error> + 'static,
{
    cross_validate_on(params, samples, folds, Drawn::ALL)
}

/// So many drawn rows give a fold's training accuracy to a point.
const SCORED_ROWS: usize = 2_500;

/// At most how many of a fold's training rows are fitted on, and how many are scored without a draw.
#[derive(Clone, Copy)]
pub(crate) struct Drawn {
    pub fitted: usize,
    pub scored: usize,
}

impl Drawn {
    pub const ALL: Self = Self { fitted: usize::MAX, scored: usize::MAX };
}

pub(crate) fn cross_validate_on<P, E>(
    params: &P,
    samples: &Samples,
    folds: &Folds,
    drawn: Drawn,
) -> Result<Validation>
where
    P: Fit<Array2<f64>, Array1<usize>, E> + Sync,
    P::Object: PredictInplace<Array2<f64>, Array1<usize>> + 'static,
    E: std::error::Error + From<linfa::Error> + 'static,
{
    let at_most = |rows: &[usize], most: usize| {
        if rows.len() <= most {
            return subset(samples, rows);
        }
        subset(
            samples,
            &Vec::from_iter(rows.sample(&mut ChaCha8Rng::seed_from_u64(0), most).copied()),
        )
    };
    let fold_of_row = folds.of_rows(samples)?;
    let run_fold = |fold| {
        let (test, train): (Vec<_>, Vec<_>) =
            (0..fold_of_row.len()).partition(|&row| fold_of_row[row] == fold);
        let fitted = at_most(&train, drawn.fitted);
        let model = params.fit(&fitted).map_err(own_error)?;
        let is_few = fitted.targets.len() <= drawn.scored;
        let (_, train_accuracy) = score(
            &model,
            if is_few { fitted } else { at_most(&train, SCORED_ROWS.min(drawn.scored)) },
        );
        let mut insight = Insight::of(&model);
        let bound = (train.len() > drawn.fitted).then_some(drawn.fitted);
        insight.training_row_bound = insight.training_row_bound.or(bound);
        let (predicted, test_accuracy) = score(&model, subset(samples, &test));
        tracing::debug!(fold, train_accuracy, test_accuracy, "validated a fold");
        let score = FoldScore { train_accuracy, test_accuracy };
        Ok(Outcome { score, test, predicted, insight })
    };
    // Collected first, so that the error is the first fold's whichever thread failed first.
    let outcomes: Vec<_> =
        (0..folds.count()).into_par_iter().with_max_len(1).map(run_fold).collect();
    summarise(samples, &outcomes.into_iter().collect::<Result<Vec<_>>>()?)
}

/// This crate's errors stay as they are, and any other model's become text.
fn own_error(error: impl std::error::Error + 'static) -> Error {
    let error: Box<dyn std::error::Error> = Box::new(error);
    error.downcast().map_or_else(|other| Error::Fit(other.to_string()), |own| *own)
}

struct Outcome {
    score: FoldScore,
    test: Vec<usize>,
    predicted: Array1<usize>,
    insight: Insight,
}

type Labelled = Dataset<f64, usize, ndarray::Ix1>;

fn subset(samples: &Samples, rows: &[usize]) -> Labelled {
    let classes = rows.iter().map(|&row| samples.classes()[row]).collect();
    Dataset::new(samples.records().select(Axis(0), rows), classes)
}

fn score(
    model: &impl PredictInplace<Array2<f64>, Array1<usize>>,
    rows: Labelled,
) -> (Array1<usize>, f64) {
    let mut predicted = model.default_target(&rows.records);
    model.predict_inplace(&rows.records, &mut predicted);
    let right = predicted.iter().zip(&rows.targets).filter(|(guess, truth)| guess == truth).count();
    (predicted, right as f64 / rows.targets.len() as f64)
}

fn summarise(samples: &Samples, outcomes: &[Outcome]) -> Result<Validation> {
    let limit = samples.class_count();
    let mut predictions = vec![0; samples.classes().len()];
    let mut confusion = Array2::zeros((limit, limit));
    for outcome in outcomes {
        for (&row, &found) in outcome.test.iter().zip(&outcome.predicted) {
            let cell = confusion.get_mut((samples.classes()[row], found));
            *cell.ok_or(Error::ClassNumber { limit, found })? += 1;
            predictions[row] = found;
        }
    }
    let zeros = Array1::zeros(samples.records().ncols());
    let importance = outcomes.iter().try_fold(zeros, |sum: Array1<f64>, outcome| {
        Some(sum + ndarray::aview1(outcome.insight.importance.as_ref()?))
    });
    let is_right = predictions.iter().zip(samples.classes()).map(|(guess, truth)| guess == truth);
    Ok(Validation {
        estimate: Estimate::by_group(samples.groups().iter().copied().zip(is_right)),
        folds: outcomes.iter().map(|outcome| outcome.score).collect(),
        predictions,
        confusion,
        importance: importance.map(|sum| (sum / outcomes.len() as f64).to_vec()),
        training_row_bound: outcomes.iter().find_map(|outcome| outcome.insight.training_row_bound),
    })
}
