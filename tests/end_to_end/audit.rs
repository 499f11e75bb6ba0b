//! `earmark audit` and `reproduce` on simulated labs, whose truth is known.

use std::collections::HashSet;
use std::fs;

use earmark::report::Audit;
use earmark::simulate::SimulatedLab;
use earmark::sofa::Direction;

use crate::support::{Sandbox, assert_mentions};

#[test]
fn the_simulated_reproduction_writes_a_whole_report() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("reproduce --simulated --out out");
    assert_mentions(&printed.stdout, &["10 simulated labs can be told apart"]);

    let results = sandbox.json("out/results.json");
    assert_eq!(results["chance"], 0.1);
    assert_eq!(results["verdict"]["distinguishable"], true);
    assert_eq!(results["control"]["runs"][1]["verdict"]["distinguishable"], false);
    assert_eq!(results["experiments"].as_array().unwrap().len(), 17);
    assert_eq!(results["experiments"][0]["band_hz"], serde_json::json!([187, 18000]));
    let audit = Audit::read(sandbox.path("out/results.json")).unwrap();
    let ground = &audit.common_ground;
    assert_eq!((ground.rate_hz, ground.taps, ground.directions.len()), (44_100.0, 235, 12));
    assert!(audit.paper.unwrap().datasets.iter().all(|dataset| dataset.present_as.is_none()));
    for file in ["report.html", "figures/figure-1a.svg", "figures/figure-2-1.svg"] {
        let text = fs::read_to_string(sandbox.path("out").join(file)).unwrap();
        assert_mentions(&text.to_lowercase(), &["<svg", "simulated"]);
    }
}

#[test]
fn labs_without_artefacts_are_not_told_apart() {
    let sandbox = Sandbox::new();
    // These differ in rate, length, radius and grid, none of which may show.
    let labs = SimulatedLab::paper_ten().into_iter().take(4).map(SimulatedLab::without_artefacts);
    sandbox.run_on("audit --out out", sandbox.labs(&Vec::from_iter(labs), 18));
    let audit = Audit::read(sandbox.path("out/results.json")).unwrap();
    assert!(!audit.tells_labs_apart());
    let scores = audit.experiments.iter().map(|experiment| experiment.test_accuracy);
    let mean = scores.sum::<f64>() / 17.0;
    assert!((mean - audit.chance).abs() < 0.08, "the mean accuracy is {mean}");
}

#[test]
fn results_follow_the_seed_and_not_the_threads() {
    let sandbox = Sandbox::new();
    let labs = sandbox.labs(&SimulatedLab::paper_ten()[..2], 7);
    let results = ["--threads 1", "--threads 3", "--seed 1"].map(|option| {
        sandbox.run_on(&format!("audit --out out --subjects 6 {option}"), &labs);
        sandbox.json("out/results.json")
    });
    assert_eq!(results[0], results[1]);
    assert_ne!(results[0]["labs"], results[2]["labs"]);
}

#[test]
fn labs_are_balanced_and_folds_even() {
    let sandbox = Sandbox::new();
    let labs = [sandbox.ideal_labs(&["small"], 5), sandbox.ideal_labs(&["large"], 12)].concat();
    sandbox.run_on("audit --out out --paper --classifiers tree", labs);
    let audit = Audit::read(sandbox.path("out/results.json")).unwrap();
    assert_eq!(audit.setups, ["small", "large"]);
    assert_eq!(audit.labs[1].people_found, 12);
    assert_eq!(audit.labs[1].subjects[4].file, "large_0005.sofa");
    for lab in &audit.labs {
        assert_eq!(lab.subjects.len(), 5);
        assert_eq!(
            lab.subjects.iter().map(|subject| subject.fold).collect::<HashSet<_>>().len(),
            5
        );
    }
}

#[test]
fn bad_input_names_its_cause_and_the_way_out() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["a", "b"], 5);
    sandbox.ideal_labs(&["few"], 3);
    let above = vec![Direction::from_degrees(90.0, 20.0), Direction::from_degrees(270.0, 20.0)];
    sandbox.labs(&[SimulatedLab { directions: above, ..SimulatedLab::ideal("high") }], 5);
    fs::create_dir(sandbox.path("empty")).unwrap();

    for (labs, words) in [
        ("a", ["at least two labs", "one folder for each lab"]),
        ("a few", ["few has 3", "--folds"]),
        ("a high", ["high has none", "--tolerance"]),
        ("a empty", ["empty holds no", ".sofa file for each person"]),
        ("a nowhere", ["nowhere", "error"]),
        ("a b --rate 96000", ["96000 Hz", "up to"]),
        ("a b --band 30k-40k", ["30000-40000 Hz", "bin"]),
    ] {
        assert_mentions(&sandbox.fail(&format!("audit --out out {labs}")), &words);
    }
    fs::write(sandbox.path("b/page.sofa"), "<!DOCTYPE html><html></html>").unwrap();
    assert_mentions(
        &sandbox.fail("audit a b --out out"),
        &["page.sofa", "web page", "--skip-bad-files"],
    );
    assert!(!sandbox.path("out").exists());
}
