//! The control of a reproduction: one lab dealt into parts, under each scaling.

use super::accuracy::{experiment_headers, experiment_row};
use super::names::{self, INTERVALS};
use crate::chart::{Dots, Figure};
use crate::luck::Luck;
use crate::page::Section;
use crate::table::{Table, row};
use crate::text::{capitalised, percent, with_interval};
use crate::{Audit, Scaling};

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("A control for the scaling");
    let Some(control) = &audit.control else { return section };
    let chance = 1.0 / control.parts as f64;
    let people = control.parts.saturating_mul(control.people_per_part);
    let runs = || {
        control
            .runs
            .iter()
            .map(|run| (run.scaling, Luck { experiments: &run.experiments, people, chance }))
    };
    let outcomes = runs().filter_map(|(scaling, luck)| {
        let best = with_interval(luck.best()?.score());
        let reading = match luck.is_beaten() {
            true => "more than luck explains",
            false => "which luck could explain",
        };
        Some(format!(
            "With {}, the best classifier scores {best}, {reading}.",
            names::scaling(scaling)
        ))
    });
    let beaten = |wanted| runs().any(|(scaling, luck)| scaling == wanted && luck.is_beaten());
    let conclusion = match (beaten(Scaling::PerLab), beaten(Scaling::PerSubject)) {
        (true, false) => {
            "So the paper’s scaling plants a fingerprint of its own, and may raise the accuracies \
             above. The default audit scales each person alone."
        }
        (false, false) => "So this control does not show that either scaling plants a fingerprint.",
        (_, true) => {
            "So the control fails even with a gain that knows nothing of the parts. Something else \
             gives them away, and the accuracies above call for caution."
        }
    };
    let dots = runs().filter_map(|(scaling, luck)| {
        Some((capitalised(names::scaling(scaling)), luck.best()?.score()))
    });
    let rows = control.runs.iter().flat_map(|run| {
        run.experiments
            .iter()
            .map(|e| (experiment_row(e, row![names::scaling(run.scaling)]), e.score()))
    });
    section
        .paragraph(format!(
            "People of {} were dealt at random into {} parts of {}. No sound method can name the \
             part more often than chance, which is {}.",
            control.setup,
            control.parts,
            control.people_per_part,
            percent(chance),
        ))
        .paragraph(outcomes.chain([conclusion.into()]).collect::<Vec<_>>().join(" "))
        .figures(
            [Figure::new("control", "One lab dealt into parts", Dots::single(dots, chance))],
            &format!(
                "The best of several classifiers, which tends to lie a little above chance. \
                      {INTERVALS}"
            ),
        )
        .data(Table::of_scores("control", experiment_headers(["Scaling"]), rows))
}
