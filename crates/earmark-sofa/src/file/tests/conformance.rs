//! libnetcdf reads the same as we do, and reads back what we write.

use std::path::PathBuf;

use ndarray::ArrayD;

use super::*;
use crate::file::attributes;
use crate::file::convention::REQUIRED_VARIABLES;
use crate::file::hdf::Stored;
use crate::file::reference::has_old_hdf5;
use crate::{Attributes, Finding, Variable, read_with_netcdf};

fn bits<'a>(values: impl IntoIterator<Item = &'a f64>) -> Vec<u64> {
    values.into_iter().map(|value| value.to_bits()).collect()
}

fn assert_both_read_the_same(path: &Path) {
    let (reference, ours) = (read_with_netcdf(path).unwrap(), SofaFile::open(path).unwrap());
    let (header, path_text) = (ours.header(), path.display());
    let check = |name: &str, found: Vec<u64>| {
        assert!(found == bits(&reference[name].values), "{name} in {path_text}");
    };

    // As stored, before the listener's pose is applied.
    let (file, convention) = (H5File::open(path).unwrap(), header.data_type.convention());
    for &name in REQUIRED_VARIABLES.iter().chain(convention.beside_data) {
        match Stored::find(&file, name).unwrap() {
            Some(stored) => check(name, bits(&stored.values().unwrap())),
            None => assert!(!reference.contains_key(name), "{name} in {path_text}"),
        }
    }
    if let Some(rate_hz) = header.rate_hz {
        assert_eq!(reference["Data.SamplingRate"].values.first(), Some(&rate_hz));
    }
    if header.findings.contains(&Finding::PreStandardLayout) {
        let name = convention.data[0];
        return check(name, bits(&Stored::require(&file, name).unwrap().values().unwrap()));
    }

    match ours.read_all().unwrap() {
        Data::Responses(responses) => check("Data.IR", bits(&responses)),
        Data::Sections(sections) => check("Data.SOS", bits(&sections)),
        Data::Spectra { real, imaginary } => {
            check("Data.Real", bits(&real));
            check("Data.Imag", bits(&imaginary));
            check("N", bits(&header.frequencies_hz));
        }
    }
    let delays = reference.get("Data.Delay").into_iter().flat_map(|found| &found.values);
    for (index, &delay) in delays.enumerate() {
        let ours = header.delay_samples()[[index / header.receivers, index % header.receivers]];
        assert_eq!(ours, delay, "Data.Delay in {path_text}");
    }
}

fn sofa_files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() {
        return path
            .read_dir()
            .unwrap()
            .flat_map(|entry| sofa_files(entry.unwrap().path()))
            .collect();
    }
    Vec::from_iter(path.extension().is_some_and(|end| end == "sofa").then_some(path.clone()))
}

#[test]
#[ignore = "needs the real files in ../shared/data"]
fn libnetcdf_reads_the_same_from_every_real_file() {
    let files = sofa_files(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data"));
    assert!(files.len() >= 165, "only {} files in ../shared/data", files.len());
    let is_readable = |path: &PathBuf| {
        !has_old_hdf5() || H5File::open(path).unwrap().superblock_version().unwrap() < 3
    };
    let (readable, too_new): (Vec<_>, Vec<_>) = files.into_iter().partition(is_readable);
    readable.iter().for_each(|path| assert_both_read_the_same(path));

    // Debian 12's libnetcdf cannot open one file, which only a newer library can vouch for.
    assert!(too_new.len() <= 1, "{too_new:?}");
    for path in too_new {
        let refusal = read_with_netcdf(path).unwrap_err().to_string();
        assert!(refusal.contains("HDF5 1.12 or later"), "{refusal}");
    }
}

fn texts<'a>(stored: impl Iterator<Item = netcdf::Attribute<'a>>) -> Attributes {
    let text = |attribute: &netcdf::Attribute| match attribute.value().unwrap() {
        netcdf::AttributeValue::Str(text) => text,
        other => panic!("{other:?} is no fixed-length string"),
    };
    stored.map(|attribute| (attribute.name().to_owned(), text(&attribute))).collect()
}

/// All that libnetcdf finds in a file of ours.
fn with_text(path: &Path) -> Sofa {
    let (mut variables, file) = (read_with_netcdf(path).unwrap(), netcdf::open(path).unwrap());
    for (name, variable) in &mut variables {
        variable.attributes = texts(file.variable(name).unwrap().attributes());
    }
    Sofa { attributes: attributes::joined(texts(file.attributes())), variables }
}

#[test]
fn libnetcdf_reads_back_what_we_write() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("subject.sofa");
    let (contiguous, chunked) = ((4, 2, 6), (101, 2, 120));
    for values in [contiguous, chunked].map(|shape| ramp(shape) / 7.0) {
        for (sofa, _) in each_convention(&values) {
            let delays = ArrayD::from_shape_fn(&values.shape()[..2], |at| (at[0] + at[1]) as f64);
            let sofa = (0..40)
                .fold(sofa, |sofa, n| sofa.with_attribute(&format!("Note{n}"), "x".repeat(9 * n)))
                .with_attribute("History", "Zoë measured\n耳 ".repeat(999))
                .with_variable("Data.Delay", Variable::new("MR", delays));
            sofa.write(&path).unwrap();
            assert_eq!(with_text(&path), sofa);
            assert_both_read_the_same(&path);
        }
    }
}
