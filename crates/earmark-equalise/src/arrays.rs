//! From labs to equalised features, with no files between.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};

use earmark_cohort::{Equalised, Flaw, Progress};
use earmark_features::{Features, Keep};

use crate::{Equaliser, Error};

impl Equaliser {
    /// The same subjects on the same ground, from their equalised heads. Those whom it was fitted on
    /// are marked. Features on its own grid should go to [`Self::transform`], which has an inverse.
    pub fn transform_heads(
        &self,
        features: &Features,
        keep: Keep,
        progress: &dyn Progress,
    ) -> Result<Features, Error> {
        let (labs, fitted) = (self.for_labs_of(features)?, Mutex::new(HashSet::new()));
        let equalised =
            features.ground().features_through(features, keep, progress, |member, head| {
                let lab = labs[member.lab].as_ref().ok_or(Flaw::NotEqualised)?;
                if lab.mark(&member.subject, head, &member.signature)? == Equalised::FittedOn {
                    fitted.lock().unwrap_or_else(PoisonError::into_inner).insert(member.person);
                }
                lab.equalise_head(head).map(Cow::Owned)
            })?;
        Ok(equalised.marking_fitted(&fitted.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }
}
