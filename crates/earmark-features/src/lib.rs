#![doc = include_str!("../README.md")]

mod diffuse_field;
mod draw;
mod ears;
mod equalised;
mod error;
#[cfg(feature = "export")]
mod export;
mod features;
mod finding;
mod folder;
mod ground;
mod harmonise;
mod head;
mod lab;
mod lookalikes;
mod matrices;
mod outliers;
mod progress;
mod read;
mod screen;
mod search;
mod shared_directions;
mod shell;
mod subject;
#[cfg(test)]
mod tests;
mod timing;
mod widen;

pub use diffuse_field::{DIFFUSE_FIELD_SPAN_DB, by_area};
pub use draw::Draw;
pub use ears::{Band, Ears, Rows, Side};
pub use equalised::Equalised;
pub use error::{BadFile, Error};
#[cfg(feature = "export")]
pub use export::{Export, training_subjects};
pub use features::{Features, Member};
pub use finding::{Fault, Finding, Flaw, Hole};
pub use folder::{Folder, lab_folders};
pub use ground::{CommonGround, Directions, Wishes, paper_directions};
pub use harmonise::{Harmonising, Keep};
pub use head::Head;
pub use lab::{Lab, Note};
pub use matrices::{Pairs, Scaling};
pub use progress::Progress;
pub use screen::{Screened, Signature, check_holes};
pub use subject::{Intake, Origin, Subject};
pub use timing::Timing;
pub use {earmark_datasets as datasets, earmark_sofa as sofa, ndarray};
