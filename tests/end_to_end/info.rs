//! `earmark info` on files that the tests write.

use std::fs;

use earmark::simulate::{Person, SimulatedLab};
use ndarray::Axis;

use crate::support::{Printed, Sandbox, assert_mentions};

#[test]
fn a_file_is_described_and_drawn() {
    let sandbox = Sandbox::new();
    let lab = SimulatedLab { rate_hz: 48_000.0, taps: 300, ..SimulatedLab::ideal("lab") };
    sandbox.labs(std::slice::from_ref(&lab), 1);
    let printed = sandbox.run("info lab/lab_0001.sofa --json --plot --out plots");
    let info = &serde_json::from_str::<serde_json::Value>(&printed.stdout).unwrap()[0];

    assert_eq!(info["convention"], "SimpleFreeFieldHRIR");
    assert_eq!(info["measurements"], lab.directions.len());
    assert_eq!([&info["receivers"], &info["samples"]], [2, 300]);
    assert_eq!(info["sample_rate_hz"], 48_000.0);
    assert_eq!(info["findings"], serde_json::json!([]));
    let itd_us = |side: usize| info["hrtf"]["sides"][side]["itd_us"].as_f64().unwrap();
    assert!((500.0..900.0).contains(&itd_us(0)) && (500.0..900.0).contains(&-itd_us(1)));
    for plot in ["plots/lab_0001-grid.svg", "plots/lab_0001-spectra.svg"] {
        assert_mentions(
            &fs::read_to_string(sandbox.path(plot)).unwrap(),
            &["Azimuth", "Simulated"],
        );
    }
}

#[test]
fn oddities_are_findings_and_only_a_file_that_does_not_open_fails() {
    let sandbox = Sandbox::new();
    let mut swapped = SimulatedLab::ideal("lab").measure(&Person::draw(0), 0).unwrap();
    swapped.variables.get_mut("Data.IR").unwrap().values.invert_axis(Axis(1));
    swapped.write(sandbox.path("swapped.sofa")).unwrap();
    assert_mentions(&sandbox.run("info swapped.sofa").stdout, &["mirrored", "ILD +"]);

    fs::write(sandbox.path("empty.sofa"), "").unwrap();
    let printed = Printed::from(sandbox.command("info empty.sofa swapped.sofa").output().unwrap());
    assert_ne!(printed.code, Some(0));
    assert_mentions(&printed.stderr, &["empty.sofa", "an empty file"]);
    assert_mentions(&printed.stdout, &["swapped.sofa", "mirrored"]);
}

#[test]
fn a_folder_stands_for_its_files() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["lab"], 2);
    let files = sandbox.run("info --json lab/lab_0001.sofa lab/lab_0002.sofa");
    assert_eq!(sandbox.run("info --json lab").stdout, files.stdout);
}
