//! Why a job failed.

use std::path::PathBuf;

use earmark_cohort::Kind;

/// Why a job failed, and the way out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The labs' files or the settings do not give features.
    #[error(transparent)]
    Features(#[from] earmark_features::Error),
    /// A classifier could not be trained.
    #[error(transparent)]
    Classify(#[from] earmark_classify::Error),
    /// An equaliser could not be fitted.
    #[error(transparent)]
    Equalise(#[from] earmark_equalise::Error),
    /// The model listener cannot use some responses.
    #[error(transparent)]
    Hearing(#[from] earmark_hearing::Error),
    /// The simulated labs could not be written.
    #[error(transparent)]
    Simulate(#[from] earmark_simulate::Error),
    /// The report could not be written.
    #[error(transparent)]
    Report(#[from] earmark_report::Error),
    /// A SOFA file could not be read or written.
    #[error(transparent)]
    Sofa(#[from] earmark_sofa::Error),
    /// The file that should give a grid could not be read.
    #[error("the grid is no number, and as a file: {0}")]
    Grid(earmark_sofa::Error),
    /// A registry could not be read.
    #[error(transparent)]
    Registry(#[from] earmark_datasets::RegistryError),
    /// Writing the first would replace the second, an input, or be read as input with it.
    #[error("{} would lie in or over the input {}; write elsewhere", .0.display(), .1.display())]
    OverInput(PathBuf, PathBuf),
    /// Writing would replace a SOFA file that earmark did not write.
    #[error("{} exists and was not equalised by earmark; move it, or write elsewhere", .0.display())]
    OverOriginal(PathBuf),
    /// The output would mix the new files with this one of another equaliser.
    #[error(
        "{} is left from another equaliser, and does not go with the new files; remove that \
         result, or write elsewhere",
        .0.display()
    )]
    Leftover(PathBuf),
    /// A file or folder could not be written.
    #[error("cannot write {}: {reason}; write elsewhere", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the operating system said.
        reason: std::io::Error,
    },
    /// There is nothing to compare a lab with.
    #[error(
        "at least two labs are needed, but {} is the only one; give one folder for each lab \
         (if its sub-folders are the labs, end the path with /*)",
        .0.display()
    )]
    OneLab(PathBuf),
}

impl Error {
    /// What kind of failure it is.
    pub fn kind(&self) -> Kind {
        use {earmark_classify::Error as Classify, earmark_report::Error as Report};
        match self {
            Self::Features(error) => error.kind(),
            Self::Grid(_) => Kind::Input,
            Self::Equalise(error) => error.kind(),
            Self::OneLab(_)
            | Self::Classify(Classify::NoXgBoost | Classify::EmptyFold(_))
            | Self::Simulate(earmark_simulate::Error::Setting { .. }) => Kind::Usage,
            Self::OverInput(..)
            | Self::OverOriginal(_)
            | Self::Leftover(_)
            | Self::Io { .. }
            | Self::Simulate(_)
            | Self::Report(Report::Write { .. } | Report::OtherResults(_))
            | Self::Sofa(earmark_sofa::Error {
                problem: earmark_sofa::Problem::Unwritten(_),
                ..
            }) => Kind::Output,
            Self::Classify(
                Classify::TooFew { .. } | Classify::NotFinite { .. } | Classify::Length { .. },
            )
            | Self::Report(
                Report::Read { .. } | Report::NotResults { .. } | Report::Format { .. },
            )
            | Self::Hearing(_)
            | Self::Sofa(_)
            | Self::Registry(_) => Kind::Input,
            _ => Kind::Other,
        }
    }

    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |reason| Self::Io { path: path.into(), reason }
    }
}
