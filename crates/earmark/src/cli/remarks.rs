//! Telling the user what was left out, corrected or perhaps mistaken among the files.

use std::collections::BTreeMap;

use earmark_cohort::{Cohort, Lab, Note};
use earmark_datasets::Registry;

use super::Terminal;
use crate::inventory::holds;

pub fn remark_on(cohort: &Cohort, registry: &Registry, terminal: &Terminal) {
    for (index, lab) in cohort.labs().iter().enumerate() {
        remark_on_files(&lab.name, &cohort.notes(index), terminal);
        if let nested @ 2.. = crowded_sub_folders(lab) {
            terminal.remark(format_args!(
                "{folder} is taken as one lab, though {nested} of its sub-folders hold several \
                 people each; if those are the labs, give {folder}/*",
                folder = lab.folder.components().as_path().display()
            ));
        }
    }
    let own = Vec::from_iter(registry.datasets().iter().filter(|dataset| dataset.is_users()));
    let is_used = |dataset: &&_| cohort.labs().iter().any(|lab| holds(lab, dataset));
    if !own.is_empty() && !own.iter().any(is_used) {
        terminal.remark("no file fits the `variants` of your registry, so it has no effect");
    }
}

pub fn remark_on_files(lab: &str, notes: &[Note], terminal: &Terminal) {
    grouped(lab, notes).iter().for_each(|line| terminal.remark(line));
}

/// One line for all files that have the same note.
pub fn grouped(lab: &str, notes: &[Note]) -> Vec<String> {
    let mut files_by_text = BTreeMap::<_, Vec<_>>::new();
    for note in notes {
        files_by_text.entry(&note.text).or_default().push(&note.file[..]);
    }
    let line = |(text, files): (_, Vec<_>)| match files.len() {
        ..=5 => format!("{lab}: {}: {text}", files.join(", ")),
        count => format!("{lab}: {} and {} more: {text}", files[0], count - 1),
    };
    files_by_text.into_iter().map(line).collect()
}

/// How many of a lab's sub-folders hold three or more people. One for each person is common.
fn crowded_sub_folders(lab: &Lab) -> usize {
    let folders = lab.subjects.iter().filter_map(|subject| Some(subject.name.split_once('/')?.0));
    Vec::from_iter(folders).chunk_by(|a, b| a == b).filter(|people| people.len() >= 3).count()
}
