//! Figure 2: which labs are taken for which.

use super::accuracy::{experiment_headers, experiment_row};
use super::names::{self, figure_names};
use crate::chart::{Columns, Figure, HeatMap, Ramp, Rows};
use crate::page::Section;
use crate::table::{Table, row};
use crate::text::percent;
use crate::{Audit, Experiment, Unit};

/// The paper's band for confusion matrices: narrow enough that there are mistakes to look at.
pub const FIGURE_2_BAND_HZ: [f64; 2] = [1000.0, 18000.0];

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("Labs that get confused");
    let is_papers = |e: &&Experiment| e.unit == Unit::Direction && e.band_hz == FIGURE_2_BAND_HZ;
    let mut shown: Vec<_> = audit.experiments.iter().filter(is_papers).collect();
    if shown.is_empty() {
        shown.extend(Experiment::best(&audit.experiments));
    }
    shown.retain(|experiment| !experiment.confusion.is_empty());
    if shown.is_empty() {
        return section;
    }
    section
        .paragraph(
            "Each row shows where one lab’s HRTFs ended up. The diagonal holds the right answers, \
             and labs that are often taken for each other look alike to the classifier.",
        )
        .figures(
            shown.iter().enumerate().map(|(index, e)| figure(audit, e).panel(index)),
            "Figure 2. Confusion matrices over all test folds, in per cent of each true lab. Blank \
             cells are under 0.5\u{A0}%.",
        )
        .data(table(audit, &shown))
}

fn figure(audit: &Audit, experiment: &Experiment) -> Figure {
    let in_percent = |counts: &Vec<usize>| {
        let total = counts.iter().map(|&count| count as f64).sum::<f64>().max(1.0);
        counts.iter().map(|&count| 100.0 * count as f64 / total).collect()
    };
    let map = HeatMap {
        row_label: "True lab",
        rows: Rows::Named(figure_names(&audit.labs)),
        columns: Columns::Named("Predicted lab", figure_names(&audit.labs)),
        values: experiment.confusion.iter().map(in_percent).collect(),
        value_label: "Share of the true lab (%)",
        ramp: Ramp::Sequential(100.0),
    };
    let title = format!(
        "{}: {} accuracy",
        names::classifier(experiment),
        percent(experiment.test_accuracy)
    );
    let subtitle = format!("{}, {}", names::unit(experiment.unit), names::band(experiment));
    Figure::new("figure-2", title, map).subtitle(subtitle)
}

fn table(audit: &Audit, experiments: &[&Experiment]) -> Table {
    let mut rows = Vec::new();
    for experiment in experiments {
        for (truth, counts) in audit.setups.iter().zip(&experiment.confusion) {
            rows.extend(audit.setups.iter().zip(counts).map(|(predicted, &count)| {
                experiment_row(experiment, row![truth, predicted, count])
            }));
        }
    }
    Table::new("confusion", experiment_headers(["True lab", "Predicted lab", "Count"]), rows)
}
