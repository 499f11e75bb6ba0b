//! An audit that cannot show labs to be alike says so nowhere, and faults show whatever the verdict.

use earmark_report::{Audit, FittedOn};

use crate::analyses::{assert_has, not_significant};
use crate::common::{audit, full_audit};
use crate::{one_line, written};

const REASSURANCES: [&str; 11] = [
    "not shown to differ",
    "It was not shown. Shuffled",
    "It was not shown. The test covers",
    "No lab has a band",
    "No band was shown",
    "No single lab stands out",
    "thin lines are not",
    "more alike",
    "form a group",
    "costs no accuracy",
    "raises the score",
];

/// An audit in which nothing sets the labs apart.
fn reassuring() -> Audit {
    let mut audit = not_significant(0.55);
    audit.timing.truncate(1);
    audit.fingerprints[0] = audit.fingerprints[1].clone();
    audit.fingerprints[0].setup = "a".into();
    let task = audit.transfer.as_mut().unwrap();
    task.unseen = task.seen;
    audit
}

fn fitted_on(audit: Audit) -> Audit {
    Audit { fitted_on: vec![FittedOn { setup: "a".into(), files: 18 }], ..audit }
}

/// The reassuring audit under each doubt, with the reason that its page must give.
fn doubtful() -> [(Audit, &'static str); 3] {
    let (mut leaking, mut few) = (reassuring(), reassuring());
    leaking.experiments[3].test_accuracy = 0.05;
    let test = few.significance.as_mut().unwrap();
    (test.distinguishable, test.p_value) = (None, None);
    [
        (fitted_on(reassuring()), "the equaliser was fitted on people"),
        (leaking, "a classifier scores far below chance"),
        (few, "there are too few people"),
    ]
}

#[test]
fn a_sound_audit_may_reassure() {
    let audit = reassuring().with_verdicts().into_owned();
    assert_eq!(Audit { verdict: None, ..audit.clone() }, reassuring());
    let files = written(&audit);
    assert_has(&files["report.html"], &REASSURANCES);
    assert_has(&files["tables/fingerprint-curves.csv"], &[",no,"]);
    assert_has(&files["tables/timing.csv"], &["ITD,0.6,"]);
    assert!(files.contains_key("tables/groups.csv") && !one_line(&audit).contains("verdict"));
}

#[test]
fn no_page_table_or_summary_reassures_without_a_verdict() {
    for (audit, reason) in doubtful() {
        let (files, summary) = (written(&audit), one_line(&audit));
        for phrase in REASSURANCES {
            let is_said = files["report.html"].contains(phrase) || summary.contains(phrase);
            assert!(!is_said, "{reason}: {phrase}");
        }
        for what in ["any lab", "this lab", "that", "ITD"] {
            assert_has(&files["report.html"], &[&format!("no verdict on {what}: {reason}")]);
        }
        for table in ["tables/fingerprint-curves.csv", "tables/fingerprint-maps.csv"] {
            assert!(!files[table].contains(",no"), "{reason}: {table}");
        }
        assert_has(&files["tables/timing.csv"], &["ITD,,"]);
        assert!(!files.contains_key("tables/groups.csv") && !summary.contains(" none "));
    }
}

#[test]
fn a_stored_verdict_is_drawn_and_not_decided_again() {
    let verdict = audit(&["a", "b"], 0.6).with_verdicts().verdict;
    assert_has(&one_line(&Audit { verdict, ..audit(&["a", "b"], 0.9) }), &["not shown to differ"]);
}

#[test]
fn withheld_verdicts_are_null() {
    for (audit, reason) in doubtful() {
        let audit = audit.with_verdicts().into_owned();
        let json = &written(&audit)["results.json"];
        assert_eq!(json.matches("\"distinguishable\": null").count(), 3, "{reason}");
        assert!(audit.similarity.unwrap().groups.is_empty(), "{reason}");
    }
}

#[test]
fn a_difference_stands_though_the_people_were_fitted_on() {
    let audit = fitted_on(full_audit(&["a", "b", "c"], 0.9)).with_verdicts().into_owned();
    assert!(audit.tells_labs_apart());
    let timing = Vec::from_iter(audit.timing.iter().map(|cue| cue.distinguishable));
    assert_eq!(timing, [None, Some(true)]);
    let page = &written(&audit)["report.html"];
    assert_has(
        page,
        &[
            "can be told apart",
            "at least 1 of the 3 labs",
            "differ in onset delay. There is no verdict on ITD",
            "The direction task is left out",
        ],
    );
    assert!(!page.contains("a new lab costs"));
}

#[test]
fn a_labs_fault_opens_its_card_or_the_labs_and_is_in_the_summary() {
    let fault = "Its directions look upside down.";
    let (card, labs) = ("<h3>b</h3>\n", "<h2>The labs</h2>\n");
    for (mut audit, heading, name) in [
        (full_audit(&["a", "b"], 0.9), card, ""),
        (fitted_on(reassuring()), card, ""),
        (audit(&["a", "b"], 0.9), labs, "b: "),
    ] {
        audit.labs[1].faults = vec![fault.into()];
        let page = &written(&audit)["report.html"];
        assert_has(page, &[&format!("{heading}<p class=\"caution alarm\">{name}{fault}</p>")]);
        assert_eq!(page.matches(fault).count(), 1);
        assert_has(&one_line(&audit), &[&format!("b: {fault}")]);
    }
}
