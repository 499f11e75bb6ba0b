//! What is not read says what it is, in which file, and what was expected.

use super::*;
use crate::{Finding, Problem, limits};

fn refusal_of(bytes: &[u8]) -> String {
    read_back(|path| std::fs::write(path, bytes).unwrap()).unwrap_err().to_string()
}

#[test]
fn an_impostor_is_named_for_what_it_is() {
    let impostors: [(&[u8], _); 7] = [
        (b"", "an empty file"),
        (b"\xef\xbb\xbf\n<!DOCTYPE html><title>404</title>", "a web page"),
        (
            b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
            "a Git LFS pointer",
        ),
        (b"PK\x03\x04", "a zip archive"),
        (b"\x1f\x8b\x08", "a gzip archive"),
        (b"CDF\x01", "classic netCDF"),
        (b"RIFF....WAVE", "something other than HDF5"),
    ];
    for (bytes, kind) in impostors {
        let message = refusal_of(bytes);
        assert!(message.contains(&format!("subject.sofa: this is {kind}")), "{message}");
    }
    let other = read_bare(|file| _ = put(file, "weights", &[1], &[1.0])).unwrap_err();
    assert!(other.to_string().contains("none of Data.IR"), "{other}");
}

#[test]
fn a_download_cut_anywhere_is_refused_on_opening() {
    let file = tempfile::NamedTempFile::new().unwrap();
    Sofa::from_responses(ramp((64, 2, 256)), 48_000.0, &ring(64)).write(file.path()).unwrap();
    let whole = std::fs::read(file.path()).unwrap();
    for length in (8..whole.len()).step_by(whole.len() / 40).chain([whole.len() - 1]) {
        let message = refusal_of(&whole[..length]);
        assert!(message.contains("subject.sofa: the file is cut short"), "{length}: {message}");
    }
}

#[test]
fn sizes_past_the_limits_are_refused_from_the_header() {
    let sizes = [
        ([limits::MEASUREMENTS + 1, 2, 1], "1000001 measurements, and the limit is 1000000"),
        ([1, limits::RECEIVERS + 1, 1], "65537 receivers"),
        ([1, 2, limits::SAMPLES + 1], "1000001 samples"),
        ([100_000, 2, 100_000], "20000000000 values in Data.IR"),
        ([100_000, 2, 1_000], "200000000 values of Data.IR in a file of"),
    ];
    for (shape, expected) in sizes {
        let outcome = read_bare(|file| {
            let builder = file.new_dataset::<f64>().shape(shape.map(|side| side as u64));
            builder.chunk(&[1, 1, 1]).resizable().create("Data.IR").unwrap();
        });
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains("damaged"), "{message}");
    }
}

#[test]
fn a_large_microphone_array_is_read() {
    let responses = ramp((1, 1_225, 4));
    let sofa = Sofa::from_responses(responses.clone(), 48_000.0, &ring(1));
    assert_eq!(round_trip(&sofa).1, Data::Responses(responses));
}

#[test]
fn a_small_variable_with_huge_chunks_is_refused_from_the_header() {
    let outcome = read_bare(|file| {
        let builder = file.new_dataset::<f64>().shape([4, 2, 6]).chunk(&[10_000_000, 2, 6]);
        builder.resizable().deflate(1).create("Data.IR").unwrap();
    });
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains("120000000 values in a chunk of Data.IR"), "{message}");
}

#[test]
fn a_bad_variable_is_named_with_what_was_found_and_expected() {
    let (header, _) = read_bare(|file| {
        put(file, "Data.IR", &[4, 2, 1], &[1.0; 8]);
        put(file, "SourcePosition", &[2, 3], &[1.0; 6]);
    })
    .unwrap();
    let findings = Vec::from_iter(header.findings.iter().map(Finding::to_string));
    assert!(findings[0].starts_with("Data.SamplingRate is missing"), "{findings:?}");
    assert!(findings[1].starts_with("SourcePosition is of size 2×3, but should be 1×3 or 4×3"));
    let flat = read_bare(|file| _ = put(file, "Data.IR", &[8], &[1.0; 8])).unwrap_err();
    assert!(flat.to_string().contains("Data.IR is of size 8, but should be M×R×N"), "{flat}");
}

#[test]
fn other_layouts_are_described_but_not_read() {
    let layouts: [(&[u64], [u64; 2], _); 2] = [
        (&[6, 2, 4], [3, 4], Finding::PreStandardLayout),
        (&[4, 2, 6, 9], [4, 3], Finding::SeveralEmitters(9)),
    ];
    for (shape, sources, finding) in layouts {
        let (header, data) = read_bare(|file| {
            put(file, "Data.IR", shape, &vec![1.0; shape.iter().product::<u64>() as usize]);
            put(file, "Data.SamplingRate", &[1], &[48_000.0]);
            put(file, "SourcePosition", &sources, &[1.0; 12]);
        })
        .unwrap();
        assert_eq!((header.measurements, header.samples, header.findings), (4, 6, vec![finding]));
        assert!(data.is_err());
    }
}

#[test]
fn a_measurement_past_the_end_is_an_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    plain().write(file.path()).unwrap();
    let problem = SofaFile::open(file.path()).unwrap().read(&[4]).unwrap_err().problem;
    assert!(matches!(problem, Problem::NoSuchMeasurement { asked: 4, measurements: 4 }));
}

#[test]
fn no_link_leads_to_another_files_data() {
    let other = tempfile::NamedTempFile::new().unwrap();
    plain().write(other.path()).unwrap();
    let other = other.path().to_str().unwrap();
    let links: [&dyn Fn(&H5File); 3] = [
        &|file| file.create_external_link("Data.IR", other, "/Data.IR").unwrap(),
        &|file| {
            file.create_external_link("there", other, "/").unwrap();
            file.create_soft_link("Data.IR", "/there/Data.IR").unwrap();
        },
        &|file| {
            let builder = file.new_dataset::<f64>().shape([1, 2, 4]);
            builder.external(&[(other, 0, 64)]).create("Data.IR").unwrap();
        },
    ];
    for (link, expected) in links.iter().zip(["none of Data.IR", "none of Data.IR", "a link"]) {
        let refusal = read_bare(|file| {
            put_rate_and_source(file);
            link(file);
        });
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
