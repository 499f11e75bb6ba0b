//! Does equalising help a real task? Telling the direction in a lab that the model has not seen.

use super::judges::BEFORE_AND_AFTER;
use crate::chart::{Dots, Figure};
use crate::page::Section;
use crate::sections::names::INTERVALS;
use crate::table::{Table, row};
use crate::text::{count, percent, with_interval};
use crate::{Change, Equalisation};

pub fn section(results: &Equalisation) -> Section {
    let section = Section::new("Does it help a real task?");
    let Some(Change { before, after }) = &results.transfer else { return section };
    let answer = if after.unseen.interval[0] > before.unseen.interval[1] {
        "Yes."
    } else if before.unseen.interval[0] > after.unseen.interval[1] {
        "No, it harms this one."
    } else {
        "Not clearly, as the intervals overlap."
    };
    let labs = || before.labs.iter().zip(&after.labs);
    let rows = labs()
        .map(|(before, after)| {
            (results.figure_name(&before.setup), vec![before.unseen, after.unseen])
        })
        .collect();
    let dots = Dots { rows, series: BEFORE_AND_AFTER, chance: 1.0 / after.directions as f64 };
    let scores = labs().flat_map(|(before, after)| {
        [("before", before), ("after", after)].into_iter().flat_map(|(files, lab)| {
            [(true, lab.seen), (false, lab.unseen)]
                .map(|(seen, score)| (row![&lab.setup, files, seen], score))
        })
    });
    section
        .paragraph(format!(
            "{answer} A model tells which of {} directions a sound came from, by one ear’s \
             spectrum. On a lab that it has not seen, it scores {} before equalising and {} \
             after. On labs that it has seen, it scores {} and {}.",
            after.directions,
            with_interval(before.unseen),
            with_interval(after.unseen),
            percent(before.seen.accuracy),
            percent(after.seen.accuracy),
        ))
        .figures(
            [Figure::new("task-unseen-lab", "Telling the direction in a new lab", dots)],
            &format!(
                "Logistic regression, trained on {} of the other labs. The equaliser saw none of \
                 the task’s people, though a method that learns has seen other people of every \
                 lab, with their directions, and part of any gain comes from what the method \
                 replaces by the target’s values. {INTERVALS}",
                count(after.training_people, "person", "people"),
            ),
        )
        .data(Table::of_scores("task", ["Lab", "Files", "Lab seen in training"], scores))
}
