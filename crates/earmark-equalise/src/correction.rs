//! What carries one lab's people to the target.

use earmark_sofa::{Direction, Grid};
use ndarray::{Array1, Array2, Array3, Axis, s};
use serde::{Deserialize, Serialize};

use crate::analysis_grid::{AnalysisGrid, from_angles};

/// Towards 0 Hz a person's deviation fades to this share. At none, the bass would be exactly the
/// target's, whose value gives away by how much a lab's grid is off its nominal angles.
const LEAST_FADE: f64 = 0.3;

/// What carries one lab to the target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Correction {
    /// Azimuths and elevations as the left ear has them. Any other direction takes its nearest's.
    pub directions: Vec<[f64; 2]>,
    /// The lab less the target, `[ear, direction, knot]`.
    pub offset_db: Array3<f32>,
    /// The same for the time by which an ear leads, as a mean of both; zero without an ITD.
    pub lead_offset_us: Array1<f64>,
    pub reshaping: Option<Reshaping>,
    /// The mean of the CTFs that the method divides out, at the knots.
    pub ctf_db: Array1<f64>,
}

/// What gives a lab's people the target's variation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reshaping {
    /// Across the personal knots.
    pub map: Array2<f32>,
    /// After that, `[direction, knot]`.
    pub gain: Array2<f32>,
}

impl Correction {
    pub fn grid(&self) -> Grid {
        Grid::of(&from_angles(&self.directions))
    }

    /// From a subject's deviations from the target, `[ear, direction, knot]` at true
    /// directions, to those that the subject would have in the target's population.
    pub fn carry(
        &self,
        analysis: &AnalysisGrid,
        mut deviations: Array3<f32>,
        directions: &[Direction],
    ) -> Array3<f32> {
        let (rows, personal) = (self.grid().nearest_for_each_ear(directions), analysis.personal());
        for ((ear, mut own), rows) in deviations.outer_iter_mut().enumerate().zip(rows) {
            own -= &self.offset_db.index_axis(Axis(0), ear).select(Axis(0), &rows);
            if let Some(Reshaping { map, gain }) = &self.reshaping {
                let carried = own.slice(s![.., personal.clone()]).dot(map);
                own.slice_mut(s![.., personal.clone()]).assign(&carried);
                own *= &gain.select(Axis(0), &rows);
            }
            let lowest = own.column(personal.start).to_owned();
            for knot in 0..personal.start {
                let fade =
                    (analysis.knots_hz[knot] / analysis.knots_hz[personal.start]).max(LEAST_FADE);
                own.column_mut(knot).assign(&(&lowest * fade as f32));
            }
        }
        deviations
    }
}
