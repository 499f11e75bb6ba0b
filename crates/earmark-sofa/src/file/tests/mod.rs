//! Tests of the whole crate, on files that they write.

#[cfg(feature = "netcdf")]
mod conformance;
mod encodings;
#[cfg(unix)]
mod environment;
mod geometry;
mod mends;
mod mutations;
mod refusals;
mod writing;

use std::path::Path;

use ndarray::Array3;
use rust_hdf5::{H5Dataset, H5File, H5FileOptions};

use crate::{Data, Direction, Error, Header, Position, Sofa, SofaFile};

/// Distinct values that single precision holds exactly.
fn ramp(shape: (usize, usize, usize)) -> Array3<f64> {
    Array3::from_shape_fn(shape, |(row, ear, tap)| (1_000 * row + 300 * ear + tap) as f64 - 40.0)
}

fn ring(count: usize) -> Vec<Position> {
    let direction = |n| Direction::from_degrees(360.0 * n as f64 / count as f64, 0.0);
    (0..count).map(|n| Position { direction: direction(n), radius_m: 2.0 }).collect()
}

/// Four sources: front, left, back and right.
fn plain() -> Sofa {
    Sofa::from_responses(ramp((4, 2, 6)), 48_000.0, &ring(4))
}

/// The same file with dates of its own, which writing leaves alone.
fn dated(sofa: Sofa) -> Sofa {
    sofa.with_attribute("DateCreated", "2001-02-03 04:05:06")
        .with_attribute("DateModified", "2002-03-04 05:06:07")
}

/// A file of each convention, and the data in it.
fn each_convention(values: &Array3<f64>) -> [(Sofa, Data); 3] {
    let (rows, _, samples) = values.dim();
    let (sources, frequencies_hz) = (ring(rows), Vec::from_iter((0..samples).map(|n| n as f64)));
    let (real, imaginary) = (values.clone(), -values);
    let spectra = Sofa::from_spectra(real.clone(), imaginary.clone(), &frequencies_hz, &sources);
    [
        (Sofa::from_responses(values.clone(), 44_100.0, &sources), Data::Responses(values.clone())),
        (Sofa::from_sections(values.clone(), 96_000.0, &sources), Data::Sections(values.clone())),
        (spectra, Data::Spectra { real, imaginary }),
    ]
    .map(|(sofa, data)| (dated(sofa), data))
}

/// Reads whatever `write` puts at a path.
fn read_back(write: impl FnOnce(&Path)) -> Result<(Header, Result<Data, Error>), Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("subject.sofa");
    write(&path);
    let file = SofaFile::open(&path)?;
    Ok((file.header().clone(), file.read_all()))
}

fn round_trip(sofa: &Sofa) -> (Header, Data) {
    let (header, data) = read_back(|path| sofa.write(path).unwrap()).unwrap();
    (header, data.unwrap())
}

/// Writes bare HDF5, for what [`Sofa::write`] never would.
fn write_bare(path: &Path, options: H5FileOptions, fill: impl FnOnce(&H5File)) {
    let file = options.no_locking().create(path).unwrap();
    fill(&file);
    file.close().unwrap();
}

fn read_bare(fill: impl FnOnce(&H5File)) -> Result<(Header, Result<Data, Error>), Error> {
    read_back(|path| write_bare(path, H5File::options(), fill))
}

fn put(file: &H5File, name: &str, shape: &[u64], values: &[f64]) -> H5Dataset {
    let dataset = file.new_dataset::<f64>().shape(shape).create(name).unwrap();
    dataset.write_raw(values).unwrap();
    dataset
}

/// The least that a file needs beside its data.
fn put_rate_and_source(file: &H5File) {
    put(file, "Data.SamplingRate", &[1], &[48_000.0]);
    put(file, "SourcePosition", &[1, 3], &[90.0, 0.0, 2.0]);
}
