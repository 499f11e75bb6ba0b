//! Labelled, grouped rows, checked once.

use ndarray::{Array2, ArrayView2};

use crate::Estimate;
use crate::error::{Error, Result, expect_at_least, expect_length};

/// Keeps the confusion matrix, which class numbers index, within 128 MB.
const CLASS_LIMIT: usize = 4096;

/// Rows of features, each with a class to predict and a group that no fold may split.
#[derive(Debug, Clone, PartialEq)]
pub struct Samples {
    records: Array2<f64>,
    classes: Vec<usize>,
    groups: Vec<usize>,
}

impl Samples {
    /// Takes one class and one group for each row of `records`.
    ///
    /// Classes are numbered from 0 and stay below 4,096. A group, such as a person, has any number
    /// and may hold rows of more than one class.
    ///
    /// # Errors
    /// If there is no row or no feature, the lengths differ, or a value is not finite.
    pub fn new(records: Array2<f64>, classes: Vec<usize>, groups: Vec<usize>) -> Result<Self> {
        check_labelled(records.view(), classes.len())?;
        expect_length("groups, one for each row", records.nrows(), groups.len())?;
        if let Some(&found) = classes.iter().find(|&&class| class >= CLASS_LIMIT) {
            return Err(Error::ClassNumber { limit: CLASS_LIMIT, found });
        }
        Ok(Self { records, classes, groups })
    }

    /// The features, as `[row, feature]`.
    pub fn records(&self) -> ArrayView2<'_, f64> {
        self.records.view()
    }

    /// Each row's class.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// Each row's group.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// One more than the highest class number.
    pub fn class_count(&self) -> usize {
        self.classes.iter().max().map_or(0, |highest| highest + 1)
    }

    /// The mean over classes of the share of a class's rows that `predictions` has right.
    pub fn balanced_accuracy(&self, predictions: &[usize]) -> Estimate {
        let mut answers = vec![Vec::new(); self.class_count()];
        for ((&class, &group), &guess) in self.classes.iter().zip(&self.groups).zip(predictions) {
            answers[class].push((group, guess == class));
        }
        answers.retain(|class| !class.is_empty());
        Estimate::mean(&Vec::from_iter(answers.into_iter().map(Estimate::by_group)))
    }
}

/// Checks that there is something to learn from, and a label for each row.
pub(crate) fn check_labelled(records: ArrayView2<f64>, labels: usize) -> Result<()> {
    expect_at_least("row", 1, records.nrows())?;
    expect_at_least("feature", 1, records.ncols())?;
    expect_length("classes, one for each row", records.nrows(), labels)?;
    check_finite(records)
}

/// Refuses what single precision cannot hold too, so that no sum of squares overflows.
pub(crate) fn check_finite<T: Copy + Into<f64>>(records: ArrayView2<T>) -> Result<()> {
    let is_finite = |value: T| (value.into() as f32).is_finite();
    if records.fold(true, |are_finite, &value| are_finite & is_finite(value)) {
        return Ok(());
    }
    match records.indexed_iter().find(|&(_, &value)| !is_finite(value)) {
        Some(((row, feature), &found)) => {
            Err(Error::NotFinite { row, feature, found: found.into() })
        }
        None => Ok(()),
    }
}
