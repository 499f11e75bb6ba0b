//! The equaliser for the whole sphere, which works on levels on one grid and has an inverse.

mod carry;
mod fit;
mod layout;
mod stored;
mod texture;

use ndarray::{Array1, Array2, Array3};
use serde::{Deserialize, Serialize};

pub(crate) use carry::Carrier;
pub use carry::{Ear, EqualisedEar, Inverse};
pub use fit::Params;

use self::layout::Layout;
use self::texture::{Reference, Texture};
use crate::shrink::Prior;

/// What is learnt on a grid. Arrays of `bin`s have all of them, and the others the personal ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SphereModel {
    pub layout: Layout,
    /// The labs' mean DTF, `[direction, bin]`: smoothed, which is the target, and as measured.
    pub target_db: Array2<f32>,
    pub measured_db: Array2<f32>,
    /// For each spatial scale: of what the ears share, and of how they differ.
    pub priors: Vec<[Prior; 2]>,
    pub references: Vec<Reference>,
    pub labs: Vec<SphereLab>,
    /// The lab into whose domain all are carried, if not into the target's.
    pub leader: Option<usize>,
    /// The distance that written files state.
    pub radius_m: f64,
}

/// What carries one lab to the target, and back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SphereLab {
    /// Its smoothed DTFs less the target, `[ear, direction, personal bin]`.
    pub offset_db: Array3<f32>,
    /// Its mean DTFs as measured, `[ear, direction, bin]`, and its mean CTF.
    pub mean_db: Array3<f32>,
    pub ctf_db: Array1<f32>,
    pub texture: Texture,
}
