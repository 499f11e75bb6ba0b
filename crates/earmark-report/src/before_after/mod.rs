//! An equalisation's ways out and in: its page, its terminal summary and `results.json`.

mod corrections;
mod hearing;
mod judges;

use std::path::Path;

use crate::page::{Page, Section};
use crate::sections::{names, provenance, simulator_caution};
use crate::table::{Table, row};
use crate::text::{TERMINAL_COLUMNS, number, percent, wrap};
use crate::{Change, EQUALISATION_FORMAT, Equalisation, Error, Protocol, store};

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
        let table = Some(judges::best_of_each_view(self)).filter(|table| !table.is_empty());
        let unjudged = self.caveats.iter().filter(|_| self.held_out.is_none()).cloned();
        let paragraphs = [Some(headline(self)), judges::failure(self), hearing::answer(self)];
        let paragraphs = paragraphs.into_iter().flatten().chain(unjudged);
        let paragraphs = paragraphs.chain(cautions(self)).map(|text| wrap(&text, TERMINAL_COLUMNS));
        Vec::from_iter(table.map(|table| table.to_terminal()).into_iter().chain(paragraphs))
            .join("\n")
    }
}

fn page(results: &Equalisation) -> Page {
    let leading = if results.held_out.is_none() { results.caveats.len() } else { 0 };
    let (lead_caveats, caveats) = results.caveats.split_at(leading);
    let lead = [judges::answer(results), hearing::answer(results)].into_iter().flatten();
    Page {
        title: "earmark equalisation",
        headline: headline(results),
        lead: lead.chain(lead_caveats.iter().cloned()).collect(),
        alarm: judges::failure(results),
        cautions: cautions(results),
        stamp: names::stamp(&results.labs),
        sections: vec![
            judges::section(results),
            hearing::section(results),
            Section::new("What remains").list(&results.remains),
            corrections::section(results),
            hearing::disturbance(results),
            Section::new("Limits of this report").list(caveats),
            provenance::notes(&results.labs),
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
    let kept = results
        .personal_cues_kept
        .map(|kept| format!(", and {} of the personal cues are kept", percent(kept.max(0.0))));
    let kept = kept.unwrap_or_default();
    let best = |protocol: &Option<Protocol>| protocol.as_ref()?.best(None);
    let Some(Change { before, after }) = best(&results.held_out) else {
        return format!(
            "The files of {labs} were equalised, but no classifier could test the result{kept}."
        );
    };
    let stricter = best(&results.fresh_people)
        .map(|fresh| format!(" ({} in the stricter test)", percent(fresh.after.accuracy)));
    format!(
        "Equalising these {labs} takes the best classifier from {} to {}{}, against {} by \
         chance{kept}.",
        percent(before.accuracy),
        percent(after.accuracy),
        stricter.unwrap_or_default(),
        percent(results.chance),
    )
}

fn cautions(results: &Equalisation) -> Vec<String> {
    let fitted = (!results.corrections.is_empty()).then_some(
        "The written files come from an equaliser that was fitted on their subjects, \
                    so auditing them proves nothing. To score a model on them, fit the equaliser \
                    on its training people alone.",
    );
    fitted.into_iter().chain(simulator_caution(&results.labs)).map(String::from).collect()
}

fn settings(results: &Equalisation) -> Table {
    let rows = [
        row!["earmark version", &results.earmark_version],
        row!["Method", &results.method],
        row!["Target lab", results.target.as_deref().unwrap_or("none")],
        row!["Seed", results.seed.to_string()],
        row!["Rate (Hz)", number(results.rate_hz, 3)],
        row!["Length (samples)", results.taps.to_string()],
    ];
    Table::new("settings", ["Setting", "Value"], rows)
}
