//! Files that this version wrote still open. `tests/stored/README.md` says how they were made.

use std::fs;
use std::path::{Path, PathBuf};

use earmark::cohort::Equalised;
use earmark::equalise::Equaliser;
use earmark::features::{Intake, Subject, training_subjects};
use earmark::report::{Audit, Equalisation};
use earmark::simulate::{SimulatedLab, rings};
use earmark::sofa::{Data, Sofa, SofaFile};
use earmark_dsp::Resampler;
use ndarray::Array3;

use crate::support::{Sandbox, array};

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/stored").join(name)
}

/// The flawed labs `a` and `b`, on few directions so that all is small and quick.
pub fn small_labs(people: usize) -> Sandbox {
    let small = |(name, flawed): (&str, SimulatedLab)| SimulatedLab {
        directions: rings(&[(0.0, 8), (30.0, 4)]),
        artefacts: flawed.artefacts,
        ..SimulatedLab::ideal(name)
    };
    let sandbox = Sandbox::new();
    let labs = ["a", "b"].into_iter().zip(SimulatedLab::paper_ten()).map(small);
    sandbox.labs(&Vec::from_iter(labs), people);
    sandbox
}

/// The same at 6 kHz, as an equaliser's size follows the rate.
pub fn low_rate_labs(people: usize) -> Sandbox {
    let sandbox = small_labs(people);
    let mut resampler = Resampler::new(256, 44_100.0, 6_000.0, 48).unwrap();
    for entry in ["a", "b"].into_iter().flat_map(|lab| fs::read_dir(sandbox.path(lab)).unwrap()) {
        let path = entry.unwrap().path();
        let (header, responses) =
            (SofaFile::open(&path).unwrap().header().clone(), responses(&path));
        let mut taps = Vec::new();
        for response in responses.rows() {
            taps.extend(resampler.response(&response.to_vec(), 0.0));
        }
        let responses = Array3::from_shape_vec((header.measurements, 2, 48), taps).unwrap();
        let sources = Vec::from_iter(header.sources.into_iter().flatten());
        let sofa = Sofa::from_responses(responses, 6_000.0, &sources);
        sofa.described_as(&header.attributes).write(path).unwrap();
    }
    sandbox
}

fn responses(path: &Path) -> Array3<f64> {
    match SofaFile::open(path).unwrap().read_all().unwrap() {
        Data::Responses(responses) => responses,
        other => panic!("{other:?}"),
    }
}

fn json(path: PathBuf) -> serde_json::Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

#[test]
fn stored_results_are_written_again_with_nothing_lost() {
    let sandbox = Sandbox::new();
    for name in ["audit.json", "audit-2.json"] {
        Audit::read(sample(name)).unwrap().write(sandbox.path("audit")).unwrap();
        assert!(sandbox.json("audit/results.json") == json(sample(name)), "{name}");
    }
    for name in ["equalise.json", "equalise-2.json"] {
        Equalisation::read(sample(name)).unwrap().write(sandbox.path("equalise")).unwrap();
        assert!(sandbox.json("equalise/results.json") == json(sample(name)), "{name}");
    }
}

#[test]
fn the_stored_equalisers_give_the_stored_files() {
    let sandbox = low_rate_labs(1);
    for (model, file) in [("labs", "equalised"), ("labs-2", "equalised"), ("grid-2", "grid-2")] {
        let path = sample(&format!("{model}.equaliser"));
        assert_eq!(Vec::from_iter(Equaliser::read(&path).unwrap().labs()), ["a", "b"]);
        sandbox.run_on(&format!("equalise apply --out {model}"), [path, "a".into()]);

        let stored = Subject::open(sample(&format!("{file}.sofa")), &Intake::default()).unwrap();
        assert_eq!(stored.equalised(), Some(Equalised::FittedOn));
        let (stored, new) =
            (responses(&stored.path), responses(&sandbox.path(model).join("a/a_0001.sofa")));
        assert!((&new - &stored).pow2().sum() < 1e-6 * stored.pow2().sum(), "{model}");
    }
}

#[test]
fn the_stored_features_open_and_give_their_split() {
    for archive in ["features.npz", "features-2.npz"].map(sample) {
        for name in ["magnitude_db", "response"] {
            let values = array::<f32>(&archive, name);
            assert_eq!(values.shape()[..2], [20, 4]);
            assert!(values.iter().all(|value| value.is_finite()));
        }
        assert_eq!(training_subjects(&archive, 0).unwrap().len(), 8);
    }
}

#[test]
fn the_samples_can_be_made_anew_and_are_small() {
    // So that one person of b has no fold, and the audit has no verdict.
    let sandbox = small_labs(14);
    fs::remove_file(sandbox.path("a/a_0014.sofa")).unwrap();
    sandbox.run("equalise a b --out out");
    sandbox.run("audit out/a out/b --band 187-18000 --classifiers tree --out audit");
    sandbox
        .run("features a b --subjects 5 --directions 0,90,180,270 --length 64 --out features.npz");
    let low_rate = low_rate_labs(10);
    low_rate.run("equalise fit a b --out model");
    low_rate.run("equalise fit a b --grid 12 --out on-grid");
    low_rate.run("equalise apply on-grid a --out out");
    let folder = std::env::var_os("EARMARK_SAMPLES_OUT").map_or(sandbox.path(""), PathBuf::from);
    for (made, name) in [
        (sandbox.path("audit/results.json"), "audit-2.json"),
        (sandbox.path("out/results.json"), "equalise-2.json"),
        (low_rate.path("model"), "labs-2.equaliser"),
        (low_rate.path("on-grid"), "grid-2.equaliser"),
        (low_rate.path("out/a/a_0001.sofa"), "grid-2.sofa"),
        (sandbox.path("features.npz"), "features-2.npz"),
    ] {
        let bytes = fs::read(made).unwrap();
        fs::write(folder.join(name), &bytes).unwrap();
        assert!(bytes.len() < 150_000, "{name} takes {} bytes", bytes.len());
    }
}
