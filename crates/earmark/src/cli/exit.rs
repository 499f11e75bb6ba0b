//! The exit codes, and which failure gets which.

use std::fmt::Display;

use earmark_classify::Error as Classify;
use earmark_datasets::RegistryError;
use earmark_equalise::Error as Equalise;
use earmark_features::Error as Features;
use earmark_report::Error as Report;
use earmark_simulate::Error as Simulate;
use earmark_sofa::Problem;

use crate::Error;

/// The codes as `--help` lists them.
pub const HELP: &str = "Exit codes:
  0  Success
  1  Any failure not listed here
  2  Wrong usage, or settings that cannot be met
  3  Input that cannot be used
  4  Output that cannot be written
  5  A download failed";

/// Why a command failed, as a script sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Other = 1,
    /// clap exits with this one too.
    Usage = 2,
    Input = 3,
    Output = 4,
    Download = 5,
}

/// A failure whose code is known where it happens.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct Failure {
    exit: Exit,
    message: String,
}

impl Exit {
    /// An error that ends the command with this code.
    pub fn because(self, cause: impl Display) -> anyhow::Error {
        Failure { exit: self, message: cause.to_string() }.into()
    }

    pub fn of(error: &anyhow::Error) -> Self {
        (error.downcast_ref().map(|failure: &Failure| failure.exit))
            .or_else(|| error.downcast_ref().map(of_job))
            .or_else(|| error.downcast_ref().map(of_features))
            .or_else(|| error.downcast_ref().map(of_classify))
            .or_else(|| error.downcast_ref().map(of_equalise))
            .or_else(|| error.downcast_ref().map(of_simulate))
            .or_else(|| error.downcast_ref().map(of_report))
            .or_else(|| error.downcast_ref().map(of_sofa))
            .or_else(|| error.is::<RegistryError>().then_some(Self::Input))
            .unwrap_or(Self::Other)
    }
}

fn of_job(error: &Error) -> Exit {
    match error {
        Error::Features(error) => of_features(error),
        Error::Classify(error) => of_classify(error),
        Error::Equalise(error) => of_equalise(error),
        Error::Simulate(error) => of_simulate(error),
        Error::Report(error) => of_report(error),
        Error::OneLab(_) => Exit::Usage,
        Error::Hearing(_) => Exit::Input,
        _ => Exit::Other,
    }
}

fn of_features(error: &Features) -> Exit {
    match error {
        Features::NoLabs | Features::RepeatedFolder(_) | Features::Setting { .. } => Exit::Usage,
        Features::Write(_) => Exit::Output,
        _ => Exit::Input,
    }
}

fn of_classify(error: &Classify) -> Exit {
    match error {
        Classify::NoXgBoost | Classify::EmptyFold(_) => Exit::Usage,
        Classify::TooFew { .. } | Classify::NotFinite { .. } => Exit::Input,
        _ => Exit::Other,
    }
}

fn of_equalise(error: &Equalise) -> Exit {
    match error {
        Equalise::Features(error) => of_features(error),
        Equalise::Write(_)
        | Equalise::OverInput { .. }
        | Equalise::OverOriginal(_)
        | Equalise::Leftover(_)
        | Equalise::Unclaimed { .. }
        | Equalise::OverOtherFile(_) => Exit::Output,
        Equalise::KnownLab(_) | Equalise::UnknownTarget { .. } | Equalise::NoTarget(_) => {
            Exit::Usage
        }
        _ => Exit::Input,
    }
}

fn of_simulate(error: &Simulate) -> Exit {
    if matches!(error, Simulate::Setting { .. }) { Exit::Usage } else { Exit::Output }
}

fn of_report(error: &Report) -> Exit {
    if matches!(error, Report::Write { .. } | Report::OtherResults(_)) {
        Exit::Output
    } else {
        Exit::Other
    }
}

fn of_sofa(error: &earmark_sofa::Error) -> Exit {
    if matches!(error.problem, Problem::Unwritten(_)) { Exit::Output } else { Exit::Input }
}
