//! What can go wrong when results are written or read.

use std::{io, path::PathBuf};

/// A failure to write or read results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An output could not be written.
    #[error("cannot write {}: {reason}; free some space or write elsewhere", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the operating system said.
        reason: io::Error,
    },
    /// Writing would replace results of another kind.
    #[error("{} holds other results; move it, or choose another output folder", .0.display())]
    OtherResults(PathBuf),
    /// A results file could not be read.
    #[error("cannot read {}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// A file is not a `results.json` of the kind asked for.
    #[error("{} is not a results.json of the kind expected", path.display())]
    NotResults {
        /// The file.
        path: PathBuf,
        /// What was expected, and where.
        source: serde_json::Error,
    },
    /// A results file has another format version.
    #[error(
        "{} has format {found}, but this earmark reads formats 1 to {expected}; \
         open it with the earmark that wrote it, or run the command again",
        path.display()
    )]
    Format {
        /// The file.
        path: PathBuf,
        /// The newest version that this crate reads.
        expected: u32,
        /// The version in the file.
        found: u32,
    },
    /// The results hold NaN or an infinity, which JSON cannot store.
    #[error("expected finite numbers in the results, found NaN or an infinity")]
    NotFinite,
    /// A page, figure or table could not be rendered.
    #[error("cannot render the report")]
    Render(#[source] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn render(source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Render(Box::new(source))
    }
}
