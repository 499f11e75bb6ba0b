//! An audit's ways out and in: its output folder, its terminal summary and `results.json`.

use std::path::Path;

use crate::sections::verdict;
use crate::text::{TERMINAL_COLUMNS, count, wrap};
use crate::{Audit, Doubt, Error, FORMAT, Lab, sections, store};

/// A key that only this kind of `results.json` has.
const OWN_KEY: &str = "common_ground";

impl Audit {
    /// Writes `report.html`, `results.json`, `tables/*.csv` and `figures/*.svg` into `out_dir`.
    ///
    /// Everything is on disk before the first file is replaced, so a full disk leaves the earlier
    /// result as it was and a kill leaves only whole files. Tables and figures that an earlier run
    /// wrote and this one does not are removed, unless someone has edited them.
    pub fn write(&self, out_dir: impl AsRef<Path>) -> Result<(), Error> {
        store::write(
            self,
            |audit| sections::page(&audit.with_verdicts()),
            OWN_KEY,
            out_dir.as_ref(),
        )
    }

    /// Refuses a folder whose `results.json` is not an audit's, as [`Self::write`] does. Ask before
    /// a long job.
    pub fn check_way(out_dir: impl AsRef<Path>) -> Result<(), Error> {
        store::check_way(out_dir.as_ref(), OWN_KEY)
    }

    /// Reads a `results.json`, of any format up to [`FORMAT`].
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        store::read(path.as_ref(), FORMAT)
    }

    /// Short tables of the accuracies and the labs, and then the verdict, as plain lines for a terminal.
    pub fn summary(&self) -> String {
        let shown = self.with_verdicts();
        let mut paragraphs = vec![verdict::headline(&shown)];
        paragraphs.extend(verdict::leak(&shown).into_iter().chain(verdict::timing_only(&shown)));
        paragraphs.extend(self.labs.iter().flat_map(Lab::named_faults));
        paragraphs.extend(shown.caveats.iter().cloned());
        paragraphs.extend(sections::cautions(self));
        let notes: usize = self.labs.iter().map(|lab| lab.notes.len()).sum();
        if notes > 0 {
            let notes = count(notes, "note", "notes");
            paragraphs.push(format!("The report has {notes} on files left out or corrected."));
        }
        let mut parts = Vec::new();
        if !self.experiments.is_empty() {
            parts.push(sections::short_accuracy_table(self).to_terminal());
        }
        if !self.fingerprints.is_empty() {
            parts.push(sections::short_fingerprint_table(&shown).to_terminal());
        }
        parts.extend(paragraphs.iter().map(|text| wrap(text, TERMINAL_COLUMNS)));
        parts.join("\n")
    }

    /// Whether the labs' magnitudes were shown to differ, as the report's opening sentence says.
    pub fn tells_labs_apart(&self) -> bool {
        self.with_verdicts().verdict.is_some_and(|verdict| verdict.distinguishable == Some(true))
    }

    pub(crate) fn doubt(&self) -> Option<Doubt> {
        self.verdict?.doubt
    }
}
