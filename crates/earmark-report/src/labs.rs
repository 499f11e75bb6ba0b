//! The labs and files that results rest on.

use serde::{Deserialize, Serialize};

use crate::Note;

/// One lab, as measured from its files. Lists of values may be in any order and hold repeats.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Lab {
    /// The lab's name, as in [`Audit::setups`](crate::Audit::setups).
    pub name: String,
    /// Whether earmark's simulator made any of its files, so that they show no real people or lab.
    pub simulated: bool,
    /// How many usable people its folder holds.
    pub people_found: usize,
    /// The sample rates of its files.
    pub rates_hz: Vec<f64>,
    /// The durations of their responses.
    pub durations_ms: Vec<f64>,
    /// The source distances used.
    pub radii_m: Vec<f64>,
    /// The numbers of directions in its files.
    pub direction_counts: Vec<usize>,
    /// The public datasets recognised among its files.
    pub datasets: Vec<Dataset>,
    /// The mean over the ears and directions used, after harmonising.
    pub mean_spectrum: Spectrum,
    /// The people who entered the audit or the equaliser.
    pub subjects: Vec<Subject>,
    /// One note for each file left out or corrected. The report joins notes of equal text.
    pub notes: Vec<Note>,
    /// Sentences on what is wrong with the lab as a whole, such as "Its directions look upside
    /// down: …". They are shown whatever the verdict.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
}

impl Lab {
    /// Its faults, for a place where no heading names the lab.
    pub(crate) fn named_faults(&self) -> impl Iterator<Item = String> {
        self.faults.iter().map(|fault| format!("{}: {fault}", self.name))
    }
}

/// A public dataset and the credit that it is due.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    /// Its usual name.
    pub name: String,
    /// Its licence or terms of use.
    pub licence: String,
    /// The work to cite.
    pub citation: String,
    /// The address of its home page.
    pub home_page: String,
    /// Whether it was computed from meshes rather than measured, as CHEDAR was.
    pub simulated: bool,
}

/// A magnitude spectrum.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spectrum {
    /// The frequencies, rising.
    pub frequency_hz: Vec<f64>,
    /// The magnitude at each.
    pub magnitude_db: Vec<f64>,
}

/// One person who entered the audit or the equaliser.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    /// The subject's name within the lab.
    pub name: String,
    /// The file that was read.
    pub file: String,
    /// The file's SHA-256 digest, in hexadecimal.
    pub sha256: String,
    /// The fold in which the person was tested, as an index into
    /// [`Experiment::folds`](crate::Experiment::folds); `None` if they were not scored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fold: Option<usize>,
}
