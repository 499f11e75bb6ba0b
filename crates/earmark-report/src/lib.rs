#![doc = include_str!("../README.md")]

mod analyses;
mod audit;
mod before_after;
mod caveat;
mod chart;
mod equalisation;
mod error;
mod info;
mod json;
mod labs;
mod merging;
mod output;
mod page;
mod paper;
mod redraw;
mod results;
mod sections;
mod store;
mod table;
mod text;
mod upgrade;

pub use analyses::*;
pub use caveat::{Caveat, CaveatKind};
pub use earmark_classify::{Doubt, Estimate, FoldScore, Verdict};
pub use earmark_features::{Scaling, cohort::Note};
pub use earmark_sofa::Direction;
pub use equalisation::*;
pub use error::Error;
pub use info::{FileInfo, HrtfInfo, SideCues};
pub use labs::*;
pub use merging::{Gain, LabMerging, Merging, MergingScore, Task, Training};
pub use paper::*;
pub use redraw::redraw;
pub use results::*;
pub use text::rounded;
