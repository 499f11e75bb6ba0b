//! An audit's ways out and in: its output folder, its terminal summary and `results.json`.

use std::path::Path;

use crate::text::{TERMINAL_COLUMNS, count, wrap};
use crate::verdict::Verdict;
use crate::{Audit, Error, FORMAT, Lab, sections, store};

/// A key that only this kind of `results.json` has.
const OWN_KEY: &str = "common_ground";

impl Audit {
    /// Writes `report.html`, `results.json`, `tables/*.csv` and `figures/*.svg` into `out_dir`.
    ///
    /// Everything is on disk before the first file is replaced, so a full disk leaves the earlier
    /// result as it was and a kill leaves only whole files. Tables and figures that an earlier run
    /// wrote and this one does not are removed, unless someone has edited them.
    pub fn write(&self, out_dir: impl AsRef<Path>) -> Result<(), Error> {
        store::write(self, |audit| sections::page(&audit.as_shown()), OWN_KEY, out_dir.as_ref())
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
        let shown = self.as_shown();
        let verdict = Verdict::of(&shown);
        let mut paragraphs = vec![verdict.headline()];
        paragraphs.extend(verdict.leak().into_iter().chain(verdict.timing_only()));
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
            parts.push(sections::short_fingerprint_table(self).to_terminal());
        }
        parts.extend(paragraphs.iter().map(|text| wrap(text, TERMINAL_COLUMNS)));
        parts.join("\n")
    }

    /// Whether the labs' magnitudes were shown to differ, as the report's opening sentence says.
    ///
    /// That is the outcome of [`Audit::significance`]. With `--paper` there is no such test, and
    /// the best accuracy must be further above chance than luck explains.
    pub fn tells_labs_apart(&self) -> bool {
        Verdict::of(self).tells_labs_apart()
    }

    /// Takes back every finding that labs are alike, where the audit cannot show that: an equaliser
    /// was fitted on its people, an accuracy is far below chance, or the people are too few to
    /// test. Each `distinguishable` that is false becomes `None`, and the groups go. A difference
    /// that was found even so stands.
    pub fn withhold_reassurance(&mut self) {
        if Verdict::of(self).doubt().is_none() {
            return;
        }
        let magnitudes = self.significance.iter_mut().map(|test| &mut test.distinguishable);
        for found in magnitudes.chain(self.timing.iter_mut().map(|cue| &mut cue.distinguishable)) {
            found.take_if(|differs| !*differs);
        }
        if let Some(similarity) = &mut self.similarity {
            similarity.groups.clear();
        }
    }

    /// Leaves out the direction task, and says why. It is no evidence on equalised files.
    pub fn leave_out_direction_task(&mut self) {
        self.transfer = None;
        self.caveats.push(
            "The direction task is left out, as earmark has equalised some of these files. Its \
             correction differs by direction, so it writes each response’s direction into it. \
             Audit the original files for that task."
                .into(),
        );
    }

    /// Stored results may claim more than they can show. They are kept whole, but not drawn so.
    fn as_shown(&self) -> Self {
        let mut shown = self.clone();
        shown.withhold_reassurance();
        if !shown.fitted_on.is_empty() && shown.transfer.is_some() {
            shown.leave_out_direction_task();
        }
        shown
    }
}
