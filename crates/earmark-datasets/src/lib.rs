#![doc = include_str!("../README.md")]

mod dataset;
#[cfg(feature = "download")]
pub mod download;
mod pattern;
mod published;
mod recognised;
mod registry;
mod rule;
mod subject;

pub use dataset::{Dataset, PAPER_PEOPLE, PaperRow, RateCorrection, Variant};
pub use published::Published;
pub use recognised::{Recognised, Role};
pub use registry::{Registry, RegistryError};
pub use rule::Rule;
pub use subject::{SubjectId, Subjects};
