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
    /// The responses run round the end of their buffer, and are turned back.
    Wrapped,
    /// `Data.Delay` is not in samples but in this unit, and is converted.
    DelayUnit(&'static str),
    /// Neither the responses nor their delays hold a time difference between the ears.
    NoItd,
    /// The measurements at these directions failed, and count as not measured.
    NotMeasured(Hole, Vec<Direction>),
    /// There is too little of a directional pattern to know the person by.
    Unrecognisable,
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
                "it has several radii ({} m), of which {used_m} m is used",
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
            Self::Wrapped => f.write_str(
                "its responses wrap round the end of their buffer, so they are turned back",
            ),
            Self::DelayUnit(unit) => {
                write!(
                    f,
                    "its Data.Delay gives a head's ITD only in {unit}, so it is read in those"
                )
            }
            Self::NoItd => f.write_str(
                "it has no ITD, as with minimum-phase responses and no Data.Delay, so only its \
                 spectra are used",
            ),
            Self::NotMeasured(hole, directions) => {
                write!(f, "{hole} at {}, which count as not measured", listed(directions))
            }
            Self::Unrecognisable => f.write_str(
                "it has too few directions or frequencies to know its person by, so only copies \
                 and the registry's repeats are kept in one fold",
            ),
            Self::OtherSetup(why) => {
                write!(f, "it is from another setup than its dataset's usual files: {why}")
            }
            Self::SamePersonAs(other) => {
                write!(f, "it is the same person as {other}, and counts once and in one fold")
            }
        }
    }
}

/// How a single measurement failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Hole {
    /// A response or its delay is not a number.
    #[error("it holds NaN, infinite or missing values")]
    NotANumber,
    /// A response is all zeros.
    #[error("an ear is silent")]
    Silent,
    /// Both responses are far below the others.
    #[error("it is nearly silent, as with a dead loudspeaker,")]
    Faint,
    /// The cues are those of another direction.
    #[error("it has the time and level differences of other directions")]
    Misplaced,
}

/// How a head's or a lab's axes, rate or band disagree with others', and the way out.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Up and down are swapped.
    #[error("its directions look upside down; negate the elevations in SourcePosition")]
    UpsideDown,
    /// Front and back are swapped.
    #[error("its front and back look swapped; take each azimuth in SourcePosition from 180°")]
    FrontForBack,
    /// Front and back are swapped, and so are left and right.
    #[error(
        "its directions look turned by 180°, and not merely mirrored; add 180° to the azimuths in \
         SourcePosition"
    )]
    TurnedRound,
    /// The stated azimuths are too large by this many degrees.
    #[error(
        "its directions look turned by {:.0}°, as its ITD peaks that far from the sides; correct \
         the azimuths in SourcePosition, or ListenerView",
        .0.abs()
    )]
    Turned(f64),
    /// The true rate is this share of the stated one.
    #[error(
        "its sampling rate looks wrong, as its ITD and spectra fit {0:.2} times the stated rate; \
         correct Data.SamplingRate"
    )]
    Rate(f64),
    /// Next to nothing is left above this frequency.
    #[error(
        "it looks low-passed, as it lacks the band above about {0:.0} Hz; use files with the \
         whole band"
    )]
    Band(f64),
}

/// Why a file cannot be used, and the way out where there is one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Flaw {
    /// The file does not open, or its data cannot be read; the text is the reader's.
    #[error("{0}")]
    Unreadable(String),
    /// Something in its header keeps its data from being used.
    #[error("{0}")]
    Header(earmark_sofa::Finding),
    /// Its arrays are no head.
    #[error(transparent)]
    Head(#[from] earmark_head::Error),
    /// Its filters cannot be turned into responses.
    #[error(transparent)]
    Signal(#[from] earmark_dsp::Error),
    /// The file is not what it was when it was opened.
    #[error("it changed while it was being read; try again")]
    Changed,
    /// An equaliser wrote it.
    #[error("earmark has equalised it already; give the original")]
    Equalised,
    /// Nothing was taken out of it that could be put back.
    #[error("it has not been equalised, so there is nothing to carry back")]
    NotEqualised,
    /// Levels were given to an equaliser that has another grid, or none.
    #[error("its levels are not on the equaliser's grid")]
    OffGrid,
    /// Its rate, the first, is below an equaliser's.
    #[error("its rate of {0} Hz is below the equaliser's {1} Hz; fit one with this file")]
    RateTooLow(f64, f64),
    /// An equaliser was fitted on it as a file of this other lab.
    #[error("the equaliser knows it as a file of {0}; give it with that lab")]
    OfOtherLab(String),
    /// Equalising it gives no head.
    #[error("equalising it overflows; is the file or the equaliser damaged?")]
    Overflow,
    /// Its spectra end at this frequency, which is half of no plausible rate.
    #[error("its spectra end at {0} Hz; is N in hertz?")]
    NotHertz(f64),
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
        "it has no sources at {asked_m} m, only at {} m; choose another radius",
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
    /// Directions that are needed are not in the file, but would be at a wider tolerance.
    #[error(
        "it lacks the directions {} (or their mirror images), as its angles scatter; with \
         a tolerance of {:.0}° every file of its lab has them",
        listed(.0), .1
    )]
    Scattered(Vec<Direction>, f64),
    /// Measurements that are needed failed.
    #[error("{} at {}", .0, listed(.1))]
    Holes(Hole, Vec<Direction>),
    /// The responses do not belong to their stated directions.
    #[error(
        "its responses are not in the order of its positions: {misplaced} of {of} have the time \
         and level differences of another direction; export it again"
    )]
    Shuffled {
        /// How many measurements are plainly misplaced.
        misplaced: usize,
        /// How many there are.
        of: usize,
    },
    /// The left ear is louder than the right by this much, wherever the source is.
    #[error(
        "its {} ear is {:.0} dB weaker than the other, wherever the source stands; correct that \
         channel's gain",
        if *.0 > 0.0 { "right" } else { "left" }, .0.abs()
    )]
    Imbalance(f64),
    /// The ITD stands in the responses and in the delays, and comes to this many µs.
    #[error(
        "its delay is counted twice, in the responses and in Data.Delay, which gives an ITD of \
         {0:.0} µs; set Data.Delay to zero"
    )]
    DelayTwice(f64),
    /// The ITD at the sides, in µs, is longer than any head's.
    #[error(
        "its ITD at the sides is {0:.0} µs, where a head gives 300 to 1100; correct its \
         Data.SamplingRate or Data.Delay"
    )]
    LongItd(f64),
    /// The louder ear hears the sound later, by this many µs.
    #[error(
        "at the sides the louder ear hears the sound {0:.0} µs later, which no head does; swap \
         the columns of Data.Delay, or correct the responses' timing"
    )]
    ItdAgainstIld(f64),
    /// Its axes, rate or band are wrong.
    #[error("{0}")]
    Fault(Fault),
    /// This per cent of the directions that an equaliser needs have no measurement near.
    #[error(
        "it is too sparse to be equalised like its lab's other files, as {0:.0} % of the \
         directions needed have no measurement near; give the whole file"
    )]
    TooSparse(f64),
    /// An equaliser knows nothing of its lab at these directions.
    #[error(
        "its lab's correction was not learnt near {} (or their mirror images); fit on files that \
         hold those directions",
        listed(.0)
    )]
    BeyondLab(Vec<Direction>),
    /// Its grid is not that of the lab that it is given as.
    #[error(
        "its grid of {own} directions is not the grid of {labs} that its lab was fitted on; if it \
         is from another setup, add that as a lab of its own"
    )]
    ForeignGrid {
        /// How many directions it has.
        own: usize,
        /// How many the lab has.
        labs: usize,
    },
    /// It is unlike the rest of its lab.
    #[error(
        "its levels lie {0:.0} dB from those of its lab, where people lie about 4; if it is from \
         another setup, give it a folder of its own"
    )]
    Outlier(f64),
    /// The ears are as loud as each other for sources at the side.
    #[error(
        "it has no level difference between the ears at the sides ({0:.1} dB, where a head gives \
         8 to 20), so its channels or positions are broken; if it is a pinna with no head, exempt \
         it from level-difference in a registry"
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

/// A list for a sentence, cut short if it is long.
pub fn listed<T: ToString>(items: &[T]) -> String {
    const SHOWN: usize = 12;
    let shown = items.iter().take(SHOWN).map(T::to_string).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
