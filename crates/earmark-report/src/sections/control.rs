//! The control of a reproduction: one lab dealt into parts, under each scaling.

use super::accuracy::{experiment_headers, experiment_row};
use super::names::{self, INTERVALS};
use crate::chart::{Dots, Figure};
use crate::page::Section;
use crate::table::{Table, row};
use crate::text::{capitalised, percent, with_interval};
use crate::{Audit, ControlRun, Experiment, Scaling};

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("A control for the scaling");
    let Some(control) = &audit.control else { return section };
    let chance = 1.0 / control.parts as f64;
    let is_beaten = |run: &ControlRun| run.verdict.and_then(|it| it.distinguishable) == Some(true);
    let runs = control.runs.iter();
    let best = runs.filter_map(|run| Some((run, Experiment::best(&run.experiments)?.score())));
    let outcomes = best.clone().map(|(run, best)| {
        let (scaling, best) = (names::scaling(run.scaling), with_interval(best));
        let how =
            if is_beaten(run) { "more than luck explains" } else { "which luck could explain" };
        format!("With {scaling}, the best classifier scores {best}, {how}.")
    });
    let beaten = |scaling| control.runs.iter().any(|run| run.scaling == scaling && is_beaten(run));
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
    let dots = best.map(|(run, best)| (capitalised(names::scaling(run.scaling)), best));
    let rows = control.runs.iter().flat_map(|run| {
        let scaling = names::scaling(run.scaling);
        run.experiments.iter().map(move |e| (experiment_row(e, row![scaling]), e.score()))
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
