//! The screening rules, by the names under which a registry exempts a dataset from them.

use serde::{Deserialize, Serialize};

/// A rule of the screening. See [`crate::Dataset::exempt_from`].
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The level difference between the ears for sources at the sides.
    LevelDifference,
    /// The size and the sign of the ITD.
    Itd,
    /// The symmetry of the two ears.
    Symmetry,
    /// Smoothness over direction.
    Smoothness,
    /// A subject's distance from the rest of their lab.
    LabDistance,
    /// The lab's axes, rate and band, against those of the other labs.
    Axes,
    /// Taking near-equal files for one person.
    Duplicates,
}
