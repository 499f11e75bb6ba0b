//! Whether a model that was read has every size and value that applying can rely on.

use earmark_sofa::limits;

use super::layout::{Layout, SCALES};
use super::{SphereLab, SphereModel};
use crate::store::{are_angles, has_shape};

impl SphereModel {
    pub fn is_valid(&self, setups: usize) -> bool {
        let Layout { angles, rate_hz, taps, personal, anchors, modes, smoothing } = &self.layout;
        let (count, bins, own) = (angles.len(), self.layout.bins(), personal.len());
        let is_lab = |SphereLab { offset_db, mean_db, ctf_db, texture }: &SphereLab| {
            has_shape(offset_db, &[2, count, own])
                && has_shape(mean_db, &[2, count, bins])
                && has_shape(ctf_db, &[bins])
                && has_shape(&texture.by_direction, &[count, own])
                && has_shape(&texture.by_scale, &[SCALES, own])
                && has_shape(&texture.sharpening, &[own, own])
        };
        let shapes = [[1, count.saturating_mul(own)], [SCALES, own], [2, own]];
        are_angles(angles)
            && limits::RATE_HZ.contains(rate_hz)
            && (8..=8_192).contains(taps)
            && own > 1
            && personal.end <= bins
            && anchors.iter().max().is_some_and(|&last| last < count)
            && modes.len() == SCALES - 1
            && modes.iter().all(|modes| has_shape(modes, &[modes.nrows(), count]))
            && has_shape(smoothing, &[own, own])
            && [&self.target_db, &self.measured_db]
                .iter()
                .all(|mean| has_shape(mean, &[count, bins]))
            && self.priors.len() == SCALES
            && self.priors.as_flattened().iter().all(|prior| prior.is_valid(own))
            && self.references.len() == shapes.len()
            && (self.references.iter().zip(shapes)).all(|(own, shape)| {
                has_shape(&own.middle, &shape) && has_shape(&own.variance, &shape[..1])
            })
            && self.labs.len() == setups
            && self.labs.iter().all(is_lab)
            && self.leader.is_none_or(|lab| lab < setups)
            && self.radius_m.is_finite()
    }
}
