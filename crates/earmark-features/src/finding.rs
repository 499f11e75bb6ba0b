//! What the loader notices about a file: findings, which it deals with, and flaws, which it cannot.

use std::fmt;

use earmark_sofa::Direction;

/// Something odd about a file that is still usable.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finding {
    /// Something that the SOFA reader noticed.
    Header(earmark_sofa::Finding),
    /// The registry knows the stated rate to be wrong.
    WrongRate {
        /// The rate in the file.
        stated_hz: f64,
        /// The rate used.
        true_hz: f64,
    },
    /// The file may be a renamed one of a dataset that states a wrong rate, or a resampled one.
    DoubtfulRate {
        /// The dataset that its `DatabaseName` names.
        dataset: String,
        /// The rate in the file, which is used.
        stated_hz: f64,
        /// The true rate of that dataset's files.
        likely_hz: f64,
    },
    /// The sources stand at several distances.
    SeveralRadii {
        /// All of them, rising.
        radii_m: Vec<f64>,
        /// The one used.
        used_m: f64,
    },
    /// Left and right are the wrong way round, and are corrected.
    Mirrored,
    /// No usable direction lies far enough to a side to tell left from right.
    SidesNotJudged,
    /// The file's spectra begin before time zero, and are delayed.
    NotCausal,
    /// The file's spectra follow the physicists' sign of time, and are conjugated.
    ReversedTime,
    /// The registry knows these files to come from another setup than the rest of their dataset.
    OtherSetup(String),
    /// The directional pattern is that of another file, which is named.
    SamePersonAs(String),
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header(finding) => finding.fmt(f),
            Self::WrongRate { stated_hz, true_hz } => {
                write!(f, "it states {stated_hz} Hz, but is read at its true rate of {true_hz} Hz")
            }
            Self::DoubtfulRate { dataset, stated_hz, likely_hz } => write!(
                f,
                "it is read at the {stated_hz} Hz that it states, but files of {dataset} that \
                 state so hold {likely_hz} Hz; unless it was resampled, give it its published name"
            ),
            Self::SeveralRadii { radii_m, used_m } => write!(
                f,
                "it has several radii ({} m), of which {used_m} m is used; --radius picks another",
                listed(radii_m)
            ),
            Self::Mirrored => {
                f.write_str("left and right are mirrored, so its azimuths are negated")
            }
            Self::SidesNotJudged => f.write_str(
                "it has no direction to the side, so left and right are taken as stated",
            ),
            Self::NotCausal => {
                f.write_str("its spectra are not causal, so the responses are delayed by 1 ms")
            }
            Self::ReversedTime => {
                f.write_str("its spectra reach the far ear first, so they are conjugated")
            }
            Self::OtherSetup(why) => {
                write!(f, "it is from another setup than its dataset's usual files: {why}")
            }
            Self::SamePersonAs(other) => {
                write!(f, "it is the same person as {other}, and counts once and in one fold")
            }
        }
    }
}

/// Why a file cannot be used, and the way out where there is one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// The file does not open, or its header or data make no sense.
    #[error("{0}")]
    Unreadable(String),
    /// The file holds headphone responses.
    #[error("it holds headphone responses ({0}), not HRTFs")]
    Headphones(String),
    /// The file holds room responses.
    #[error(
        "it holds room responses, not HRTFs ({0:.0} % of the energy comes over 25 ms after the \
         peak); window the reflections out"
    )]
    Room(f64),
    /// The file does not have two ears.
    #[error(
        "it has {0} receiver{plural}, and an HRTF needs two, one for each ear",
        plural = if *.0 == 1 { "" } else { "s" }
    )]
    Receivers(usize),
    /// No source has a usable position.
    #[error("no measurement has a usable SourcePosition")]
    NoDirections,
    /// The radius asked for is not in the file.
    #[error(
        "it has no sources at {asked_m} m, only at {} m; choose another --radius",
        listed(radii_m)
    )]
    NoSuchRadius {
        /// What was asked for.
        asked_m: f64,
        /// What the file has.
        radii_m: Vec<f64>,
    },
    /// Directions that are needed are not in the file.
    #[error("it lacks the directions {} (or their mirror images)", listed(.0))]
    MissingDirections(Vec<Direction>),
    /// A needed response or its delay is not a number.
    #[error("it holds NaN, infinite or missing values at {}", listed(.0))]
    NotANumber(Vec<Direction>),
    /// A needed response is all zeros.
    #[error("an ear is silent at {}", listed(.0))]
    Silent(Vec<Direction>),
    /// The ears are as loud as each other for sources at the side.
    #[error(
        "it has no level difference between the ears at the sides ({0:.1} dB, where a head gives \
         8 to 20), so its channels or positions are broken"
    )]
    NoLevelDifference(f64),
    /// Two flaws at once.
    #[error("{0}; also, {1}")]
    Both(Box<Flaw>, Box<Flaw>),
}

impl From<earmark_sofa::Error> for Flaw {
    fn from(error: earmark_sofa::Error) -> Self {
        Self::Unreadable(error.problem.to_string())
    }
}

impl From<earmark_dsp::Error> for Flaw {
    fn from(error: earmark_dsp::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// A list for a sentence, cut short if it is long.
pub(crate) fn listed<T: ToString>(items: &[T]) -> String {
    const SHOWN: usize = 12;
    let shown = items.iter().take(SHOWN).map(T::to_string).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
