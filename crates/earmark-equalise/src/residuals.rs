//! How a lab's people lie around the target, and the correction that follows from it.

use earmark_sofa::Grid;
use ndarray::{Array1, Array2, Array3, Array4, Axis, s};

use crate::analysis_grid::to_angles;
use crate::correction::{Correction, Reshaping};
use crate::matrix::{bures_map, second_moment, smoothed};
use crate::sample::Sample;
use crate::shrink::{Prior, shrunk_mean};
use crate::target::{Expansion, Observed, Target};
use crate::{Corpus, Error, LEAST_PEOPLE, Method};

/// A lab's people, less the target and the lab's offset from it.
pub(crate) struct Residuals<'a> {
    corpus: &'a Corpus,
    sample: &'a Sample<'a>,
    /// `[ear, direction, knot]`.
    offset_db: Array3<f32>,
    /// `[person, ear, direction, knot]`.
    residuals: Array4<f32>,
    /// Across the personal knots, at the anchors.
    pub covariance: Array2<f64>,
}

/// A lab's people once they have the target's covariance.
pub(crate) struct Transported<'a> {
    of: &'a Residuals<'a>,
    map: Array2<f32>,
    /// The standard deviation, `[direction, knot]`.
    spread: Array2<f64>,
}

impl<'a> Residuals<'a> {
    /// `share_in_target` is how much of the target these very people make up, from 0 to 1.
    pub fn new(
        corpus: &'a Corpus,
        sample: &'a Sample,
        target: &Target,
        share_in_target: f64,
    ) -> Result<Self, Error> {
        let (analysis, personal) = (&corpus.analysis, corpus.analysis.personal());
        let mut residuals = sample.on_grid(Some(&target.mean_db))?;
        let mut offset_db = residuals.sum_axis(Axis(0)) / sample.people.len() as f32;
        if analysis.method == Method::Population && sample.people.len() >= LEAST_PEOPLE {
            for knots in [personal.clone(), personal.end..analysis.knots()] {
                let own = residuals.slice(s![.., .., .., knots.clone()]);
                let mean = shrunk_mean(own, &sample.areas, share_in_target, &corpus.tuning);
                offset_db.slice_mut(s![.., .., knots]).assign(&mean.mapv(|value| value as f32));
            }
        }
        residuals -= &offset_db;

        let [anchors, _] = Grid::of(&sample.directions).nearest_for_each_ear(&analysis.anchors());
        let at_anchors = residuals
            .slice(s![.., .., .., personal.clone()])
            .select(Axis(2), &anchors)
            .mapv(f64::from);
        let rows = at_anchors.to_shape((at_anchors.len() / personal.len(), personal.len()));
        let covariance = rows.map(|rows| second_moment(rows.view())).unwrap_or_default();
        Ok(Self { corpus, sample, offset_db, residuals, covariance })
    }

    /// A lab of too few people for a covariance of its own. Its offset leans on the `others`', by
    /// how people vary in the target. The standard error comes with it.
    pub fn leaning_on(mut self, others: &[Correction], covariance: &Array2<f64>) -> (Self, f64) {
        let (personal, people) =
            (s![.., .., self.corpus.analysis.personal()], self.sample.people.len());
        let both = |offset_db: &Array3<f32>| offset_db.slice(personal).sum_axis(Axis(0)) / 2.0;
        // The others' offsets are shrunk already, so no sampling error is left to take off.
        let prior = Prior::new(
            covariance.view(),
            others.iter().map(|lab| (both(&lab.offset_db), usize::MAX)),
            1.0,
        );
        let everywhere = Vec::from_iter(0..self.sample.directions.len());
        let (shrunk_db, variance) =
            prior.shrunk(&both(&self.offset_db), &everywhere, people, 1.0, 1.0);
        self.offset_db.slice_mut(personal).assign(&shrunk_db);
        (self, variance.sqrt())
    }

    pub fn transported_to(&self, covariance: &Array2<f64>) -> Transported<'_> {
        let Corpus { analysis, tuning, .. } = self.corpus;
        let map = bures_map(&self.covariance, covariance, tuning.ridge).mapv(|value| value as f32);
        let personal = s![.., analysis.personal()];
        let mut variances = Array2::zeros((self.sample.directions.len(), analysis.knots()));
        for person in self.residuals.outer_iter() {
            for ear in person.outer_iter() {
                let mut transported = ear.to_owned();
                transported.slice_mut(personal).assign(&ear.slice(personal).dot(&map));
                variances += &transported.mapv(|value| f64::from(value).powi(2));
            }
        }
        for mut direction in variances.slice_mut(personal).outer_iter_mut() {
            direction.assign(&Array1::from(smoothed(&direction.to_vec())));
        }
        let spread = (variances / (2 * self.sample.people.len()) as f64 + 1e-4).sqrt();
        Transported { of: self, map, spread }
    }

    pub fn correction(
        &self,
        target: &Target,
        reshaping: Option<Reshaping>,
    ) -> Result<Correction, Error> {
        let directions = &self.sample.directions;
        let lead_offset_us = match self.sample.observed_lead_us().zip(target.lead_us.as_ref()) {
            Some((own, due)) => {
                (own.values - due.at(directions.iter().copied())?).remove_axis(Axis(1))
            }
            None => Array1::zeros(directions.len()),
        };
        Ok(Correction {
            directions: to_angles(directions),
            offset_db: self.offset_db.clone(),
            lead_offset_us,
            ctf_db: self.sample.ctf_db(&self.corpus.analysis),
            reshaping,
        })
    }
}

impl Transported<'_> {
    pub fn log_spread(&self) -> Observed<'_> {
        let Sample { directions, capped_areas, .. } = self.of.sample;
        Observed { directions, weights: capped_areas, values: self.spread.ln() }
    }

    /// The map, and the gains that then give the target's spread.
    pub fn reshaping(&self, log_spread: &Expansion) -> Result<Reshaping, Error> {
        let greatest = self.of.corpus.tuning.greatest_gain;
        let gain = log_spread.at(self.of.sample.directions.iter().copied())?.exp() / &self.spread;
        let gain = gain.mapv(|gain| gain.clamp(greatest.recip(), greatest) as f32);
        Ok(Reshaping { map: self.map.clone(), gain })
    }
}
