#![doc = include_str!("../README.md")]

mod cohort;
mod draw;
mod duplicates;
mod equalised;
mod error;
mod finding;
mod folder;
mod lab;
mod outliers;
mod progress;
mod read;
mod screen;
mod search;
mod shared_directions;
mod shell;
mod subject;

pub use cohort::{Cohort, Member};
pub use draw::Draw;
pub use equalised::Equalised;
pub use error::{BadFile, Error, Kind};
pub use finding::{Fault, Finding, Flaw, Hole, listed};
pub use folder::{Folder, lab_folders};
pub use lab::{Lab, Note};
pub use progress::Progress;
pub use screen::{Screened, Signature, check_holes};
pub use search::{Search, TOLERANCE_DEG, paper_directions};
pub use shared_directions::lacking;
pub use subject::{Intake, Origin, Subject};
pub use {earmark_datasets as datasets, earmark_head as head, earmark_sofa as sofa};
