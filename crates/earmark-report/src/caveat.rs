//! What a reader should know of how results came about, with a kind for programs to go by.

use serde::{Deserialize, Serialize};

/// A sentence on an analysis that was left out or bounded, and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caveat {
    /// What sort of limit it is.
    pub kind: CaveatKind,
    /// The sentence.
    pub text: String,
}

/// What sort of limit a [`Caveat`] states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CaveatKind {
    /// An analysis needs more people than a lab has.
    TooFewPeople,
    /// An analysis is left out, as these files or this method do not allow it.
    LeftOut,
    /// An analysis rests on only some of the people or directions.
    Sampled,
    /// An analysis ran in another way than usual, so read its result with care.
    Altered,
    /// The files were not all equalised alike.
    MixedTargets,
}

impl CaveatKind {
    /// A caveat of this kind.
    pub fn says(self, text: impl Into<String>) -> Caveat {
        Caveat { kind: self, text: text.into() }
    }
}

impl Caveat {
    /// Why results on equalised files have no direction task.
    pub fn no_direction_task() -> Self {
        CaveatKind::LeftOut.says(
            "The direction task is left out, as earmark has equalised some of these files. Its \
             correction differs by direction, so it writes each response’s direction into it. \
             Audit the original files for that task.",
        )
    }
}
