//! Why an equaliser could not be fitted, stored or applied.

use std::path::PathBuf;

use crate::{LEAST_PEOPLE, Method};

/// Why an equaliser could not be fitted, stored or applied, and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The labs' files cannot be used.
    #[error(transparent)]
    Features(#[from] earmark_features::Error),
    /// An equaliser or an equalised file could not be written.
    #[error(transparent)]
    Write(#[from] earmark_sofa::Error),
    /// The signal processing refused its parameters.
    #[error(transparent)]
    Signal(#[from] earmark_dsp::Error),
    /// A lab has too few people to learn its correction from.
    #[error(
        "too few subjects: {lab} has {found} people to learn from, and {LEAST_PEOPLE} are needed; \
         add people, or use --method diffuse-field, which needs none"
    )]
    TooFewPeople {
        /// The lab.
        lab: String,
        /// How many it has.
        found: usize,
    },
    /// The equaliser has no correction for a lab.
    #[error(
        "the equaliser does not know the lab {lab}, only {}; add it with \
         `earmark equalise fit {lab} --add-to MODEL --out MODEL`",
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
    #[error("the method {0} learns nothing, so it has no target; drop --target, or choose another")]
    NoTarget(Method),
    /// No method has this name.
    #[error(
        "expected one of {names}, found `{0}`",
        names = Method::ALL.map(Method::name).join(", ")
    )]
    UnknownMethod(String),
    /// Writing would replace an input, or put files where they would be read as input.
    #[error(
        "{} would lie in or over the input {}; choose another --out",
        out.display(), input.display()
    )]
    OverInput {
        /// What would be written.
        out: PathBuf,
        /// The lab's folder or file.
        input: PathBuf,
    },
    /// Writing would replace a SOFA file that earmark did not write.
    #[error(
        "{} exists and was not equalised by earmark; move it, or choose another --out",
        .0.display()
    )]
    OverOriginal(PathBuf),
    /// The output would mix the new files with this one, which was carried to another target.
    #[error(
        "{} is left from another equaliser, and does not go with the new files; remove that \
         result, or choose another --out",
        .0.display()
    )]
    Leftover(PathBuf),
    /// The output folder could not be claimed.
    #[error("cannot write {}: {reason}; choose another --out", path.display())]
    Unclaimed {
        /// The folder.
        path: PathBuf,
        /// What the operating system said.
        reason: std::io::Error,
    },
    /// Storing an equaliser would replace a file of another kind.
    #[error("{} exists and is no equaliser; move it, or choose another --out", .0.display())]
    OverOtherFile(PathBuf),
    /// Labs were to be added to an equaliser that they were not measured for.
    #[error("the labs were measured for another equaliser; set `Measuring::frozen` to this one")]
    OtherFrame,
    /// A stored equaliser cannot be used.
    #[error("{}: {why}", path.display())]
    Stored {
        /// The file.
        path: PathBuf,
        /// What is wrong, and the way out.
        why: String,
    },
}
