//! The eight real labs, against the reference values.

use earmark::Auditing;
use earmark::report::{Equalisation, View};
use ndarray::{Axis, Slice};

use crate::support::{Sandbox, array, assert_mentions, harmonised, real_labs, shared};

#[test]
#[ignore = "needs ../shared/data"]
fn features_match_the_reference() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run_on("features --paper --out f.npz", real_labs());
    assert_mentions(&printed.stderr, &["listen", "true rate of 44100 Hz"]);
    let reference = array::<f32>(&shared("data/reference-features.npz"), "magnitude_db");
    let errors = array::<f32>(&sandbox.path("f.npz"), "magnitude_db")
        - reference.slice_axis(Axis(2), Slice::from(1..96));
    let share_within =
        |db| errors.iter().filter(|e| e.abs() <= db).count() as f64 / errors.len() as f64;
    assert!(share_within(0.02) >= 0.99 && share_within(0.2) >= 0.999);
}

#[test]
#[ignore = "needs ../shared/data"]
fn all_17_accuracies_match_the_reference() {
    let sandbox = Sandbox::new();
    sandbox.run_on("reproduce --out out --data", [shared("data/labs")]);
    let ours = sandbox.json("out/results.json");
    let reference = sandbox.json(shared("data/reference-results.json").to_str().unwrap());
    assert_eq!(ours["setups"], reference["setups"]);
    for index in 0..17 {
        let (found, expected) = (&ours["experiments"][index], &reference["experiments"][index]);
        assert!(["unit", "classifier", "band_hz"].iter().all(|key| found[key] == expected[key]));
        let [a, b] =
            [found, expected].map(|experiment| experiment["test_accuracy"].as_f64().unwrap());
        assert!(
            (a - b).abs() <= if found["unit"] == "ear" { 0.06 } else { 0.04 },
            "{a} for {expected}"
        );
    }
    let datasets = ours["paper"]["datasets"].as_array().unwrap();
    assert_eq!(datasets.iter().filter(|dataset| !dataset["present_as"].is_null()).count(), 6);
}

#[test]
#[ignore = "needs ../shared/data"]
fn hutubs_dealt_into_two_labs_is_not_told_apart() {
    let hutubs = harmonised(&[shared("data/labs/hutubs")]);
    for seed in 0..3 {
        let audit = Auditing::default().run(&hutubs.dealt(0, 2, seed), &()).unwrap();
        let mean = audit.experiments.iter().map(|found| found.test_accuracy).sum::<f64>() / 17.0;
        assert!(!audit.tells_labs_apart() && (mean - 0.5).abs() < 0.15, "seed {seed} gives {mean}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn two_labs_alone_lose_most_of_their_spectral_fingerprint_and_keep_their_itd() {
    for pair in [["ita", "sadie2"], ["hutubs", "sonicom"]] {
        let sandbox = Sandbox::new();
        sandbox.run_on("equalise --out out", pair.map(|lab| shared("data/labs").join(lab)));
        let results = Equalisation::read(sandbox.path("out/results.json")).unwrap();
        let judges = results.held_out.unwrap().judges;
        for judge in judges.iter().filter(|judge| judge.view == View::Spectrum) {
            assert!((0.3..0.7).contains(&judge.after.accuracy), "{pair:?}: {judge:?}");
        }
        assert!(results.hearing.iter().all(|lab| lab.itd_us < 30.0), "{:?}", results.hearing);
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_renamed_file_of_listen_has_its_rate_doubted() {
    let sandbox = Sandbox::new();
    std::fs::copy(shared("data/labs/listen/irc_1002.sofa"), sandbox.path("s1.sofa")).unwrap();
    assert_mentions(&sandbox.run("info s1.sofa").stdout, &["files of Listen", "hold 44100 Hz"]);
}
