//! Is it in the phase too? The audit of the cues that the magnitudes leave out.

use super::names::{self, INTERVALS};
use crate::chart::{Dots, Figure};
use crate::page::Section;
use crate::table::{Table, row};
use crate::text::{capitalised, list, p_value, percent, signed, with_interval};
use crate::{Audit, ClassifierScore, StandingOut, TimingAudit};

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("Is it in the timing too?");
    if audit.timing.is_empty() {
        return section;
    }
    let name = |timing: &TimingAudit| capitalised(names::cue(timing.cue));
    let dots = audit.timing.iter().filter_map(|timing| Some((name(timing), best(timing)?.score)));
    let figure =
        Figure::new("timing", "Naming the lab from one cue", Dots::single(dots, audit.chance));
    let scores = audit.timing.iter().flat_map(|timing| {
        timing
            .scores
            .iter()
            .map(|s| (row![name(timing), decisive_p(timing), names::model(&s.classifier)], s.score))
    });
    let standing_out = audit.timing.iter().flat_map(|timing| {
        timing.standing_out.iter().map(|lab| row![name(timing), &lab.setup, lab.difference_us])
    });
    let cue_by_cue = Section::new("Cue by cue").list(audit.timing.iter().map(outcome));
    section
        .paragraph(finding(audit))
        .figures([figure], &format!("The best classifier for each cue. {INTERVALS}"))
        .folded(cue_by_cue)
        .data(Table::of_scores("timing", ["Cue", "p", "Classifier"], scores))
        .data(Table::new("timing-labs", ["Cue", "Lab", "Difference (µs)"], standing_out))
}

fn best(timing: &TimingAudit) -> Option<&ClassifierScore> {
    timing.scores.iter().max_by(|a, b| a.score.accuracy.total_cmp(&b.score.accuracy))
}

/// A large p-value reassures, so it is shown only with its verdict.
fn decisive_p(timing: &TimingAudit) -> Option<f64> {
    timing.distinguishable.and(timing.p_value)
}

fn finding(audit: &Audit) -> String {
    let cues = |outcome: Option<bool>| {
        let chosen = audit.timing.iter().filter(|timing| timing.distinguishable == outcome);
        Some(list(chosen.map(|timing| names::cue(timing.cue)))).filter(|cues| !cues.is_empty())
    };
    let differing = cues(Some(true)).map(|cues| format!("Yes. The labs differ in {cues}."));
    let alike = cues(Some(false)).map(|cues| match differing {
        Some(_) => format!("No difference was shown in {cues}."),
        None => format!("It was not shown. The test covers {cues}."),
    });
    let open = cues(None).map(|cues| {
        names::no_verdict_on(&cues, audit)
            .unwrap_or(format!("There are too few people to test {cues}."))
    });
    let answer = Vec::from_iter([differing, alike, open].into_iter().flatten()).join(" ");
    let differing = audit.timing.iter().filter(|timing| timing.differs());
    let scores = differing.filter_map(|timing| Some((timing.cue, best(timing)?.score)));
    match scores.max_by(|a, b| a.1.accuracy.total_cmp(&b.1.accuracy)) {
        Some((cue, score)) => format!(
            "{answer} From the {} alone, a classifier names the lab {} of the time, against {} by \
             chance.",
            names::cue(cue),
            with_interval(score),
            percent(audit.chance),
        ),
        None => answer,
    }
}

fn outcome(timing: &TimingAudit) -> String {
    let cue = capitalised(names::cue(timing.cue));
    let Some(p) = decisive_p(timing) else { return format!("{cue}: no verdict.") };
    let labs = match list(timing.standing_out.iter().map(|lab| with_size(&lab.setup, lab))) {
        labs if labs.is_empty() => "No single lab stands out.".into(),
        labs => format!("Standing out: {labs}."),
    };
    format!("{cue}: {}. {labs}", p_value(p))
}

/// `label`, and then the lab's difference if the cue is a time.
pub fn with_size(label: &str, lab: &StandingOut) -> String {
    match lab.difference_us {
        Some(us) if us.abs() >= 1000.0 => format!("{label} ({}\u{A0}ms)", signed(us / 1000.0, 1)),
        Some(us) => format!("{label} ({}\u{A0}µs)", signed(us, 0)),
        None => label.into(),
    }
}
