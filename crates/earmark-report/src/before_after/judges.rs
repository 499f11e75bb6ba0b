//! Can a classifier still name the lab?

use crate::chart::{Dots, Figure};
use crate::page::Section;
use crate::sections::names::{self, INTERVALS};
use crate::table::{Cell, Table, row};
use crate::text::{count, list, percent, with_interval};
use crate::{Change, Equalisation, Judgement, Protocol, Score, View};

const BEFORE_AND_AFTER: &[&str] = &["Before", "After"];
const VIEWS: [(View, &str); 4] = [
    (View::Spectrum, "Paper’s band"),
    (View::FullBand, "Full band"),
    (View::OffPlane, "Off the plane"),
    (View::Waveform, "Waveform"),
];

/// The protocols that were run, each with its name and its figure's.
fn protocols(
    results: &Equalisation,
) -> impl Iterator<Item = (&'static str, &'static str, &Protocol)> {
    let both = [
        ("Held-out people", "held-out", &results.held_out),
        ("Fresh people", "fresh-people", &results.fresh_people),
    ];
    both.into_iter().filter_map(|(name, file, protocol)| Some((name, file, protocol.as_ref()?)))
}

/// The highest scores before and after, in one view or in any. They may be two classifiers'.
pub fn best(protocol: &Protocol, view: Option<View>) -> Option<Change<Score>> {
    let highest = |score: fn(&Judgement) -> Score| {
        let judges =
            protocol.judges.iter().filter(|judge| view.is_none_or(|view| judge.view == view));
        judges.map(score).max_by(|a, b| a.accuracy.total_cmp(&b.accuracy))
    };
    Some(Change { before: highest(|judge| judge.before)?, after: highest(|judge| judge.after)? })
}

fn by_view(protocol: &Protocol) -> impl Iterator<Item = (&'static str, Change<Score>)> {
    VIEWS.into_iter().filter_map(|(view, name)| Some((name, best(protocol, Some(view))?)))
}

pub fn best_of_each_view(results: &Equalisation) -> Table {
    let rows = protocols(results).flat_map(|(name, _, protocol)| {
        by_view(protocol).map(move |(view, best)| {
            row![
                name,
                view,
                Cell::percent(best.before.accuracy),
                Cell::percent(best.after.accuracy)
            ]
        })
    });
    Table::new("best-classifiers", ["Scored on", "View", "Before (%)", "After (%)"], rows)
}

/// A warning of the views in which, by either protocol, the best score stays nearer to its old
/// value than to chance.
pub fn failure(results: &Equalisation) -> Option<String> {
    let stays = |(_, Change { before, after }): &(_, Change<Score>)| {
        after.interval[0] > results.chance
            && after.accuracy > results.chance.midpoint(before.accuracy)
    };
    let places = Vec::from_iter(protocols(results).filter_map(|(name, _, protocol)| {
        let views = list(by_view(protocol).filter(stays).map(|(view, _)| format!("“{view}”")));
        (!views.is_empty()).then(|| format!("for {} in {views}", name.to_lowercase()))
    }));
    (!places.is_empty()).then(|| {
        format!(
            "Most of the fingerprint remains {}. A model that sees the files so can still learn \
             the lab.",
            places.join(", and ")
        )
    })
}

/// Whether anything of the fingerprint is left, by the stricter protocol too.
pub fn answer(results: &Equalisation) -> Option<String> {
    let after = Vec::from_iter(
        protocols(results).filter_map(|(_, _, protocol)| Some(best(protocol, None)?.after)),
    );
    let held_out = results.held_out.as_ref()?;
    let [spectrum, waveform] =
        [View::Spectrum, View::Waveform].map(|view| best(held_out, Some(view)));
    let views = spectrum.zip(waveform).map(|(spectrum, waveform)| {
        format!(
            " After equalising, the best scores {} on spectra in the paper’s band and {} on \
             waveforms.",
            percent(spectrum.after.accuracy),
            percent(waveform.after.accuracy)
        )
    });
    let stricter =
        results.fresh_people.as_ref().and_then(|protocol| best(protocol, None)).map(|best| {
            format!(
                " A classifier that also learns from such people, the stricter test, goes from {} \
                 to {}.",
                percent(best.before.accuracy),
                with_interval(best.after)
            )
        });
    let outcome = match after.iter().any(|score| score.interval[0] > results.chance) {
        true => "So the labs can still be told apart more often than by chance.",
        false => "No interval lies above chance, though more people might reveal a difference.",
    };
    let (views, stricter) = (views.unwrap_or_default(), stricter.unwrap_or_default());
    Some(format!(
        "Every classifier is scored on people whom the equaliser never \
                  saw.{views}{stricter} {outcome}"
    ))
}

pub fn section(results: &Equalisation) -> Section {
    let people = |amount| count(amount, "person", "people");
    let held_out = results.held_out.as_ref().map(|protocol| {
        let (scored, folds) = (people(protocol.scored_people), protocol.folds);
        match protocol.fitted_people {
            0 => {
                format!(
                    "Held-out people: classifiers are cross-validated on {scored} of each \
                         lab, in {folds} folds."
                )
            }
            fitted => {
                format!(
                    "Held-out people: {scored} of each lab are dealt to {folds} folds. For \
                         each fold the equaliser is fitted anew, on at least {fitted} of each \
                         lab. Classifiers learn from the fitted people’s files, and are scored on \
                         the others’."
                )
            }
        }
    });
    let fresh = results.fresh_people.as_ref().map(|protocol| {
        format!(
            "Fresh people: the equaliser is fitted on at least {} of each lab, and classifiers \
             both learn and are scored among {} others. They can then also learn the error of the \
             fit, which marks everyone of a lab alike.",
            people(protocol.fitted_people),
            protocol.scored_people,
        )
    });
    let figures = protocols(results).map(|(name, file, protocol)| {
        let rows = by_view(protocol)
            .map(|(view, best)| (view.to_owned(), vec![best.before, best.after]))
            .collect();
        Figure::new(
            file,
            format!("{name}: the best classifier"),
            Dots { rows, series: BEFORE_AND_AFTER, chance: results.chance },
        )
    });
    Section::new("Can a classifier still name the lab?")
        .list(held_out.into_iter().chain(fresh))
        .figures(
            figures,
            &format!(
                "The paper’s band is 0.187–18 kHz. All views but “off the plane” are of the \
                      horizontal plane. {INTERVALS}"
            ),
        )
        .folded(Section::new("Every classifier").table(every_classifier(results)))
}

fn every_classifier(results: &Equalisation) -> Table {
    let judges =
        Vec::from_iter(protocols(results).flat_map(|(name, _, protocol)| {
            protocol.judges.iter().map(move |judge| (name, judge))
        }));
    let rows = judges.iter().map(|&(name, judge)| {
        let view = VIEWS.iter().find(|view| view.0 == judge.view).map(|view| view.1);
        let [before, after] =
            [judge.before, judge.after].map(|score| Cell::percent(score.accuracy));
        row![name, view, names::unit(judge.unit), names::model(&judge.classifier), before, after]
    });
    Table::new(
        "classifiers",
        ["Scored on", "View", "Row", "Classifier", "Before (%)", "After (%)"],
        rows,
    )
    .intervals(judges.iter().map(|(_, judge)| judge.after.interval))
    .caption("The confidence interval (CI) is that of the score after equalising.")
}
