//! Attributes and numeric variables out of an HDF5 file, within the limits.

use rust_hdf5::{DatatypeMessage, H5Attribute, H5Dataset, H5File, StorageLayout};

use super::attributes;
use crate::{Attributes, Problem, limits};

/// A numeric variable whose declared size has been checked.
pub(crate) struct Stored {
    pub name: &'static str,
    pub dataset: H5Dataset,
    pub shape: Vec<usize>,
}

impl Stored {
    /// `None` if the file has no such variable. The listing holds only the file's own objects, so a
    /// link to another file, which opening it by name would follow, counts as none.
    pub fn find(file: &H5File, name: &'static str) -> Result<Option<Self>, Problem> {
        if !file.dataset_names().map_err(Problem::damaged)?.iter().any(|found| found == name) {
            return Ok(None);
        }
        let dataset = file.dataset(name).map_err(Problem::damaged)?;
        let is_virtual = matches!(dataset.storage_layout(), Ok(StorageLayout::Virtual));
        if is_virtual || !dataset.external_files().map_err(Problem::damaged)?.is_empty() {
            return Err(Problem::variable(name, "stored in this file", "a link to other files"));
        }
        let shape = dataset.shape().map_err(Problem::damaged)?;
        limits::check_values(name, &shape, &dataset.chunk_dims().unwrap_or_default())?;
        let shape = shape.into_iter().map(|side| side as usize).collect();
        Ok(Some(Self { name, dataset, shape }))
    }

    pub fn require(file: &H5File, name: &'static str) -> Result<Self, Problem> {
        Self::find(file, name)?.ok_or_else(|| Problem::variable(name, "present", "missing"))
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The error for a shape other than the `expected` one.
    pub fn misshapen(&self, expected: impl ToString) -> Problem {
        let sides: Vec<_> = self.shape.iter().map(usize::to_string).collect();
        Problem::variable(self.name, expected, format!("of size {}", sides.join("×")))
    }

    /// All values, in row-major order.
    pub fn values(&self) -> Result<Vec<f64>, Problem> {
        let values = match self.dataset.datatype().map_err(Problem::damaged)? {
            DatatypeMessage::FloatingPoint { .. } => self.dataset.read_numeric_as::<f64>(),
            DatatypeMessage::FixedPoint { .. } => (self.dataset.read_numeric_as::<i64>())
                .map(|whole| whole.into_iter().map(|value| value as f64).collect()),
            _ => return Err(Problem::variable(self.name, "numbers", "not numeric")),
        };
        let values = values.map_err(Problem::damaged)?;
        if values.len() == self.len() { Ok(values) } else { Err(self.misshapen("filled")) }
    }

    /// A text attribute in lower case; empty if there is none.
    pub fn describing(&self, attribute: &str) -> String {
        self.dataset.attr(attribute).ok().and_then(text).unwrap_or_default().to_lowercase()
    }
}

/// The file's own attributes, as text. Descriptive text never stops a read, so an attribute that
/// cannot be read is passed over.
pub(crate) fn attributes(file: &H5File) -> Attributes {
    let stored = (file.attr_names().unwrap_or_default().into_iter())
        .filter(|name| !name.starts_with('_')) // netCDF's own bookkeeping
        .filter_map(|name| Some((name.clone(), text(file.attr(&name).ok()?)?)));
    attributes::joined(stored.collect())
}

fn text(attribute: H5Attribute) -> Option<String> {
    let parts = attribute.read_strings_lossy().ok().or_else(|| {
        Some(attribute.read_numeric_as::<f64>().ok()?.iter().map(f64::to_string).collect())
    })?;
    Some(parts.join("\n").replace('\0', ""))
}
