//! The head that an equaliser expects, against which new files and labs are screened.

use earmark_features::datasets::Rule;
use earmark_features::{Error as FeaturesError, Features, Signature};
use earmark_sofa::Direction;
use ndarray::s;

use crate::Equaliser;
use crate::anchors::grid_of;
use crate::correction::Correction;
use crate::frame::from_angles;

/// Further than this from a lab's measurements, its target is a guess.
const REACH_DEG: f64 = 16.0;

impl Equaliser {
    /// The target's mean head with a lab's colouring, where that lab has measured.
    pub(crate) fn expected(&self, lab: &Correction) -> Option<Signature> {
        let (mean, lead) = (&self.target.as_ref()?.mean, self.frame.lead());
        let grid = grid_of(&from_angles(&lab.directions));
        let channels =
            |direction| grid.nearest(direction, REACH_DEG).and_then(|_| mean.at([direction]).ok());
        let levels_db = |direction| {
            Some((&channels(direction)?.slice(s![0, ..lead]) + &lab.common_db).to_vec())
        };
        let side_itd_s = channels(Direction::from_degrees(90.0, 0.0)).map(|at| at[[0, lead]] / 1e6);
        Some(Signature::of_levels(&self.frame.knots_hz, levels_db, side_itd_s))
    }

    /// Refuses labs that are to be added, if their axes, rate or band disagree with its own labs'.
    pub(crate) fn check_newcomers(&self, features: &Features) -> Result<(), FeaturesError> {
        let known = Vec::from_iter(self.labs.iter().filter_map(|lab| self.expected(lab)));
        let labs = features.labs().iter().enumerate();
        let held =
            labs.filter(|(_, lab)| lab.subjects.iter().any(|file| file.is_held_to(Rule::Axes)));
        let faults = Vec::from_iter(held.filter_map(|(index, lab)| {
            let own = features.signature_of(index);
            Some((lab.name.clone(), known.iter().find_map(|known| own.fault_beside(known))?))
        }));
        if faults.is_empty() { Ok(()) } else { Err(FeaturesError::FaultyLabs(faults)) }
    }
}
