#![doc = include_str!("../README.md")]

mod analysis_grid;
mod anchors;
mod corpus;
mod correction;
mod coverage;
mod equaliser;
mod error;
mod expected;
mod fit;
mod format_1;
mod knots;
mod lab;
mod matrix;
mod method;
mod residuals;
mod sample;
mod shrink;
mod spectra;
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
pub use tuning::Tuning;
pub use {earmark_cohort as cohort, earmark_features as features, earmark_sofa as sofa, ndarray};
