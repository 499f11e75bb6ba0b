//! Why a simulation was refused or could not be written.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// Why a simulation was refused or could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A lab cannot be simulated as it is described.
    #[error("simulated lab `{lab}`: {problem}")]
    Setting {
        /// The lab's name.
        lab: String,
        /// What was expected, and what was found.
        problem: String,
    },
    /// Files of an earlier, larger simulation would be mixed with the new ones.
    #[error(
        "{} is left from a simulation of more people; remove its folder or write elsewhere",
        .0.display()
    )]
    Leftover(PathBuf),
    /// A file could not be written.
    #[error(transparent)]
    Sofa(#[from] earmark_sofa::Error),
}

/// Checks one setting. NaN is within no range.
pub(crate) fn within<T: PartialOrd + Display>(
    setting: &str,
    found: T,
    range: RangeInclusive<T>,
) -> Result<(), String> {
    if range.contains(&found) {
        return Ok(());
    }
    Err(format!("expected {setting} from {} to {}, found {found}", range.start(), range.end()))
}
