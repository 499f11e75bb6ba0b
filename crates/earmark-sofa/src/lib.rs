#![cfg_attr(feature = "files", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "files"), doc = "Directions, and their matching. `files` adds SOFA.")]

mod direction;
mod grid;

pub use direction::{Direction, Position, even_directions, symmetric_directions};
pub use grid::Grid;

#[cfg(feature = "files")]
mod file;
#[cfg(feature = "files")]
pub use {file::*, ndarray};
