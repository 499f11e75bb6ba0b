//! The answer in a sentence. It rests on the permutation test, or with `--paper` on [`Luck`].

use crate::luck::Luck;
use crate::sections::names::counted;
use crate::sections::{cue, describe};
use crate::text::{count, list, p_value, percent, with_interval};
use crate::{Audit, Experiment};

/// Why an audit cannot show that labs are alike.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    FittedOn,
    FarBelowChance,
    TooFewPeople,
}

impl Doubt {
    /// A clause to follow "no verdict:".
    pub fn reason(self) -> &'static str {
        match self {
            Self::FittedOn => {
                "the equaliser was fitted on people in these files, so a low score proves nothing"
            }
            Self::FarBelowChance => "a classifier scores far below chance, which points to a leak",
            Self::TooFewPeople => "there are too few people for a test",
        }
    }

    /// What stands in place of a finding that labs are alike.
    pub fn no_verdict_on(self, what: &str) -> String {
        format!("There is no verdict on {what}: {}.", self.reason())
    }
}

pub struct Verdict<'a> {
    audit: &'a Audit,
    luck: Luck<'a>,
}

impl<'a> Verdict<'a> {
    pub fn of(audit: &'a Audit) -> Self {
        let people = audit.settings.people_per_lab.saturating_mul(audit.setups.len());
        Self { audit, luck: Luck { experiments: &audit.experiments, people, chance: audit.chance } }
    }

    pub fn best(&self) -> Option<&'a Experiment> {
        self.luck.best()
    }

    pub fn tells_labs_apart(&self) -> bool {
        self.outcome() == Some(true)
    }

    /// What keeps this audit from reassuring, if anything does.
    pub fn doubt(&self) -> Option<Doubt> {
        let is_tested = match &self.audit.significance {
            Some(test) => test.p_value.is_some(),
            None => self.audit.settings.paper && self.luck.needed().is_some(),
        };
        if !self.audit.fitted_on.is_empty() {
            Some(Doubt::FittedOn)
        } else if self.luck.far_below_chance().is_some() {
            Some(Doubt::FarBelowChance)
        } else {
            (!is_tested).then_some(Doubt::TooFewPeople)
        }
    }

    /// Whether the labs were shown to differ, or `None` if there is no verdict.
    fn outcome(&self) -> Option<bool> {
        let found = match &self.audit.significance {
            Some(test) => test.distinguishable,
            None => self.audit.settings.paper.then(|| self.luck.is_beaten()),
        };
        found.filter(|&differ| differ || self.doubt().is_none())
    }

    /// The opening sentence.
    pub fn headline(&self) -> String {
        let labs = format!("These {}", counted(&self.audit.labs));
        if self.best().is_none() && self.audit.significance.is_none() {
            return format!("{labs} were not compared, as no classifier was run.");
        }
        let Some(apart) = self.outcome() else {
            return match self.doubt() {
                Some(Doubt::TooFewPeople) => format!("{labs} have too few people for a verdict."),
                Some(doubt) => format!("{labs} get no verdict: {}.", doubt.reason()),
                None => format!("{labs} get no verdict."),
            };
        };
        let Some(best) = self.best() else {
            return match apart {
                true => format!("{labs} can be told apart."),
                false => format!("{labs} were not shown to differ."),
            };
        };
        let (score, chance) = (percent(best.test_accuracy), percent(self.audit.chance));
        let scores = format!(
            "the best classifier names the right lab {score} of the time, against \
                     {chance} by chance"
        );
        match apart {
            true if self.classifiers_miss_it() => format!(
                "{labs} can be told apart by a permutation test, though hardly by the classifiers: \
                 the best scores {score}, against {chance} by chance."
            ),
            // Nearer to chance than to perfect, it may be just one lab of many that stands out.
            true if best.test_accuracy < self.audit.chance.midpoint(1.0) => {
                match self.audit.significance {
                    Some(_) => format!("{labs} can be told apart, in part: {scores}."),
                    None => format!("{labs} can partly be told apart: {scores}."),
                }
            }
            true => format!("{labs} can be told apart: {scores}."),
            false => format!(
                "{labs} were not shown to differ{}: the best classifier scores {score}, and at \
                 most {} with 95\u{A0}% confidence, against {chance} by chance.",
                if self.timing_only().is_some() { " in magnitude" } else { "" },
                percent(best.interval[1]),
            ),
        }
    }

    fn classifiers_miss_it(&self) -> bool {
        let near_chance = |best: &Experiment| best.interval[0] <= self.audit.chance;
        self.audit.significance.is_some() && self.best().is_some_and(near_chance)
    }

    /// A warning if an equaliser was fitted on the people, or any experiment is far below chance.
    pub fn leak(&self) -> Option<String> {
        if let fitted_on @ [_, ..] = &self.audit.fitted_on[..] {
            return Some(format!(
                "Warning of a leak: in {} of {}, the subject is one that the equaliser was fitted \
                 on. That drives scores down, even below chance, and hides what new people would \
                 show. Read the report of `earmark equalise`, which holds people out, or audit \
                 only people that the equaliser was not fitted on.",
                count(fitted_on.iter().map(|lab| lab.files).sum(), "file", "files"),
                list(fitted_on.iter().map(|lab| &lab.setup)),
            ));
        }
        let worst = self.luck.far_below_chance()?;
        Some(format!(
            "Warning of a leak: {} scores {}, further below chance ({}) than luck explains. This \
             happens when the same people are in several labs, or when the files were equalised \
             together beforehand. Trust no accuracy here. Keep each person in one lab, or audit \
             the original files.",
            describe(worst),
            percent(worst.test_accuracy),
            percent(self.audit.chance),
        ))
    }

    /// A sentence on the timing cues, if they differ and the magnitudes were not shown to.
    pub fn timing_only(&self) -> Option<String> {
        let differing = self.audit.timing.iter().filter(|timing| timing.differs());
        let cues = list(differing.map(|timing| cue(timing.cue)));
        (!self.tells_labs_apart() && !cues.is_empty()).then(|| {
            format!(
                "Their timing does differ, in {cues}. A model that sees waveforms or phase can \
                 still learn the lab."
            )
        })
    }

    /// What the headline rests on, and what follows from it.
    pub fn grounds(&self) -> Option<String> {
        let apart = self.outcome()?;
        let basis = match &self.audit.significance {
            Some(test) => format!(
                "A test that shuffles people between the labs gives {}, over {}.",
                p_value(test.p_value?),
                count(test.directions, "shared direction", "shared directions"),
            ),
            None => format!(
                "With {} people and {}, anything under {} is put down to luck.",
                self.luck.people,
                count(self.audit.experiments.len(), "experiment", "experiments"),
                percent(self.luck.needed()?),
            ),
        };
        let best = self.best()?;
        let meaning = match apart {
            true if self.classifiers_miss_it() => {
                "So the difference is small, or lies in directions that the classifiers did not \
                 see, such as off the horizontal plane."
            }
            true => {
                "A model trained on these labs together can learn the lab in place of the \
                 listener, so test it on a lab that it has not seen."
            }
            false => "This does not prove the labs alike: more people might reveal a difference.",
        };
        Some(format!(
            "{basis} The best score on unseen people, with its 95\u{A0}% interval, is {}, \
             from {}. {meaning}",
            with_interval(best.score()),
            describe(best),
        ))
    }
}
