//! Results claim no more than their files can show.

use std::fs;

use earmark::report::{Audit, Equalisation};
use serde_json::{Value, json};

use crate::stored::{sample, small_labs};
use crate::support::{Sandbox, assert_mentions};

const QUICK: &str = "--band 187-18000 --classifiers tree --out audit";

fn page(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.path("audit/report.html")).unwrap()
}

#[track_caller]
fn assert_no_verdict(sandbox: &Sandbox) {
    let results = sandbox.json("audit/results.json");
    assert_eq!(results["significance"].get("distinguishable"), Some(&Value::Null));
    assert!(
        results["verdict"]["distinguishable"].is_null() && results["verdict"]["doubt"].is_string()
    );
    assert!(
        results["timing"].as_array().unwrap().iter().all(|cue| cue["distinguishable"] != false)
    );
    assert_eq!(results["similarity"]["groups"], json!([]));
    assert_no_reassurance(&page(sandbox));
}

#[track_caller]
fn assert_no_reassurance(page: &str) {
    for phrase in ["not shown", "was shown", "No lab has", "form a group", "costs no"] {
        assert!(!page.contains(phrase), "{phrase}");
    }
}

#[test]
fn an_audit_of_people_who_were_fitted_on_gives_no_verdict() {
    let sandbox = small_labs(10);
    sandbox.run("equalise fit a b --out model");
    sandbox.run("equalise apply model a b --out out");
    let printed = sandbox.run(&format!("audit out/a out/b {QUICK}")).stdout.replace('\n', " ");
    assert_no_verdict(&sandbox);
    for text in [printed, page(&sandbox)] {
        assert_mentions(&text, &["get no verdict", "audit only people that the equaliser was not"]);
    }
}

#[test]
fn too_few_people_get_no_verdict_and_the_way_out() {
    let sandbox = small_labs(3);
    sandbox.run(&format!("audit a b --folds 3 {QUICK}"));
    assert_no_verdict(&sandbox);
    assert_mentions(&page(&sandbox), &["too few people for a verdict", "five or more"]);
}

#[test]
fn any_equalised_file_rules_out_the_direction_task() {
    let sandbox = small_labs(5);
    sandbox.run("equalise fit a b --method diffuse-field --out model");
    sandbox.run("equalise apply model a --out out");
    for (labs, has_task) in [("a b", true), ("out/a b", false)] {
        sandbox.run(&format!("audit {labs} {QUICK}"));
        let audit = Audit::read(sandbox.path("audit/results.json")).unwrap();
        assert!(audit.fitted_on.is_empty());
        assert_eq!(audit.transfer.is_some(), has_task);
        assert_eq!(page(&sandbox).contains("The direction task is left out"), !has_task);
    }
}

#[test]
fn a_format_1_audit_of_people_who_were_fitted_on_is_not_drawn_as_reassurance() {
    let sandbox = Sandbox::new();
    let mut stored: Value =
        serde_json::from_slice(&fs::read(sample("audit.json")).unwrap()).unwrap();
    stored["fitted_on"] = json!([{ "setup": "a", "files": 13 }]);
    stored["significance"]["distinguishable"] = json!(false);
    stored["timing"][0]["distinguishable"] = json!(false);
    fs::write(sandbox.path("stored.json"), stored.to_string()).unwrap();

    Audit::read(sandbox.path("stored.json")).unwrap().write(sandbox.path("audit")).unwrap();
    assert!(stored["format"] == 1 && sandbox.json("audit/results.json") == stored);
    assert_no_reassurance(&page(&sandbox));
    assert_mentions(&page(&sandbox), &["get no verdict", "The direction task is left out"]);
}

#[test]
fn the_provenance_lists_every_fitted_file_and_a_fold_for_those_scored() {
    let sandbox = small_labs(15);
    let mut smallest = 15;
    // Ten people are too few to score any.
    for (people, scored) in [(13, 13), (10, 0)] {
        for person in people + 1..=smallest {
            fs::remove_file(sandbox.path(format!("a/a_{person:04}.sofa"))).unwrap();
        }
        smallest = people;
        sandbox.run(&format!("equalise a b --out out{people}"));
        let out = sandbox.path(format!("out{people}"));
        let labs = Equalisation::read(out.join("results.json")).unwrap().labs;
        let counts = labs.iter().map(|lab| {
            (lab.subjects.len(), lab.subjects.iter().filter(|file| file.fold.is_some()).count())
        });
        assert_eq!(Vec::from_iter(counts), [(people, scored), (15, scored)]);
        let table = fs::read_to_string(out.join("tables/subjects.csv")).unwrap();
        assert_eq!(table.matches(".sofa,,").count(), people + 15 - 2 * scored);
    }
}
