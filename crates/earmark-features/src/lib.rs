#![doc = include_str!("../README.md")]

mod ears;
#[cfg(feature = "export")]
mod export;
mod features;
mod ground;
mod harmonise;
mod matrices;
mod minimum_phase;
mod regrid;
#[cfg(test)]
mod tests;
mod timing;

pub use earmark_cohort::{
    Draw, Error, Finding, Flaw, Folder, Intake, Lab, Member, Progress, Subject, lab_folders,
};
pub use earmark_dsp::Band;
pub use ears::{Ears, Rows, Side};
#[cfg(feature = "export")]
pub use export::{Export, Values, training_subjects};
pub use features::{Features, Harmonised, Removed};
pub use ground::{CommonGround, Directions, MOST_GRID_DIRECTIONS, Wishes};
pub use harmonise::Harmonising;
pub use matrices::{ByEar, Pairs, Scaling};
pub use minimum_phase::Keep;
pub use timing::Timing;
pub use {earmark_cohort as cohort, earmark_cohort::datasets, earmark_sofa as sofa, ndarray};
