//! The accuracies, beside the paper's in a reproduction.

use super::names::{self, describe};
use crate::chart::{Dots, Figure};
use crate::page::Section;
use crate::table::{Cell, Table, row};
use crate::text::{band_khz, percent};
use crate::{Audit, Experiment, Paper, Unit};

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("Accuracy");
    if audit.experiments.is_empty() {
        return section;
    }
    let bounds = audit.experiments.iter().filter_map(|experiment| {
        let (rows, name) = (experiment.max_training_rows?, describe(experiment));
        Some(match &experiment.classifier[..] {
            "boosted-trees" => {
                format!("{name} shaped each round’s trees on a fresh draw of up to {rows} rows.")
            }
            _ => format!("{name} was trained on at most {rows} rows in each fold."),
        })
    });
    section
        .paragraph(format!(
            "Each classifier names the lab of people it has never seen, in {}-fold \
             cross-validation. It is given either a whole ear, with all its directions, or the \
             spectrum of one direction with the angle withheld.",
            audit.settings.folds
        ))
        .figures(
            [(Unit::Ear, "accuracy-ear"), (Unit::Direction, "accuracy-direction")]
                .into_iter()
                .filter_map(|(unit, name)| figure(audit, unit, name)),
            names::INTERVALS,
        )
        .table(full_table(audit))
        .list(bounds)
        .data(folds(audit))
}

/// Each experiment's test accuracy, and the paper's.
pub fn short_accuracy_table(audit: &Audit) -> Table {
    let rows = audit.experiments.iter().map(|experiment| {
        row![
            names::unit(experiment.unit),
            names::classifier(experiment),
            Cell::amount(band_khz(experiment.band_hz)),
            Cell::percent(experiment.test_accuracy),
        ]
    });
    let table = Table::new("accuracies", ["Input", "Classifier", "Band (kHz)", "Test (%)"], rows);
    let Some(paper) = &audit.paper else { return table };
    table.column("Paper (%)", audit.experiments.iter().map(|e| Cell::amount(printed(paper, e))))
}

/// The paper's figure for an experiment, or nothing.
fn printed<'a>(paper: &'a Paper, experiment: &Experiment) -> &'a str {
    let key = (experiment.unit, &experiment.classifier, experiment.band_hz);
    let found = paper.accuracies.iter().find(|a| (a.unit, &a.classifier, a.band_hz) == key);
    found.map_or("", |accuracy| &accuracy.printed)
}

fn full_table(audit: &Audit) -> Table {
    let mut caption = format!(
        "All experiments, with 95\u{A0}% confidence intervals (CI). Guessing scores {}",
        percent(audit.chance)
    );
    if let Some(paper) = audit.paper.as_ref().filter(|paper| !paper.datasets.is_empty()) {
        let chance = percent(1.0 / paper.datasets.len() as f64);
        caption += &format!(" here and {chance} in the paper. Blank: the paper gives no figure");
    }
    short_accuracy_table(audit)
        .intervals(audit.experiments.iter().map(|experiment| experiment.interval))
        .column("Training (%)", audit.experiments.iter().map(|e| Cell::percent(e.train_accuracy)))
        .caption(caption + ".")
}

/// The classifiers side by side, in the first band that was run on `unit`.
fn figure(audit: &Audit, unit: Unit, name: &'static str) -> Option<Figure> {
    let first = audit.experiments.iter().find(|experiment| experiment.unit == unit)?;
    let alike = audit.experiments.iter().filter(|e| e.unit == unit && e.band_hz == first.band_hz);
    let rows = alike.map(|e| (names::classifier(e).into(), e.score()));
    let chart = Dots::single(rows, audit.chance);
    Some(Figure::new(name, format!("{}, {}", names::unit(unit), names::band(first)), chart))
}

/// The headers of [`experiment_row`], then `more`.
pub fn experiment_headers<const N: usize>(more: [&str; N]) -> impl Iterator<Item = &str> {
    ["Input", "Classifier", "From (Hz)", "To (Hz)"].into_iter().chain(more)
}

/// The cells that name an experiment in a CSV file, then `more`.
pub fn experiment_row(experiment: &Experiment, more: Vec<Cell>) -> Vec<Cell> {
    let [low, high] = experiment.band_hz;
    let key = row![names::unit(experiment.unit), names::classifier(experiment), low, high];
    key.into_iter().chain(more).collect()
}

fn folds(audit: &Audit) -> Table {
    let rows = audit.experiments.iter().flat_map(|experiment| {
        experiment.folds.iter().enumerate().map(|(index, fold)| {
            let (test, train) = (fold.test_accuracy, fold.train_accuracy);
            experiment_row(experiment, row![index, Cell::percent(test), Cell::percent(train)])
        })
    });
    Table::new("folds", experiment_headers(["Fold", "Test (%)", "Training (%)"]), rows)
}
