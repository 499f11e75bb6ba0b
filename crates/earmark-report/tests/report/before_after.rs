//! What the report of an equalisation claims.

use std::fs;

use earmark_report::{EQUALISATION_FORMAT, Equalisation, Judgement, Protocol, Unit, View};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::analyses::assert_has;
use crate::common::{full_audit, score};
use crate::files_in;

/// Two labs that were told apart without fail, with the accuracies after equalising.
fn equalisation(held_out: f64, fresh: f64) -> Equalisation {
    let protocol = |after| {
        let judge = Judgement {
            view: View::Spectrum,
            unit: Unit::Ear,
            classifier: "linear-svm".into(),
            before: score(1.0),
            after: score(after),
        };
        Some(Protocol {
            fitted_people: 10,
            scored_people: 8,
            folds: 4,
            judges: vec![judge],
            verdict: None,
        })
    };
    Equalisation {
        format: EQUALISATION_FORMAT,
        chance: 0.5,
        held_out: protocol(held_out),
        fresh_people: protocol(fresh),
        ..Equalisation::default()
    }
}

#[test]
fn the_alarm_that_the_fingerprint_remains_heeds_both_protocols() {
    for (held_out, fresh, places) in [
        (0.55, 0.7, None),
        (0.55, 0.875, Some("for fresh people in “Paper’s band”.")),
        (0.8, 0.7, Some("for held-out people in “Paper’s band”.")),
        (0.8, 0.875, Some("for held-out people in “Paper’s band”, and for fresh people in")),
    ] {
        let (results, out) = (equalisation(held_out, fresh), tempdir().unwrap());
        results.write(&out).unwrap();
        for text in [&files_in(out.path())["report.html"], &results.summary().replace('\n', " ")] {
            match places {
                Some(places) => assert_has(text, &[&format!("fingerprint remains {places}")]),
                None => assert!(!text.contains("fingerprint remains")),
            }
        }
    }
}

#[test]
fn the_direction_task_of_format_1_is_kept_but_not_drawn() {
    let before = full_audit(&["a", "b"], 0.9).transfer.unwrap();
    let after = earmark_report::Transfer { unseen: score(0.95), ..before.clone() };
    let mut stored = json!(equalisation(0.55, 0.7));
    assert!(stored.get("transfer").is_none());
    stored["format"] = json!(1);
    stored["transfer"] = json!({ "before": before, "after": after });
    let out = tempdir().unwrap();
    let path = out.path().join("results.json");
    fs::write(&path, stored.to_string()).unwrap();

    Equalisation::read(&path).unwrap().write(&out).unwrap();
    let files = files_in(out.path());
    assert_eq!(serde_json::from_str::<Value>(&files["results.json"]).unwrap(), stored);
    assert!(!files["report.html"].contains("task"));
    assert!(!files.keys().any(|path| path.contains("task")));
}
