//! Accuracies, with confidence intervals that count groups and not rows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The normal quantile of a two-sided 95 % interval.
const Z: f64 = 1.959_964;

/// How many times the variance of a cross-validated accuracy may exceed that of independent groups.
///
/// Each group is in the others' training data. If group j sways i's score by h(i, j), then i sways
/// j's by h(j, i), and for a classifier that goes by likeness the two are equal. The scatter between
/// groups counts Var h(i, j) + Var h(j, i), but the total has Var(h(i, j) + h(j, i)), which is up to
/// twice that. Nadeau and Bengio's correction (Machine Learning 52, 2003) comes to much the same:
/// for k folds it multiplies the variance by 1 + k / (k - 1).
const SHARED_TRAINING: f64 = 2.0;

/// How one fold's model did.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FoldScore {
    /// The share of the training rows that it got right.
    pub train_accuracy: f64,
    /// The share of the fold's own rows, which it never saw, that it got right.
    pub test_accuracy: f64,
}

/// An accuracy and its 95 % confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The share of right answers.
    pub accuracy: f64,
    /// The lower and upper bound.
    pub interval: [f64; 2],
}

impl Estimate {
    /// From each cross-validated answer's group, and whether it was right.
    ///
    /// One group's answers go together, so they are worth fewer independent ones. How many is read
    /// from how much the groups' accuracies scatter, and halved because the groups train each other's
    /// models. Wilson's interval is taken at that count. With no answers, the interval is everything.
    pub fn by_group(answers: impl IntoIterator<Item = (usize, bool)>) -> Self {
        let mut tallies = BTreeMap::<_, (f64, f64)>::new();
        for (group, is_right) in answers {
            let (right, all) = tallies.entry(group).or_default();
            (*right, *all) = (*right + f64::from(u8::from(is_right)), *all + 1.0);
        }
        let (right, rows) =
            tallies.values().fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        if tallies.is_empty() {
            return Self { accuracy: 0.0, interval: [0.0, 1.0] };
        }
        let (accuracy, groups) = (right / rows, tallies.len() as f64);
        let scatter =
            tallies.values().map(|(right, all)| (right - accuracy * all).powi(2)).sum::<f64>();
        let variance = scatter / rows.powi(2) * groups / (groups - 1.0);
        // Where all groups agree, the scatter says nothing, and each counts as one answer.
        let worth = if variance > 0.0 { accuracy * (1.0 - accuracy) / variance } else { groups };
        // Without one error there is none to share, and one answer a group is already the fewest.
        let inflation = if right == rows { 1.0 } else { SHARED_TRAINING };
        let count = worth.clamp(groups, rows) / inflation;

        let pull = Z * Z / count;
        let centre = (accuracy + pull / 2.0) / (1.0 + pull);
        let reach = Z * ((accuracy * (1.0 - accuracy) + pull / 4.0) / count).sqrt() / (1.0 + pull);
        let interval =
            [(centre - reach).clamp(0.0, accuracy), (centre + reach).clamp(accuracy, 1.0)];
        Self { accuracy, interval }
    }

    /// The mean of independent estimates. Of each class's own, that is the balanced accuracy, on
    /// which guessing scores one over the number of classes whatever their sizes.
    pub fn mean(parts: &[Self]) -> Self {
        let count = parts.len().max(1) as f64;
        let accuracy = parts.iter().map(|part| part.accuracy).sum::<f64>() / count;
        let reach = |end: usize| {
            parts.iter().map(|part| part.interval[end] - part.accuracy).fold(0.0, f64::hypot)
        };
        Self { accuracy, interval: [accuracy - reach(0) / count, accuracy + reach(1) / count] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeating_a_groups_answer_adds_no_certainty() {
        let answers =
            |rows| (0..40).flat_map(move |group| std::iter::repeat_n((group, group < 30), rows));
        let (once, often) = (Estimate::by_group(answers(1)), Estimate::by_group(answers(50)));
        assert_eq!(once, often);
        // Wilson's interval for half as many, 15 of 20.
        assert!((once.interval[0] - 0.531).abs() < 1e-3 && (once.interval[1] - 0.888).abs() < 1e-3);
    }

    #[test]
    fn a_perfect_score_is_not_widened() {
        let [low, high] = Estimate::by_group((0..72).map(|row| (row / 2, true))).interval;
        // Wilson's interval for 36 of 36.
        assert!((low - 0.904).abs() < 1e-3 && high == 1.0, "{low} to {high}");
    }
}
