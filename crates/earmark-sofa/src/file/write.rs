//! Writing a [`Sofa`] as netCDF-4, strictly and atomically.
//!
//! netCDF and libmysofa need four things of the HDF5 beneath: the structures of HDF5 1.8, links
//! tracked in creation order, attributes as fixed-length strings, and a scale on every axis.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use libdeflater::{CompressionLvl, Compressor};
use rust_hdf5::{DatatypeMessage, H5Dataset, H5File, Hdf5Error, LibverBound};

use super::convention::{REQUIRED_ATTRIBUTES, REQUIRED_VARIABLES};
use super::{attributes, dates};
use crate::{Attributes, DataType, Error, Problem, Sofa, Variable, write_atomically};

/// How netCDF marks a dimension that has no values of its own; its length follows.
const BARE_DIMENSION: &str = "This is a netCDF dimension but not a netCDF variable.";
/// Smaller variables are not worth compressing.
const COMPRESSED_FROM_VALUES: usize = 4_096;
/// libmysofa reads only a chunk index of one node, which holds 64 chunks.
const MOST_CHUNKS: usize = 32;

impl Sofa {
    /// Checks the file against its convention, and writes it [atomically](write_atomically).
    ///
    /// An empty `DateCreated` or `DateModified` is written as the present time in UTC, or as that
    /// of the environment variable `SOURCE_DATE_EPOCH`. Dates that are set stay as they are.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let invalid = |why| Problem::Invalid(why).at(path);
        let dimensions = (self.check_required())
            .and_then(|()| self.check_attributes())
            .and_then(|()| self.dimensions())
            .map_err(invalid)?;
        let attributes = dates::filled_in(&self.attributes).map_err(invalid)?;
        write_atomically(path, |draft| {
            self.encode(draft, &attributes, &dimensions).map_err(|error| match error {
                Hdf5Error::Io(error) => error,
                other => io::Error::other(other.to_string()),
            })
        })
    }

    fn check_required(&self) -> Result<(), String> {
        let stated = self.attributes.get("DataType").map_or("", String::as_str);
        let convention = (DataType::ALL.map(DataType::convention).into_iter())
            .find(|convention| convention.data_type == stated)
            .ok_or_else(|| format!("DataType is \"{stated}\", not FIR, TF or SOS"))?;
        let attributes =
            REQUIRED_ATTRIBUTES.iter().map(|(name, _)| name).chain(&["SOFAConventions"]);
        let variables =
            REQUIRED_VARIABLES.iter().chain(convention.data).chain(convention.beside_data);
        let mut missing = (attributes.filter(|&&name| !self.attributes.contains_key(name)))
            .chain(variables.filter(|&&name| !self.variables.contains_key(name)));
        missing.next().map_or(Ok(()), |name| Err(format!("{name} is required and missing")))
    }

    fn check_attributes(&self) -> Result<(), String> {
        for (name, text) in &self.attributes {
            let usable = attributes::usable_name(name, self.variables.keys());
            if usable != *name {
                return Err(format!(
                    "other readers reject the attribute {name:?}; call it {usable:?}"
                ));
            }
            if text.contains('\0') {
                return Err(format!("{name} holds a NUL, where other readers would stop"));
            }
        }
        Ok(())
    }

    /// The length of each dimension, on which all variables must agree.
    fn dimensions(&self) -> Result<BTreeMap<char, usize>, String> {
        let mut lengths = BTreeMap::from([('I', 1), ('C', 3)]);
        for (name, Variable { dimensions, values, .. }) in &self.variables {
            if dimensions.chars().count() != values.ndim() || values.is_empty() {
                return Err(format!("{name} has the shape {:?} for {dimensions}", values.shape()));
            }
            for (letter, &found) in dimensions.chars().zip(values.shape()) {
                let expected = *lengths.entry(letter).or_insert(found);
                if found != expected {
                    return Err(format!("{letter} is {found} in {name}, but {expected} elsewhere"));
                }
            }
        }
        Ok(lengths)
    }

    fn encode(
        &self,
        path: &Path,
        attributes: &Attributes,
        dimensions: &BTreeMap<char, usize>,
    ) -> rust_hdf5::Result<()> {
        let file = H5File::options().no_locking().track_order(true).libver(LibverBound::V18);
        let file = file.create(path)?;
        // A file that is dropped unclosed, or with bytes unwritten, prints its failure, so each
        // step is taken whatever became of the last. The draft is synced before it is moved.
        let filled = self.fill(&file, attributes, dimensions);
        let flushed = file.flush();
        let closed = file.close_no_sync();
        filled.and(flushed).and(closed)
    }

    fn fill(
        &self,
        file: &H5File,
        attributes: &Attributes,
        dimensions: &BTreeMap<char, usize>,
    ) -> rust_hdf5::Result<()> {
        for (name, text) in attributes::split(attributes) {
            let (datatype, bytes) = fixed_string(text);
            file.set_attr_typed(&name, datatype, bytes)?;
        }
        let mut scales = BTreeMap::new();
        for (&letter, &length) in dimensions {
            let name = letter.to_string();
            let (scale, label) = match self.variables.get(&name) {
                Some(variable) => (store(file, &name, variable)?, name),
                None => {
                    let bare = file.new_dataset::<f32>().shape([length as u64]).create(&name)?;
                    (bare, format!("{BARE_DIMENSION}{length:10}"))
                }
            };
            scale.set_scale(Some(&label))?;
            scales.insert(letter, scale);
        }
        for (name, variable) in &self.variables {
            if !name.parse().is_ok_and(|letter| scales.contains_key(&letter)) {
                let dataset = store(file, name, variable)?;
                for (axis, letter) in variable.dimensions.chars().enumerate() {
                    dataset.attach_scale(axis, &scales[&letter])?;
                }
            }
        }
        Ok(())
    }
}

fn fixed_string(text: &str) -> (DatatypeMessage, Vec<u8>) {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize(bytes.len().max(1), 0); // HDF5 has no string type of length zero
    (DatatypeMessage::fixed_string(bytes.len() as u32), bytes)
}

fn store(file: &H5File, name: &str, variable: &Variable) -> rust_hdf5::Result<H5Dataset> {
    let shape: Vec<_> = variable.values.shape().iter().map(|&side| side as u64).collect();
    let values = variable.values.as_standard_layout();
    let values = values.as_slice().unwrap_or_default();
    let builder = file.new_dataset::<f64>().shape(&shape);
    let dataset = if values.len() < COMPRESSED_FROM_VALUES || shape.len() != 3 {
        let dataset = builder.create(name)?;
        dataset.write_raw(values)?;
        dataset
    } else {
        let rows = (shape[0] as usize).div_ceil(MOST_CHUNKS);
        let chunk = [rows as u64, shape[1], shape[2]];
        let dataset = builder.chunk(&chunk).shuffle_deflate(1).create(name)?;
        let length = chunk.iter().product::<u64>() as usize;
        let mut compressor = Compressor::new(CompressionLvl::new(1).unwrap_or_default());
        for (index, part) in (0..).zip(values.chunks(length)) {
            dataset.write_chunk_raw_at(&[index, 0, 0], &pack(part, length, &mut compressor)?, 0)?;
        }
        dataset
    };
    for (name, text) in &variable.attributes {
        let (datatype, bytes) = fixed_string(text);
        dataset.set_attr_typed(name, datatype, bytes)?;
    }
    Ok(dataset)
}

/// Shuffles and deflates one chunk of `length` values; the last chunk's are padded.
fn pack(values: &[f64], length: usize, compressor: &mut Compressor) -> io::Result<Vec<u8>> {
    let mut shuffled = vec![0; length * size_of::<f64>()];
    for (byte, plane) in shuffled.chunks_mut(length).enumerate() {
        for (slot, value) in plane.iter_mut().zip(values) {
            *slot = (value.to_bits() >> (8 * byte)) as u8;
        }
    }
    let mut packed = vec![0; compressor.zlib_compress_bound(shuffled.len())];
    let size = compressor.zlib_compress(&shuffled, &mut packed).map_err(io::Error::other)?;
    packed.truncate(size);
    Ok(packed)
}
