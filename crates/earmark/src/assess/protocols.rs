//! The two ways of judging an equaliser on people that it never saw.

use earmark_classify::Folds;
use earmark_cohort::Cohort;
use earmark_equalise::{Equaliser, LEAST_PEOPLE, Method};
use earmark_features::{Draw, Features, Member, Progress};
use earmark_report::CaveatKind::{Altered, LeftOut, Sampled, TooFewPeople};
use earmark_report::Protocol;

use super::cues::CuesKept;
use super::judges::Predictions;
use super::views::Viewpoint;
use super::{Fitting, Noted, left_out, or_caveat};
use crate::budget::LISTENERS;
use crate::{Error, folds_in_turn};

pub(super) const NAME: &str = "A test with classifiers";
const FOLDS: usize = 5;
const FRESH_FOLDS: usize = 4;

/// What both protocols found; nothing if nobody could be held out.
#[derive(Default)]
pub(super) struct Scores {
    pub held_out: Option<Protocol>,
    pub fresh_people: Option<Protocol>,
    pub personal_cues_kept: Option<f64>,
    pub folds: Option<Folds>,
    /// The one that was fitted without the first fold.
    pub first_equaliser: Option<Equaliser>,
}

impl Scores {
    /// Those of the `judged` people whom the first equaliser was not fitted on, or else all.
    pub fn listeners(&self, judged: &Cohort, method: Method) -> Noted<Cohort> {
        let folds = self.folds.as_ref().filter(|_| method.learns());
        let is_new = |one: &Member| folds.is_none_or(|folds| folds.fold_of(one.person) == Some(0));
        let fitted = "The listeners are people that the equaliser was fitted on, as nobody could \
                      be held out.";
        let caveat = (method.learns() && folds.is_none()).then(|| Altered.says(fitted));
        (judged.select(is_new).at_most(LISTENERS, Draw::First), Vec::from_iter(caveat))
    }
}

/// Tries an equaliser's method and target on the `judged` people, of whom each lab has equally many.
pub(super) fn judge(
    fitting: &Fitting,
    equaliser: &Equaliser,
    judged: &Features,
    viewpoint: &Viewpoint,
    progress: &dyn Progress,
) -> Result<Noted<Scores>, Error> {
    let (all, people) = (fitting.all, judged.smallest_lab().1);
    let (learns, has_rivals) = (equaliser.method().learns(), all.labs().len() > 1);
    let needed = if learns { (LEAST_PEOPLE * FOLDS).div_ceil(FOLDS - 1) } else { FOLDS };
    if people < needed {
        let why = format!(
            "Scoring classifiers and personal cues on held-out people needs {needed} people in \
             each lab, and {} has {people}.",
            all.smallest_lab().0
        );
        return Ok(left_out(TooFewPeople, why));
    }
    let mut caveats = Vec::new();
    if (0..all.labs().len()).any(|lab| all.people_of(lab).len() > people) {
        caveats.push(Sampled.says(format!(
            "Classifiers and personal cues are scored on {people} people of each lab, drawn at \
             random."
        )));
    }
    let trial = Trial { fitting, judged, viewpoint, progress, learns, has_rivals };
    let scores = trial.held_out(folds_in_turn(judged, FOLDS)?)?;
    let (fresh_people, on_fresh) = or_caveat(trial.fresh_people(), NAME)?;
    Ok((Scores { fresh_people, ..scores }, [caveats, on_fresh].concat()))
}

struct Trial<'a> {
    fitting: &'a Fitting<'a>,
    judged: &'a Features,
    viewpoint: &'a Viewpoint<'a>,
    progress: &'a dyn Progress,
    learns: bool,
    has_rivals: bool,
}

impl Trial<'_> {
    /// Refits in each fold, and scores the judges and the personal cues on the people held out.
    fn held_out(&self, folds: Folds) -> Result<Scores, Error> {
        let before = self.viewpoint.before(self.judged)?;
        self.progress.begin("Judging held-out people", folds.count());
        let (mut predictions, mut cues) = (Predictions::default(), CuesKept::default());
        let (mut first_equaliser, mut reusable, mut fitted_people) = (None, None, usize::MAX);
        for fold in 0..folds.count() {
            let is_tested = |person: usize| folds.fold_of(person) == Some(fold);
            let (equaliser, fitted) = self.fit_without(is_tested)?;
            let after = reusable
                .take()
                .map_or_else(|| self.viewpoint.after(self.judged, &equaliser), Ok)?;
            cues.add(&before.among(is_tested), &after.among(is_tested));
            if self.has_rivals {
                predictions.add_fold([&before, &after], is_tested)?;
            }
            fitted_people = fitted_people.min(fitted);
            reusable = (!self.learns).then_some(after);
            first_equaliser.get_or_insert(equaliser);
            self.progress.step();
            self.progress.check()?;
        }
        let held_out =
            self.has_rivals.then(|| predictions.score(self.judged, fitted_people, FOLDS));
        let (personal_cues_kept, folds) = (cues.share(), Some(folds));
        Ok(Scores { held_out, fresh_people: None, personal_cues_kept, folds, first_equaliser })
    }

    /// Fits once, and runs the judges wholly among the other people.
    fn fresh_people(&self) -> Result<Noted<Option<Protocol>>, Error> {
        let (smallest, found) = self.fitting.all.smallest_lab();
        let spare = found.saturating_sub(LEAST_PEOPLE).min(found / 2);
        if !self.has_rivals {
            let why = "There is one lab, so a classifier has nothing to tell it from.";
            return Ok(left_out(LeftOut, why));
        } else if !self.learns {
            let why = "This method learns nothing, so everyone is fresh to it and one test with \
                       classifiers is enough.";
            return Ok(left_out(LeftOut, why));
        } else if spare < FRESH_FOLDS {
            let why = format!(
                "The test among fresh people needs {} people in each lab, {LEAST_PEOPLE} of them \
                 to fit on, and {smallest} has {found}.",
                LEAST_PEOPLE + FRESH_FOLDS
            );
            return Ok(left_out(TooFewPeople, why));
        }
        self.progress.begin("Judging fresh people", FRESH_FOLDS);
        let fresh = self.judged.at_most(spare, Draw::First);
        let folds = folds_in_turn(&fresh, FRESH_FOLDS)?;
        let (equaliser, fitted_people) = self.fit_without(|who| folds.fold_of(who).is_some())?;
        let views = [&self.viewpoint.before(&fresh)?, &self.viewpoint.after(&fresh, &equaliser)?];
        let mut predictions = Predictions::default();
        for fold in 0..folds.count() {
            predictions.add_fold(views, |person| folds.fold_of(person) == Some(fold))?;
            self.progress.step();
            self.progress.check()?;
        }
        Ok((Some(predictions.score(&fresh, fitted_people, FRESH_FOLDS)), Vec::new()))
    }

    /// The equaliser that the other people give, and the fewest of any lab that it may learn from.
    fn fit_without(
        &self,
        is_left_out: impl Fn(usize) -> bool,
    ) -> Result<(Equaliser, usize), Error> {
        let all = self.fitting.all;
        let is_fitted = |member: &Member| self.learns && !is_left_out(member.person);
        let counts = (0..all.labs().len())
            .map(|lab| all.people_of(lab).into_iter().filter(|member| is_fitted(member)).count());
        Ok(((self.fitting.refit)(&is_fitted)?, counts.min().unwrap_or(0)))
    }
}
