//! The audit of any rows with a lab and a person, such as a model's embeddings.

use std::collections::BTreeMap;

use earmark_classify::{Classifier, Estimate, Family, Folds, Samples, Verdict};
use earmark_features::Rows;
use ndarray::{Array2, Axis};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::draws::subjects;
use crate::permutation::PermutationTest;
use crate::{Error, budget};

/// The risk of a false alarm.
const LEVEL: f64 = 0.05;
/// In standard deviations, a difference below this is round-off.
const LEAST_DEVIATION: f32 = 0.01;

/// How rows are audited.
#[derive(Clone, Copy, Debug)]
pub struct RowAuditing {
    /// Who names the lab; by default the linear SVM.
    pub classifier: Classifier,
    /// The number of cross-validation folds. With fewer people, each person is one.
    pub folds: usize,
    /// The seed of every random draw.
    pub seed: u64,
}

impl Default for RowAuditing {
    fn default() -> Self {
        Self { classifier: Classifier::LinearSvm, folds: 5, seed: 0 }
    }
}

/// Whether some rows give their lab away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowAudit {
    /// Whether `p_value` is at most 0.05; `None` if it is not and there is a `doubt`.
    pub distinguishable: Option<bool>,
    /// Why finding no difference would prove nothing.
    pub doubt: Option<earmark_classify::Doubt>,
    /// That of the permutation test; `None` if there are too few people for one.
    pub p_value: Option<f64>,
    /// The balanced accuracy on unseen people: the mean over labs of the share named rightly.
    pub accuracy: f64,
    /// Its 95 % confidence interval, which counts people and not rows.
    pub interval: [f64; 2],
    /// The balanced accuracy of guessing: one over the number of labs.
    pub chance: f64,
    /// The labs' numbers, rising, which is the order of `confusion`.
    pub labs: Vec<usize>,
    /// Counts of rows, as `[true lab][predicted lab]`.
    pub confusion: Vec<Vec<usize>>,
}

/// Audits rows in any order and any balance. Labs and people may have any numbers, and a person may
/// have rows in several labs. The result depends on neither the order nor the number of threads.
///
/// # Errors
/// If the lengths differ, a value is not finite, or there are fewer than two labs, people or folds.
pub fn audit(rows: &Rows, settings: &RowAuditing) -> Result<RowAudit, Error> {
    let mut labs = rows.labs.clone();
    labs.sort_unstable();
    labs.dedup();
    let samples = shuffled(rows, &labs, settings.seed)?;
    let weights = weights(&samples);
    let folds = Folds::in_turn(&samples, settings.folds.min(weights.len().max(2)))?;
    let (validation, tested) = rayon::join(
        || settings.classifier.cross_validate(&samples, &folds),
        || test(&samples, settings.seed),
    );
    let (validation, (p_value, found)) = (validation?, tested?);
    let Estimate { accuracy, interval } = samples.balanced_accuracy(&validation.predictions);

    // Where people weigh unequally, Hoeffding's bound holds for this many.
    let people = weights.values().map(|weight| weight * weight).sum::<f64>().recip().round();
    let chance = 1.0 / labs.len() as f64;
    let Verdict { distinguishable, doubt, .. } =
        Verdict::by_accuracy(&[accuracy], chance, people as usize).by_test(found);
    let confusion = validation.confusion.outer_iter().map(|row| row.to_vec()).collect();
    Ok(RowAudit { distinguishable, doubt, p_value, accuracy, interval, chance, labs, confusion })
}

/// The rows in a random order that owes nothing to the order given, with the labs counted from 0.
fn shuffled(rows: &Rows, labs: &[usize], seed: u64) -> Result<Samples, earmark_classify::Error> {
    if let found @ ..2 = labs.len() {
        return Err(earmark_classify::Error::TooFew { what: "labs", expected: 2, found });
    }
    let classes = rows.labs.iter().map(|own| labs.partition_point(|lab| lab < own)).collect();
    let given = Samples::new(rows.values.clone(), classes, rows.people.clone())?;
    let bits = |row: usize| rows.values.row(row).into_iter().map(|value| value.to_bits());
    let labels = |row: usize| (rows.labs[row], rows.people[row]);
    let mut order = Vec::from_iter(0..rows.labs.len());
    order.sort_by(|&a, &b| labels(a).cmp(&labels(b)).then_with(|| bits(a).cmp(bits(b))));
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let (classes, people) = order.iter().map(|&at| (given.classes()[at], rows.people[at])).unzip();
    Samples::new(rows.values.select(Axis(0), &order), classes, people)
}

/// Each person's share in the balanced accuracy.
fn weights(samples: &Samples) -> BTreeMap<usize, f64> {
    let (mut sizes, mut weights) = (vec![0; samples.class_count()], BTreeMap::new());
    samples.classes().iter().for_each(|&lab| sizes[lab] += 1);
    for (&lab, &person) in samples.classes().iter().zip(samples.groups()) {
        *weights.entry(person).or_default() += 1.0 / (sizes[lab] * sizes.len()) as f64;
    }
    weights
}

/// Tests each subject's mean row. A mean of more rows scatters less, which would itself give a lab
/// away. So all give equally many: as many as nine in ten of every lab have.
fn test(samples: &Samples, seed: u64) -> Result<(Option<f64>, Option<bool>), Error> {
    let (subjects, labs) = (subjects(samples.classes(), samples.groups()), samples.classes());
    let by_lab = Vec::from_iter(subjects.chunk_by(|a, b| labs[a[0]] == labs[b[0]]));
    if by_lab.iter().any(|lab| lab.len() < 2) {
        return Ok((None, None));
    }
    let lowest_tenth = |lab: &&[Vec<usize>]| {
        *Vec::from_iter(lab.iter().map(Vec::len)).select_nth_unstable(lab.len() / 10).1
    };
    let each = by_lab.iter().map(lowest_tenth).min().unwrap_or(1);
    let tested = Vec::from_iter(by_lab.iter().flat_map(|lab| {
        lab.iter().filter_map(|rows| rows.get(..each)).take(budget::tested_rows(by_lab.len()))
    }));
    let records = samples.records();
    let sums = Array2::from_shape_fn((tested.len(), records.ncols()), |(subject, column)| {
        tested[subject].iter().map(|&row| records[[row, column]]).sum::<f64>()
    });
    // The test runs in single precision, so the rows' own scale must not matter.
    let scale = sums.std_axis(Axis(0), 0.0).mapv(|spread| spread.max(f64::MIN_POSITIVE));
    let standard = ((&sums - &sums.row(0)) / scale).mapv(|value| value as f32);

    let labs = Vec::from_iter(tested.iter().map(|rows| labs[rows[0]]));
    let test = PermutationTest::new(&labs, LEVEL, seed)?;
    let statistics = test.statistics(standard.view(), LEAST_DEVIATION)?;
    Ok(test.outcome(&statistics, &Family::of(&statistics)))
}
