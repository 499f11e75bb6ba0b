//! Format 1 stores no verdicts. This supplies them, so that its pages claim no more than they show.

use std::borrow::Cow;

use crate::{Audit, Caveat, Doubt, Experiment, Protocol, Remainder, Verdict, View};

impl Audit {
    /// The audit as it is drawn. One that stores no verdict gets those that it would have today,
    /// and loses what a doubt rules out. It is still written back as it was read.
    pub fn with_verdicts(&self) -> Cow<'_, Self> {
        if self.verdict.is_some() {
            return Cow::Borrowed(self);
        }
        let by_accuracy = |experiments: &[Experiment], labs: usize, each: usize| {
            let accuracies = Vec::from_iter(experiments.iter().map(|one| one.test_accuracy));
            Verdict::by_accuracy(&accuracies, 1.0 / labs as f64, labs.saturating_mul(each))
        };
        let (mut audit, settings) = (self.clone(), &self.settings);
        let found = self.significance.as_ref().and_then(|test| test.distinguishable);
        let verdict = by_accuracy(&self.experiments, self.setups.len(), settings.people_per_lab);
        let verdict = if settings.paper { verdict } else { verdict.by_test(found) };
        let verdict = verdict.doubted(self.fitted_on.first().map(|_| Doubt::FittedOn));
        let cues = audit.timing.iter_mut().map(|cue| &mut cue.distinguishable);
        for found in cues.chain(audit.significance.as_mut().map(|test| &mut test.distinguishable)) {
            *found = verdict.admits(*found);
        }
        if let Some(similarity) = audit.similarity.as_mut().filter(|_| verdict.doubt.is_some()) {
            similarity.groups.clear();
        }
        if audit.transfer.take_if(|_| !self.fitted_on.is_empty()).is_some() {
            audit.caveats.push(Caveat::no_direction_task().text);
        }
        if let Some(control) = &mut audit.control {
            let (parts, each) = (control.parts, control.people_per_part);
            for run in &mut control.runs {
                run.verdict = Some(by_accuracy(&run.experiments, parts, each));
            }
        }
        Cow::Owned(Self { verdict: Some(verdict), ..audit })
    }
}

impl Protocol {
    /// The stored verdict, or else the one that format 1 was drawn with.
    pub(crate) fn remainder(&self, chance: f64) -> Remainder {
        let beating = |view| self.best(view).filter(|best| best.after.interval[0] > chance);
        let stays = |&view: &View| {
            beating(Some(view))
                .is_some_and(|best| best.after.accuracy > chance.midpoint(best.before.accuracy))
        };
        self.verdict.clone().unwrap_or_else(|| Remainder {
            distinguishable: beating(None).is_some(),
            mostly_in: View::ALL.into_iter().filter(stays).collect(),
        })
    }
}
