//! Why an equaliser could not be fitted, stored or applied.

use std::path::PathBuf;

use earmark_cohort::Kind;

use crate::{LEAST_PEOPLE, Method, Tuning};

/// Why an equaliser could not be fitted, stored or applied, and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The labs' files cannot be used.
    #[error(transparent)]
    Cohort(#[from] earmark_cohort::Error),
    /// An equaliser or an equalised file could not be written.
    #[error(transparent)]
    Write(#[from] earmark_sofa::Error),
    /// The signal processing refused its parameters.
    #[error(transparent)]
    Signal(#[from] earmark_dsp::Error),
    /// A lab has too few people to learn its correction from.
    #[error(
        "too few subjects: {lab} has {found} people to learn from, and {LEAST_PEOPLE} are needed; \
         fit on a grid, where one is enough beside other labs, or add it to the other labs' equaliser"
    )]
    TooFewPeople {
        /// The lab.
        lab: String,
        /// How many it has.
        found: usize,
    },
    /// The labs have too few people in all to learn how people vary.
    #[error(
        "too few subjects: the labs have {found} people to learn from, and {needed} are needed in all; \
         add people or labs"
    )]
    TooFewInAll {
        /// How many they have.
        found: usize,
        /// How many are needed.
        needed: usize,
    },
    /// Arrays were given to an equaliser that works on each lab's own directions.
    #[error("this equaliser was fitted without a grid, so it takes only heads; fit one on a grid")]
    NoGrid,
    /// Arrays do not fit the equaliser.
    #[error("expected {0}")]
    Shape(String),
    /// The equaliser has no correction for a lab.
    #[error(
        "the equaliser does not know the lab {lab}, only {}; add it as a lab of its own",
        known.join(", ")
    )]
    UnknownLab {
        /// The lab.
        lab: String,
        /// The labs that it knows.
        known: Vec<String>,
    },
    /// A lab that is to be added is there already.
    #[error(
        "the equaliser knows {0} already; rename the folder to add it as another lab, or fit anew"
    )]
    KnownLab(String),
    /// The lab that should be the target is not among those given.
    #[error("the target {lab} is not one of the labs: {}", given.join(", "))]
    UnknownTarget {
        /// The name asked for.
        lab: String,
        /// The labs given.
        given: Vec<String>,
    },
    /// A target was asked of a method that has none.
    #[error("the method {0} learns nothing, so it has no target; choose another, or none")]
    NoTarget(Method),
    /// No method has this name.
    #[error(
        "expected one of {names}, found `{0}`",
        names = Method::ALL.map(Method::name).join(", ")
    )]
    UnknownMethod(String),
    /// A constant is out of its range.
    #[error("expected constants that are positive and a greatest gain from 1 up, but found {0:?}")]
    Tuning(Tuning),
    /// Storing an equaliser would replace a file of another kind.
    #[error("{} exists and is no equaliser; move it, or write elsewhere", .0.display())]
    OverOtherFile(PathBuf),
    /// Labs were to be added to an equaliser that they were not measured for.
    #[error("the labs were measured for another equaliser; set `Measuring::frozen` to this one")]
    OtherAnalysis,
    /// The bytes are no equaliser.
    #[error("this is no equaliser; give a file that fitting has written")]
    NoEqualiser,
    /// The bytes were an equaliser once.
    #[error("the equaliser is cut short or damaged; copy it again, or fit it anew")]
    Damaged,
    /// A later release wrote it.
    #[error("it has format {0}, which is newer than this earmark; update earmark")]
    Format(u32),
    /// This file could not be read as an equaliser.
    #[error("{}: {}", .0.display(), .1)]
    Stored(PathBuf, Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// What kind of failure it is.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Cohort(error) => error.kind(),
            Self::Write(_) | Self::OverOtherFile(_) => Kind::Output,
            Self::KnownLab(_)
            | Self::UnknownTarget { .. }
            | Self::NoTarget(_)
            | Self::Tuning(_)
            | Self::NoGrid => Kind::Usage,
            _ => Kind::Input,
        }
    }
}
