//! The paper's kind of experiment: one classifier naming the lab from one kind of row in one band.

use earmark_classify::{Classifier, Folds, Samples, Verdict};
use earmark_features::{Band, Ears, Features};
use earmark_report::{Experiment, Importance, Unit};

use crate::budget::TRAINING_ROWS;
use crate::{Auditing, Error};

/// What an experiment consists of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Design {
    /// What one row holds.
    pub unit: Unit,
    /// Who names the lab.
    pub classifier: Classifier,
    /// The frequencies that it sees.
    pub band: Band,
}

impl Design {
    /// Every classifier on both units, in one band.
    pub fn all_in(band: Band) -> Vec<Self> {
        let on = |unit| Classifier::ALL.map(|classifier| Self { unit, classifier, band });
        [on(Unit::Ear), on(Unit::Direction)].concat()
    }

    /// The paper's 17: all in its band, then the bands of its Figure 1 b-e and Figure 2.
    pub fn paper() -> Vec<Self> {
        use Classifier::{BoostedTrees, RbfSvm};
        let figures = [
            (BoostedTrees, 0.0, 22_050.0),
            (BoostedTrees, 187.0, 15_000.0),
            // The text leaves the upper edge of Figure 1d open, so both readings are run.
            (BoostedTrees, 5_000.0, 22_050.0),
            (BoostedTrees, 5_000.0, 18_000.0),
            (BoostedTrees, 5_000.0, 15_000.0),
            (BoostedTrees, 1_000.0, 18_000.0),
            (RbfSvm, 1_000.0, 18_000.0),
        ];
        let figures = figures.map(|(classifier, low_hz, high_hz)| Self {
            unit: Unit::Direction,
            classifier,
            band: Band::new(low_hz, high_hz),
        });
        [&Self::all_in(Band::PAPER)[..], &figures].concat()
    }

    /// Cross-validates on `ears`, whose values lie at `frequencies_hz`.
    pub(crate) fn run(
        &self,
        ears: &Ears,
        frequencies_hz: Vec<f64>,
        folds: &Folds,
        &Auditing { xgboost, paper, .. }: &Auditing,
    ) -> Result<Experiment, Error> {
        let classifier = match self.classifier {
            Classifier::BoostedTrees if xgboost => Classifier::XgBoost,
            other => other,
        };
        let most_rows = if paper { usize::MAX } else { TRAINING_ROWS };
        let validation =
            classifier.cross_validate_within(&samples(ears, self.unit)?, folds, most_rows)?;
        let bins = frequencies_hz.len();
        // A whole ear holds each frequency once for each direction.
        let by_frequency = |shares: &Vec<f64>| Importance {
            share: (0..bins).map(|bin| shares.iter().skip(bin).step_by(bins).sum()).collect(),
            frequency_hz: frequencies_hz,
        };
        Ok(Experiment {
            unit: self.unit,
            classifier: self.classifier.name().to_owned(),
            band_hz: [self.band.low_hz, self.band.high_hz],
            test_accuracy: validation.test_accuracy(),
            interval: validation.estimate.interval,
            train_accuracy: validation.train_accuracy(),
            confusion: validation.confusion.outer_iter().map(|row| row.to_vec()).collect(),
            importance: validation.importance.as_ref().map(by_frequency),
            max_training_rows: validation.training_row_bound,
            folds: validation.folds,
        })
    }
}

/// What the experiments on the balanced `features` show by themselves, by Hoeffding's bound.
pub(crate) fn verdict(experiments: &[Experiment], features: &Features) -> Verdict {
    let accuracies = Vec::from_iter(experiments.iter().map(|one| one.test_accuracy));
    Verdict::by_accuracy(&accuracies, 1.0 / features.labs().len() as f64, features.members().len())
}

/// The rows of `ears` for any classifier: the lab is the class, and the person the group.
pub fn samples(ears: &Ears, unit: Unit) -> Result<Samples, Error> {
    let rows = match unit {
        Unit::Ear => ears.by_ear(),
        Unit::Direction => ears.by_direction(),
    };
    Ok(Samples::new(rows.values, rows.labs, rows.people)?)
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::*;

    #[test]
    fn the_paper_has_17_different_experiments() {
        let designs = Design::paper();
        assert_eq!(designs.len(), 17);
        assert!((0..17).all(|index| !designs[..index].contains(&designs[index])));
    }

    #[test]
    fn importance_on_whole_ears_is_summed_by_frequency() {
        let labs = Vec::from_iter((0..20).map(|ear| ear / 10));
        let telling = |(ear, direction, bin)| f32::from((direction, bin, labs[ear]) == (1, 2, 1));
        let values = Array3::from_shape_fn((20, 2, 3), telling);
        let ears = Ears { values, labs, people: Vec::from_iter(0..20) };
        let design = Design { unit: Unit::Ear, classifier: Classifier::Tree, band: Band::ALL };
        let folds = Folds::in_turn(&samples(&ears, Unit::Ear).unwrap(), 5).unwrap();
        let experiment =
            design.run(&ears, vec![0.0, 1.0, 2.0], &folds, &Auditing::default()).unwrap();
        assert_eq!(experiment.test_accuracy, 1.0);
        assert_eq!(experiment.importance.unwrap().share, [0.0, 0.0, 1.0]);
    }
}
