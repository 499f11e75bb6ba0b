//! Features as files for other programs, and their folds read back.

mod arrays;
mod csv;
mod npz;
mod split;

pub use arrays::Values;
pub use split::training_subjects;

use crate::{Band, Error, Features};

/// The fold of someone whom an equaliser was fitted on.
const NEVER_TESTED: i64 = -1;

/// What to write of some features.
#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    /// The features.
    pub features: &'a Features,
    /// The bins to write.
    pub band: Band,
    /// Whether to add the magnitudes on a linear scale.
    pub linear: bool,
    /// The fold that tests on each of the features' members, unless they were fitted on.
    pub folds: &'a [usize],
}

impl Export<'_> {
    fn ear_folds(&self) -> Result<Vec<i64>, Error> {
        let (members, sides) = (self.features.members().len(), self.features.sides().len());
        if self.folds.len() != members {
            return Err(Error::setting("number of folds given", self.folds.len(), members));
        }
        let folds = self.folds.iter().zip(self.features.members());
        let folds = folds
            .map(|(&fold, member)| if member.was_fitted_on { NEVER_TESTED } else { fold as i64 });
        Ok(folds.flat_map(|fold| std::iter::repeat_n(fold, sides)).collect())
    }
}
