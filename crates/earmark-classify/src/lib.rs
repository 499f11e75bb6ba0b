#![cfg_attr(feature = "learn", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "learn"), doc = "Scores and verdicts. `learn` adds the classifiers.")]

mod estimate;
#[cfg(feature = "learn")]
mod learn;
mod verdict;

pub use estimate::{Estimate, FoldScore};
#[cfg(feature = "learn")]
pub use learn::*;
pub use verdict::{Doubt, Verdict};
