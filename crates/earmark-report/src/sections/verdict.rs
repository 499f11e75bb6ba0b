//! The stored verdict in sentences: the answer, what it rests on, and any warning.

use super::names::{counted, cue, describe, reason};
use crate::text::{count, list, p_value, percent, with_interval};
use crate::{Audit, Doubt, Experiment};

/// The opening sentence.
pub fn headline(audit: &Audit) -> String {
    let apart = audit.verdict.and_then(|verdict| verdict.distinguishable);
    let answer = match (apart, Experiment::best(&audit.experiments)) {
        (_, None) if audit.significance.is_none() => {
            "were not compared, as no classifier was run".into()
        }
        (None, _) => match audit.doubt() {
            Some(Doubt::TooFewPeople) | None => "have too few people for a verdict".into(),
            Some(doubt) => format!("get no verdict: {}", reason(doubt)),
        },
        (Some(true), None) => "can be told apart".into(),
        (Some(false), None) => "were not shown to differ".into(),
        (Some(apart), Some(best)) => with_scores(audit, apart, best),
    };
    format!("These {} {answer}.", counted(&audit.labs))
}

fn with_scores(audit: &Audit, apart: bool, best: &Experiment) -> String {
    let (score, chance) = (percent(best.test_accuracy), percent(audit.chance));
    // Nearer to chance than to perfect, it may be just one lab of many that stands out.
    let how = match (best.test_accuracy < audit.chance.midpoint(1.0), &audit.significance) {
        (true, Some(_)) => "be told apart, in part",
        (true, None) => "partly be told apart",
        (false, _) => "be told apart",
    };
    let answer = match apart {
        true if classifiers_miss_it(audit, best) => format!(
            "can be told apart by a permutation test, though hardly by the classifiers: the best \
             scores {score}"
        ),
        true => format!(
            "can {how}: the best classifier of spectra names the right lab {score} of the time"
        ),
        false => format!(
            "were not shown to differ{}: the best classifier scores {score}, and at most {} with \
             95\u{A0}% confidence",
            if timing_only(audit).is_some() { " in magnitude" } else { "" },
            percent(best.interval[1]),
        ),
    };
    format!("{answer}, against {chance} by chance")
}

fn classifiers_miss_it(audit: &Audit, best: &Experiment) -> bool {
    audit.significance.is_some() && best.interval[0] <= audit.chance
}

/// A warning if an equaliser was fitted on the people, or any experiment is far below chance.
pub fn leak(audit: &Audit) -> Option<String> {
    let below = audit.experiments.iter().filter(|one| one.test_accuracy < audit.chance);
    let worst = below.min_by(|a, b| a.test_accuracy.total_cmp(&b.test_accuracy));
    match audit.doubt()? {
        Doubt::FittedOn => Some(format!(
            "Warning of a leak: in {} of {}, the subject is one that the equaliser was fitted on. \
             That drives scores down, even below chance, and hides what new people would show. \
             Read the report of `earmark equalise`, which holds people out, or audit only people \
             that the equaliser was not fitted on.",
            count(audit.fitted_on.iter().map(|lab| lab.files).sum(), "file", "files"),
            list(audit.fitted_on.iter().map(|lab| &lab.setup)),
        )),
        Doubt::FarBelowChance => Some(format!(
            "Warning of a leak: {} scores {}, further below chance ({}) than luck explains. This \
             happens when the same people are in several labs, or when the files were equalised \
             together beforehand. Trust no accuracy here. Keep each person in one lab, or audit \
             the original files.",
            describe(worst?),
            percent(worst?.test_accuracy),
            percent(audit.chance),
        )),
        Doubt::TooFewPeople => None,
    }
}

/// A sentence on the timing cues, if they differ and the magnitudes were not shown to.
pub fn timing_only(audit: &Audit) -> Option<String> {
    let cues = list(audit.timing.iter().filter(|one| one.differs()).map(|one| cue(one.cue)));
    (!audit.tells_labs_apart() && !cues.is_empty()).then(|| {
        format!(
            "Their timing does differ, in {cues}. A model that sees waveforms or phase can still \
             learn the lab."
        )
    })
}

/// What the headline rests on, and what follows from it.
pub fn grounds(audit: &Audit) -> Option<String> {
    let (verdict, best) = (audit.verdict?, Experiment::best(&audit.experiments)?);
    let basis = match &audit.significance {
        Some(test) => format!(
            "A test that shuffles people between the labs gives {}, over {}.",
            p_value(test.p_value?),
            count(test.directions, "direction", "directions"),
        ),
        None => format!(
            "With {} people, and allowing for every experiment run, anything under {} is put down \
             to luck.",
            audit.settings.people_per_lab.saturating_mul(audit.setups.len()),
            percent(verdict.hoeffding_bound?),
        ),
    };
    let meaning = match verdict.distinguishable? {
        true if classifiers_miss_it(audit, best) => {
            "So the difference is small, or lies in directions that the classifiers did not see, \
             such as off the horizontal plane."
        }
        true => {
            "A model trained on these labs together can learn the lab in place of the listener, \
             so test it on a lab that it has not seen."
        }
        false => "This does not prove the labs alike: more people might reveal a difference.",
    };
    Some(format!(
        "{basis} In this run of the paper’s experiments, the best score on unseen people, with its 95\u{A0}% interval, is {}, from {}. \
         {meaning}",
        with_interval(best.score()),
        describe(best),
    ))
}
