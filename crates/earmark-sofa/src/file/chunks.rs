//! Reading a few measurements of a large variable.
//!
//! Nearly every real file is shuffled and deflated in chunks that span all measurements, so a
//! slice costs as much as the whole. Here each chunk that holds a wanted row is inflated once, and
//! only those rows are unshuffled.

use std::array::from_fn;
use std::collections::BTreeMap;

use libdeflater::Decompressor;
use ndarray::{Array3, ArrayView3, Axis, s};
use rust_hdf5::DatatypeMessage;
use rust_hdf5::format::messages::filter::{FILTER_DEFLATE, FILTER_SHUFFLE};

use super::hdf::Stored;
use crate::Problem;

/// Deflate cannot shrink data more than this, so a chunk that claims to is not allocated.
const GREATEST_DEFLATE_RATIO: usize = 1_032;

/// The given measurements of a variable of `shape`, as `[row, receiver, sample]`.
pub(crate) fn read_rows(
    variable: &Stored,
    shape: [usize; 3],
    rows: &[usize],
) -> Result<Array3<f64>, Problem> {
    if let Some(values) = Deflated::of(variable).and_then(|layout| layout.read(shape, rows)) {
        return Ok(values);
    }
    // Every other layout and type, and damage too, is the library's to read or to name.
    let values = variable.values()?;
    let all = ArrayView3::from_shape(shape, &values).map_err(|_| variable.misshapen("M×R×N"))?;
    Ok(all.select(Axis(0), rows))
}

/// A variable of little-endian floats in deflated chunks.
struct Deflated<'a> {
    variable: &'a Stored,
    chunk: [usize; 3],
    is_single: bool,
    is_shuffled: bool,
}

impl<'a> Deflated<'a> {
    fn of(variable: &'a Stored) -> Option<Self> {
        let chunk = <[u64; 3]>::try_from(variable.dataset.chunk_dims()?).ok()?;
        let filters: Vec<_> = variable.dataset.filters().ok()?.iter().map(|f| f.id).collect();
        let is_shuffled = filters == [FILTER_SHUFFLE, FILTER_DEFLATE];
        let datatype = variable.dataset.datatype().ok()?;
        let is_single = datatype == DatatypeMessage::f32_type();
        let is_known = (is_shuffled || filters == [FILTER_DEFLATE])
            && (is_single || datatype == DatatypeMessage::f64_type())
            && !chunk.contains(&0);
        let chunk = chunk.map(|side| side as usize);
        is_known.then_some(Self { variable, chunk, is_single, is_shuffled })
    }

    fn read(&self, [_, receivers, samples]: [usize; 3], rows: &[usize]) -> Option<Array3<f64>> {
        let [chunk_rows, chunk_receivers, chunk_samples] = self.chunk;
        let mut wanted_in_band = BTreeMap::<usize, Vec<_>>::new();
        for (slot, row) in rows.iter().enumerate() {
            wanted_in_band.entry(row / chunk_rows).or_default().push((slot, row % chunk_rows));
        }
        let mut values = Array3::zeros((rows.len(), receivers, samples));
        let (mut inflater, mut bytes) = (Decompressor::new(), Vec::new());
        for (&band, wanted) in &wanted_in_band {
            for first_receiver in (0..receivers).step_by(chunk_receivers) {
                for first in (0..samples).step_by(chunk_samples) {
                    let at = [band, first_receiver / chunk_receivers, first / chunk_samples];
                    self.inflate(at, &mut inflater, &mut bytes)?;
                    let last = samples.min(first + chunk_samples);
                    for &(slot, row) in wanted {
                        for receiver in 0..chunk_receivers.min(receivers - first_receiver) {
                            let mut run =
                                values.slice_mut(s![slot, first_receiver + receiver, first..last]);
                            let start = (row * chunk_receivers + receiver) * chunk_samples;
                            self.decode(&bytes, start, run.as_slice_mut()?);
                        }
                    }
                }
            }
        }
        Some(values)
    }

    fn inflate(&self, at: [usize; 3], with: &mut Decompressor, bytes: &mut Vec<u8>) -> Option<()> {
        let at = at.map(|index| index as u64);
        let (stored, skipped_filters) = self.variable.dataset.read_chunk_raw_at(&at).ok()?;
        let size = self.chunk.iter().product::<usize>() * if self.is_single { 4 } else { 8 };
        if skipped_filters != 0 || size > stored.len() * GREATEST_DEFLATE_RATIO {
            return None;
        }
        if bytes.len() != size {
            *bytes = vec![0; size];
        }
        (with.zlib_decompress(&stored, bytes).ok()? == size).then_some(())
    }

    fn decode(&self, bytes: &[u8], start: usize, run: &mut [f64]) {
        match self.is_single {
            true => self.decode_as(bytes, start, run, |bytes| f32::from_le_bytes(bytes).into()),
            false => self.decode_as(bytes, start, run, f64::from_le_bytes),
        }
    }

    fn decode_as<const SIZE: usize>(
        &self,
        bytes: &[u8],
        start: usize,
        run: &mut [f64],
        value: impl Fn([u8; SIZE]) -> f64,
    ) {
        if !self.is_shuffled {
            let elements = &bytes.as_chunks().0[start..];
            return run
                .iter_mut()
                .zip(elements)
                .for_each(|(slot, &element)| *slot = value(element));
        }
        // Planes of the run's own length need no bounds checks, so the loop is vectorised.
        let planes: [&[u8]; SIZE] =
            from_fn(|byte| &bytes[byte * (bytes.len() / SIZE) + start..][..run.len()]);
        for (index, slot) in run.iter_mut().enumerate() {
            *slot = value(from_fn(|byte| planes[byte][index]));
        }
    }
}
