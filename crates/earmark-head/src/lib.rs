#![doc = include_str!("../README.md")]

mod ctf;
mod diffuse_field;
mod head;
mod kriging;
mod levels;
mod measurements;

pub use ctf::Ctf;
pub use diffuse_field::{DIFFUSE_FIELD_SPAN_DB, by_area, coverage};
pub use earmark_sofa::{Direction, Grid, Position};
pub use head::{Error, Head, RATES_HZ, SOUND_ENERGIES};
pub use kriging::Kriging;
pub use levels::{Levels, Regridding};
pub use measurements::Measurements;
pub use ndarray;
