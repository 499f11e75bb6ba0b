//! The classifiers that try to name the lab, and the verdict on their predictions.

use earmark_classify::Classifier::{self, BoostedTrees, LinearSvm, Logistic, RbfSvm, Tree};
use earmark_classify::Estimate;
use earmark_features::Features;
use earmark_report::{Judgement, Protocol, Remainder, Unit, View};
use rayon::prelude::*;

use super::views::Views;
use crate::{Error, samples};

/// A linear and a non-linear model on each view. Trees find what is left in the tails.
const JUDGES: [(View, Unit, Classifier); 16] = [
    (View::Sphere, Unit::Ear, BoostedTrees),
    (View::Sphere, Unit::Ear, LinearSvm),
    (View::Sphere, Unit::Ear, RbfSvm),
    (View::Texture, Unit::Ear, BoostedTrees),
    (View::Texture, Unit::Ear, Logistic),
    (View::Spectrum, Unit::Ear, BoostedTrees),
    (View::Spectrum, Unit::Ear, LinearSvm),
    (View::Spectrum, Unit::Ear, RbfSvm),
    (View::Spectrum, Unit::Direction, Logistic),
    (View::FullBand, Unit::Ear, LinearSvm),
    (View::FullBand, Unit::Ear, RbfSvm),
    (View::OffPlane, Unit::Ear, LinearSvm),
    (View::OffPlane, Unit::Ear, RbfSvm),
    (View::Waveform, Unit::Ear, LinearSvm),
    (View::Waveform, Unit::Ear, RbfSvm),
    (View::Waveform, Unit::Ear, Tree),
];

/// For each judge, each tested row's person and whether the lab was named: before, and after.
#[derive(Default)]
pub(super) struct Predictions([[Vec<(usize, bool)>; 2]; JUDGES.len()]);

impl Predictions {
    /// Trains every judge without the people who are tested, and adds its answers on them.
    pub fn add_fold(
        &mut self,
        before_and_after: [&Views; 2],
        is_tested: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        let parts = before_and_after
            .map(|views| (views.among(|person| !is_tested(person)), views.among(&is_tested)));
        let lists = self.0.as_flattened_mut().par_iter_mut().enumerate().with_max_len(1);
        lists.try_for_each(|(index, answers)| {
            let ((view, unit, classifier), (train, test)) = (JUDGES[index / 2], &parts[index % 2]);
            let Some((train, test)) = train.get(view).zip(test.get(view)) else { return Ok(()) };
            let (train, test) = (samples(&train, unit)?, samples(&test, unit)?);
            let guesses = classifier
                .fit_rows(train.records(), train.classes())?
                .predict_rows(test.records())?;
            let are_right = guesses.iter().zip(test.classes()).map(|(guess, lab)| guess == lab);
            answers.extend(test.groups().iter().copied().zip(are_right));
            Ok(())
        })
    }

    /// Every judge's scores on the `scored` people, and what they leave of the fingerprint.
    pub fn score(self, scored: &Features, fitted_people: usize, folds: usize) -> Protocol {
        let answered = JUDGES.into_iter().zip(self.0).filter(|(_, [before, _])| !before.is_empty());
        let judges = Vec::from_iter(answered.map(|((view, unit, classifier), answers)| {
            let [before, after] = answers.map(Estimate::by_group);
            Judgement { view, unit, classifier: classifier.name().to_owned(), before, after }
        }));
        let (scored_people, chance) = (scored.smallest_lab().1, 1.0 / scored.labs().len() as f64);
        let scores = Protocol { fitted_people, scored_people, folds, judges, verdict: None };
        let beating = |view| scores.best(view).filter(|best| best.after.interval[0] > chance);
        let stays = |&view: &View| {
            beating(Some(view))
                .is_some_and(|best| best.after.accuracy > chance.midpoint(best.before.accuracy))
        };
        let mostly_in = View::ALL.into_iter().filter(stays).collect();
        let verdict = Some(Remainder { distinguishable: beating(None).is_some(), mostly_in });
        Protocol { verdict, ..scores }
    }
}
