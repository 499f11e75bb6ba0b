//! What all files of one equaliser have in common: rate, length, anchors and knots.

use std::ops::Range;

use earmark_dsp::{Band, bin_frequencies_hz};
use earmark_sofa::Direction;
use serde::{Deserialize, Serialize};

use crate::Method;

/// The paper's 5.3 ms and a little more: 256 taps at 44.1 kHz.
const DURATION_S: f64 = 256.0 / 44_100.0;
/// Where the sound begins at the near ear, which leaves room for a fractional delay's pre-ringing.
const ONSET_S: f64 = 0.000_5;
/// As fine as responses of that length resolve. Coarser knots hide the lab a little better, but
/// cost localisation.
const KNOT_STEP_HZ: f64 = 190.0;
/// Lower down, people differ little but for their ITD, and what does vary is mostly room and pose.
/// Higher up, many labs' filters leave only noise, so a single knot stands for all of it.
const PERSONAL_BAND: Band = Band::new(750.0, 18_400.0);
/// What a built response would hold after this long is mostly the room's, and is faded out.
const RINGING_S: f64 = 0.002_9;

/// The fixed part of an equaliser: where in direction and frequency a head is analysed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct AnalysisGrid {
    pub method: Method,
    pub rate_hz: f64,
    pub taps: usize,
    /// Azimuths and elevations in degrees, as the left ear has them.
    pub anchors: Vec<[f64; 2]>,
    pub knots_hz: Vec<f64>,
    /// The knots that are reshaped together. Below them, a person's deviation from the target is
    /// a fading copy of that at the first. A knot above them is reshaped alone.
    pub personal_knots: Range<usize>,
}

pub(crate) fn taps_at(rate_hz: f64) -> usize {
    ((DURATION_S * rate_hz).round() as usize).max(16)
}

impl AnalysisGrid {
    pub fn new(method: Method, rate_hz: f64, anchors: &[Direction]) -> Self {
        let taps = taps_at(rate_hz);
        let (knots_hz, personal) = match method {
            Method::Population => {
                let Band { low_hz, high_hz } = PERSONAL_BAND;
                let band = Band::new(low_hz.min(rate_hz / 8.0), high_hz.min(0.42 * rate_hz));
                let knots_hz = (0..).map(|knot| KNOT_STEP_HZ * f64::from(knot));
                (
                    knots_hz.take_while(|&hz| hz <= band.high_hz).chain([0.47 * rate_hz]).collect(),
                    band,
                )
            }
            _ => (bin_frequencies_hz(taps, rate_hz), Band::ALL),
        };
        let personal_knots = personal.bins(&knots_hz);
        Self { method, rate_hz, taps, anchors: to_angles(anchors), knots_hz, personal_knots }
    }

    /// For a grid's levels in the bins of `taps`, which need no analysis, and are only written.
    pub fn of_bins(rate_hz: f64, taps: usize) -> Self {
        let knots_hz = bin_frequencies_hz(taps, rate_hz);
        let front = [Direction::from_degrees(0.0, 0.0)];
        Self {
            personal_knots: 0..knots_hz.len(),
            knots_hz,
            ..Self::new(Method::Population, rate_hz, &front)
        }
    }

    pub fn anchors(&self) -> Vec<Direction> {
        from_angles(&self.anchors)
    }

    pub fn onset_samples(&self) -> f64 {
        (ONSET_S * self.rate_hz).round()
    }

    /// How long a built response lasts from its own onset.
    pub fn ringing_taps(&self) -> usize {
        match self.method {
            Method::Population => ((RINGING_S * self.rate_hz).round() as usize).clamp(1, self.taps),
            _ => self.taps,
        }
    }

    pub fn knots(&self) -> usize {
        self.knots_hz.len()
    }

    pub fn personal(&self) -> Range<usize> {
        self.personal_knots.clone()
    }
}

pub(crate) fn to_angles(directions: &[Direction]) -> Vec<[f64; 2]> {
    directions
        .iter()
        .map(|direction| [direction.azimuth_deg(), direction.elevation_deg()])
        .collect()
}

pub(crate) fn from_angles(angles: &[[f64; 2]]) -> Vec<Direction> {
    angles.iter().map(|&[azimuth, elevation]| Direction::from_degrees(azimuth, elevation)).collect()
}
