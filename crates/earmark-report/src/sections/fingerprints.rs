//! What gives each lab away: a card for each lab, and the numbers behind it.

use super::fingerprint_figures::{Figures, in_band};
use super::names::{self, INTERVALS, is_simulated, no_verdict_on};
use super::timing::with_size;
use crate::page::Section;
use crate::table::{Cell, Table, row};
use crate::text::{list, number, rounded_khz, signed, with_interval};
use crate::{Audit, Difference, DirectionScore, Fingerprint, MapRow, Part};

/// With more labs than this, each card's figures open on a click.
const MAX_OPEN_CARDS: usize = 12;

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("What gives each lab away");
    if audit.fingerprints.is_empty() {
        return section;
    }
    let figures = Figures::of(audit);
    let section = section.paragraph(finding(audit)).paragraph(
        "Each lab is set against the middle of the others. What is common to all \
                    directions points to the loudspeaker, microphones or equalisation, and the \
                    directional rest to the room or the pose. Marks of significance allow for all \
                    the labs, directions and frequencies tested.",
    );
    let cards = (0..).zip(&audit.fingerprints).map(|(at, lab)| card(audit, &figures, at, lab));
    tables(audit).into_iter().fold(section.cards(cards), Section::data)
}

fn finding(audit: &Audit) -> String {
    let all = audit.fingerprints.len();
    match audit.fingerprints.iter().filter(|lab| lab.strongest_band_hz.is_some()).count() {
        0 => no_verdict_on("any lab", audit)
            .unwrap_or("No lab has a band that sets it apart.".into()),
        _ if all == 2 => {
            "With two labs, each one’s difference mirrors the other’s, so the files alone cannot \
             say which lab causes it."
                .into()
        }
        found if found == all => format!("Each of the {all} labs has a band that sets it apart."),
        found if audit.doubt().is_some() => {
            format!("A band sets apart at least {found} of the {all} labs.")
        }
        found => format!("A band sets apart {found} of the {all} labs."),
    }
}

fn card(audit: &Audit, figures: &Figures, index: usize, lab: &Fingerprint) -> Section {
    let files = audit.labs.iter().find(|other| other.name == lab.setup);
    let simulated = files.is_some_and(is_simulated);
    let card =
        Section::new(format!("{}{}", lab.setup, if simulated { " (simulated)" } else { "" }))
            .alarms(files.into_iter().flat_map(|files| &files.faults))
            .paragraph(format!(
                "{} Against the rest, a classifier scores {}, where guessing scores 50\u{A0}%.{}",
                strongest(audit, lab),
                with_interval(lab.against_rest),
                timing(audit, lab),
            ))
            .list(&lab.likely_causes);
    let unmarked = if audit.doubt().is_some() { "get no verdict" } else { "are not" };
    let with_figures = |section: Section| {
        section.figures(
            figures.main(lab).map(|figure| figure.of_lab(index, &lab.setup)),
            &format!(
                "Thick lines are significant; thin lines \
                 {unmarked}. All labs share the scales of the curves."
            ),
        )
    };
    let card = match audit.fingerprints.len() {
        ..=MAX_OPEN_CARDS => with_figures(card),
        _ => card.folded(with_figures(Section::new("Curves and map"))),
    };
    card
        .folded(Section::new("Maps at every frequency, and accuracy by band and direction").figures(
        figures.details(lab).map(|figure| figure.of_lab(index, &lab.setup)),
        &format!(
            "The spread is how far a lab’s people lie from their median; cells in full colour are \
             significant, and the others {unmarked}. Accuracies are for this lab against the rest. \
             {INTERVALS}"
        ),
    ))
}

fn strongest(audit: &Audit, lab: &Fingerprint) -> String {
    let Some(band_hz) = lab.strongest_band_hz else {
        return no_verdict_on("this lab", audit)
            .unwrap_or("No band was shown to set this lab apart.".into());
    };
    let size = |db| format!(", by up to {}\u{A0}dB", signed(db, 1));
    let size = lab.strongest_difference_db.map(size).unwrap_or_default();
    let how = match lab.strongest_part {
        Some(Part::Common) => format!("{size}, in the part common to all directions"),
        Some(Part::Directional) => format!("{size}, in some directions more than in others"),
        Some(Part::Spread) => ", in how much its people differ from each other".into(),
        None => size,
    };
    let place = in_band(lab, band_hz).max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
    let place = place.filter(|_| lab.strongest_part == Some(Part::Directional)).map(|(row, _)| {
        let (azimuth, elevation) =
            (number(row.direction.azimuth_deg(), 0), signed(row.direction.elevation_deg(), 0));
        format!(
            " That is largest in the {} ear, at azimuth {azimuth}° and elevation {elevation}°.",
            row.side
        )
    });
    let curve = lab.frequency_hz.iter().zip(&lab.common.db);
    let larger = curve.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).filter(|&(hz, db)| {
        !(band_hz[0]..=band_hz[1]).contains(hz)
            && lab.strongest_difference_db.is_some_and(|own| db.abs() > own.abs())
    });
    let larger = larger.map(|(hz, &db)| {
        format!(
            " The curve’s {}\u{A0}dB at {}\u{A0}kHz is larger, but less clear, as people or the other \
             labs differ more there.",
            signed(db, 1),
            number(hz / 1000.0, 1)
        )
    });
    let (place, larger) = (place.unwrap_or_default(), larger.unwrap_or_default());
    format!("It stands out most clearly at {}\u{A0}kHz{how}.{place}{larger}", rounded_khz(band_hz))
}

fn timing(audit: &Audit, lab: &Fingerprint) -> String {
    let cues = list(audit.timing.iter().filter_map(|timing| {
        let found = timing.standing_out.iter().find(|other| other.setup == lab.setup)?;
        Some(with_size(names::cue(timing.cue), found))
    }));
    if cues.is_empty() { cues } else { format!(" Its timing stands out in {cues}.") }
}

/// A line for each lab, for the terminal.
pub fn short_fingerprint_table(audit: &Audit) -> Table {
    let none = if audit.doubt().is_some() { "no verdict" } else { "none" };
    let rows = audit.fingerprints.iter().map(|lab| {
        let band = lab.strongest_band_hz.map_or(none.into(), rounded_khz);
        row![&lab.setup, Cell::amount(band), Cell::percent(lab.against_rest.accuracy)]
    });
    Table::new("fingerprints", ["Lab", "Strongest band (kHz)", "Against the rest (%)"], rows)
}

fn tables(audit: &Audit) -> [Table; 5] {
    let verdict =
        |significant: bool| (significant || audit.doubt().is_none()).then_some(significant);
    let (mut summary, mut bands, mut directions) = (Vec::new(), Vec::new(), Vec::new());
    let (mut curves, mut maps) = (Vec::new(), Vec::new());
    for lab in &audit.fingerprints {
        let name = &lab.setup;
        let [low, high] = [0, 1].map(|edge| lab.strongest_band_hz.map(|band| band[edge]));
        let part = lab.strongest_part.map(|part| format!("{part:?}").to_lowercase());
        summary.push((row![name, low, high, lab.strongest_difference_db, part], lab.against_rest));
        bands.extend(lab.by_band.iter().map(|b| (row![name, b.band_hz[0], b.band_hz[1]], b.score)));
        for DirectionScore { direction: to, score } in &lab.by_direction {
            directions.push((row![name, to.azimuth_deg(), to.elevation_deg()], *score));
        }
        for (bin, &hz) in lab.frequency_hz.iter().enumerate() {
            let with = |mut cells: Vec<Cell>, differences: [&Difference; 2]| {
                let at_bin = |d: &Difference| {
                    row![d.db.get(bin).copied(), verdict(d.significant.contains(&bin))]
                };
                cells.extend(differences.into_iter().flat_map(at_bin));
                cells
            };
            curves.push(with(row![name, hz], [&lab.common, &lab.directional]));
            for MapRow { side, direction: to, mean, spread } in &lab.map {
                let key = row![name, hz, side, to.azimuth_deg(), to.elevation_deg()];
                maps.push(with(key, [mean, spread]));
            }
        }
    }
    let (hz, band) = (["Lab", "Frequency (Hz)"], ["Lab", "From (Hz)", "To (Hz)"]);
    let angles = ["Azimuth (°)", "Elevation (°)"];
    let with = |key: &[&str], parts: [&str; 2]| {
        let parts = parts.map(|part| [format!("{part} (dB)"), format!("{part} significant")]);
        Vec::from_iter(key.iter().map(|&header| header.into()).chain(parts.concat()))
    };
    let map_key = [&hz[..], &["Ear"], &angles].concat();
    [
        Table::of_scores("fingerprints", band.iter().chain(&["Difference (dB)", "Part"]), summary),
        Table::of_scores("fingerprint-bands", band, bands),
        Table::of_scores("fingerprint-directions", ["Lab"].iter().chain(&angles), directions),
        Table::new("fingerprint-curves", with(&hz, ["Common", "Directional"]), curves),
        Table::new("fingerprint-maps", with(&map_key, ["Mean", "Spread"]), maps),
    ]
}
