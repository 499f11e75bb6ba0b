//! Carrying ears on the grid from a lab to the target, and back into any lab.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use earmark_cohort::{Equalised, Flaw, Member, Progress};
use earmark_features::{CommonGround, Directions, Features, Removed, Side, Wishes};
use earmark_head::{Head, Levels, Regridding};
use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis, s, stack};

use super::layout::Filling;
use super::{SphereLab, SphereModel};
use crate::matrix::inverse;
use crate::setup::{Fitted, Setup};
use crate::{Equaliser, Error, LabEqualiser};

/// Towards 0 Hz a person's deviation fades to this share of that in the first personal bin.
const LEAST_FADE: f32 = 0.3;

/// One ear's levels on an equaliser's grid.
#[derive(Clone, Copy, Debug)]
pub struct Ear<'a> {
    /// `[direction, bin]`, the right ear mirrored.
    pub magnitude_db: ArrayView2<'a, f32>,
    /// The first of its bins among the equaliser's. They must span 750 Hz to 18 kHz.
    pub first_bin: usize,
    /// Which ear it is.
    pub side: Side,
}

/// An equalised ear, and what was taken out of it.
#[derive(Clone, Debug, PartialEq)]
pub struct EqualisedEar {
    /// `[direction, bin]`.
    pub magnitude_db: Array2<f32>,
    /// Its common transfer function.
    pub ctf_db: Array1<f32>,
    /// `[direction, bin]`: all else that an exact inverse needs.
    pub remainder_db: Array2<f32>,
}

/// What an inverse adds to an equalised ear. Without them it gives the lab's mean CTF and the fine
/// structure of its mean, as suits a model's prediction.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inverse<'a> {
    /// The ear's own CTF, at its bins.
    pub ctf_db: Option<ArrayView1<'a, f32>>,
    /// The ear's own remainder.
    pub remainder_db: Option<ArrayView2<'a, f32>>,
    /// The lab that those are from, if it is another. Its mean CTF is then exchanged for this lab's.
    pub from: Option<&'a LabEqualiser<'a>>,
}

/// One lab's part of a model, ready for use.
#[derive(Debug)]
pub(crate) struct Carrier<'a> {
    pub model: &'a SphereModel,
    pub lab: &'a SphereLab,
    pub regridding: Regridding,
    /// The inverse of the lab's sharpening.
    blurring: Array2<f32>,
    leader: Option<Box<Self>>,
    /// The last two, as a lab's ears mostly cover the same.
    fillings: Mutex<Vec<Arc<Filling>>>,
}

impl<'a> Carrier<'a> {
    pub fn new(model: &'a SphereModel, lab: usize) -> Result<Self, Error> {
        let alone = |lab: usize| -> Result<Self, Error> {
            let (layout, lab) = (&model.layout, &model.labs[lab]);
            let regridding = Regridding::new(&layout.directions(), layout.rate_hz, layout.taps);
            let blurring = inverse(&lab.texture.sharpening).ok_or(Error::Damaged)?;
            Ok(Self { model, lab, regridding, blurring, leader: None, fillings: Mutex::default() })
        };
        Ok(Self { leader: model.leader.map(alone).transpose()?.map(Box::new), ..alone(lab)? })
    }

    /// A head on the grid. One that is much sparser than its lab's takes the lab's mean as its prior.
    pub fn levels(&self, head: &Head, setup: &Setup) -> Levels {
        self.regridding
            .with_prior(head, setup.is_much_denser_than(&head.grid()).then_some(&self.lab.mean_db))
    }

    /// Both ears carried to the target, and what is taken out of them.
    pub fn both_ears(&self, levels: &Levels) -> (Levels, Removed) {
        let [left, right] = Side::BOTH.map(|side| {
            let ear = Ear {
                magnitude_db: levels.magnitude_db.index_axis(Axis(0), side as usize),
                first_bin: 0,
                side,
            };
            self.forward(ear, Some(levels.covered.row(side as usize)))
        });
        let removed = Removed {
            target_id: String::new(),
            ctf_db: stack![Axis(0), left.ctf_db, right.ctf_db],
            remainder_db: stack![Axis(0), left.remainder_db, right.remainder_db],
        };
        let (covered, itd_s) = (levels.covered.clone(), levels.itd_s.clone());
        (
            Levels {
                magnitude_db: stack![Axis(0), left.magnitude_db, right.magnitude_db],
                covered,
                itd_s,
            },
            removed,
        )
    }

    fn forward(&self, ear: Ear, covered: Option<ArrayView1<bool>>) -> EqualisedEar {
        let (layout, (bins, personal)) = (&self.model.layout, self.bins(&ear));
        let mean_db = self.lab.mean_db.slice(s![ear.side as usize, .., bins.clone()]);
        let filling = covered
            .filter(|covered| covered.iter().any(|is| !is))
            .map(|covered| self.filling(covered));
        let filled_db = |bins: Range<usize>| {
            let [own_db, mean_db] = [ear.magnitude_db.view(), mean_db.view()]
                .map(|all| all.slice_move(s![.., bins.clone()]));
            filling.as_ref().map_or_else(
                || own_db.to_owned(),
                |filling| filling.fill(&own_db - &mean_db) + mean_db,
            )
        };
        // The personal bins are filled alone, so that the result is the same in any wider band.
        let (smoothed_db, _) = layout.smoothed_dtf(filled_db(personal).view());
        let residuals = smoothed_db
            - self.model.target_db.slice(s![.., layout.personal.clone()])
            - self.lab.offset_db.index_axis(Axis(0), ear.side as usize);
        let textured = self.lab.texture.apply(layout, residuals.view());

        let ctf_db = layout.ctf_db(filled_db(0..bins.len()).view());
        let remainder_db = &ear.magnitude_db - &ctf_db - mean_db - self.widened(residuals, &bins);
        let magnitude_db = match &self.leader {
            None => self.widened(textured, &bins) + self.model.target_db.slice(s![.., bins]),
            Some(leader) => leader.dtf(textured, &ear) + leader.lab.ctf_db.slice(s![bins]),
        };
        EqualisedEar { magnitude_db, ctf_db, remainder_db }
    }

    /// An equalised ear's DTF in this lab, but for its remainder.
    fn backward(&self, ear: Ear) -> Array2<f32> {
        let (layout, (_, personal)) = (&self.model.layout, self.bins(&ear));
        let own_db = ear.magnitude_db.slice(s![.., personal]);
        let textured = match &self.leader {
            None => &own_db - &self.model.target_db.slice(s![.., layout.personal.clone()]),
            Some(leader) => {
                let mean_db =
                    leader.lab.mean_db.slice(s![ear.side as usize, .., layout.personal.clone()]);
                let residuals =
                    &own_db - &mean_db - leader.lab.ctf_db.slice(s![layout.personal.clone()]);
                leader.lab.texture.apply(layout, residuals.view())
            }
        };
        self.dtf(textured, &ear)
    }

    /// The DTF in this lab of residuals that have the target's texture.
    fn dtf(&self, textured: Array2<f32>, ear: &Ear) -> Array2<f32> {
        let (texture, (bins, _)) = (&self.lab.texture, self.bins(ear));
        let residuals = self
            .model
            .layout
            .scaled(textured.view(), &texture.by_scale.recip())
            .dot(&self.blurring)
            / &texture.by_direction;
        self.widened(residuals, &bins) + self.lab.mean_db.slice(s![ear.side as usize, .., bins])
    }

    /// An ear's bins among the equaliser's, and the personal ones among its own.
    fn bins(&self, ear: &Ear) -> (Range<usize>, Range<usize>) {
        let (first, personal) = (ear.first_bin, &self.model.layout.personal);
        (first..first + ear.magnitude_db.ncols(), personal.start - first..personal.end - first)
    }

    /// Residuals in the personal bins, continued to either side by fading copies of the outermost.
    fn widened(&self, residuals: Array2<f32>, bins: &Range<usize>) -> Array2<f32> {
        let Range { start, end } = self.model.layout.personal;
        let share = |bin: usize| match bin.checked_sub(end) {
            Some(beyond) => 0.8_f32.powi(beyond as i32 + 1),
            None => (bin as f32 / start.max(1) as f32).min(1.0),
        };
        let columns = Vec::from_iter(
            bins.clone().map(|bin| (bin.clamp(start, end - 1) - start, share(bin).max(LEAST_FADE))),
        );
        Array2::from_shape_fn((residuals.nrows(), bins.len()), |(at, bin)| {
            residuals[[at, columns[bin].0]] * columns[bin].1
        })
    }

    fn filling(&self, covered: ArrayView1<bool>) -> Arc<Filling> {
        let mut fillings = self.fillings.lock().unwrap_or_else(PoisonError::into_inner);
        let found = fillings.iter().find(|filling| filling.covered == covered).cloned();
        found.unwrap_or_else(|| {
            fillings.truncate(1);
            fillings.insert(0, self.model.layout.filling(covered).into());
            fillings[0].clone()
        })
    }
}

impl LabEqualiser<'_> {
    /// Equalises one ear, such as a model's prediction for this lab. Where `covered` is false, its
    /// levels are guesses and do not count.
    pub fn transform_ear(
        &self,
        ear: Ear,
        covered: Option<ArrayView1<bool>>,
    ) -> Result<EqualisedEar, Error> {
        if covered.is_some_and(|mask| {
            mask.len() != ear.magnitude_db.nrows() || !mask.iter().any(|&is| is)
        }) {
            return Err(Error::Shape(
                "a mask with an entry for each direction, and one of them true".into(),
            ));
        }
        Ok(self.carrier_for(&ear)?.forward(ear, covered))
    }

    /// Carries an equalised ear into this lab's own domain. With its own CTF and remainder from this
    /// lab, that is exactly the ear that was equalised.
    pub fn inverse_ear(
        &self,
        ear: Ear,
        Inverse { ctf_db, remainder_db, from }: Inverse,
    ) -> Result<Array2<f32>, Error> {
        let carrier = self.carrier_for(&ear)?;
        let (shape, (bins, _)) = (ear.magnitude_db.dim(), carrier.bins(&ear));
        if ctf_db.is_some_and(|own| own.len() != shape.1)
            || remainder_db.is_some_and(|own| own.dim() != shape)
        {
            return Err(Error::Shape("a CTF and a remainder of the ear's own size".into()));
        }
        let mut levels_db = carrier.backward(ear) + carrier.lab.ctf_db.slice(s![bins.clone()]);
        if let Some(ctf_db) = ctf_db {
            levels_db +=
                &(&ctf_db - &from.unwrap_or(self).carrier_for(&ear)?.lab.ctf_db.slice(s![bins]));
        }
        Ok(remainder_db.into_iter().fold(levels_db, |sum, remainder_db| sum + remainder_db))
    }

    fn carrier_for(&self, ear: &Ear) -> Result<&Carrier<'_>, Error> {
        let carrier = self.carrier.as_ref().ok_or(Error::NoGrid)?;
        let (layout, (directions, bins)) = (&carrier.model.layout, ear.magnitude_db.dim());
        let (count, personal, end) =
            (layout.angles.len(), &layout.personal, ear.first_bin.saturating_add(bins));
        if directions != count
            || ear.first_bin > personal.start
            || !(personal.end..=layout.bins()).contains(&end)
        {
            let (first, last) = (personal.start, personal.end - 1);
            return Err(Error::Shape(format!(
                "{count} directions and at least the bins {first} to {last} of {}, but found {directions} directions and {bins} bins from {}",
                layout.bins(),
                ear.first_bin
            )));
        }
        match ear.magnitude_db.iter().find(|db| db.is_nan() || db.abs() > 300.0) {
            Some(found) => Err(Error::Shape(format!("levels within ±300 dB, but found {found}"))),
            None => Ok(carrier),
        }
    }
}

impl Equaliser {
    /// What features must be harmonised to for it; `None` if it has no grid.
    pub fn wishes(&self) -> Option<Wishes> {
        let layout = &self.sphere.as_ref()?.layout;
        let directions = Directions::Grid(layout.directions());
        Some(Wishes {
            rate_hz: Some(layout.rate_hz),
            taps: Some(layout.taps),
            directions,
            ..Wishes::default()
        })
    }

    pub(crate) fn check_ground(&self, ground: &CommonGround) -> Result<(), Error> {
        let layout = &self.sphere.as_ref().ok_or(Error::NoGrid)?.layout;
        let (own, count) = (layout.directions(), layout.angles.len());
        let is_same = (ground.rate_hz, ground.taps, ground.directions.len())
            == (layout.rate_hz, layout.taps, count)
            && own.iter().zip(&ground.directions).all(|(a, b)| a.angle_deg(*b) < 1e-3);
        let expected = || {
            format!(
                "features on the equaliser's own {count} directions, with {} taps at {} Hz; take the grid from it",
                layout.taps, layout.rate_hz
            )
        };
        if is_same { Ok(()) } else { Err(Error::Shape(expected())) }
    }

    /// Equalises features that are on its grid, and marks the people that it was fitted on. What it
    /// takes out is [kept beside](Features::removed) the levels.
    pub fn transform(
        &self,
        features: &Features,
        progress: &dyn Progress,
    ) -> Result<Features, Error> {
        self.check_ground(features.ground())?;
        let (labs, fitted) = (self.for_labs_of(features)?, Mutex::new(HashSet::new()));
        let equalised = features.map_levels("Equalising", progress, |member, own| {
            let Member { subject, signature, .. } = member;
            let lab = labs[member.lab]
                .as_ref()
                .filter(|_| own.removed.is_none())
                .ok_or(Flaw::Equalised)?;
            if lab.recognise(
                subject,
                &subject.grid,
                signature,
                &Fitted::of_id(subject, signature),
            )? == Equalised::FittedOn
            {
                fitted.lock().unwrap_or_else(PoisonError::into_inner).insert(member.person);
            }
            let (carrier, setup) = lab.carrier.as_ref().zip(lab.setup).ok_or(Flaw::Overflow)?;
            let with_prior = match features.ground().is_interpolated
                && setup.is_much_denser_than(&subject.grid)
            {
                true => {
                    Some(features.ground().scaled(carrier.levels(&*member.head()?, setup)).levels)
                }
                false => None,
            };
            let (levels, removed) = carrier.both_ears(with_prior.as_ref().unwrap_or(&own.levels));
            Ok((levels, Some(Removed { target_id: self.target_id.clone(), ..removed })))
        })?;
        Ok(equalised.marking_fitted(&fitted.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Carries features that it has equalised back into their own labs, or all into the lab `into`.
    pub fn inverse_transform(
        &self,
        features: &Features,
        into: Option<&str>,
        progress: &dyn Progress,
    ) -> Result<Features, Error> {
        self.check_ground(features.ground())?;
        let (labs, into) =
            (self.for_labs_of(features)?, into.map(|name| self.for_lab(name)).transpose()?);
        let mut removed =
            features.members().iter().filter_map(|one| features.harmonised(one).removed.as_ref());
        if removed.any(|own| own.target_id != self.target_id) {
            return Err(Error::Shape(
                "data that this equaliser has equalised, and not another".into(),
            ));
        }
        Ok(features.map_levels("Carrying back", progress, |member, own| {
            let (from, removed) =
                labs[member.lab].as_ref().zip(own.removed.as_ref()).ok_or(Flaw::NotEqualised)?;
            let mut magnitude_db = Array3::zeros(own.levels.magnitude_db.dim());
            for (index, side) in Side::BOTH.into_iter().enumerate() {
                let ear = Ear {
                    magnitude_db: own.levels.magnitude_db.index_axis(Axis(0), index),
                    first_bin: 0,
                    side,
                };
                let (ctf_db, remainder_db) = (
                    Some(removed.ctf_db.row(index)),
                    Some(removed.remainder_db.index_axis(Axis(0), index)),
                );
                let back = into
                    .as_ref()
                    .unwrap_or(from)
                    .inverse_ear(ear, Inverse { ctf_db, remainder_db, from: Some(from) });
                magnitude_db
                    .index_axis_mut(Axis(0), index)
                    .assign(&back.map_err(|_| Flaw::Overflow)?);
            }
            Ok((
                Levels {
                    magnitude_db,
                    covered: own.levels.covered.clone(),
                    itd_s: own.levels.itd_s.clone(),
                },
                None,
            ))
        })?)
    }
}
