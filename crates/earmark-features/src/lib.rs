#![doc = include_str!("../README.md")]

mod ears;
mod equalised;
mod error;
mod export;
mod features;
mod finding;
mod folder;
mod ground;
mod harmonise;
mod lab;
mod lookalikes;
mod periodic;
mod progress;
mod recording;
mod shared_directions;
mod shell;
mod subject;
#[cfg(test)]
mod tests;
mod timing;
mod traits;
mod widen;

pub use ears::{Band, Ears, Rows, Side};
pub use equalised::Equalised;
pub use error::{BadFile, Error};
pub use export::{Export, training_subjects};
pub use features::{Draw, Features, Member, Pairs, Scaling};
pub use finding::{Finding, Flaw};
pub use folder::Folder;
pub use ground::{CommonGround, Directions, Wishes, paper_directions};
pub use harmonise::{Harmonising, Keep};
pub use lab::{Lab, Note};
pub use progress::Progress;
pub use recording::Recording;
pub use subject::{Intake, Origin, Subject};
pub use timing::Timing;
pub use traits::{DIFFUSE_FIELD_SPAN_DB, by_area};
