#![doc = include_str!("../README.md")]

mod apply;
mod assess;
mod audit;
mod budget;
// Public only for the binary and xtask.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod draws;
mod error;
mod experiment;
pub mod explain;
#[cfg(feature = "download")]
mod fetch;
mod info;
mod inventory;
mod merging;
mod output_guard;
mod permutation;
mod reproduce;
mod rows;
mod split;

pub use apply::{Applied, apply};
pub use assess::Assessing;
pub use audit::Auditing;
pub use draws::draw_and_scaling;
pub use earmark_cohort::Kind;
pub use error::Error;
pub use experiment::{Design, samples};
#[cfg(feature = "download")]
pub use fetch::reproduce_downloaded;
pub use info::describe;
pub use merging::Comparing;
pub use output_guard::{Claim, MODEL_FILE, check_apart};
pub use reproduce::{control, reproduce, reproduce_simulated};
pub use rows::{RowAudit, RowAuditing, audit};
pub use split::{folds_in_turn, shuffled_folds};
pub use {
    earmark_classify as classify, earmark_cohort as cohort, earmark_datasets as datasets,
    earmark_dsp as dsp, earmark_equalise as equalise, earmark_features as features,
    earmark_head as head, earmark_hearing as hearing, earmark_report as report,
    earmark_simulate as simulate, earmark_sofa as sofa, linfa, ndarray,
};
