#![doc = include_str!("../README.md")]

mod artefacts;
mod error;
mod filter;
mod folders;
mod lab;
mod person;
mod sampler;
mod ten;

pub use artefacts::{Artefacts, Reflection, Resonance, Side, Window};
pub use earmark_sofa as sofa;
pub use error::Error;
pub use folders::write_labs;
pub use lab::{SIMULATED_MARK, SimulatedLab, rings};
pub use person::Person;
