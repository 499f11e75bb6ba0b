//! Equalising the heads of one lab.

use earmark_cohort::{Cohort, Flaw, Signature};
use earmark_head::{Head, Levels, Measurements};
use earmark_sofa::{Direction, Grid, Position};
use ndarray::{Array2, Array3, Axis};

use crate::coverage::check_covers;
use crate::learnt::Learnt;
use crate::spectra::{Analysed, Spectra};
use crate::sphere::Carrier;
use crate::{Equaliser, Error, Method, Setup, synthesis};

/// An [`Equaliser`] for the people of one lab. Make it once, and use it for all of them.
#[derive(Debug)]
pub struct LabEqualiser<'a> {
    pub(crate) equaliser: &'a Equaliser,
    /// `None` if the method learns nothing.
    pub(crate) setup: Option<&'a Setup>,
    /// The setup's directions, and the head to expect of it.
    pub(crate) grid: Grid,
    pub(crate) expected: Option<Signature>,
    /// One of these two goes with a setup.
    learnt: Option<Learnt<'a>>,
    pub(crate) carrier: Option<Carrier<'a>>,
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
        let lab = self.labs().position(|known| known == name);
        if self.method().learns() && lab.is_none() {
            return Err(Error::UnknownLab {
                lab: name.to_owned(),
                known: self.labs().map(String::from).collect(),
            });
        }
        let learnt = self.target.as_ref().zip(lab).map(|(target, lab)| {
            let ctf_db = (target.mean_db.diffuse_field_db()? + &target.colouring_db).to_vec();
            Ok::<_, Error>(Learnt {
                target,
                correction: &self.labs[lab],
                ctf_db,
                grid: self.labs[lab].grid(),
            })
        });
        let setup = lab.map(|lab| &self.setups[lab]);
        Ok(LabEqualiser {
            equaliser: self,
            setup,
            grid: setup.map_or(Grid::of(&[]), Setup::grid),
            expected: lab.and_then(|lab| self.expected(lab)),
            learnt: learnt.transpose()?,
            carrier: self
                .sphere
                .as_ref()
                .zip(lab)
                .map(|(model, lab)| Carrier::new(model, lab))
                .transpose()?,
        })
    }

    /// The same for each lab of a cohort that has members.
    pub fn for_labs_of(&self, cohort: &Cohort) -> Result<Vec<Option<LabEqualiser<'_>>>, Error> {
        let labs = cohort.labs().iter().enumerate();
        labs.map(|(index, lab)| {
            cohort.members_of(index).next().map(|_| self.for_lab(&lab.name)).transpose()
        })
        .collect()
    }
}

impl LabEqualiser<'_> {
    /// Equalises a head: on the equaliser's grid, where it is covered, or else at each of its own
    /// directions. Those come out the same whichever others are there, as long as the
    /// [anchors](Equaliser::anchors) are.
    pub fn equalise_head(&self, head: &Head) -> Result<Head, Flaw> {
        let (equalised, covered) = self.with_guesses(head)?;
        let rows = Vec::from_iter((0..covered.len()).filter(|&row| covered[row]));
        if rows.len() == covered.len() {
            Ok(equalised)
        } else {
            Ok(equalised.select(&rows).check()?)
        }
    }

    /// The equalised head, and whether each of its rows is covered by measurements.
    pub(crate) fn with_guesses(&self, head: &Head) -> Result<(Head, Vec<bool>), Flaw> {
        let analysis = &self.equaliser.analysis;
        if head.rate_hz < analysis.rate_hz {
            return Err(Flaw::RateTooLow(head.rate_hz, analysis.rate_hz));
        }
        let responses = match (&self.learnt, self.carrier.as_ref().zip(self.setup)) {
            (Some(learnt), _) => learnt.responses(analysis, head)?,
            (_, Some((carrier, setup))) => {
                let (levels, _) = carrier.both_ears(&carrier.levels(head, setup));
                let rows = Vec::from_iter(0..levels.covered.ncols());
                return Ok((self.synthesise(&levels, &rows)?, levels.covered.row(0).to_vec()));
            }
            _ => {
                let mut spectra = Spectra::new(analysis, head)?;
                if analysis.method != Method::Format {
                    check_covers(&head.grid(), &analysis.anchors())?;
                }
                synthesis::from_waveforms(analysis, &mut spectra)
            }
        };
        Ok((self.head(responses, head.sources.clone(), head.has_itd)?, vec![true; head.rows()]))
    }

    /// The head that it writes for levels on its grid, at the covered directions nearest to `wanted`.
    pub fn head_of(&self, levels: &Levels, wanted: &[Direction]) -> Result<Head, Flaw> {
        let layout = &self.carrier.as_ref().ok_or(Flaw::OffGrid)?.model.layout;
        let (directions, bins) = (layout.directions(), layout.bins());
        if levels.magnitude_db.dim() != (2, directions.len(), bins)
            || levels.covered.dim() != (2, directions.len())
        {
            return Err(Flaw::OffGrid);
        }
        let mut rows = Grid::of(&directions).nearest_for_each_ear(wanted).concat();
        rows.sort_unstable();
        rows.dedup();
        rows.retain(|&row| levels.covered[[0, row]]);
        self.synthesise(levels, &rows)
    }

    fn synthesise(&self, levels: &Levels, rows: &[usize]) -> Result<Head, Flaw> {
        let Carrier { model, regridding, .. } = self.carrier.as_ref().ok_or(Flaw::OffGrid)?;
        let itds_s =
            rows.iter().filter_map(|&row| levels.itd_s.get(row).filter(|itd_s| !itd_s.is_nan()));
        let analysed = Analysed {
            levels_db: regridding.as_heard(&levels.magnitude_db).select(Axis(1), rows),
            itds_s: itds_s.map(|&itd_s| (itd_s, None)).collect(),
        };
        let (analysis, directions) = (&self.equaliser.analysis, model.layout.directions());
        let flat_db = vec![0.0; analysis.knots()];
        let responses = synthesis::from_levels(analysis, &analysed, &flat_db)?;
        let at = |&row: &usize| Position { direction: directions[row], radius_m: model.radius_m };
        self.head(responses, rows.iter().map(at).collect(), !analysed.itds_s.is_empty())
    }

    fn head(
        &self,
        responses: Array3<f64>,
        sources: Vec<Position>,
        has_itd: bool,
    ) -> Result<Head, Flaw> {
        let (delay_samples, rate_hz) =
            (Array2::zeros((sources.len(), 2)), self.equaliser.rate_hz());
        let head = Measurements { responses, delay_samples, sources, rate_hz, has_itd };
        head.check().map_err(|_| Flaw::Overflow)
    }

    /// What the lab's correction takes away at some directions; `None` if nothing was learnt.
    pub fn offset(&self, directions: &[Direction]) -> Option<LabOffset> {
        let frequencies_hz = self.equaliser.analysis.knots_hz.clone();
        let mean = |both: &Array3<f32>, rows: &[usize]| {
            both.select(Axis(1), rows).sum_axis(Axis(0)).mapv(f64::from) / 2.0
        };
        if let Some(Carrier { model, lab, .. }) = &self.carrier {
            let [rows, _] = Grid::of(&model.layout.directions()).nearest_for_each_ear(directions);
            let (level_db, common_db) = (
                mean(&(&lab.mean_db - &model.measured_db), &rows),
                lab.ctf_db.mapv(f64::from).to_vec(),
            );
            return Some(LabOffset {
                frequencies_hz,
                level_db,
                common_db,
                itd_us: vec![0.0; rows.len()],
            });
        }
        let Learnt { correction, grid, .. } = self.learnt.as_ref()?;
        let [rows, _] = grid.nearest_for_each_ear(directions);
        let outward = |(&row, at): (&usize, &Direction)| {
            correction.lead_offset_us[row] * at.lateral_deg().signum()
        };
        Some(LabOffset {
            frequencies_hz,
            level_db: mean(&correction.offset_db, &rows),
            common_db: correction.ctf_db.to_vec(),
            itd_us: rows.iter().zip(directions).map(outward).collect(),
        })
    }
}
