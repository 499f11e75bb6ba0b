//! The head that an equaliser expects, against which new files and labs are screened.

use earmark_cohort::datasets::Rule;
use earmark_cohort::{Cohort, Error, Signature};
use earmark_sofa::{Direction, Grid};

use crate::Equaliser;
use crate::target::Expansion;

/// Further than this from a lab's measurements, its target is a guess.
const REACH_DEG: f64 = 16.0;
/// At the sides. On a grid the ITD is left as it is, and so not learnt.
const USUAL_ITD_S: f64 = 0.000_72;

impl Equaliser {
    /// The target's mean head with a lab's colouring, where that lab has measured.
    pub(crate) fn expected(&self, lab: usize) -> Option<Signature> {
        let grid = self.setups.get(lab)?.grid();
        if let Some(model) = &self.sphere {
            let (own, lab) = (Grid::of(&model.layout.directions()), &model.labs[lab]);
            let levels_db = |direction| {
                let (at, _) =
                    grid.nearest(direction, REACH_DEG).and(own.nearest(direction, REACH_DEG))?;
                Some((&model.target_db.row(at) + &lab.ctf_db).mapv(f64::from).to_vec())
            };
            return Some(Signature::of_levels(
                &self.analysis.knots_hz,
                levels_db,
                Some(USUAL_ITD_S),
            ));
        }
        let (target, lab) = (self.target.as_ref()?, &self.labs[lab]);
        let at = |expansion: &Expansion, direction| {
            grid.nearest(direction, REACH_DEG).and_then(|_| expansion.at([direction]).ok())
        };
        let levels_db =
            |direction| Some((&at(&target.mean_db, direction)?.row(0) + &lab.ctf_db).to_vec());
        let side = Direction::from_degrees(90.0, 0.0);
        let side_itd_s =
            target.lead_us.as_ref().and_then(|lead_us| Some(at(lead_us, side)?[[0, 0]] / 1e6));
        Some(Signature::of_levels(&self.analysis.knots_hz, levels_db, side_itd_s))
    }

    /// Refuses labs that are to be added, if their axes, rate or band disagree with its own labs'.
    pub(crate) fn check_newcomers(&self, cohort: &Cohort) -> Result<(), Error> {
        let known = Vec::from_iter((0..self.setups.len()).filter_map(|lab| self.expected(lab)));
        let labs = cohort.labs().iter().enumerate();
        let held =
            labs.filter(|(_, lab)| lab.subjects.iter().any(|file| file.is_held_to(Rule::Axes)));
        let faults = Vec::from_iter(held.filter_map(|(index, lab)| {
            let own = cohort.signature_of(index);
            Some((lab.name.clone(), known.iter().find_map(|known| own.fault_beside(known))?))
        }));
        if faults.is_empty() { Ok(()) } else { Err(Error::FaultyLabs(faults)) }
    }
}
