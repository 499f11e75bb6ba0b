//! Equalising a head at its own directions.

use earmark_cohort::Flaw;
use earmark_head::{Head, Kriging};
use earmark_sofa::Grid;
use ndarray::{Array3, Axis, aview1, s, stack};

use crate::analysis_grid::AnalysisGrid;
use crate::correction::Correction;
use crate::coverage::{check_covers, check_within, holds};
use crate::spectra::Spectra;
use crate::target::Target;
use crate::{Method, synthesis};

/// This much of how a CTF departs from the lab's is of the measured directions alone, and does not
/// hold where there are none.
const LOCAL_SHARE: f32 = 0.4;

/// One lab's correction, ready for use.
#[derive(Debug)]
pub(crate) struct Learnt<'a> {
    pub target: &'a Target,
    pub correction: &'a Correction,
    /// The CTF of the equalised heads.
    pub ctf_db: Vec<f64>,
    /// The correction's directions.
    pub grid: Grid,
}

impl Learnt<'_> {
    pub fn responses(&self, analysis: &AnalysisGrid, head: &Head) -> Result<Array3<f64>, Flaw> {
        let Self { target, correction, ctf_db, grid } = self;
        let (own_grid, directions) =
            (head.grid(), Vec::from_iter(head.sources.iter().map(|at| at.direction)));
        check_within(&own_grid, grid)?;
        let mean_db = target.mean_db.for_each_ear(&directions)?;
        let mut spectra = Spectra::new(analysis, head)?;
        let mut own = spectra.analyse(&Vec::from_iter(0..head.rows()), true)?;
        own.levels_db -= &mean_db;
        if analysis.method != Method::Population {
            check_covers(&own_grid, &analysis.anchors())?;
        } else if !holds(&own_grid, grid, &analysis.anchors()) {
            own.levels_db -=
                &self.ctf_error_db(analysis, &own.levels_db, &own_grid, spectra.ctfs_db())?;
        }
        // The ITD stays the person's own: moving it costs more localisation than it hides.
        own.levels_db = correction.carry(analysis, own.levels_db, &directions)
            + &mean_db
            + target.colouring_db.mapv(|db| db as f32);
        Ok(synthesis::from_levels(analysis, &own, ctf_db)?)
    }

    /// `[ear, 1, knot]`: by how much a CTF from the wrong directions is too low. The head's departure
    /// from its lab's mean is interpolated to the anchors, where its DTFs' mean power should be one.
    fn ctf_error_db(
        &self,
        analysis: &AnalysisGrid,
        from_target_db: &Array3<f32>,
        own: &Grid,
        ctfs_db: [Vec<f64>; 2],
    ) -> Result<Array3<f32>, Flaw> {
        let ((rows, directions), anchors): ((Vec<_>, Vec<_>), _) =
            (own.points().iter().copied().unzip(), analysis.anchors());
        let (own_offsets, [anchor_offsets, _]) =
            (self.grid.nearest_for_each_ear(&directions), self.grid.nearest_for_each_ear(&anchors));
        let target_db = self.target.mean_db.at(anchors.iter().copied())?.mapv(|db| db as f32);
        let [left, right] = [0, 1].map(|ear| {
            let offset_db =
                |rows| self.correction.offset_db.index_axis(Axis(0), ear).select(Axis(0), rows);
            let departures_db = from_target_db.index_axis(Axis(0), ear).select(Axis(0), &rows)
                - offset_db(&own_offsets[ear]);
            let known = Vec::from_iter(directions.iter().map(|&at| [at, at.mirrored()][ear]));
            let kriging = Kriging::new(&known, &anchors);
            let levels_db = kriging.levels(departures_db.view(), analysis.knots_hz[1])
                + offset_db(&anchor_offsets)
                + &target_db;
            let power = levels_db.mapv(|db| 10_f32.powf(db / 10.0)).sum_axis(Axis(0))
                / anchors.len() as f32;
            let error_db = power.log10() * 10.0;
            let from_lab_db =
                &error_db + (&aview1(&ctfs_db[ear]) - &self.correction.ctf_db).mapv(|db| db as f32);
            let gain_db = from_lab_db.slice(s![analysis.personal()]).mean().unwrap_or_default();
            let guessed = kriging.covered().filter(|is| !is).count() as f32 / anchors.len() as f32;
            (error_db - (from_lab_db - gain_db) * (LOCAL_SHARE * guessed)).insert_axis(Axis(0))
        });
        Ok(stack![Axis(0), left, right])
    }
}
