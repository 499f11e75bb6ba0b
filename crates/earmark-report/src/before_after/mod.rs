//! An equalisation's ways out and in: its page, its terminal summary and `results.json`.

mod corrections;
mod hearing;
mod judges;
mod merging;

use std::path::Path;

use crate::page::{Page, Section};
use crate::sections::{names, provenance, simulator_caution};
use crate::table::{Table, row};
use crate::text::{TERMINAL_COLUMNS, list, number, wrap};
use crate::{EQUALISATION_FORMAT, Equalisation, Error, store};

/// A key that only this kind of `results.json` has.
const OWN_KEY: &str = "personal_cues_kept";

impl Equalisation {
    /// Writes the report into `out_dir`, in the manner of [`Audit::write`](crate::Audit::write).
    pub fn write(&self, out_dir: impl AsRef<Path>) -> Result<(), Error> {
        store::write(self, page, OWN_KEY, out_dir.as_ref())
    }

    /// Refuses a folder whose `results.json` is not an equalisation's, as [`Self::write`] does.
    /// Ask before a long job.
    pub fn check_way(out_dir: impl AsRef<Path>) -> Result<(), Error> {
        store::check_way(out_dir.as_ref(), OWN_KEY)
    }

    /// Reads a `results.json`, of any format up to [`EQUALISATION_FORMAT`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        store::read(path.as_ref(), EQUALISATION_FORMAT)
    }

    /// A short table of the best classifiers, and then the answer, as plain lines for a terminal.
    pub fn summary(&self) -> String {
        let tables = [judges::best_of_each_view(self), merging::table(&self.merging)];
        let tables = tables.iter().filter(|table| !table.is_empty()).map(Table::to_terminal);
        let unjudged = self.caveats.iter().filter(|_| self.held_out.is_none()).cloned();
        let paragraphs = [
            Some(headline(self)),
            judges::failure(self),
            merging::answer(&self.merging),
            judges::short_answer(self),
            hearing::answer(self),
        ];
        let paragraphs = paragraphs.into_iter().flatten().chain(unjudged);
        let paragraphs = paragraphs.chain(cautions(self)).map(|text| wrap(&text, TERMINAL_COLUMNS));
        Vec::from_iter(tables.chain(paragraphs)).join("\n")
    }
}

fn page(results: &Equalisation) -> Page {
    let leading = if results.held_out.is_none() { results.caveats.len() } else { 0 };
    let (lead_caveats, caveats) = results.caveats.split_at(leading);
    let lead = [
        merging::answer(&results.merging),
        Some(terms(results)),
        judges::answer(results),
        hearing::answer(results),
    ]
    .into_iter()
    .flatten();
    Page {
        title: "earmark equalisation",
        headline: headline(results),
        lead: lead.chain(lead_caveats.iter().cloned()).collect(),
        alarm: judges::failure(results),
        cautions: cautions(results),
        stamp: names::stamp(&results.labs),
        sections: vec![
            merging::section(&results.merging),
            judges::section(results),
            hearing::section(results),
            Section::new("What remains").list(&results.remains),
            corrections::section(results),
            hearing::disturbance(results),
            Section::new("Limits of this report").list(caveats),
            provenance::notes(&results.labs),
            provenance::citing(methods(results), results.command.as_deref()),
            provenance::credit(&results.labs),
            provenance::settings_and_inputs(settings(results), &results.labs),
        ],
        footer: format!(
            "Made by earmark {}. The model listener follows Barumerli and others (2023); no \
             person took part in a listening test.",
            results.earmark_version
        ),
    }
}

fn headline(results: &Equalisation) -> String {
    let labs = names::counted(&results.labs);
    if let Some(answer) = merging::headline(&results.merging) {
        return format!(
            "Among these {labs}{} {answer}.",
            if labs.ends_with(',') { "" } else { "," }
        );
    }
    let protocols = [&results.held_out, &results.fresh_people].into_iter().flatten();
    let verdicts = protocols.map(|protocol| protocol.remainder(results.chance));
    match verdicts.map(|left| (!left.mostly_in.is_empty(), left.distinguishable)).max() {
        None => {
            format!("The files of {labs} were equalised, but no classifier could test the result.")
        }
        Some((true, _)) => format!("After equalising, these {labs} are still easy to tell apart."),
        Some((_, true)) => format!("After equalising, these {labs} are much harder to tell apart."),
        Some(_) => format!("After equalising, these {labs} were not shown to differ."),
    }
}

fn target(results: &Equalisation) -> String {
    match (&results.target, results.corrections.is_empty()) {
        (Some(lab), _) => format!("the lab {lab}"),
        (None, false) => "the average of these labs".into(),
        (None, true) => "one common format".into(),
    }
}

fn terms(results: &Equalisation) -> String {
    format!(
        "A lab’s equipment and room leave a fingerprint on every head-related transfer function \
         (HRTF) that it measures, as Pauwels and Picinali showed in 2023 (“the paper”). Equalising \
         carries every lab’s HRTFs to one target: for the written files {}, and in the test \
         of merging your own lab.",
        target(results)
    )
}

fn methods(results: &Equalisation) -> String {
    let checked = results.held_out.as_ref().map(|protocol| {
        format!(
            " Classifiers then tried to name the lab of {} people of each, in {} folds split by \
             person, with the equaliser fitted anew without the people tested.",
            protocol.scored_people, protocol.folds
        )
    });
    format!(
        "The HRTFs of {} ({}) were equalised to {} with earmark {} (method {}, seed {}), giving {} \
         samples at {}\u{A0}Hz.{}",
        names::counted(&results.labs).trim_end_matches(','),
        list(&results.setups),
        target(results),
        results.earmark_version,
        results.method,
        results.seed,
        results.taps,
        number(results.rate_hz, 3),
        checked.unwrap_or_default(),
    )
}

fn cautions(results: &Equalisation) -> Vec<String> {
    let fitted = (!results.corrections.is_empty()).then_some(
        "The written files come from an equaliser that was fitted on their subjects, \
                    so auditing them proves nothing. Score your own model on measurements that \
                    no equaliser has touched.",
    );
    fitted.into_iter().chain(simulator_caution(&results.labs)).map(String::from).collect()
}

fn settings(results: &Equalisation) -> Table {
    let rows = [
        row!["earmark version", &results.earmark_version],
        row!["Method", &results.method],
        row!["Target", target(results)],
        row!["Seed", results.seed.to_string()],
        row!["Rate (Hz)", number(results.rate_hz, 3)],
        row!["Length (samples)", results.taps.to_string()],
    ];
    Table::new("settings", ["Setting", "Value"], rows)
}
