//! The marks that an equalised file carries.

use std::collections::HashSet;

use earmark_sofa::Attributes;

use crate::Features;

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

impl Features {
    /// A sentence if the files were equalised to more than one target, as when a run that was
    /// broken off, or a run on fewer labs, leaves files of an earlier one.
    pub fn mixed_targets(&self) -> Option<String> {
        let files = self.labs().iter().flat_map(|lab| &lab.subjects);
        let targets = files.filter_map(|file| file.attributes.get(Equalised::TARGET_ATTRIBUTE));
        let count = HashSet::<_>::from_iter(targets).len();
        (count > 1).then(|| {
            format!(
                "These files were written by {count} different equalisers, which can itself set \
                 the labs apart. Apply one equaliser to all of them."
            )
        })
    }
}
