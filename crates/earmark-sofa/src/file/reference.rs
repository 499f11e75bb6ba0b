//! Reading through libnetcdf, the reference that our own reader and writer are held to.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use ndarray::ArrayD;
use netcdf::types::NcVariableType;
use rust_hdf5::H5File;

use crate::{Error, Problem, Variable, limits};

/// Reads every numeric variable with libnetcdf, and interprets nothing. That library reads one
/// file at a time, however many threads ask.
///
/// An axis whose dimension has no one-letter name is marked `?`. Attributes are not read.
/// A libnetcdf built on HDF5 1.10 can crash on files with superblock 3, so it is not given those.
pub fn read_with_netcdf(path: impl AsRef<Path>) -> Result<BTreeMap<String, Variable>, Error> {
    let path = path.as_ref();
    read(path).map_err(|problem| problem.at(path))
}

pub(crate) fn has_old_hdf5() -> bool {
    let version = hdf5_metno_sys::HDF5_VERSION;
    (version.major, version.minor) < (1, 12)
}

fn read(path: &Path) -> Result<BTreeMap<String, Variable>, Problem> {
    if has_old_hdf5() {
        let file = H5File::options().no_locking().open(path);
        if file.and_then(|file| file.superblock_version()).is_ok_and(|version| version >= 3) {
            let advice = "this file needs a libnetcdf built on HDF5 1.12 or later";
            return Err(io::Error::new(io::ErrorKind::Unsupported, advice).into());
        }
    }
    // libnetcdf would take some paths for web addresses; a canonical one is always a file.
    let file = netcdf::open(path.canonicalize()?).map_err(Problem::damaged)?;
    let is_numeric = |variable: &netcdf::Variable| {
        matches!(variable.vartype(), NcVariableType::Float(_) | NcVariableType::Int(_))
    };
    let numeric = file.variables().filter(is_numeric);
    numeric.map(|stored| Ok((stored.name(), variable(&stored)?))).collect()
}

fn variable(stored: &netcdf::Variable) -> Result<Variable, Problem> {
    let axes = stored.dimensions();
    let shape = Vec::from_iter(axes.iter().map(netcdf::Dimension::len));
    limits::check_values(
        &stored.name(),
        &Vec::from_iter(shape.iter().map(|&side| side as u64)),
        &[],
    )?;
    let values = match shape.contains(&0) {
        true => Vec::new(),
        false => stored.get_values::<f64, _>(..).map_err(Problem::damaged)?,
    };
    let letters: String = axes.iter().map(|axis| axis.name().parse().unwrap_or('?')).collect();
    Ok(Variable::new(&letters, ArrayD::from_shape_vec(shape, values).map_err(Problem::damaged)?))
}
