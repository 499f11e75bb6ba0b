//! Why a file could not be read or written.

use std::path::{Path, PathBuf};

/// A [`Problem`] and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// What is wrong with a file, and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Problem {
    /// The operating system refused to read it.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The operating system refused to write it.
    #[error("it cannot be written: {0}; free some space or write elsewhere")]
    Unwritten(std::io::Error),
    /// The file is a symbolic link to this path, where nothing is.
    #[error(
        "it is a link to {}, which does not exist; fetch that file or mend the link",
        .0.display()
    )]
    BrokenLink(PathBuf),
    /// Something else was saved under a SOFA file's name.
    #[error("this is {found}, not a SOFA file; {advice}")]
    NotSofa {
        /// What the file seems to be.
        found: &'static str,
        /// How to get the real file.
        advice: &'static str,
    },
    /// The file starts as HDF5 and does not go on so.
    #[error("the file is cut short or damaged ({0}); download or copy it again")]
    Damaged(String),
    /// A variable is absent, or has the wrong shape or type.
    #[error("{variable} is {found}, but should be {expected}; export the file again")]
    Variable {
        /// The variable's name.
        variable: String,
        /// What the conventions ask for.
        expected: String,
        /// What the file holds.
        found: String,
    },
    /// The file declares a size beyond the [`limits`](crate::limits).
    #[error("it declares {found} {what}, and the limit is {limit}; export a smaller part of it")]
    TooLarge {
        /// What there is too much of.
        what: String,
        /// How many the file declares.
        found: u64,
        /// How many are read.
        limit: usize,
    },
    /// A measurement was asked for that the file does not have.
    #[error("measurement {asked} was asked for, but the file has {measurements}")]
    NoSuchMeasurement {
        /// The index asked for.
        asked: usize,
        /// How many there are.
        measurements: usize,
    },
    /// What was to be written breaks the conventions.
    #[error("not written, because {0}")]
    Invalid(String),
}

impl Problem {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), problem: self }
    }

    pub(crate) fn variable(name: &str, expected: impl ToString, found: impl ToString) -> Self {
        let (expected, found) = (expected.to_string(), found.to_string());
        Self::Variable { variable: name.to_owned(), expected, found }
    }

    pub(crate) fn check_limit(what: &str, found: u64, limit: usize) -> Result<usize, Self> {
        usize::try_from(found).ok().filter(|&found| found <= limit).ok_or_else(|| Self::TooLarge {
            what: what.to_owned(),
            found,
            limit,
        })
    }

    /// For use while reading, where even an I/O error means a file that ends too soon.
    pub(crate) fn damaged(error: impl ToString) -> Self {
        Self::Damaged(error.to_string())
    }
}
