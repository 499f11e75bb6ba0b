//! What is odd about a file that still opens.

use std::fmt;

use crate::limits;

/// Something that the reader noticed in a file's header.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Finding {
    /// The listener's position, view or up is not usable, so the defaults were taken.
    DefaultPose,
    /// The listener is off the origin or turned; sources are given as the listener sees them.
    ListenerMoved,
    /// The listener is off the origin, but the sources stand around the origin, so they were taken
    /// as given from the head.
    SourcesFromHead,
    /// The sources' second angle runs down from the zenith, and was turned into an elevation.
    Colatitude,
    /// The sources' second angle may be an elevation or a colatitude.
    PerhapsColatitude,
    /// The sources' angles may be spherical or interaural-polar.
    PerhapsInterauralPolar,
    /// `Data.Delay` is in this unit of time, and was converted to samples.
    DelayInTime(String),
    /// `Data.Delay` states this unit of time but is too long for it, and was taken as samples.
    DelayNotInTime(String),
    /// This many measurements have no usable source position.
    MissingPositions(usize),
    /// The axes are in the reverse order, as before SOFA was standardised.
    PreStandardLayout,
    /// Each measurement holds this many emitters or spherical harmonics.
    SeveralEmitters(usize),
    /// The measurements state different rates.
    UnequalRates {
        /// The lowest.
        lowest_hz: f64,
        /// The highest.
        highest_hz: f64,
    },
    /// The stated rate, in Hz, is outside [`limits::RATE_HZ`].
    ImplausibleRate(f64),
    /// A variable beside the data is absent or malformed; the text says which and how.
    BadVariable(String),
}

impl Finding {
    /// Whether this keeps the file's data from being used.
    pub fn is_fatal(&self) -> bool {
        !matches!(
            self,
            Self::DefaultPose
                | Self::ListenerMoved
                | Self::SourcesFromHead
                | Self::Colatitude
                | Self::DelayInTime(_)
                | Self::DelayNotInTime(_)
                | Self::MissingPositions(_)
        )
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DefaultPose => f.write_str(
                "the listener's position, view or up is NaN or zero, so the defaults are taken",
            ),
            Self::ListenerMoved => f.write_str(
                "the listener is off the origin or turned, so directions are taken from the head",
            ),
            Self::SourcesFromHead => f.write_str(
                "the listener is off the origin but the sources stand around the origin, \
                 so they are taken as given from the head",
            ),
            Self::Colatitude => f.write_str(
                "its elevations lie between 0° and 180°, so they are taken as colatitudes, \
                 with 0° straight up",
            ),
            Self::PerhapsColatitude => f.write_str(
                "its elevations lie between 0° and 180°, and may be colatitudes or count from \
                 the horizon or from below; state SourcePosition with elevations from -90° to 90°",
            ),
            Self::PerhapsInterauralPolar => f.write_str(
                "its elevations pass 90° and its azimuths stay within ±90°, so they may be \
                 interaural-polar angles; state SourcePosition as azimuths and elevations from \
                 -90° to 90°",
            ),
            Self::DelayInTime(units) => {
                write!(f, "Data.Delay is in \"{units}\", and is converted to samples")
            }
            Self::DelayNotInTime(units) => write!(
                f,
                "Data.Delay says \"{units}\" but would last a second or more, so it is taken as \
                 samples"
            ),
            Self::MissingPositions(count) => {
                write!(f, "{count} measurements have no usable source position and are passed over")
            }
            Self::PreStandardLayout => f.write_str(
                "it has the pre-standard layout, with its axes reversed (N×R×M, not M×R×N); \
                 get a current issue of the file",
            ),
            Self::SeveralEmitters(count) => write!(
                f,
                "each measurement holds {count} emitters or spherical harmonics; \
                 convert it to SimpleFreeFieldHRIR"
            ),
            Self::UnequalRates { lowest_hz, highest_hz } => write!(
                f,
                "Data.SamplingRate holds unequal rates, from {lowest_hz} to {highest_hz} Hz; \
                 resample the measurements to one rate"
            ),
            Self::ImplausibleRate(rate_hz) => write!(
                f,
                "Data.SamplingRate is {rate_hz} Hz, outside the limits of {} to {} Hz; correct it",
                limits::RATE_HZ.start(),
                limits::RATE_HZ.end()
            ),
            Self::BadVariable(text) => f.write_str(text),
        }
    }
}
