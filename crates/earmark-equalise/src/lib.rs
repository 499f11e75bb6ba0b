#![doc = include_str!("../README.md")]

mod analysis_grid;
mod anchors;
mod arrays;
mod corpus;
mod correction;
mod coverage;
mod equaliser;
mod error;
mod expected;
mod fit;
mod format_1;
mod lab;
mod learnt;
mod matrix;
mod method;
mod residuals;
mod sample;
mod setup;
mod shrink;
mod spectra;
mod sphere;
mod store;
mod synthesis;
mod target;
#[cfg(test)]
mod tests;
mod tuning;
mod written;

pub use corpus::{Corpus, Measuring};
pub use equaliser::Equaliser;
pub use error::Error;
pub use lab::{LabEqualiser, LabOffset};
pub use method::Method;
pub use sample::LEAST_PEOPLE;
pub use setup::Setup;
pub use sphere::{Ear, EqualisedEar, Inverse, Params};
pub use tuning::Tuning;
pub use {earmark_cohort as cohort, earmark_features as features, earmark_sofa as sofa, ndarray};
