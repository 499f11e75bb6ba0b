//! What a listener hears: of equalising, and of each lab's fingerprint alone.

use crate::page::Section;
use crate::table::{Cell, Table, row};
use crate::text::{count, list, number, percent};
use crate::{Equalisation, Harm, Localisation};

const ERRORS: [&str; 3] = ["Lateral (°)", "Polar (°)", "Quadrant (%)"];
const HARM: &str = "Harm is the rise in a model listener’s error, as a share of the rise with \
                    another person’s ears: 0 is none, and 1 is as bad as a stranger’s ears.";

fn errors(of: &Localisation) -> [Harm; 3] {
    [of.lateral_rms_deg, of.polar_rms_deg, of.quadrant_errors_percent]
}

fn localised(results: &Equalisation) -> Vec<(&String, &Localisation)> {
    results
        .hearing
        .iter()
        .filter_map(|lab| Some((&lab.setup, lab.localisation.as_ref()?)))
        .collect()
}

/// "0.1 in lateral error, …", as means over the labs.
fn mean_harms(labs: &[(&String, &Localisation)]) -> Option<String> {
    let mean = |(index, name): (usize, &str)| {
        let harms = Vec::from_iter(labs.iter().filter_map(|lab| errors(lab.1)[index].harm));
        let mean = harms.iter().sum::<f64>() / harms.len() as f64;
        (!harms.is_empty()).then(|| format!("{} in {name}", number(mean, 2).replace('-', "−")))
    };
    let names = ["lateral error", "polar error", "quadrant errors"];
    Some(list(names.into_iter().enumerate().filter_map(mean))).filter(|text| !text.is_empty())
}

pub fn answer(results: &Equalisation) -> Option<String> {
    let labs = localised(results);
    Some(format!(
        "A model listener is a simulated person who points at sounds. Where wearing another \
         person’s ears counts as 1, the harm to it is {}, over {} with a dense grid.",
        mean_harms(&labs)?,
        count(labs.len(), "lab", "labs"),
    ))
}

fn harms(name: &'static str, labs: &[(&String, &Localisation)]) -> Table {
    let row = |&(setup, found): &(&String, &Localisation)| {
        let [lateral, polar, quadrant] =
            errors(found).map(|error| error.harm.map(|harm| Cell::rounded(harm, 2)));
        row![setup, lateral, polar, quadrant]
    };
    Table::new(name, ["Lab", "Lateral harm", "Polar harm", "Quadrant harm"], labs.iter().map(row))
}

fn all_errors(name: &'static str, processed: &str, labs: &[(&String, &Localisation)]) -> Section {
    let rows = labs.iter().flat_map(|&(setup, found)| {
        ERRORS.into_iter().zip(errors(found)).map(move |(name, error)| {
            let [own, processed, other] =
                [error.own, error.processed, error.other].map(|value| Cell::rounded(value, 1));
            row![setup, name, own, processed, other]
        })
    });
    let table = Table::new(name, ["Lab", "Error", "Own ears", processed, "Another’s"], rows)
        .caption(
            "Lateral and polar errors are RMS angles, and a quadrant error confuses front \
                  and back or up and down. The model has no motor noise, so its errors are \
                  smaller than people’s.",
        );
    Section::new("The errors themselves").table(table)
}

pub fn section(results: &Equalisation) -> Section {
    let kept = results.personal_cues_kept.map(|kept| {
        format!(
            "Flat spectra would fool every classifier, so what is kept counts as much as what is \
             hidden. A person’s cues are how their directional pattern differs from their lab’s \
             mean, in auditory bands from 0.7 to 18 kHz. Held-out people keep {} of them, by \
             energy.",
            percent(kept.max(0.0))
        )
    });
    let distances = results.hearing.iter().map(|lab| {
        let [spectral, directional, ild] =
            [lab.spectral_db, lab.directional_spectral_db, lab.ild_db]
                .map(|db| Cell::rounded(db, 1));
        row![&lab.setup, spectral, directional, Cell::rounded(lab.itd_us, 0), ild]
    });
    let distances = Table::new(
        "distances",
        ["Lab", "Spectrum (dB)", "Directional part (dB)", "ITD (µs)", "ILD (dB)"],
        distances,
    )
    .caption(
        "The RMS change from the original to the equalised file, which includes the \
              fingerprint that was taken away. Spectra are in auditory bands. All but the first \
              column leave out what all directions share. The ITD and ILD are the differences in time \
              and level between the ears. The default method aims to leave the ITD as \
              measured, so what stands there is the error of rebuilding and measuring it.",
    );
    let labs = localised(results);
    Section::new("Is the person kept?")
        .paragraph(kept.unwrap_or_default())
        .table(harms("harm", &labs).caption(format!(
            "{HARM} It includes the loss of the fingerprint, which the model has learnt as part \
             of its own ears."
        )))
        .folded(all_errors("localisation", "Equalised", &labs))
        .table(distances)
}

pub fn disturbance(results: &Equalisation) -> Section {
    let section = Section::new("Would a fingerprint alone disturb a listener?");
    let Some(disturbance) = &results.disturbance else { return section };
    let labs = Vec::from_iter(disturbance.labs.iter().map(|lab| (&lab.setup, &lab.localisation)));
    let colouring = results
        .corrections
        .iter()
        .map(|lab| lab.common_size_db.map(|db| Cell::rounded(db, 1)).into());
    let mean = mean_harms(&labs).map(|harms| format!(" The mean harm is {harms}."));
    section
        .paragraph(format!(
            "Each lab’s difference from the target, in its directional part and its ITD, was \
             imposed on the ears of {} from {}.{}",
            count(disturbance.listeners_from.len(), "listener", "listeners"),
            list(&disturbance.listeners_from),
            mean.unwrap_or_default(),
        ))
        .table(harms("fingerprint-harm", &labs).column("Colouring (dB)", colouring).caption(
            format!(
                "{HARM} The model adapts to a colouring of all directions, so that is given \
                     apart: its RMS in auditory bands, against the labs’ middle."
            ),
        ))
        .folded(all_errors("fingerprint-localisation", "Imposed", &labs))
}
