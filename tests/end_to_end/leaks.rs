//! No split tests on someone who was trained or fitted on, and no two results mix.

use std::fs;
use std::process::Stdio;

use earmark::simulate::{Person, SimulatedLab};
use earmark::sofa::SofaFile;
use ndarray::Axis;

use crate::equalise::flawed_labs;
use crate::support::{Sandbox, array, assert_mentions, list};

fn attribute(sandbox: &Sandbox, file: &str, name: &str) -> String {
    SofaFile::open(sandbox.path(file)).unwrap().header().attribute(name).to_owned()
}

#[test]
fn a_person_is_known_again_whatever_the_directions() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["a"], 5);
    let other_rate = SimulatedLab { rate_hz: 48_000.0, ..SimulatedLab::ideal("a") };
    for (file, lab) in [("a/z1.sofa", SimulatedLab::ideal("a")), ("a/z2.sofa", other_rate)] {
        lab.measure(&Person::draw(7), 0).unwrap().write(sandbox.path(file)).unwrap();
    }
    for directions in ["0", "90:30", "shared"] {
        sandbox.run(&format!("features a --side left --directions {directions} --out f.npz"));
        assert_eq!(list::<i64>(&sandbox.path("f.npz"), "person"), [0, 1, 2, 3, 4, 5, 5]);
    }
}

#[test]
fn no_exported_split_tests_on_someone_who_was_fitted_on() {
    let sandbox = flawed_labs(&["a", "b"], 13);
    sandbox.run("features a b --out raw.npz");
    sandbox.run("equalise fit a b --split raw.npz --out model");
    sandbox.run("equalise apply model a b --out out");
    let printed = sandbox.run("features out/a out/b a --out f.npz");
    assert_mentions(&printed.stderr, &["Raw and equalised files are mixed", "fold is -1"]);

    let archive = sandbox.path("f.npz");
    let (fitted_on, people) =
        (list::<bool>(&archive, "fitted_on"), list::<i64>(&archive, "person"));
    assert_eq!(people[..26], people[52..], "a raw file is the person of its equalised one");
    assert!(fitted_on.contains(&true) && fitted_on.contains(&false));
    let tested = array::<bool>(&archive, "held_out_test")
        .map_axis(Axis(0), |labs| labs.iter().any(|&is| is));
    for ((was_fitted_on, fold), is_tested) in
        fitted_on.into_iter().zip(list::<i64>(&archive, "fold")).zip(tested)
    {
        assert_eq!((fold >= 0, is_tested), (!was_fitted_on, !was_fitted_on));
    }
}

#[test]
fn a_file_of_another_grid_is_not_taken_for_its_folders_lab() {
    let sandbox = flawed_labs(&["a", "b"], 10);
    sandbox.run("equalise fit a b --out model");
    let dense = SimulatedLab::paper_ten().remove(0).measure(&Person::draw(99), 0).unwrap();
    dense.write(sandbox.path("a/dense.sofa")).unwrap();
    let message = sandbox.refuse("equalise apply model a --out out");
    assert_mentions(&message, &["dense.sofa", "not the grid of 14", "a lab of its own"]);
    assert_mentions(&sandbox.refuse("equalise fit a b --out model"), &["dense.sofa", "not learnt"]);
    assert!(!sandbox.path("out/a/dense.sofa").exists());
}

#[test]
fn applying_says_and_records_what_it_found_and_writes_no_dummy_head() {
    let sandbox = flawed_labs(&["a", "b"], 11);
    let mut mirrored = SofaFile::open(sandbox.path("a/a_0001.sofa")).unwrap().to_sofa().unwrap();
    let sources = &mut mirrored.variables.get_mut("SourcePosition").unwrap().values;
    sources.index_axis_mut(Axis(1), 0).mapv_inplace(|azimuth| -azimuth);
    let mirrored = mirrored.with_attribute("DateCreated", "2011-02-03 04:05:06");
    mirrored.write(sandbox.path("a/a_0001.sofa")).unwrap();
    fs::rename(sandbox.path("a/a_0002.sofa"), sandbox.path("a/pp1_HRIRs_measured.sofa")).unwrap();
    sandbox.run("equalise fit a b --out model");
    let printed = sandbox.run("equalise apply model a --out out");
    assert_mentions(&printed.stderr, &["a_0001.sofa: left and right are mirrored", "dummy head"]);
    assert!(!sandbox.path("out/a/pp1_HRIRs_measured.sofa").exists());

    let written = |name| attribute(&sandbox, "out/a/a_0001.sofa", name);
    assert_mentions(&written("History"), &["mirrored", "mean power over 14 directions"]);
    assert!(!written("History").contains("diffuse field"));
    assert!(
        written("DateCreated").starts_with("2011") && written("DateModified").starts_with("202")
    );
}

#[test]
fn applying_into_an_earlier_result_is_refused() {
    let sandbox = flawed_labs(&["a", "b"], 10);
    sandbox.run("equalise a b --method format --out out");
    sandbox.run("equalise apply out/labs.equaliser a --out out");
    sandbox.run("equalise fit a b --out model");
    let message = sandbox.fail("equalise apply model a b --out out");
    assert_mentions(&message, &["labs.equaliser is left from another equaliser"]);
}

#[test]
fn two_runs_at_once_leave_the_files_of_one() {
    let sandbox = flawed_labs(&["a", "b"], 10);
    let runs = ["a", "b"].map(|target| {
        sandbox.run(&format!("equalise fit a b --target {target} --out {target}.model"));
        sandbox.command(&format!("equalise apply {target}.model {target} --out out"))
    });
    let runs = runs.map(|mut run| run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let successes = runs.map(|mut run| run.wait().unwrap().success());
    assert!(successes[0] != successes[1]);
    assert_eq!(["out/a", "out/b"].map(|lab| sandbox.path(lab).exists()), successes);
}
