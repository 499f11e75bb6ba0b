//! Where the results came from: notes on files, credit for datasets, settings and inputs.

use std::collections::BTreeMap;

use super::names;
use crate::page::Section;
use crate::table::{Cell, Table, row};
use crate::text::{count, list, number};
use crate::{Audit, Direction, Lab};

/// A note on more files than this gives their number, and leaves their names to a folded table.
const MAX_FILES_NAMED: usize = 3;

pub fn notes(labs: &[Lab]) -> Section {
    let rows = labs
        .iter()
        .flat_map(|lab| lab.notes.iter().map(|note| row![&lab.name, &note.file, &note.text]));
    let table = Table::new("notes", ["Lab", "File", "Note"], rows);
    Section::new("Notes on the files")
        .list(labs.iter().flat_map(joined_notes))
        .folded(Section::new("File by file").table(table))
}

/// One line for each distinct note of a lab.
fn joined_notes(lab: &Lab) -> impl Iterator<Item = String> {
    let mut files_by_text: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for note in &lab.notes {
        let file = Some(note.file.as_str()).filter(|file| !file.is_empty());
        files_by_text.entry(&note.text).or_default().extend(file);
    }
    files_by_text.into_iter().map(|(text, files)| match files.len() {
        0 => format!("{}: {text}", lab.name),
        1..=MAX_FILES_NAMED => format!("{}, {}: {text}", lab.name, list(files)),
        many => format!("{}, {many} files: {text}", lab.name),
    })
}

pub fn credit(labs: &[Lab]) -> Section {
    let datasets = labs.iter().flat_map(|lab| &lab.datasets);
    let by_name: BTreeMap<_, _> = datasets.map(|dataset| (&dataset.name, dataset)).collect();
    let rows = by_name.values().map(|dataset| {
        row![&dataset.name, &dataset.citation, &dataset.licence, Cell::link(&dataset.home_page)]
    });
    let table = Table::new("datasets", ["Dataset", "Citation", "Licence", "Home page"], rows)
        .caption(
            "If you publish these results, please cite the datasets and respect their licences.",
        );
    Section::new("Credit").table(table.quoted())
}

pub fn citing(methods: String, command: Option<&str>) -> Section {
    Section::new("Citing this result")
        .paragraph("For a methods section:")
        .list([methods])
        .paragraph(command.map(|command| format!("The command was: {command}")).unwrap_or_default())
        .paragraph("This draws the page again: earmark report results.json --out DIR")
}

pub fn settings_and_inputs(settings: Table, labs: &[Lab]) -> Section {
    let subjects = labs.iter().flat_map(|lab| {
        lab.subjects.iter().map(|s| row![&lab.name, &s.name, &s.file, s.fold, &s.sha256])
    });
    let subjects: Vec<_> = subjects.collect();
    let title = format!("Inputs: {}", count(subjects.len(), "file", "files"));
    let subjects = Table::new("subjects", ["Lab", "Subject", "File", "Fold", "SHA-256"], subjects);
    Section::new("Settings and inputs")
        .paragraph(
            "earmark wrote these results beside this page too: all of them in results.json, the \
             tables as CSV in tables/, and the figures as SVG in figures/.",
        )
        .folded(Section::new("Settings").table(settings))
        .folded(Section::new(title).table(subjects))
}

pub fn settings(audit: &Audit) -> Table {
    let (settings, ground) = (&audit.settings, &audit.common_ground);
    let angles = |direction: &Direction| {
        let (azimuth, elevation) = (direction.azimuth_deg(), direction.elevation_deg());
        format!("({},\u{A0}{})", number(azimuth, 2), number(elevation, 2))
    };
    let directions: Vec<_> = ground.directions.iter().map(angles).collect();
    let rows = [
        row!["earmark version", &audit.earmark_version],
        row!["As in the paper", settings.paper],
        row!["Seed", settings.seed.to_string()],
        row!["Folds", settings.folds.to_string()],
        row!["People from each lab", settings.people_per_lab.to_string()],
        row!["Scaling", names::scaling(settings.scaling)],
        row!["Ears", settings.sides.join(" and ")],
        row!["Magnitudes", if settings.linear { "linear" } else { "in dB" }],
        row!["Rate (Hz)", number(ground.rate_hz, 3)],
        row!["Length (samples)", ground.taps.to_string()],
        row!["Azimuth, elevation (°)", directions.join(" ")],
        row!["Tolerance (°)", number(ground.tolerance_deg, 3)],
    ];
    Table::new("settings", ["Setting", "Value"], rows)
}
