//! The named arrays of an export.

use std::collections::HashSet;

use earmark_cohort::Origin;
use earmark_dsp::db_to_amplitude;
use ndarray::{Array, Array1, Array2, ArrayD, Dimension, arr0};

use super::Export;
use crate::{ByEar, Error, Member, Removed};

/// The version of the arrays' layout, stored among them as `format`.
const FORMAT: i64 = 2;

/// One array of an export.
#[expect(missing_docs, reason = "each variant is its type")]
pub enum Values<'a> {
    ByEar(ByEar<'a>),
    Single(ArrayD<f32>),
    Double(ArrayD<f64>),
    Whole(ArrayD<i64>),
    Mask(ArrayD<bool>),
    Texts(Vec<String>),
}

impl Values<'_> {
    /// The same with nothing left to make, and so never [`Self::ByEar`].
    pub fn whole(self) -> Values<'static> {
        match self {
            Self::ByEar(ears) => ears.stacked().into(),
            Self::Single(values) => values.into(),
            Self::Double(values) => values.into(),
            Self::Whole(values) => values.into(),
            Self::Mask(values) => values.into(),
            Self::Texts(texts) => Values::Texts(texts),
        }
    }
}

macro_rules! values_from {
    ($($element:ty => $variant:ident),*) => {$(
        impl<D: Dimension> From<Array<$element, D>> for Values<'_> {
            fn from(array: Array<$element, D>) -> Self {
                Self::$variant(array.into_dyn())
            }
        }
    )*};
}
values_from!(f32 => Single, f64 => Double, i64 => Whole, bool => Mask);

impl Export<'_> {
    /// Hands `take` each array and its name. They are made one at a time, as some are large.
    pub fn each_array<E: From<Error>>(
        &self,
        mut take: impl FnMut(&str, Values) -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { features, band, .. } = *self;
        features.require_bins(band)?;
        take("format", arr0(FORMAT).into())?;
        take("magnitude_db", Values::ByEar(features.magnitudes_by_ear(band)))?;
        if self.linear {
            let ByEar { shape, ears } = features.magnitudes_by_ear(band);
            let ears = ears.map(|ear| ear.mapv_into(|db| db_to_amplitude(db.into()) as f32));
            take("magnitude", Values::ByEar(ByEar { shape, ears: Box::new(ears) }))?;
        }
        take("covered", features.covered().into())?;
        if let Some(Removed { ctf_db, remainder_db, .. }) = features.removed(band) {
            take("ctf_db", ctf_db.into())?;
            take("remainder_db", remainder_db.into())?;
        }
        self.labels()?.into_iter().try_for_each(|(name, values)| take(name, values))?;
        if let Some(responses) = features.responses() {
            take("response", responses.values.into())?;
        }
        if let Some(pairs) = features.pairs() {
            take("pair_response", pairs.responses.into())?;
        }
        if let Some(itd_s) = features.itd_s() {
            take("pair_itd_s", itd_s.into())?;
            let first_ears =
                (0..features.each_ear().count() as i64).step_by(features.sides().len());
            take("pair_ear", Array1::from_iter(first_ears).into())?;
        }
        Ok(())
    }

    /// The axes, who each ear is, and the splits.
    fn labels(&self) -> Result<Vec<(&str, Values<'static>)>, Error> {
        let (features, ground, labs) =
            (self.features, self.features.ground(), self.features.labs());
        let ears = Array1::from_iter(features.each_ear().map(|(member, _)| member));
        let texts = |text: &dyn Fn(&Member) -> String| {
            Values::Texts(ears.iter().map(|ear| text(ear)).collect())
        };
        let known = |name: fn(&Origin) -> &String| {
            texts(&|ear| ear.subject.origin.as_ref().map(name).cloned().unwrap_or_default())
        };
        let directions = ndarray::aview1(&ground.directions);
        // Whoever was measured in the held-out lab stays out of training, wherever else they appear.
        let measured: HashSet<_> = ears.iter().map(|member| (member.lab, member.person)).collect();
        let by_lab = |is_in: &dyn Fn(usize, &Member) -> bool| {
            Array2::from_shape_fn((labs.len(), ears.len()), |(lab, ear)| is_in(lab, ears[ear]))
                .into()
        };
        Ok(vec![
            ("frequency_hz", Array1::from(features.frequencies_hz(self.band)).into()),
            ("azimuth_deg", directions.map(|at| at.azimuth_deg()).into()),
            ("elevation_deg", directions.map(|at| at.elevation_deg()).into()),
            ("rate_hz", arr0(ground.rate_hz).into()),
            ("setup", texts(&|ear| labs[ear.lab].name.clone())),
            ("subject", texts(&|ear| ear.subject.name.clone())),
            ("dataset", known(|origin| &origin.dataset)),
            ("subject_id", known(|origin| &origin.subject)),
            (
                "side",
                Values::Texts(features.each_ear().map(|ear| ear.1.name().to_owned()).collect()),
            ),
            ("person", ears.map(|ear| ear.person as i64).into()),
            ("fold", Array1::from(self.ear_folds()?).into()),
            ("fitted_on", ears.map(|ear| ear.was_fitted_on).into()),
            ("held_out_setup", Values::Texts(labs.iter().map(|lab| lab.name.clone()).collect())),
            ("held_out_test", by_lab(&|lab, ear| ear.lab == lab && !ear.was_fitted_on)),
            ("held_out_train", by_lab(&|lab, ear| !measured.contains(&(lab, ear.person)))),
        ])
    }
}
