#![doc = include_str!("../README.md")]

mod analyses;
mod audit;
mod before_after;
mod chart;
mod equalisation;
mod error;
mod info;
mod json;
mod labs;
mod luck;
mod output;
mod page;
mod paper;
mod results;
mod sections;
mod store;
mod table;
mod text;
mod verdict;

pub use analyses::*;
pub use equalisation::*;
pub use error::Error;
pub use info::{FileInfo, HrtfInfo, SideCues};
pub use labs::*;
pub use paper::*;
pub use results::*;
