//! Equalising the heads of one lab.

use earmark_cohort::{Flaw, Signature};
use earmark_head::{Head, Measurements};
use earmark_sofa::{Direction, Grid};
use ndarray::{Array2, Axis};

use crate::correction::Correction;
use crate::coverage::check_within;
use crate::spectra::Spectra;
use crate::target::Target;
use crate::{Equaliser, Error, synthesis};

/// An [`Equaliser`] for the people of one lab. Make it once, and use it for all of them.
#[derive(Clone, Debug)]
pub struct LabEqualiser<'a> {
    pub(crate) equaliser: &'a Equaliser,
    pub(crate) learnt: Option<Learnt<'a>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Learnt<'a> {
    target: &'a Target,
    pub correction: &'a Correction,
    /// The CTF of the equalised heads.
    ctf_db: Vec<f64>,
    /// The correction's directions.
    pub grid: Grid,
    pub expected: Option<Signature>,
}

/// How a lab differs from the target. Its correction takes the levels away, and leaves the ITD.
#[derive(Clone, Debug, PartialEq)]
pub struct LabOffset {
    /// The frequencies at which the correction is held.
    pub frequencies_hz: Vec<f64>,
    /// `[direction, frequency]`, as a mean of the left and the mirrored right ear.
    pub level_db: Array2<f64>,
    /// For each frequency, the lab's mean of the CTFs that are divided out beforehand.
    /// Only [`Method::Population`](crate::Method::Population) does that.
    pub common_db: Vec<f64>,
    /// For each direction, how much further the near ear leads than in the target.
    pub itd_us: Vec<f64>,
}

impl Equaliser {
    /// One of the labs that it can equalise.
    pub fn for_lab(&self, name: &str) -> Result<LabEqualiser<'_>, Error> {
        let correction = self.labs.iter().find(|lab| lab.name == name);
        if self.target.is_some() && correction.is_none() {
            return Err(Error::UnknownLab {
                lab: name.to_owned(),
                known: self.labs().map(String::from).collect(),
            });
        }
        let learnt = self.target.as_ref().zip(correction).map(|(target, correction)| {
            let ctf_db = (target.mean_db.diffuse_field_db()? + &target.colouring_db).to_vec();
            let (grid, expected) = (correction.grid(), self.expected(correction));
            Ok::<_, Error>(Learnt { target, correction, ctf_db, grid, expected })
        });
        Ok(LabEqualiser { equaliser: self, learnt: learnt.transpose()? })
    }
}

impl LabEqualiser<'_> {
    /// Equalises every measurement of a head. Each comes out the same whichever others are there,
    /// as long as those at the [anchors](Equaliser::anchors) are.
    pub fn equalise_head(&self, head: &Head) -> Result<Head, Flaw> {
        self.carry(Spectra::new(&self.equaliser.analysis, head)?)
    }

    pub(crate) fn carry(&self, mut spectra: Spectra) -> Result<Head, Flaw> {
        let (analysis, head) = (&self.equaliser.analysis, spectra.head);
        let directions = Vec::from_iter(head.sources.iter().map(|source| source.direction));
        let responses = match &self.learnt {
            None => synthesis::from_waveforms(analysis, &mut spectra),
            Some(Learnt { target, correction, ctf_db, grid, .. }) => {
                check_within(&head.grid(), grid)?;
                let mean_db = target.mean_db.for_each_ear(&directions)?;
                let mut own = spectra.analyse(&Vec::from_iter(0..head.rows()), true)?;
                // The ITD stays the person's own: moving it costs more localisation than it hides.
                own.levels_db = correction.carry(analysis, own.levels_db - &mean_db, &directions)
                    + &mean_db
                    + target.colouring_db.mapv(|db| db as f32);
                synthesis::from_levels(analysis, &own, ctf_db)?
            }
        };
        let (sources, has_itd) = (head.sources.clone(), head.has_itd);
        let equalised = Measurements::new(responses, &directions, analysis.rate_hz);
        Measurements { sources, has_itd, ..equalised }.check().map_err(|_| Flaw::Overflow)
    }

    /// What the lab's correction takes away at some directions; `None` if nothing was learnt.
    pub fn offset(&self, directions: &[Direction]) -> Option<LabOffset> {
        let Learnt { correction, grid, .. } = self.learnt.as_ref()?;
        let [rows, _] = grid.nearest_for_each_ear(directions);
        let outward = |(&row, at): (&usize, &Direction)| {
            correction.lead_offset_us[row] * at.lateral_deg().signum()
        };
        Some(LabOffset {
            frequencies_hz: self.equaliser.analysis.knots_hz.clone(),
            level_db: correction.offset_db.select(Axis(1), &rows).sum_axis(Axis(0)).mapv(f64::from)
                / 2.0,
            common_db: correction.ctf_db.to_vec(),
            itd_us: rows.iter().zip(directions).map(outward).collect(),
        })
    }
}
