//! How a command fails: its message, a hint that names the flag, and its exit code.

use std::fmt::Display;

use earmark_cohort::{BadFile, Error as Cohort, Flaw, Kind};
use earmark_equalise::Error as Equalise;

use crate::Error;

/// The codes as `--help` lists them.
pub const HELP: &str = "Exit codes:
  0  Success
  1  Any failure not listed here
  2  Wrong usage, or settings that cannot be met
  3  Input that cannot be used
  4  Output that cannot be written
  5  A download failed";

/// Why a command failed.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    kind: Kind,
    pub(super) message: String,
}

impl Failure {
    /// A failure that is the command line's own.
    pub fn new(kind: Kind, cause: impl Display) -> Self {
        Self { kind, message: format!("{cause:#}") }
    }

    pub(super) fn exit_code(&self) -> u8 {
        match self.kind {
            Kind::Usage => 2,
            Kind::Input => 3,
            Kind::Output => 4,
            Kind::Download => 5,
            _ => 1,
        }
    }
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        let hint = hint(&error).map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
        Self::new(error.kind(), format_args!("{error}{hint}"))
    }
}

fn hint(error: &Error) -> Option<String> {
    let hint = match error {
        Error::Features(error) | Error::Equalise(Equalise::Cohort(error)) => match error {
            Cohort::BadFiles(files) => return Some(for_bad_files(files)),
            Cohort::FaultyLabs(_) => "--registry FILE reads your registry",
            Cohort::NoSharedDirections { .. } => {
                "--grid 400 interpolates; or see --tolerance and --directions"
            }
            Cohort::TooFewPeople { .. } => "--folds and --subjects set how many are needed",
            Cohort::Setting { setting: "common length", .. } => "--length sets it",
            _ => return None,
        },
        Error::Equalise(Equalise::TooFewPeople { .. }) => {
            "that is --grid 400, or `earmark equalise fit LAB --add-to MODEL`; --method diffuse-field needs no people"
        }
        Error::Equalise(Equalise::TooFewInAll { .. }) => {
            "that is --method diffuse-field, without --grid"
        }
        Error::Equalise(Equalise::NoTarget(_)) => "drop --target, or choose another --method",
        Error::Equalise(Equalise::UnknownLab { .. }) => {
            "`earmark equalise fit LAB --add-to MODEL --out MODEL` adds it"
        }
        Error::Grid(_) => "--grid takes a number, or a SOFA file",
        _ if error.kind() == Kind::Output => "--out says where to write",
        _ => return None,
    };
    Some(hint.to_owned())
}

fn for_bad_files(files: &[BadFile]) -> String {
    let other_way = files.iter().find_map(|file| match file.flaw {
        Flaw::Scattered(_, wider_deg) => Some(format!("try with --tolerance {wider_deg}, or ")),
        Flaw::NoSuchRadius { .. } => Some("choose another --radius, or ".to_owned()),
        _ => None,
    });
    format!("{}pass --skip-bad-files to go on without them", other_way.unwrap_or_default())
}
