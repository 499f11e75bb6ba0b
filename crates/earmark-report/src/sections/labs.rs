//! Table 1 as measured from the files, the common ground, and the paper's datasets.

use super::names::is_simulated;
use crate::page::Section;
use crate::table::{Cell, Table, row};
use crate::text::{count, list, number, values_or_range};
use crate::{Audit, Lab, Paper};

const HEADERS: [&str; 6] =
    ["People", "Rate (kHz)", "Duration (ms)", "Radius (m)", "Directions", "Method"];

pub fn section(audit: &Audit) -> Section {
    let ground = &audit.common_ground;
    let has_card = |lab: &Lab| audit.fingerprints.iter().any(|card| card.setup == lab.name);
    let place =
        if ground.is_interpolated { "of a grid, by interpolation" } else { "that all share" };
    let section = Section::new("The labs")
        .alarms(audit.labs.iter().filter(|lab| !has_card(lab)).flat_map(Lab::named_faults))
        .paragraph(format!(
            "For the classifiers, every lab was reduced to {}\u{A0}kHz, {} and {} {place}, \
             with {} from each. The paper’s classifiers see only the magnitude spectra of these \
             responses.",
            number(ground.rate_hz / 1000.0, 3),
            count(ground.taps, "sample", "samples"),
            count(ground.directions.len(), "direction", "directions"),
            count(audit.settings.people_per_lab, "person", "people"),
        ))
        .table(measured(audit))
        .list(&ground.limits);
    match &audit.paper {
        Some(paper) => {
            section.folded(Section::new("The paper’s own Table 1").table(printed(paper)))
        }
        None => section,
    }
}

/// Which of the paper's datasets a reproduction had.
pub fn paper_coverage(audit: &Audit) -> Option<String> {
    let datasets = &audit.paper.as_ref()?.datasets;
    let names = |present: bool| -> Vec<&String> {
        let chosen = datasets.iter().filter(|dataset| dataset.present_as.is_some() == present);
        chosen.map(|dataset| &dataset.name).collect()
    };
    let (present, absent, all) = (names(true), names(false), datasets.len());
    Some(match (present.len(), absent.len()) {
        (0, 0) => return None,
        (_, 0) => format!("All {all} of the paper’s datasets are present."),
        (0, _) => format!(
            "None of the paper’s {all} datasets is present, so its figures stand beside ours for \
             orientation only."
        ),
        (found, _) => format!(
            "This run has {found} of the paper’s {all} datasets: {}. It lacks {}, so its figures \
             need not match the paper’s.",
            list(present),
            list(absent),
        ),
    })
}

fn measured(audit: &Audit) -> Table {
    let lab_row = |lab: &Lab| {
        row![
            &lab.name,
            lab.people_found,
            Cell::amount(values_or_range(lab.rates_hz.iter().map(|hz| hz / 1000.0), 3)),
            Cell::amount(values_or_range(lab.durations_ms.iter().copied(), 3)),
            Cell::amount(values_or_range(lab.radii_m.iter().copied(), 2)),
            Cell::amount(values_or_range(lab.direction_counts.iter().map(|&n| n as f64), 0)),
            // Only the registry can vouch that a file was measured.
            if is_simulated(lab) || !lab.datasets.is_empty() {
                method(is_simulated(lab))
            } else {
                "unknown"
            },
            list(lab.datasets.iter().map(|dataset| &dataset.name)),
        ]
    };
    let ground = &audit.common_ground;
    let common = row![
        "Common ground",
        audit.settings.people_per_lab,
        ground.rate_hz / 1000.0,
        1000.0 * ground.taps as f64 / ground.rate_hz,
        "",
        ground.directions.len(),
        "",
        "",
    ];
    let headers = ["Lab"].into_iter().chain(HEADERS).chain(["Recognised as"]);
    Table::new("labs", headers, audit.labs.iter().map(lab_row).chain([common]))
        .caption("Table 1. Each lab as measured from its files, and the ground that all share.")
}

fn printed(paper: &Paper) -> Table {
    let rows = paper.datasets.iter().map(|dataset| {
        row![
            &dataset.name,
            dataset.people,
            dataset.rate_hz / 1000.0,
            dataset.duration_ms,
            dataset.radius_m,
            dataset.directions,
            method(dataset.simulated),
            dataset.present_as.as_ref().map_or("absent".into(), |lab| format!("present as {lab}")),
        ]
    });
    Table::new("paper-datasets", ["Dataset"].into_iter().chain(HEADERS).chain(["Here"]), rows)
        .caption("The datasets as the paper lists them.")
        .quoted()
}

fn method(simulated: bool) -> &'static str {
    if simulated { "simulated" } else { "measured" }
}
