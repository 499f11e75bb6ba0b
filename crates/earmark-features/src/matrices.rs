//! The harmonised subjects' values as arrays, at the level of their scaling.

use earmark_dsp::{amplitude_to_db, db_to_amplitude, median};
use ndarray::{Array2, Array3, Array4, ArrayView3, Axis, NewAxis, s};
use serde::{Deserialize, Serialize};

use crate::{Band, Ears, Features, Removed};

/// How levels are aligned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// Each subject alone, so that the loudest direction of either ear has an RMS of 1.
    #[default]
    PerSubject,
    /// The paper's: one gain for each lab, so that the median over its ears of that RMS is 1.
    /// This uses the label, and so can itself plant a fingerprint.
    PerLab,
}

/// Both ears of every subject, with neither mirrored.
#[derive(Clone, Debug, PartialEq)]
pub struct Pairs {
    /// Scaled minimum-phase responses, `[subject, direction, ear, tap]`, the left ear first.
    pub responses: Array4<f32>,
    /// How much later the measured sound reaches the right ear, `[subject, direction]`; NaN for a
    /// subject who [has no ITD](crate::Member::has_itd).
    pub itd_s: Array2<f64>,
}

/// An `[ear, direction, bin]` array that is made one ear at a time, so that it need not be held whole.
pub struct ByEar<'a> {
    pub(crate) shape: [usize; 3],
    pub(crate) ears: Box<dyn Iterator<Item = Array2<f32>> + Send + 'a>,
}

impl ByEar<'_> {
    /// The whole array.
    pub fn stacked(self) -> Array3<f32> {
        let mut all = Array3::zeros(self.shape);
        all.outer_iter_mut().zip(self.ears).for_each(|(mut slot, ear)| slot.assign(&ear));
        all
    }
}

impl Features {
    /// Every ear's scaled magnitudes in a band, in dB.
    pub fn magnitude_db(&self, band: Band) -> Ears {
        let (labs, people) = self.each_ear().map(|(member, _)| (member.lab, member.person)).unzip();
        Ears { values: self.magnitudes_by_ear(band).stacked(), labs, people }
    }

    pub(crate) fn magnitudes_by_ear(&self, band: Band) -> ByEar<'_> {
        let bins = band.bins(&self.ground.frequencies_hz());
        let shape = [self.each_ear().count(), self.ground.directions.len(), bins.len()];
        let ears =
            self.each_ear().zip(self.ear_gains_db()).map(move |((member, side), gain_db)| {
                let both = &self.harmonised(member).levels.magnitude_db;
                &both.slice(s![side as usize, .., bins.clone()]) + gain_db as f32
            });
        ByEar { shape, ears: Box::new(ears) }
    }

    /// Every ear's scaled minimum-phase responses, if they were [kept](crate::Keep).
    pub fn responses(&self) -> Option<Ears> {
        let kept = self
            .members()
            .iter()
            .map(|member| Some(self.harmonised(member).responses.as_ref()?.view()));
        let mut ears = self.ears(kept.collect::<Option<_>>()?);
        for (mut ear, gain_db) in ears.values.outer_iter_mut().zip(self.ear_gains_db()) {
            ear *= db_to_amplitude(gain_db) as f32;
        }
        Some(ears)
    }

    /// Every subject's ear pairs, if they were [kept](crate::Keep).
    pub fn pairs(&self) -> Option<Pairs> {
        let (subjects, directions) = (self.members().len(), self.ground.directions.len());
        let mut pairs = Pairs {
            responses: Array4::zeros((subjects, directions, 2, self.ground.taps)),
            itd_s: self.itd_s()?,
        };
        let gains_db = self.ear_gains_db().step_by(self.sides.len());
        for (index, (member, gain_db)) in self.members().iter().zip(gains_db).enumerate() {
            let responses = self.harmonised(member).pairs.as_ref()?;
            let scaled = responses * db_to_amplitude(gain_db) as f32;
            pairs.responses.index_axis_mut(Axis(0), index).assign(&scaled.permuted_axes([1, 0, 2]));
        }
        Some(pairs)
    }

    /// `[subject, direction]`, as in [`Pairs`]. A grid always has it, and other grounds with the pairs.
    pub fn itd_s(&self) -> Option<Array2<f64>> {
        let all = self.members().iter().flat_map(|member| &self.harmonised(member).levels.itd_s);
        Array2::from_shape_vec(
            (self.members().len(), self.ground.directions.len()),
            all.copied().collect(),
        )
        .ok()
    }

    /// `[ear, direction]`: false where the value is a guess, far from any measurement.
    pub fn covered(&self) -> Array2<bool> {
        let ears = Vec::from_iter(
            self.each_ear()
                .map(|(member, side)| self.harmonised(member).levels.covered.row(side as usize)),
        );
        Array2::from_shape_fn((ears.len(), self.ground.directions.len()), |(ear, at)| ears[ear][at])
    }

    /// What an equaliser took out of every ear in a band, if one did.
    pub fn removed(&self, band: Band) -> Option<Removed> {
        let bins = band.bins(&self.ground.frequencies_hz());
        let all: Vec<_> = self
            .members()
            .iter()
            .map(|one| self.harmonised(one).removed.as_ref())
            .collect::<Option<_>>()?;
        let ctfs = all.iter().map(|own| own.ctf_db.slice(s![.., NewAxis, bins.clone()]));
        let remainders = all.iter().map(|own| own.remainder_db.slice(s![.., .., bins.clone()]));
        let ctf_db = self.ears(ctfs.collect()).values.sum_axis(Axis(1));
        let target_id = all.first()?.target_id.clone();
        Some(Removed { target_id, ctf_db, remainder_db: self.ears(remainders.collect()).values })
    }

    /// Stacks the ears in use, from one `[side, direction, value]` array for each member.
    pub(crate) fn ears(&self, by_member: Vec<ArrayView3<f32>>) -> Ears {
        let (_, directions, width) = by_member.first().map(ArrayView3::dim).unwrap_or_default();
        let mut values = Array3::zeros((by_member.len() * self.sides.len(), directions, width));
        let sides =
            by_member.iter().flat_map(|both| self.sides.iter().map(move |&side| (both, side)));
        for (mut ear, (both, side)) in values.outer_iter_mut().zip(sides) {
            ear.assign(&both.index_axis(Axis(0), side as usize));
        }
        let (labs, people) = self.each_ear().map(|(member, _)| (member.lab, member.person)).unzip();
        Ears { values, labs, people }
    }

    /// What takes each ear from the level that it is kept at to that of the scaling.
    pub(crate) fn ear_gains_db(&self) -> impl Iterator<Item = f64> {
        let lab_level = |lab| {
            median(self.members_of(lab).flat_map(|member| self.harmonised(member).loudest_rms))
        };
        let lab_levels: Vec<_> = (0..self.labs().len()).map(lab_level).collect();
        self.each_ear().map(move |(member, _)| match (self.scaling, lab_levels[member.lab]) {
            (Scaling::PerLab, Some(lab_rms)) => {
                let [left, right] = self.harmonised(member).loudest_rms;
                amplitude_to_db(left.max(right) / lab_rms)
            }
            _ => 0.0,
        })
    }
}
