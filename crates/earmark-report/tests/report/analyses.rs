//! What the page and the summary say about the analyses that go beyond the paper.

use earmark_report::Audit;

use crate::common::{audit, control, full_audit};
use crate::{drawn_texts, one_line, written};

#[track_caller]
pub fn assert_has(text: &str, phrases: &[&str]) {
    let text = text.replace('\u{A0}', " ");
    for phrase in phrases {
        assert!(text.contains(phrase), "missing: {phrase}");
    }
}

pub fn not_significant(best: f64) -> Audit {
    let mut audit = full_audit(&["a", "b"], best);
    let test = audit.significance.as_mut().unwrap();
    (test.distinguishable, test.p_value) = (Some(false), Some(0.4));
    audit
}

#[test]
fn the_verdict_follows_the_test_and_not_the_accuracy() {
    let weak = full_audit(&["a", "b"], 0.53);
    assert!(weak.tells_labs_apart());
    assert_has(
        &written(&weak)["report.html"],
        &["hardly by the classifiers", "difference is small"],
    );

    let mut lucky = not_significant(0.8);
    assert!(!lucky.tells_labs_apart() && !written(&lucky)["report.html"].contains("told apart"));
    assert_has(
        &one_line(&lucky),
        &["not shown to differ in magnitude", "at most 84 %", "does differ, in onset delay"],
    );
    lucky.timing.truncate(1);
    assert!(!one_line(&lucky).contains("timing"));
}

#[test]
fn too_few_people_get_a_reason_and_no_verdict() {
    let mut audit = full_audit(&["a", "b"], 0.95);
    (audit.significance, audit.caveats) = (None, vec!["Three people are too few.".into()]);
    assert!(!audit.tells_labs_apart());
    for text in [&one_line(&audit), &written(&audit)["report.html"]] {
        assert_has(text, &["too few people for a verdict.", "Three people are too few."]);
    }
}

#[test]
fn one_experiment_far_below_chance_is_a_leak() {
    for (mut audit, headline) in [
        (not_significant(0.55), "get no verdict"),
        (full_audit(&["a", "b"], 0.9), "can be told apart"),
    ] {
        assert!(!one_line(&audit).contains("leak"));
        audit.experiments[3].test_accuracy = 0.05;
        for text in [&one_line(&audit), &written(&audit)["report.html"]] {
            assert_has(text, &[headline, "leak: Logistic regression (whole ear"]);
            assert!(!text.contains("not shown to differ"));
        }
    }
}

#[test]
fn each_answer_has_a_sentence_a_figure_and_its_numbers() {
    let audit = full_audit(&["a", "b", "c"], 0.9);
    let files = written(&audit);
    assert_has(
        &files["report.html"],
        &[
            "most clearly at 4–5.2 kHz, by up to −4.2 dB, in the part common",
            "stands out in onset delay (+250 µs)",
            "No band was shown to set this lab apart",
            "p = 0.001, within the accepted risk of 5 %",
            "differ in onset delay. No difference was shown in ITD",
            "most alike are a and b",
            "a new lab costs 14 points",
            "raises the score for 3 of the 3 labs",
        ],
    );
    for name in ["permutation-test-1", "fingerprint-mean-3-c", "timing", "pairs", "task-unseen-lab"]
    {
        assert!(files["report.html"].contains(&files[&format!("figures/{name}.svg")]), "{name}");
    }
    assert_has(&drawn_texts(&files["figures/pairs.svg"]).join(" "), &["c 95 95 a 95 61 b 95 61"]);
    assert_has(
        &files["tables/fingerprints.csv"],
        &["a,4030,5160,-4.21,common,90,84,94\nb,,,,,90,"],
    );
    assert_has(&files["tables/task.csv"], &["c,Lab not seen,72,66,76\n"]);
    assert_eq!(files["tables/fingerprint-maps.csv"].lines().count(), 1 + 3 * 64 * 95);
    assert_eq!(audit.summary().lines().filter(|line| line.ends_with("  90.0")).count(), 1 + 3);
}

#[test]
fn a_map_has_full_colour_only_where_it_is_significant() {
    let files = written(&full_audit(&["a", "b"], 0.9));
    let darkest = |lab: &str| {
        let svg =
            roxmltree::Document::parse(&files[&format!("figures/fingerprint-mean-{lab}.svg")])
                .unwrap();
        let paths = svg.descendants().filter(|node| node.has_tag_name("path"));
        paths.map(|path| path.attribute("opacity").unwrap().parse().unwrap()).fold(0.0, f64::max)
    };
    assert!(darkest("1-a") == 1.0 && (0.01..0.2).contains(&darkest("2-b")));
}

#[test]
fn the_control_is_read_whichever_way_it_comes_out() {
    let mut audit = audit(&["a", "b"], 0.9);
    for (per_lab, per_subject, reading) in [
        (0.6, 0.26, "scaling plants a fingerprint of its own"),
        (0.3, 0.26, "does not show that either"),
        (0.6, 0.6, "the control fails"),
    ] {
        audit.control = Some(control(per_lab, per_subject));
        assert_has(&written(&audit)["report.html"], &[reading]);
    }
}

#[test]
fn forty_labs_make_a_modest_page_and_compact_json() {
    let names: Vec<_> = (0..40).map(|lab| format!("lab {lab}")).collect();
    let files = written(&full_audit(&names, 0.9));
    let html = &files["report.html"];
    assert!(html.len() < 8_000_000, "{} bytes", html.len());
    assert_eq!(html.matches("<summary>Curves and map").count(), 40);
    assert!(files["results.json"].contains("\"strongest_band_hz\": [4030.0,5160.0],\n"));
}
