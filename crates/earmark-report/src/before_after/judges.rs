//! Can a classifier still name the lab?

use crate::chart::{Dots, Figure};
use crate::page::Section;
use crate::sections::names::{self, INTERVALS};
use crate::table::{Cell, Table, row};
use crate::text::{count, list, percent};
use crate::{Equalisation, Estimate, Protocol, View};

fn view_name(view: View) -> &'static str {
    match view {
        View::Spectrum => "Paper’s band",
        View::FullBand => "Full band",
        View::OffPlane => "Off the plane",
        View::Waveform => "Waveform",
        View::Sphere => "Whole sphere",
        View::Texture => "Texture",
    }
}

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

fn by_view(protocol: &Protocol) -> impl Iterator<Item = (&'static str, [Estimate; 2])> {
    let best = View::ALL.into_iter().filter_map(|view| protocol.strongest(Some(view)));
    best.map(|best| (view_name(best.view), [best.before, best.after]))
}

pub fn best_of_each_view(results: &Equalisation) -> Table {
    let rows = protocols(results).flat_map(|(name, _, protocol)| {
        by_view(protocol).map(move |(view, best)| {
            let [before, after] = best.map(|score| Cell::percent(score.accuracy));
            row![name, view, before, after]
        })
    });
    Table::new("best-classifiers", ["Scored on", "View", "Before (%)", "After (%)"], rows)
}

/// A warning of the views in which, by either protocol, most of the fingerprint remains.
pub fn failure(results: &Equalisation) -> Option<String> {
    let places = Vec::from_iter(protocols(results).filter_map(|(name, _, protocol)| {
        let views = protocol.remainder(results.chance).mostly_in.into_iter();
        let views = list(views.map(|view| format!("“{}”", view_name(view))));
        (!views.is_empty()).then(|| format!("for {} in {views}", name.to_lowercase()))
    }));
    let advice = "A model that sees the files so can still learn the lab.";
    let places = Some(places.join(", and ")).filter(|places| !places.is_empty())?;
    Some(format!("Most of the fingerprint remains {places}. {advice}"))
}

/// The classifier that does best after equalising, by each protocol, and what is kept.
pub fn short_answer(results: &Equalisation) -> Option<String> {
    let scores = list(protocols(results).filter_map(|(name, _, protocol)| {
        let best = protocol.strongest(None)?;
        Some(format!(
            "from {} to {} on {} (view “{}”)",
            percent(best.before.accuracy),
            percent(best.after.accuracy),
            name.to_lowercase(),
            view_name(best.view),
        ))
    }));
    let named = (!scores.is_empty()).then(|| {
        format!(
            "The classifier that best names the lab of one ear after equalising goes {scores}, \
             against {} by chance.",
            percent(results.chance)
        )
    });
    let kept = results
        .personal_cues_kept
        .map(|kept| format!("People keep {} of their personal cues, the ways in which their ears’ directional pattern differs from others’.", percent(kept.max(0.0))));
    [named, kept].into_iter().flatten().reduce(|named, kept| format!("{named} {kept}"))
}

/// The same, and whether anything of the fingerprint is left.
pub fn answer(results: &Equalisation) -> Option<String> {
    let mut text = short_answer(results)?;
    if results.held_out.is_none() {
        return Some(text);
    }
    text += " Held-out people are people whom the equaliser never saw.";
    if results.fresh_people.is_some() {
        text += " With fresh people, the classifier also learns from such people alone.";
    }
    text += match protocols(results).any(|one| one.2.remainder(results.chance).distinguishable) {
        true => " So the labs can still be told apart more often than by chance.",
        false => " No interval lies above chance, though more people might reveal a difference.",
    };
    Some(text)
}

pub fn section(results: &Equalisation) -> Section {
    let people = |amount| count(amount, "person", "people");
    let held_out = results.held_out.as_ref().map(|protocol| {
        let (scored, folds) = (people(protocol.scored_people), protocol.folds);
        match protocol.fitted_people {
            0 => format!(
                "Held-out people: classifiers are cross-validated on {scored} of each lab, in \
                 {folds} folds."
            ),
            fitted => format!(
                "Held-out people: {scored} of each lab are dealt to {folds} folds. For each fold \
                 the equaliser is fitted anew, on at least {fitted} of each lab. Classifiers learn \
                 from the fitted people’s files, and are scored on the others’."
            ),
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
        let rows = by_view(protocol).map(|(view, best)| (view.to_owned(), best.into())).collect();
        let dots = Dots { rows, series: &["Before", "After"], chance: results.chance };
        Figure::new(file, format!("{name}: the best classifier after"), dots)
    });
    let views = match protocols(results).any(|one| one.2.best(Some(View::Sphere)).is_some()) {
        true => {
            "All views are of the grid, where every lab covers it. The texture is how rough an ear is, across directions and across frequency."
        }
        false => "All views but “off the plane” are of the horizontal plane.",
    };
    Section::new("Can a classifier still name the lab?")
        .list(held_out.into_iter().chain(fresh))
        .figures(figures, &format!("The paper’s band is 0.187–18 kHz. {views} {INTERVALS}"))
        .folded(Section::new("Every classifier").table(every_classifier(results)))
}

fn every_classifier(results: &Equalisation) -> Table {
    let judges =
        Vec::from_iter(protocols(results).flat_map(|(name, _, protocol)| {
            protocol.judges.iter().map(move |judge| (name, judge))
        }));
    let rows = judges.iter().map(|&(name, judge)| {
        let view = view_name(judge.view);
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
