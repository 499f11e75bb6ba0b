#![doc = include_str!("../README.md")]

mod analysis;
mod anchors;
mod apart;
mod apply;
mod centred;
mod corpus;
mod correction;
mod coverage;
mod equaliser;
mod error;
mod expected;
mod fit;
mod frame;
mod knots;
mod lab;
mod matrix;
mod method;
mod sample;
mod shrink;
mod store;
mod synthesis;
mod target;
#[cfg(test)]
mod tests;

pub use apart::{Claim, MODEL_FILE, check_apart};
pub use apply::Applied;
pub use corpus::{Corpus, Measuring};
pub use equaliser::Equaliser;
pub use error::Error;
pub use lab::{LabEqualiser, LabOffset};
pub use method::Method;
pub use sample::LEAST_PEOPLE;
pub use {earmark_features as features, earmark_sofa as sofa, ndarray};
