//! The two ways of judging an equaliser on people that it never saw.

use std::collections::HashSet;

use earmark_classify::Folds;
use earmark_equalise::{Corpus, Equaliser, LEAST_PEOPLE};
use earmark_features::{Draw, Features, Member, Progress};
use earmark_report::{Equalisation, Protocol};

use super::cues::CuesKept;
use super::judges::Tally;
use super::views::{Viewpoint, Views};
use crate::{Error, folds_in_turn};

const FRESH_FOLDS: usize = 4;

/// An equaliser's method and target, and the people that they are tried on.
pub(super) struct Trial<'a> {
    corpus: &'a Corpus,
    equaliser: &'a Equaliser,
    /// Equally many of each lab.
    judged: &'a Features,
    viewpoint: Viewpoint,
    before: Views,
}

impl<'a> Trial<'a> {
    pub fn new(
        corpus: &'a Corpus,
        equaliser: &'a Equaliser,
        judged: &'a Features,
        caveats: &mut Vec<String>,
    ) -> Result<Self, Error> {
        let (all, people) = (corpus.features(), judged.smallest_lab().1);
        if (0..all.labs().len()).any(|lab| all.people_of(lab).len() > people) {
            caveats.push(format!(
                "Classifiers and personal cues are scored on {people} people of each lab, drawn \
                 at random."
            ));
        }
        if all.labs().len() == 1 {
            caveats.push("There is one lab, so a classifier has nothing to tell it from.".into());
        }
        let viewpoint = Viewpoint::new(all, equaliser, caveats);
        let before = viewpoint.before(&Vec::from_iter(judged.members()))?;
        Ok(Self { corpus, equaliser, judged, viewpoint, before })
    }

    /// Refits in each fold, and scores the judges and the personal cues on the people held out.
    /// Returns the first fold's equaliser.
    pub fn held_out(
        &self,
        folds: &Folds,
        results: &mut Equalisation,
        progress: &dyn Progress,
    ) -> Result<Option<Equaliser>, Error> {
        progress.begin("Judging held-out people", folds.count());
        let people = Vec::from_iter(self.judged.members());
        let (mut tally, mut cues, mut fitted_people) =
            (Tally::default(), CuesKept::default(), usize::MAX);
        let (mut first, mut reusable) = (None, None);
        for fold in 0..folds.count() {
            let is_tested = |person: usize| folds.fold_of(person) == Some(fold);
            let (equaliser, fitted) = self.fit_without(is_tested)?;
            let after =
                reusable.take().map_or_else(|| self.viewpoint.after(&people, &equaliser), Ok)?;
            cues.add(&self.before.among(is_tested), &after.among(is_tested));
            if self.has_rivals() {
                tally.add_fold([&self.before, &after], is_tested)?;
            }
            fitted_people = fitted_people.min(fitted);
            reusable = (!self.learns()).then_some(after);
            first.get_or_insert(equaliser);
            progress.step();
        }
        results.personal_cues_kept = cues.share();
        let scored_people = self.judged.smallest_lab().1;
        results.held_out = self.has_rivals().then(|| Protocol {
            fitted_people,
            scored_people,
            folds: folds.count(),
            judges: tally.judgements(),
        });
        Ok(first)
    }

    /// Fits once, and runs the judges wholly among the other people.
    pub fn fresh_people(
        &self,
        results: &mut Equalisation,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        if !self.has_rivals() {
            return Ok(());
        }
        if !self.learns() {
            results.caveats.push(
                "This method learns nothing, so everyone is fresh to it and one test with \
                 classifiers is enough."
                    .into(),
            );
            return Ok(());
        }
        let (smallest, found) = self.corpus.features().smallest_lab();
        let spare = found.saturating_sub(LEAST_PEOPLE).min(found / 2);
        if spare < FRESH_FOLDS {
            results.caveats.push(format!(
                "The test among fresh people needs {} people in each lab, {LEAST_PEOPLE} of them \
                 to fit on, and {smallest} has {found}.",
                LEAST_PEOPLE + FRESH_FOLDS
            ));
            return Ok(());
        }
        progress.begin("Judging fresh people", FRESH_FOLDS);
        let fresh = self.judged.at_most(spare, Draw::First);
        let folds = folds_in_turn(&fresh, FRESH_FOLDS)?;
        let persons: HashSet<_> = fresh.members().iter().map(|member| member.person).collect();
        let is_fresh = |person: usize| persons.contains(&person);
        let (equaliser, fitted_people) = self.fit_without(is_fresh)?;
        let people = Vec::from_iter(fresh.members());
        let (before, after) =
            (self.viewpoint.before(&people)?, self.viewpoint.after(&people, &equaliser)?);

        let mut tally = Tally::default();
        for fold in 0..folds.count() {
            tally.add_fold([&before, &after], |person| folds.fold_of(person) == Some(fold))?;
            progress.step();
        }
        results.fresh_people = Some(Protocol {
            fitted_people,
            scored_people: fresh.smallest_lab().1,
            folds: folds.count(),
            judges: tally.judgements(),
        });
        Ok(())
    }

    /// The equaliser that the other people give, and the fewest of any lab that it may learn from.
    fn fit_without(
        &self,
        is_left_out: impl Fn(usize) -> bool,
    ) -> Result<(Equaliser, usize), Error> {
        let (all, is_fitted) = (self.corpus.features(), |member: &Member| {
            self.learns() && !is_left_out(member.person)
        });
        let counts = (0..all.labs().len())
            .map(|lab| all.people_of(lab).into_iter().filter(|member| is_fitted(member)).count());
        Ok((self.corpus.fit(self.equaliser.target_lab(), is_fitted)?, counts.min().unwrap_or(0)))
    }

    fn learns(&self) -> bool {
        self.equaliser.method().learns()
    }

    fn has_rivals(&self) -> bool {
        self.judged.labs().len() > 1
    }
}
