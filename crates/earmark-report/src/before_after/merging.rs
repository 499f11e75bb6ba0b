//! Does merging help, and must the labs be equalised first?

use crate::Training::{Equalised, LabMeans, Merged, OthersAlone, Own};
use crate::page::Section;
use crate::table::{Cell, Table, row};
use crate::text::{count, list, number, percent};
use crate::{Gain, Merging, Task, Training};

fn task_name(task: Task) -> &'static str {
    match task {
        Task::Direction => "naming the direction",
        Task::Upsampling5 => "upsampling from 5 directions",
        Task::Upsampling19 => "upsampling from 19 directions",
    }
}

fn header(task: Task) -> &'static str {
    match task {
        Task::Direction => "Direction (% right)",
        Task::Upsampling5 => "From 5 (dB error)",
        Task::Upsampling19 => "From 19 (dB error)",
    }
}

fn way(training: Training) -> &'static str {
    match training {
        Own => "Own people alone",
        Merged => "Merged as measured",
        LabMeans => "Merged, lab means moved",
        Equalised => "Merged and equalised",
        OthersAlone => "Other labs alone",
    }
}

fn cell(task: Task, score: f64) -> Cell {
    if task == Task::Direction { Cell::percent(score) } else { Cell::rounded(score, 2) }
}

fn amount(task: Task, size: f64) -> String {
    match task {
        Task::Direction => format!("{}\u{A0}points", number(100.0 * size, 1)),
        _ => format!("{}\u{A0}dB", number(size, 2)),
    }
}

fn tasks(merging: &Merging) -> Vec<Task> {
    Task::ALL.into_iter().filter(|&task| merging.score(task, Own).is_some()).collect()
}

/// "gains 4 points in naming the direction and adds nothing clear in …".
fn effect(merging: &Merging, of: Training, over: Training) -> String {
    list(tasks(merging).into_iter().map(|task| {
        let clear = |a, b| {
            merging
                .gain(task, a, b)
                .filter(|gain| gain.is_clear)
                .map(|gain| amount(task, gain.mean))
        };
        let effect = clear(of, over)
            .map(|size| format!("gains {size}"))
            .or(clear(over, of).map(|size| format!("loses {size}")));
        format!("{} in {}", effect.unwrap_or("adds nothing clear".into()), task_name(task))
    }))
}

/// The page's opening sentence.
pub fn headline(merging: &Merging) -> Option<String> {
    let tasks = tasks(merging);
    let any = |of, over| {
        tasks.iter().any(|&task| merging.gain(task, of, over).is_some_and(|gain| gain.is_clear))
    };
    let beats = |of, over| any(of, over) && !any(over, of);
    let advice = if beats(Equalised, Own) && beats(Equalised, Merged) {
        "does best if the others’ people are equalised and added to its own"
    } else if beats(Merged, Own) && !any(Equalised, Merged) {
        "does better with the others’ people, and equalising them first adds nothing"
    } else if any(Equalised, Own) || any(Merged, Own) {
        "can gain by the others’ people, but the best way to merge depends on the task"
    } else {
        "was not shown to gain by the others’ people, equalised or not"
    };
    (!tasks.is_empty()).then(|| format!("a small model for one of them {advice}"))
}

pub fn answer(merging: &Merging) -> Option<String> {
    let people = count(merging.scores.first()?.own_people, "person", "people");
    Some(format!(
        "For a lab with {people} of its own, adding the other labs, equalised to match it, {}. Against \
         merging them as measured, equalising {}.",
        effect(merging, Equalised, Own),
        effect(merging, Equalised, Merged),
    ))
}

pub fn table(merging: &Merging) -> Table {
    let tasks = tasks(merging);
    let rows = Training::ALL.into_iter().filter(|_| !tasks.is_empty()).map(|training| {
        let scores = tasks
            .iter()
            .map(|&task| merging.score(task, training).map(|found| cell(task, found.score)).into());
        [way(training).into()].into_iter().chain(scores).collect()
    });
    Table::new(
        "merging",
        ["Trained on"].into_iter().chain(tasks.iter().map(|&task| header(task))),
        rows,
    )
}

fn best(merging: &Merging, task: Task) -> Option<String> {
    let mut ways = Vec::from_iter(merging.scores.iter().filter(|score| score.task == task));
    ways.sort_by(|a, b| task.gain(b.score).total_cmp(&task.gain(a.score)));
    let (first, second) = (ways.first()?, ways.get(1)?);
    let Gain { mean, is_clear, .. } = merging.gain(task, first.training, second.training)?;
    let score = match task {
        Task::Direction => {
            format!("{} right among {} directions", percent(first.score), first.directions)
        }
        _ => format!("{} over {} directions", amount(task, first.score), first.directions),
    };
    Some(format!(
        "In {}, “{}” is best, with {score}. It leads “{}” by {}{}.",
        task_name(task),
        way(first.training),
        way(second.training),
        amount(task, mean),
        if is_clear { "" } else { ", which could be luck" },
    ))
}

pub fn section(merging: &Merging) -> Section {
    let section = Section::new("Does merging help?");
    if merging.scores.is_empty() {
        return section;
    }
    let gains =
        merging.scores.iter().filter(|score| score.training == Equalised).flat_map(|score| {
            score.gains.iter().map(|gain| {
                let [mean, low, high] = [gain.mean, gain.interval[0], gain.interval[1]]
                    .map(|size| cell(score.task, size));
                row![header(score.task), way(gain.over), mean, low, high]
            })
        });
    let gains = Table::new("merging-gains", ["Task", "Equalised, against", "Gain", "CI low", "CI high"], gains)
        .caption("A gain is positive where equalising is better. The 95\u{A0}% confidence interval (CI) is paired over the tested people, for this draw of training people.");
    let labs = merging.labs.iter().map(|lab| {
        row![
            &lab.setup,
            header(lab.task),
            way(lab.training),
            cell(lab.task, lab.score),
            lab.tested_people
        ]
    });
    let labs = Table::new(
        "merging-by-lab",
        ["Own lab", "Task", "Trained on", "Score", "People tested"],
        labs,
    );
    section
        .paragraph(
            "Each lab in turn stands for your own. A small linear model is scored on that lab’s other \
             people, as measured: no equaliser has touched or seen them. “Equalised” means that the \
             training people were carried into that lab, by an equaliser for arrays that was fitted on \
             them alone. Never score a model on equalised data, as the correction gives it the answer.",
        )
        .paragraph(
            "To train so, fit with “earmark equalise fit --grid 400 --split”, and export with “earmark \
             features --equaliser MODEL --into YOUR_LAB”. Your own lab then stays as measured. “Lab \
             means moved” only exchanges each lab’s mean spectra for yours.",
        )
        .list(Task::ALL.into_iter().filter_map(|task| best(merging, task)))
        .table(table(merging).caption(
            "Means over the labs. The direction is named from one spectrum. Upsampling predicts an \
             ear’s levels from 5 or 19 directions, among the labs with dense grids. As in the LAP \
             challenge, its error is the log-spectral distance at 0.02–20\u{A0}kHz over all directions; \
             here on one interpolated grid, with each person’s level aligned.",
        ))
        .folded(Section::new("Gains and their intervals").table(gains))
        .folded(Section::new("Each lab").table(labs))
}
