//! Which labs are alike? The accuracy for each pair, with the labs in groups.

use std::collections::HashMap;

use super::names::{figure_name_of, no_verdict_on};
use crate::chart::{Columns, Figure, HeatMap, Ramp, Rows};
use crate::page::Section;
use crate::table::{Table, row};
use crate::text::{band_khz, list, with_interval};
use crate::{Audit, Group, Pair, Similarity};

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("Which labs are alike?");
    let Some(similarity) = &audit.similarity else { return section };
    let by_accuracy = |a: &&Pair, b: &&Pair| a.score.accuracy.total_cmp(&b.score.accuracy);
    let pairs = || similarity.pairs.iter();
    let Some((closest, furthest)) = pairs().min_by(by_accuracy).zip(pairs().max_by(by_accuracy))
    else {
        return section;
    };
    let finding = match (no_verdict_on("that", audit), similarity.pairs.len()) {
        (Some(doubt), _) => doubt,
        (None, 1) => format!(
            "Between {}, a classifier is right {} of the time.",
            list(&closest.setups),
            with_interval(closest.score)
        ),
        (None, _) => format!(
            "The most alike are {}: between them, a classifier is right {} of the time. It does \
             best between {}, at {}.",
            list(&closest.setups),
            with_interval(closest.score),
            list(&furthest.setups),
            with_interval(furthest.score),
        ),
    };
    let scores = pairs().map(|pair| (row![&pair.setups[0], &pair.setups[1]], pair.score));
    let groups = similarity.groups.iter().zip(1_usize..).flat_map(|(group, number)| {
        group.setups.iter().map(move |setup| row![number, setup, group.likely_cause.as_ref()])
    });
    let caption = match audit.doubt() {
        Some(_) => "A high accuracy sets a pair apart, but a low one does not show it to be alike.",
        None => {
            "Bluer pairs are more alike, and the labs are ordered so that alike ones are \
             neighbours."
        }
    };
    section
        .paragraph(format!("{finding} Guessing scores 50\u{A0}%."))
        .list(similarity.groups.iter().filter_map(describe))
        .figures([figure(audit, similarity, closest)], caption)
        .data(Table::of_scores("pairs", ["Lab", "Other lab"], scores))
        .data(Table::new("groups", ["Group", "Lab", "Likely cause"], groups))
}

fn describe(group: &Group) -> Option<String> {
    let labs = list(&group.setups);
    match (group.setups.len(), &group.likely_cause) {
        (0 | 1, None) => None,
        (0 | 1, Some(cause)) => Some(format!("{labs} stands alone. {cause}")),
        (_, None) => Some(format!("{labs} form a group.")),
        (_, Some(cause)) => Some(format!("{labs} form a group. {cause}")),
    }
}

fn figure(audit: &Audit, similarity: &Similarity, closest: &Pair) -> Figure {
    let order: Vec<_> = match &similarity.groups[..] {
        [] => audit.setups.iter().collect(),
        groups => groups.iter().flat_map(|group| &group.setups).collect(),
    };
    let mut accuracies = HashMap::new();
    for Pair { setups: [a, b], score } in &similarity.pairs {
        accuracies.extend([(a, b), (b, a)].map(|pair| (pair, 100.0 * score.accuracy)));
    }
    let row = |a| order.iter().map(|&b| *accuracies.get(&(a, b)).unwrap_or(&f64::NAN)).collect();
    let names: Vec<_> = order.iter().copied().map(figure_name_of(&audit.labs)).collect();
    let darkest = (10.0 * (10.0 * closest.score.accuracy).floor()).clamp(50.0, 80.0);
    let map = HeatMap {
        row_label: "Lab",
        rows: Rows::Named(names.clone()),
        columns: Columns::Named("Other lab", names),
        values: order.iter().copied().map(row).collect(),
        value_label: "Test accuracy (%)",
        ramp: Ramp::Fading(darkest, 100.0),
    };
    let subtitle = format!("Linear SVM, one direction, {}\u{A0}kHz", band_khz(similarity.band_hz));
    Figure::new("pairs", "Accuracy for each pair of labs", map).subtitle(subtitle)
}
