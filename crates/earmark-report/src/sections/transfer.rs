//! Does it hurt a real task? Telling the direction, on labs seen and unseen.

use super::names::{INTERVALS, figure_name_of, no_verdict_on};
use crate::chart::{Dots, Figure};
use crate::page::Section;
use crate::table::{Table, row};
use crate::text::{count, list, number, with_interval};
use crate::{Audit, Estimate, LabTransfer, Transfer};

const TRAININGS: [&str; 4] = [
    "Lab seen in training",
    "Lab not seen",
    "Trained on the lab alone",
    "With the other labs added",
];

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("Does it hurt a real task?");
    let Some(transfer) = &audit.transfer else { return section };
    let scores = |lab: &LabTransfer| [lab.seen, lab.unseen, lab.alone, lab.with_others];
    let name = figure_name_of(&audit.labs);
    let dots = |first: usize| {
        let row = |lab: &LabTransfer| (name(&lab.setup), scores(lab)[first..first + 2].into());
        let rows = transfer.labs.iter().map(row).collect();
        Dots { rows, series: &TRAININGS[first..][..2], chance: 1.0 / transfer.directions as f64 }
    };
    let rows = transfer.labs.iter().flat_map(|lab| {
        TRAININGS.into_iter().map(|training| row![&lab.setup, training]).zip(scores(lab))
    });
    section
        .paragraph(cost(transfer, no_verdict_on("that", audit)))
        .paragraph(if audit.doubt().is_none() { help(transfer) } else { String::new() })
        .figures(
            [
                Figure::new("task-unseen-lab", "Telling the direction in a new lab", dots(0)),
                Figure::new("task-more-labs", "Do the other labs’ people help?", dots(2)),
            ],
            &format!(
                "Logistic regression, always tested on new people. In the first panel both models \
                 learn from {}. {INTERVALS}",
                count(transfer.training_people, "person", "people"),
            ),
        )
        .data(Table::of_scores("task", ["Lab", "Training"], rows))
}

/// Whether `high` beats `low` by so much that their intervals do not meet.
fn clearly_above(high: Estimate, low: Estimate) -> bool {
    high.interval[0] > low.interval[1]
}

fn cost(Transfer { seen, unseen, directions, .. }: &Transfer, doubt: Option<String>) -> String {
    let points = number(100.0 * (seen.accuracy - unseen.accuracy), 1);
    let answer = if clearly_above(*seen, *unseen) {
        format!("Yes: a new lab costs {points} points of accuracy.")
    } else if let Some(doubt) = doubt {
        doubt
    } else if seen.accuracy > unseen.accuracy {
        format!("Not clearly: a new lab costs {points} points, but the intervals overlap.")
    } else {
        "Not here: a new lab costs no accuracy.".into()
    };
    format!(
        "{answer} A model tells which of {directions} directions a sound came from, by one ear’s \
         spectrum. It scores {} on labs that it has seen, and {} on a lab that it has not.",
        with_interval(*seen),
        with_interval(*unseen),
    )
}

fn help(transfer: &Transfer) -> String {
    let labs = |chosen: fn(&LabTransfer) -> bool| -> Vec<_> {
        transfer.labs.iter().filter(|lab| chosen(lab)).map(|lab| &lab.setup).collect()
    };
    let clear = [
        ("gain", labs(|lab| clearly_above(lab.with_others, lab.alone))),
        ("loss", labs(|lab| clearly_above(lab.alone, lab.with_others))),
    ];
    let clear = clear.into_iter().filter(|(_, labs)| !labs.is_empty());
    let clear: String =
        clear.map(|(change, labs)| format!(" The {change} is clear for {}.", list(labs))).collect();
    format!(
        "Adding the other labs’ people to a lab’s own raises the score for {} of the {} labs, and \
         lowers it for {}.{}",
        labs(|lab| lab.with_others.accuracy > lab.alone.accuracy).len(),
        transfer.labs.len(),
        labs(|lab| lab.with_others.accuracy < lab.alone.accuracy).len(),
        if clear.is_empty() { " For every lab, the two intervals overlap." } else { &clear },
    )
}
