//! How a lab's people lie around the target, and the correction that follows from it.

use ndarray::{Array1, Array2, Array3, Array4, Axis, s};

use crate::anchors::{grid_of, nearest};
use crate::correction::{Correction, Reshaping};
use crate::frame::{Frame, to_angles};
use crate::matrix::{second_moment, smoothed, transport};
use crate::sample::Sample;
use crate::shrink::cautious_mean;
use crate::target::{Field, Observed, Target};
use crate::{Error, Method};

/// No spread is scaled by more than this, either way.
const GREATEST_GAIN: f64 = 3.0;

/// A lab's people, less the target and the lab's offset from it.
pub(crate) struct Centred<'a> {
    sample: &'a Sample<'a>,
    /// `[ear, direction, channel]`.
    offset: Array3<f32>,
    /// `[person, ear, direction, channel]`.
    residuals: Array4<f32>,
    /// Across the personal knots, at the anchors.
    pub covariance: Array2<f64>,
}

/// A lab's people once they have the target's covariance.
pub(crate) struct Carried<'a> {
    sample: &'a Sample<'a>,
    map: Array2<f32>,
    /// The standard deviation, `[direction, channel]`.
    spread: Array2<f64>,
}

impl<'a> Centred<'a> {
    /// `share_in_target` is how much of the target these very people make up, from 0 to 1.
    pub fn new(
        sample: &'a Sample,
        frame: &Frame,
        target: &Target,
        share_in_target: f64,
    ) -> Result<Self, Error> {
        let mut residuals = sample.on_grid(Some(&target.mean))?;
        let mut offset = residuals.sum_axis(Axis(0)) / sample.people.len() as f32;
        if frame.method == Method::Population {
            for knots in [frame.personal(), frame.personal().end..frame.lead()] {
                let mean = cautious_mean(
                    residuals.slice(s![.., .., .., knots.clone()]),
                    &sample.areas,
                    share_in_target,
                );
                offset.slice_mut(s![.., .., knots]).assign(&mean.mapv(|value| value as f32));
            }
        }
        residuals -= &offset;

        let grid = grid_of(&sample.directions);
        let anchors =
            Vec::from_iter(frame.anchors().into_iter().map(|anchor| nearest(&grid, anchor)));
        let at_anchors = residuals
            .slice(s![.., .., .., frame.personal()])
            .select(Axis(2), &anchors)
            .mapv(f64::from);
        let rows = at_anchors
            .to_shape((at_anchors.len() / frame.personal().len(), frame.personal().len()));
        let covariance = rows.map(|rows| second_moment(rows.view())).unwrap_or_default();
        Ok(Self { sample, offset, residuals, covariance })
    }

    pub fn carried_to(&self, frame: &Frame, covariance: &Array2<f64>) -> Carried<'a> {
        let map = transport(&self.covariance, covariance).mapv(|value| value as f32);
        let mut variances = Array2::zeros((self.sample.directions.len(), frame.channels()));
        for person in self.residuals.outer_iter() {
            for ear in person.outer_iter() {
                let mut carried = ear.to_owned();
                carried
                    .slice_mut(s![.., frame.personal()])
                    .assign(&ear.slice(s![.., frame.personal()]).dot(&map));
                variances += &carried.mapv(|value| f64::from(value).powi(2));
            }
        }
        for mut direction in variances.slice_mut(s![.., frame.personal()]).outer_iter_mut() {
            direction.assign(&Array1::from(smoothed(&direction.to_vec())));
        }
        let spread = (variances / (2 * self.sample.people.len()) as f64 + 1e-4).sqrt();
        Carried { sample: self.sample, map, spread }
    }

    pub fn correction(&self, frame: &Frame, reshaping: Option<Reshaping>) -> Correction {
        let Sample { name, people, directions, .. } = self.sample;
        Correction {
            name: (*name).to_owned(),
            fitted: people.iter().flat_map(|person| person.files.clone()).collect(),
            directions: to_angles(directions),
            offset: self.offset.clone(),
            common_db: self.sample.common_db(frame),
            reshaping,
        }
    }
}

impl Carried<'_> {
    pub fn log_spread(&self) -> Observed<'_> {
        let Sample { directions, capped_areas, .. } = self.sample;
        Observed { directions, weights: capped_areas, values: self.spread.ln() }
    }

    /// The map, and the gains that then give the target's spread.
    pub fn reshaping(&self, log_spread: &Field) -> Result<Reshaping, Error> {
        let gain = log_spread.at(self.sample.directions.iter().copied())?.exp() / &self.spread;
        let gain = gain.mapv(|gain| gain.clamp(GREATEST_GAIN.recip(), GREATEST_GAIN) as f32);
        Ok(Reshaping { map: self.map.clone(), gain })
    }
}
