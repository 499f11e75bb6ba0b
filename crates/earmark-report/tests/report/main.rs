//! What a reader finds in the page, the figures, the tables and the summary, and what stays on disk.

mod analyses;
mod before_after;
mod common;
mod verdicts;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use common::{audit, full_audit, paper};
use earmark_report::{Audit, Error, Unit};
use proptest::prelude::*;
use tempfile::tempdir;

type Files = BTreeMap<String, String>;

/// Every visible file of an output folder, by its path inside it.
fn files_in(out_dir: &Path) -> Files {
    let mut files = Files::new();
    for folder in ["", "tables/", "figures/"] {
        for entry in fs::read_dir(out_dir.join(folder)).into_iter().flatten().flatten() {
            if entry.path().is_file() {
                let name = format!("{folder}{}", entry.file_name().display());
                files.insert(name, fs::read_to_string(entry.path()).unwrap());
            }
        }
    }
    files
}

fn written(audit: &Audit) -> Files {
    let out = tempdir().unwrap();
    audit.write(&out).unwrap();
    files_in(out.path())
}

fn ending<'a>(files: &'a Files, end: &'a str) -> impl Iterator<Item = (&'a String, &'a String)> {
    files.iter().filter(move |(path, _)| path.ends_with(end))
}

/// The texts that an SVG file draws. Panics unless it is well-formed XML.
fn drawn_texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap_or_default().trim().to_owned()).collect()
}

fn one_line(audit: &Audit) -> String {
    audit.summary().replace('\n', " ")
}

#[test]
fn results_have_the_fixed_keys_and_read_back_equal() {
    let mut audit = audit(&["a", "b"], 0.9);
    audit.experiments[1].band_hz = [187.5, 18000.0];
    let out = tempdir().unwrap();
    audit.write(&out).unwrap();
    let path = out.path().join("results.json");
    assert_eq!(Audit::read(&path).unwrap(), audit);

    let json: serde_json::Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let (first, second) = (&json["experiments"][0], &json["experiments"][1]);
    let found =
        [&json["format"], &json["setups"], &json["chance"], &first["unit"], &first["classifier"]];
    assert_eq!(
        found.map(ToString::to_string),
        ["2", r#"["a","b"]"#, "0.5", r#""ear""#, r#""tree""#]
    );
    assert_eq!(first["test_accuracy"], 0.9);
    assert_eq!(first["band_hz"].to_string(), "[187,18000]");
    assert_eq!(second["band_hz"].to_string(), "[187.5,18000]");
}

#[test]
fn reading_names_another_format_or_a_stranger() {
    let out = tempdir().unwrap();
    let path = out.path().join("results.json");
    assert!(matches!(Audit::read(&path), Err(Error::Read { .. })));
    fs::write(&path, r#"{"format": 3, "all": "new"}"#).unwrap();
    assert!(matches!(Audit::read(&path), Err(Error::Format { expected: 2, found: 3, .. })));
    fs::write(&path, "<html>").unwrap();
    assert!(matches!(Audit::read(&path), Err(Error::NotResults { .. })));
}

#[test]
fn the_verdict_allows_for_luck() {
    let says = |labs: usize, people, best, words: &str, apart| {
        let mut audit = audit(&["a", "b", "c", "d", "e", "f", "g", "h"][..labs], best);
        audit.settings.people_per_lab = people;
        assert!(one_line(&audit).contains(words), "{}", audit.summary());
        assert_eq!(audit.tells_labs_apart(), apart);
    };
    says(2, 18, 0.77, "not shown to differ", false);
    says(2, 18, 0.78, "can be told apart", true);
    says(2, 500, 0.6, "can partly be told apart", true);
    says(8, 18, 0.22, "not shown to differ", false);
    says(8, 18, 0.23, "can partly be told apart", true);
    says(2, 3, 1.0, "too few people", false);
    says(2, 18, 0.45, "not shown to differ", false);
    says(2, 18, 0.1, "far below chance", false);
}

#[test]
fn the_papers_figures_are_drawn_with_their_numbers() {
    let files = written(&audit(&["a", "b", "c"], 0.9));
    for panel in ["1a", "1b", "1c", "1d-to-22khz", "1d-to-18khz", "1e", "2-1", "2-2"] {
        let svg = &files[&format!("figures/figure-{panel}.svg")];
        assert!(files["report.html"].contains(svg), "{panel} is not on the page");
    }
    let texts = drawn_texts(&files["figures/figure-1e.svg"]);
    for text in ["(e) 5–15\u{A0}kHz: 73.6\u{A0}% accuracy", "Frequency (kHz)", "Importance (%)"] {
        assert!(texts.iter().any(|drawn| drawn == text), "{text} is not in {texts:?}");
    }
    // Lab a is right 72 % of the time and otherwise taken for b, and c is taken for a.
    let cells = drawn_texts(&files["figures/figure-2-1.svg"]).join(" ");
    assert!(cells.contains("a 72 28 b 72 28 c 28 72"), "{cells}");
    assert!(files["tables/confusion.csv"].contains("Boosted trees,1000,18000,c,a,120\n"));
    assert!(files["tables/labs.csv"].contains("b,25,44.1 / 48,5.333,1.2,440,measured,Set b\n"));
}

#[test]
fn the_paper_shows_in_a_reproduction_only() {
    let mut audit = audit(&["a", "b"], 0.9);
    assert!(!written(&audit)["report.html"].contains("Paper (%)"));
    audit.paper = Some(paper("a"));
    let files = written(&audit);
    assert!(files["tables/accuracies.csv"].contains("Linear SVM,0.187–18,88.83,over 95,"));
    assert_eq!(audit.summary().matches("over 95").count(), 1);
    assert!(files["report.html"].contains("1 of the paper’s 2 datasets: Set A. It lacks Set B"));
}

#[test]
fn equal_notes_make_one_line() {
    let files = written(&audit(&["a", "b"], 0.9));
    assert!(
        files["report.html"].contains("<li>a, 18 files: Read at 44.1 kHz, its true rate.</li>")
    );
    assert_eq!(files["tables/notes.csv"].lines().count(), 1 + 18);
}

#[test]
fn simulated_data_is_called_simulated_everywhere() {
    let mut audit = full_audit(&["a", "b"], 0.9);
    assert!(ending(&written(&audit), ".svg").all(|(_, svg)| !svg.contains("imulated")));
    for (lab, headline) in [(0, "1 of them simulated"), (1, "These 2 simulated labs")] {
        audit.labs[lab].simulated = true;
        let files = written(&audit);
        assert!(one_line(&audit).contains(headline) && files["report.html"].contains(headline));
        for (path, svg) in ending(&files, ".svg") {
            assert!(drawn_texts(svg).iter().any(|text| text.ends_with("imulated data")), "{path}");
        }
        for (path, csv) in ending(&files, ".csv").filter(|(path, _)| *path != "tables/datasets.csv")
        {
            assert!(csv.lines().skip(1).all(|row| row.ends_with("imulated data")), "{path}");
        }
    }
}

#[test]
fn what_has_no_data_is_left_out() {
    let mut audit = audit(&["a", "b"], 0.9);
    audit.experiments.retain(|e| e.unit == Unit::Ear && e.classifier == "logistic");
    audit.experiments[0].classifier = "my model".into();
    let files = written(&audit);
    assert!(drawn_texts(&files["figures/accuracy-ear.svg"]).contains(&"my model".into()));
    assert!(!files.keys().any(|path| path.contains("figure-1") || path.contains("direction")));
    assert!(!files["report.html"].contains("Frequencies that count"));

    audit.experiments.clear();
    assert!(!written(&audit)["report.html"].contains("Accuracy"));
    assert!(one_line(&audit).contains("no classifier was run"));
}

#[test]
fn forty_long_names_stay_distinct_in_the_figures() {
    let names: Vec<_> =
        (0..40).map(|lab| format!("Institute of acoustics {lab}, anechoic room")).collect();
    let files = written(&audit(&names, 0.9));
    let panels = (1..=4).map(|panel| &files[&format!("figures/mean-spectra-{panel}.svg")]);
    let mut legend: Vec<_> =
        panels.flat_map(|svg| drawn_texts(svg)).filter(|text| text.contains('…')).collect();
    legend.sort();
    legend.dedup();
    assert_eq!(legend.len(), 40);
}

#[test]
fn a_second_run_removes_our_stale_files_and_no_others() {
    let out = tempdir().unwrap();
    let mut audit = audit(&["a", "b"], 0.9);
    audit.write(&out).unwrap();
    let theirs = ["figures/mine.svg", "tables/mine.csv", "figures/figure-1b.svg"];
    theirs.iter().for_each(|path| fs::write(out.path().join(path), "mine").unwrap());

    audit.experiments.truncate(2);
    audit.write(&out).unwrap();
    let mut expected = written(&audit);
    expected.extend(theirs.map(|path| (path.into(), "mine".into())));
    assert!(files_in(out.path()) == expected, "{:?}", files_in(out.path()).keys());
}

#[test]
fn a_failed_write_leaves_the_earlier_result_and_the_next_one_works() {
    let out = tempdir().unwrap();
    audit(&["a", "b"], 0.9).write(&out).unwrap();
    let obstacle = out.path().join("tables/subjects.csv");
    fs::remove_file(&obstacle).unwrap();
    fs::create_dir(&obstacle).unwrap();
    let before = files_in(out.path());

    let mut later = audit(&["c", "d"], 0.6);
    assert!(matches!(later.write(&out), Err(Error::Write { path, .. }) if path == obstacle));
    fs::remove_dir(obstacle).unwrap();
    later.chance = f64::NAN;
    assert!(matches!(later.write(&out), Err(Error::NotFinite)));
    assert!(files_in(out.path()) == before);

    later.chance = 0.5;
    later.write(&out).unwrap();
    assert!(files_in(out.path()) == written(&later));
}

#[test]
fn outputs_have_the_permissions_of_any_new_file() {
    let out = tempdir().unwrap();
    audit(&["a", "b"], 0.9).write(&out).unwrap();
    fs::write(out.path().join("plain"), "").unwrap();
    let permissions = |name| fs::metadata(out.path().join(name)).unwrap().permissions();
    assert_eq!(permissions("report.html"), permissions("plain"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn users_text_stays_text(
        text in r#"[-=+@\t ](<script>|</svg>|\.\./|["',&\n\r\x00\x1b\u{202e}\u{ffff}]|\PC){1,12}"#,
    ) {
        let mut audit = full_audit(&[text.as_str(), "<script>"], 0.9);
        audit.paper = Some(paper(&text));
        audit.experiments[0].classifier = text.clone();
        audit.labs[0].notes[0].text = text.clone();
        audit.labs[0].faults = vec![text.clone()];
        audit.labs[0].datasets[0].home_page = format!("javascript:{text}");
        let files = written(&audit);

        let mut plain = full_audit(&["a", "b"], 0.9);
        plain.paper = audit.paper.clone();
        plain.experiments[0].classifier = "other".into();
        prop_assert_eq!(files.len(), written(&plain).len());
        for path in files.keys() {
            let stem = path.trim_start_matches("figures/").trim_start_matches("tables/").rsplit_once('.');
            prop_assert!(stem.unwrap().0.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'));
        }

        let (html, summary) = (&files["report.html"], audit.summary());
        prop_assert!(!html.contains("<script") && !html.contains("href=\"javascript"));
        prop_assert_eq!(html.matches("</svg>").count(), ending(&files, ".svg").count());
        prop_assert!(!html.chars().chain(summary.chars()).any(|c| c.is_control() && c != '\n'));
        for (_, svg) in ending(&files, ".svg") {
            prop_assert!(!drawn_texts(svg).is_empty());
        }
        for (_, csv) in ending(&files, ".csv") {
            for record in csv::Reader::from_reader(csv.as_bytes()).records() {
                for field in record?.iter().filter(|field| field.parse::<f64>().is_err()) {
                    prop_assert!(!field.trim_start().starts_with(['=', '+', '-', '@']), "{}", field);
                }
            }
        }
    }

    #[test]
    fn odd_shapes_and_sizes_still_give_whole_figures(
        labs in 0..3usize,
        values in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::ZERO, 0..4),
        counts in prop::collection::vec(prop::collection::vec(any::<usize>(), 0..4), 0..4),
    ) {
        let mut audit = full_audit(&["a", "b"], 0.9);
        audit.fingerprints[0].frequency_hz = values.clone();
        audit.fingerprints[1].common.db = values.clone();
        audit.fingerprints[1].map[0].mean.db = values.clone();
        audit.labs[0].mean_spectrum.magnitude_db = values.clone();
        audit.labs.truncate(labs);
        for experiment in &mut audit.experiments {
            experiment.confusion = counts.clone();
            experiment.folds.clear();
            if let Some(importance) = &mut experiment.importance {
                (importance.frequency_hz, importance.share) = (values.clone(), values.clone());
            }
        }
        for (_, svg) in ending(&written(&audit), ".svg") {
            prop_assert!(!drawn_texts(svg).is_empty());
        }
    }
}
