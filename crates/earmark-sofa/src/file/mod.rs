//! Reading and writing SOFA files.

mod atomic;
mod attributes;
mod chunks;
mod convention;
mod dates;
mod elevations;
mod error;
mod finding;
mod hdf;
mod header;
pub mod limits;
mod model;
mod origin;
mod pose;
mod read;
#[cfg(feature = "netcdf")]
mod reference;
#[cfg(test)]
mod tests;
mod write;

pub use atomic::write_atomically;
pub use attributes::Attributes;
pub use convention::DataType;
pub use error::{Error, Problem};
pub use finding::Finding;
pub use header::Header;
pub use model::{Sofa, Variable};
pub use read::{Data, SofaFile};
#[cfg(feature = "netcdf")]
pub use reference::read_with_netcdf;
