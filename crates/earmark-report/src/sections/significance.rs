//! Is it real? The permutation test, with the true labs against the shuffled ones.

use super::names::no_verdict_on;
use crate::chart::{Axis, Figure, Marks, Plot};
use crate::page::Section;
use crate::table::{Table, row};
use crate::text::{capitalised, count, p_value, percent};
use crate::{Audit, Statistic};

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("Is it real?");
    let decided = audit.significance.as_ref();
    let decided = decided.and_then(|test| Some((test, test.distinguishable?, test.p_value?)));
    let Some((test, apart, p)) = decided else {
        return section.paragraph(no_verdict_on("that", audit).unwrap_or_default());
    };
    let (answer, side) = match apart {
        true => ("Yes. The true labs lie further apart than shuffled ones do", "within"),
        false => {
            ("It was not shown. Shuffled labs lie as far apart as the true ones too often", "above")
        }
    };
    let rows = test.statistics.iter().flat_map(|statistic| {
        let percentiles = statistic.shuffled_percentiles.iter().enumerate();
        percentiles.map(|(rank, &value)| row![&statistic.name, statistic.observed, rank, value])
    });
    section
        .paragraph(format!(
            "{answer}: {}, {side} the accepted risk of {}. The test took {} from each lab and \
             dealt them out again at random {}. It compares {}: all that the labs share, at any \
             elevation.",
            p_value(p),
            percent(test.level),
            count(test.people_per_lab, "person", "people"),
            count(test.shuffles, "time", "times"),
            count(test.directions, "direction", "directions"),
        ))
        .figures(
            test.statistics.iter().enumerate().map(|(index, s)| figure(s).panel(index)),
            "How many of the shuffles reach each value. A line to the right of the whole curve \
             means that no shuffle matched the true labs. The measures were fixed beforehand, and \
             the p-value allows for their number.",
        )
        .data(Table::new(
            "permutation-test",
            ["Statistic", "True labs", "Percentile", "Shuffled labs"],
            rows,
        ))
}

fn figure(statistic: &Statistic) -> Figure {
    let (shuffled, observed) = (&statistic.shuffled_percentiles, statistic.observed);
    let curve = shuffled.iter().zip(0..).map(|(&value, rank)| (value, 100.0 - f64::from(rank)));
    let plot = Plot {
        x: Axis::over("How far apart the labs lie", shuffled.iter().copied().chain([observed]))
            .rounded(),
        y: Axis::over("Shuffles that reach it (%)", [0.0, 100.0]),
        marks: Marks::Lines(vec![
            ("Shuffled labs".into(), curve.collect()),
            ("True labs".into(), vec![(observed, 0.0), (observed, 100.0)]),
        ]),
        focus: None,
    };
    Figure::new("permutation-test", capitalised(&statistic.name), plot)
}
