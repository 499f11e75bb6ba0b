//! Why a job on some labs failed.

use std::fmt;
use std::path::PathBuf;

use crate::{Fault, Flaw};

/// What kind of failure an error is, for a caller to choose its exit code or exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Wrong usage, or settings that cannot be met.
    Usage,
    /// Input that cannot be used.
    Input,
    /// Output that cannot be written.
    Output,
    /// A download failed.
    Download,
    /// The caller stopped the job.
    Cancelled,
    /// Anything else.
    Other,
}

/// Why a job on some labs failed, and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An export could not be written.
    #[error(transparent)]
    Write(#[from] earmark_sofa::Error),
    /// A folder could not be listed, or an archive not read.
    #[error("{}: {reason}", path.display())]
    Io {
        /// The folder or file.
        path: PathBuf,
        /// What the operating system said.
        reason: std::io::Error,
    },
    /// The job's [`Progress`](crate::Progress) stopped it.
    #[error("the job was cancelled")]
    Cancelled,
    /// No lab was given.
    #[error("no lab was given; name one folder of SOFA files for each lab")]
    NoLabs,
    /// The same folder was given as two labs.
    #[error("{} is given twice; name each lab's folder once", .0.display())]
    RepeatedFolder(PathBuf),
    /// A folder holds nobody.
    #[error("{} holds no usable SOFA file of a person{why}", folder.display())]
    EmptyLab {
        /// The lab's folder.
        folder: PathBuf,
        /// What was left out, or what a lab's folder should hold.
        why: String,
    },
    /// Files that cannot be used, all of them.
    #[error(
        "{} cannot be used:{}\nMend or remove them, or have bad files skipped.",
        if .0.len() == 1 { "1 file".to_owned() } else { format!("{} files", .0.len()) },
        .0.iter().map(|file| format!("\n  {file}")).collect::<String>()
    )]
    BadFiles(Vec<BadFile>),
    /// Labs whose axes, rate or band are wrong, all of them.
    #[error(
        "{}Mend the files, or leave the lab out. If it is sound as it is, exempt it from `axes` in \
         a registry.",
        .0.iter().map(|(lab, fault)| format!("{lab} cannot be used: {fault}.\n")).collect::<String>()
    )]
    FaultyLabs(Vec<(String, Fault)>),
    /// The labs have no direction in common.
    #[error(
        "the labs have no shared direction {place} within {tolerance_deg}° (each is needed on \
             both sides of the head):{holdings}\nWiden the tolerance, choose other directions, or \
             leave a lab out."
    )]
    NoSharedDirections {
        /// Where they were looked for.
        place: &'static str,
        /// How near they had to be.
        tolerance_deg: f64,
        /// A line for each lab on what it holds.
        holdings: String,
    },
    /// None of this many directions of a grid lies near the measurements of every subject.
    #[error(
        "none of the grid's {0} directions is covered by every subject; choose a denser grid, or leave the sparsest lab out"
    )]
    NothingCovered(usize),
    /// A setting cannot be met.
    #[error("the {setting} is {found}, but must be {expected}")]
    Setting {
        /// Which setting.
        setting: &'static str,
        /// What was asked for.
        found: String,
        /// What would do.
        expected: String,
    },
    /// A lab has too few people for what was asked.
    #[error(
        "too few subjects: {lab} has {found}, and {needed} different people are needed {purpose}"
    )]
    TooFewPeople {
        /// The smallest lab.
        lab: String,
        /// How many people it has.
        found: usize,
        /// How many are needed.
        needed: usize,
        /// What for, and the way out.
        purpose: String,
    },
}

impl Error {
    /// What kind of failure it is.
    pub fn kind(&self) -> Kind {
        match self {
            Self::NoLabs | Self::RepeatedFolder(_) | Self::Setting { .. } => Kind::Usage,
            Self::Write(_) => Kind::Output,
            Self::Cancelled => Kind::Cancelled,
            _ => Kind::Input,
        }
    }

    /// What turns a failure to read `path` into [`Self::Io`].
    pub fn io(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |reason| Self::Io { path: path.into(), reason }
    }

    /// A [`Self::Setting`].
    pub fn setting(setting: &'static str, found: impl ToString, expected: impl ToString) -> Self {
        Self::Setting { setting, found: found.to_string(), expected: expected.to_string() }
    }
}

/// A file and why it cannot be used.
#[derive(Clone, Debug, PartialEq)]
pub struct BadFile {
    /// The file.
    pub path: PathBuf,
    /// The cause.
    pub flaw: Flaw,
}

impl fmt::Display for BadFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path.display(), self.flaw)
    }
}
