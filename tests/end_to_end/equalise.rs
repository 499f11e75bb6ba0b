//! `earmark equalise` on simulated labs.

use std::fs;

use earmark::cohort::Equalised;
use earmark::features::{Intake, Subject};
use earmark::report::{Equalisation, View};
use earmark::simulate::{Person, SimulatedLab, rings};
use earmark::sofa::{Sofa, SofaFile};

use crate::support::{Sandbox, assert_mentions, list};

const SMALL_GRID: [(f64, usize); 2] = [(0.0, 8), (30.0, 6)];

fn newcomer() -> Sofa {
    let lab = SimulatedLab { directions: rings(&SMALL_GRID), ..SimulatedLab::ideal("a") };
    lab.measure(&Person::draw(999), 0).unwrap()
}

/// Flawed labs of these names on one small grid, each with people of its own.
pub fn flawed_labs(names: &[&str], people: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let flawed = |(name, flawed): (&&str, SimulatedLab)| SimulatedLab {
        directions: rings(&SMALL_GRID),
        artefacts: flawed.artefacts,
        ..SimulatedLab::ideal(*name)
    };
    sandbox.labs(&Vec::from_iter(names.iter().zip(SimulatedLab::paper_ten()).map(flawed)), people);
    sandbox
}

fn subject(sandbox: &Sandbox, file: &str) -> Subject {
    Subject::open(sandbox.path(file), &Intake::default()).unwrap()
}

fn results(sandbox: &Sandbox) -> Equalisation {
    Equalisation::read(sandbox.path("out/results.json")).unwrap()
}

fn bytes(sandbox: &Sandbox, file: &str) -> Vec<u8> {
    fs::read(sandbox.path(file)).unwrap()
}

#[test]
fn one_step_hides_the_labs_keeps_the_people_and_an_audit_of_its_files_warns() {
    // Two labs are named like the report's own folders.
    let sandbox = flawed_labs(&["a", "figures", "tables"], 16);
    let printed = sandbox.run("equalise a figures tables --out out");
    assert_mentions(&printed.stdout, &["3 simulated labs", "48 files", "out/report.html"]);
    for file in [
        "labs.equaliser",
        "figures/figures_0016.sofa",
        "figures/correction-3-tables.svg",
        "tables/classifiers.csv",
    ] {
        assert!(sandbox.path("out").join(file).is_file(), "{file}");
    }
    let page = fs::read_to_string(sandbox.path("out/report.html")).unwrap();
    assert_mentions(&page, &["Simulated data", "its grid, its radius", "proves nothing"]);

    let found = results(&sandbox);
    let (held_out, fresh) = (found.held_out.unwrap(), found.fresh_people.unwrap());
    assert_eq!([held_out.fitted_people, fresh.fitted_people, fresh.scored_people], [12, 10, 6]);
    for view in [View::Spectrum, View::FullBand, View::OffPlane, View::Waveform] {
        let judge = held_out
            .judges
            .iter()
            .find(|judge| judge.view == view && judge.classifier == "linear-svm")
            .unwrap();
        // Far below chance would show that the equaliser had seen the people scored.
        assert!(
            judge.before.accuracy > 0.85 && (0.15..0.65).contains(&judge.after.accuracy),
            "{judge:?}"
        );
    }
    assert!(found.personal_cues_kept.unwrap() > 0.75, "{:?}", found.personal_cues_kept);
    assert_eq!(found.hearing.len(), 3);
    assert!(!page.contains("real task") && found.retired.is_empty());

    assert_mentions(&sandbox.run("info out/a/a_0001.sofa").stdout, &["this subject was fitted on"]);
    let audit =
        sandbox.run("audit out/a out/figures --out audit --paper --classifiers linear-svm").stdout;
    assert_mentions(&audit.replace('\n', " "), &["get no verdict", "in 32 files of a and figures"]);
    assert_eq!(sandbox.json("audit/results.json")["fitted_on"][1]["files"], 16);
    assert_mentions(
        &fs::read_to_string(sandbox.path("audit/report.html")).unwrap(),
        &["Warning of a leak"],
    );
}

#[test]
fn every_method_gets_a_report_that_says_what_too_few_people_rule_out() {
    let sandbox = flawed_labs(&["a", "b"], 10);
    for (method, learns) in
        [("common-mean", true), ("population", true), ("format", false), ("diffuse-field", false)]
    {
        let printed = sandbox.run(&format!("equalise a b --out out --method {method}"));
        let found = results(&sandbox);
        assert_eq!((&found.method[..], found.held_out.is_none()), (method, learns));
        assert_eq!(found.corrections.len(), if learns { 2 } else { 0 });
        assert_eq!(printed.stdout.contains("needs 13"), learns, "{}", printed.stdout);
        assert!(learns || found.personal_cues_kept.unwrap() > 0.95);
    }
}

#[test]
fn dense_grids_get_localisation_errors() {
    let sandbox = Sandbox::new();
    let directions = rings(&[
        (-40.0, 18),
        (-20.0, 24),
        (0.0, 24),
        (20.0, 24),
        (40.0, 18),
        (60.0, 12),
        (80.0, 4),
    ]);
    let dense = SimulatedLab { directions, ..SimulatedLab::ideal("dense") };
    sandbox.labs(&[dense, SimulatedLab::ideal("sparse")], 10);
    sandbox.run("equalise dense sparse --out out");
    let found = results(&sandbox);
    let polar = found.hearing[0].localisation.unwrap().polar_rms_deg;
    assert!(polar.own < polar.other && polar.processed < polar.other, "{polar:?}");
    assert!(found.hearing[1].localisation.is_none());
    // An ideal lab has no fingerprint to speak of.
    assert!(found.disturbance.unwrap().labs[0].localisation.polar_rms_deg.harm.unwrap() < 0.3);
}

#[test]
fn a_stored_equaliser_takes_new_people_and_keeps_their_licence_and_history() {
    let sandbox = flawed_labs(&["a", "b"], 10);
    sandbox.run("equalise fit a b --out model");
    let newcomer = newcomer();
    let newcomer =
        newcomer.with_attribute("License", "CC BY 4.0").with_attribute("History", "Windowed.");
    newcomer.write(sandbox.path("a/new.sofa")).unwrap();
    assert_mentions(
        &sandbox.run("equalise apply model a --out out").stdout,
        &["11 files", "10 of them"],
    );

    let written = subject(&sandbox, "out/a/new.sofa");
    assert_eq!(written.equalised(), Some(Equalised::NotFittedOn));
    assert_eq!((written.attribute("License"), written.grid.len()), ("CC BY 4.0", 14));
    assert!(written.attribute("History").starts_with("Windowed.\nEqualised by earmark"));
    assert_eq!(subject(&sandbox, "out/a/a_0001.sofa").equalised(), Some(Equalised::FittedOn));
}

#[test]
fn a_new_lab_is_added_without_changing_the_others() {
    let sandbox = flawed_labs(&["a", "b", "c"], 10);
    sandbox.run("equalise fit a b --out model");
    assert_mentions(
        &sandbox.fail("equalise apply model a c --out out"),
        &["the lab c", "--add-to"],
    );
    assert!(!sandbox.path("out").exists());

    sandbox.run("equalise apply model a b --out before");
    sandbox.run("equalise fit c --add-to model --out model");
    sandbox.run("equalise apply model a b c --out after");
    for file in ["a/a_0001.sofa", "b/b_0010.sofa"] {
        assert!(
            bytes(&sandbox, &format!("before/{file}")) == bytes(&sandbox, &format!("after/{file}")),
            "{file}"
        );
    }
    assert!(sandbox.path("after/c/c_0010.sofa").is_file());
}

#[test]
fn the_target_lab_is_changed_least() {
    let sandbox = flawed_labs(&["a", "b"], 10);
    assert_mentions(&sandbox.fail("equalise a b --out out --target c"), &["the target c", "a, b"]);
    for (index, target) in ["a", "b"].into_iter().enumerate() {
        sandbox.run(&format!("equalise a b --out out --target {target}"));
        let found = results(&sandbox);
        assert_eq!(found.target.as_deref(), Some(target));
        assert!(
            found.hearing[index].spectral_db < found.hearing[1 - index].spectral_db,
            "{:?}",
            found.hearing
        );
    }
}

#[test]
fn a_split_keeps_its_fold_out_of_the_fit() {
    let sandbox = flawed_labs(&["a", "b"], 13);
    sandbox.run("features a b --out split.npz");
    sandbox.run("equalise fit a b --split split.npz --fold 2 --out model");
    sandbox.run("equalise apply model a b --out out");
    let archive = sandbox.path("split.npz");
    let [labs, files] = ["setup", "subject"].map(|name| list::<String>(&archive, name));
    for ((lab, file), fold) in labs.iter().zip(files).zip(list::<i64>(&archive, "fold")) {
        let mark = subject(&sandbox, &format!("out/{lab}/{file}")).equalised();
        assert_eq!(
            mark,
            Some(if fold == 2 { Equalised::NotFittedOn } else { Equalised::FittedOn })
        );
    }
}

#[test]
fn what_cannot_be_equalised_is_refused_with_the_way_out() {
    let sandbox = flawed_labs(&["a", "b"], 3);
    assert_mentions(
        &sandbox.fail("equalise a b --out out"),
        &["a has 3 people", "--method diffuse-field"],
    );
    assert!(!sandbox.path("out").exists());

    let original = bytes(&sandbox, "a/a_0001.sofa");
    for out in [".", "a/inside", "b/../"] {
        assert_mentions(
            &sandbox.fail(&format!("equalise a b --method format --out {out}")),
            &["in or over the input"],
        );
    }
    assert!(bytes(&sandbox, "a/a_0001.sofa") == original && !sandbox.path("a/inside").exists());

    sandbox.run("equalise a b --method diffuse-field --out out");
    for command in
        ["equalise out/a out/b --out again", "equalise apply out/labs.equaliser out/a --out again"]
    {
        assert_mentions(&sandbox.fail(command), &["a_0001.sofa", "equalised it already"]);
    }
}

#[test]
fn files_of_two_equalisers_are_never_mixed_in_silence() {
    let sandbox = flawed_labs(&["a", "b", "c"], 10);
    sandbox.run("equalise fit a b c --out model");
    sandbox.run("equalise apply model a b --out out");
    sandbox.run("equalise apply model c --out out");
    let before = bytes(&sandbox, "out/a/a_0001.sofa");
    assert_mentions(
        &sandbox.fail("equalise a b --method format --out out"),
        &["out/c/", "left from another equaliser"],
    );
    assert!(bytes(&sandbox, "out/a/a_0001.sofa") == before);

    sandbox.run("equalise fit a b --out pair");
    sandbox.run("equalise apply pair b --out other");
    let warning = "2 different equalisers";
    assert_mentions(&sandbox.run("features out/a other/b --out f.npz").stderr, &[warning]);
    assert!(!sandbox.run("features out/a out/c --out f.npz").stderr.contains(warning));
}

#[test]
fn every_file_of_a_fitted_person_is_marked_so_in_the_export() {
    let sandbox = flawed_labs(&["a", "b"], 10);
    let mut rounded = SofaFile::open(sandbox.path("a/a_0001.sofa")).unwrap().to_sofa().unwrap();
    rounded.variables.get_mut("Data.IR").unwrap().values.mapv_inplace(|tap| (tap * 1e3).round());
    rounded.write(sandbox.path("a/rounded.sofa")).unwrap();
    sandbox.run("equalise fit a b --out model");
    let newcomer = newcomer();
    newcomer.write(sandbox.path("a/unseen.sofa")).unwrap();
    sandbox.run("equalise apply model a --out out");

    let printed = sandbox.run("features out/a --side left --out f.npz");
    assert_mentions(&printed.stderr, &["11 of these files", "`fitted_on`"]);
    assert_eq!(list::<bool>(&sandbox.path("f.npz"), "fitted_on")[9..], [true, true, false]);
}

#[test]
fn a_fitted_file_is_refused_under_another_labs_name() {
    let sandbox = flawed_labs(&["a", "b"], 10);
    sandbox.run("equalise fit a b --out model");
    fs::copy(sandbox.path("b/b_0001.sofa"), sandbox.path("a/stray.sofa")).unwrap();
    assert_mentions(
        &sandbox.fail("equalise apply model a --out out"),
        &["stray.sofa", "a file of b"],
    );
}
