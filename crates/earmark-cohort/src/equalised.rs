//! The marks that an equalised file carries.

use std::collections::HashSet;

use earmark_sofa::Attributes;

use crate::Cohort;
use crate::finding::listed;

/// Whether the equaliser that wrote a file had been fitted on its subject. An audit of people who
/// were fitted on scores too low, and proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Equalised {
    /// It had.
    FittedOn,
    /// It had not.
    NotFittedOn,
}

impl Equalised {
    /// The global attribute that holds the mark.
    pub const ATTRIBUTE: &str = "EarmarkEqualised";

    /// The global attribute whose text is equal in files that were carried to one target.
    pub const TARGET_ATTRIBUTE: &str = "EarmarkTarget";

    /// The global attribute that holds the [id](crate::Signature::id) of the original measurement.
    pub const ORIGINAL_ATTRIBUTE: &str = "EarmarkOriginal";

    /// The global attribute that has a letter for each measurement of a file on a grid: `1` if it
    /// is covered, and `0` if it is a guess, which earmark passes over when it reads the file.
    pub const COVERED_ATTRIBUTE: &str = "EarmarkCovered";

    /// The text of [`Self::ATTRIBUTE`].
    pub fn text(self) -> &'static str {
        match self {
            Self::FittedOn => "this subject was fitted on",
            Self::NotFittedOn => "this subject was not fitted on",
        }
    }

    /// The mark among a file's attributes; `None` if earmark has not equalised the file.
    pub fn of(attributes: &Attributes) -> Option<Self> {
        let text = attributes.get(Self::ATTRIBUTE)?;
        Some(if text == Self::NotFittedOn.text() { Self::NotFittedOn } else { Self::FittedOn })
    }
}

impl Cohort {
    /// A sentence if only some files are equalised, or if they were carried to more than one target.
    pub fn mixed_targets(&self) -> Option<String> {
        let files = || self.labs().iter().flat_map(|lab| &lab.subjects);
        let targets = files().filter_map(|file| file.attributes.get(Equalised::TARGET_ATTRIBUTE));
        let count = HashSet::<_>::from_iter(targets).len();
        let raw = Vec::from_iter(
            self.labs().iter().filter_map(|lab| lab.who(|file| file.equalised().is_none())),
        );
        let two_targets = (count > 1).then(|| {
            format!(
                "These files were written by {count} different equalisers, which can itself set \
                 the labs apart. Apply one equaliser to all of them."
            )
        });
        let some_raw = (count > 0 && !raw.is_empty()).then(|| {
            format!(
                "Raw and equalised files are mixed, which can itself set them apart. Not \
                 equalised: {}.",
                listed(&raw)
            )
        });
        two_targets.into_iter().chain(some_raw).reduce(|first, second| format!("{first} {second}"))
    }
}
