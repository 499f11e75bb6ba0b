//! `earmark features` on files that the tests write.

use std::collections::HashSet;

use earmark::simulate::{Person, SimulatedLab};
use ndarray::{Axis, s};

use crate::support::{Sandbox, array, largest_difference, list};

#[test]
fn the_archive_holds_every_ear_in_order() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["zwölf"], 2);
    sandbox.ideal_labs(&["a"], 1);
    sandbox.run("features zwölf a --out deep/er/f.npz --length 235");
    let archive = sandbox.path("deep/er/f.npz");

    assert_eq!(array::<f32>(&archive, "magnitude_db").shape(), [6, 12, 95]);
    assert_eq!(list::<String>(&archive, "setup"), ["zwölf", "zwölf", "zwölf", "zwölf", "a", "a"]);
    assert_eq!(list::<String>(&archive, "subject")[2], "zwölf_0002.sofa");
    assert_eq!(list::<String>(&archive, "side")[..3], ["left", "right", "left"]);
    assert_eq!(list::<f64>(&archive, "azimuth_deg")[..3], [0.0, 30.0, 60.0]);
    // Mirrored, the right ear too is loud at 90° and shadowed at 270°.
    for ear in array::<f32>(&archive, "magnitude_db").outer_iter() {
        let level = |direction| ear.index_axis(Axis(0), direction).mean().unwrap();
        assert!(level(3) > level(9) + 6.0);
    }
}

#[test]
fn each_scaling_sets_the_level_that_it_promises() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["lab"], 5);
    let loudest_of_each_ear = |option: &str| {
        sandbox.run(&format!("features lab --out f.npz {option}"));
        let squares = array::<f32>(&sandbox.path("f.npz"), "response").mapv(|tap| tap * tap);
        let rms = squares.mean_axis(Axis(2)).unwrap().mapv(f32::sqrt);
        Vec::from_iter(rms.outer_iter().map(|ear| ear.iter().copied().fold(0.0, f32::max)))
    };
    assert!(
        loudest_of_each_ear("").chunks(2).all(|ears| (ears[0].max(ears[1]) - 1.0).abs() < 1e-5)
    );

    let mut ears = loudest_of_each_ear("--paper");
    ears.sort_by(f32::total_cmp);
    assert!(((ears[4] + ears[5]) / 2.0 - 1.0).abs() < 1e-5 && ears[9] > 1.01);
}

#[test]
fn one_response_at_three_rates_gives_the_same_features() {
    let sandbox = Sandbox::new();
    let [low, middle, high] =
        [(44_100.0, 256), (48_000.0, 256), (96_000.0, 512)].map(|(rate_hz, taps)| {
            let lab = SimulatedLab { rate_hz, taps, ..SimulatedLab::ideal("lab") };
            lab.measure(&Person::draw(3), 0).unwrap().write(sandbox.path("one.sofa")).unwrap();
            sandbox.run("features one.sofa --out f.npz --rate 44.1k --length 235");
            array::<f32>(&sandbox.path("f.npz"), "magnitude_db")
        });
    assert!(largest_difference(&low, &middle).max(largest_difference(&low, &high)) < 0.05);
}

#[test]
fn pairs_are_not_mirrored_and_carry_their_itd() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["lab"], 2);
    sandbox.run("features lab --out f.npz --paper");
    let archive = sandbox.path("f.npz");
    let (pairs, ears) =
        (array::<f32>(&archive, "pair_response"), array::<f32>(&archive, "response"));
    assert_eq!(list::<i64>(&archive, "pair_ear"), [0, 2]);
    assert_eq!(pairs.slice(s![1, 3, 0, ..]), ears.slice(s![2, 3, ..]));
    assert_eq!(pairs.slice(s![1, 3, 1, ..]), ears.slice(s![3, 9, ..]));
    let itd_s = array::<f64>(&archive, "pair_itd_s");
    assert!(itd_s[[1, 3]] > 500e-6 && itd_s[[1, 9]] < -500e-6 && itd_s[[1, 0]].abs() < 60e-6);
}

#[test]
fn no_split_puts_one_person_on_both_sides() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["a", "b"], 6);
    std::fs::copy(sandbox.path("a/a_0001.sofa"), sandbox.path("b/visitor.sofa")).unwrap();
    sandbox.run("features a b --out f.npz --folds 3");
    let archive = sandbox.path("f.npz");
    let (people, folds) = (list::<i64>(&archive, "person"), list::<i64>(&archive, "fold"));

    assert_eq!((people.len(), people[0]), (26, people[25]));
    assert_eq!(people.iter().zip(&folds).collect::<HashSet<_>>().len(), 12);
    assert_eq!(folds.iter().collect::<HashSet<_>>().len(), 3);
    let count =
        |name| array::<bool>(&archive, name).map(|&is_in| u8::from(is_in)).sum_axis(Axis(1));
    assert_eq!(Vec::from_iter(count("held_out_test")), [12, 14]);
    assert_eq!(Vec::from_iter(count("held_out_train")), [12, 10]);
}

#[test]
fn the_table_holds_the_archives_values_and_names_stay_text() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["lab"], 1);
    std::fs::rename(sandbox.path("lab"), sandbox.path("=a,b")).unwrap();
    for out in ["f.npz", "f.csv"] {
        sandbox.run(&format!("features =a,b --out {out} --side right --directions 90:30,-30"));
    }
    let table = std::fs::read_to_string(sandbox.path("f.csv")).unwrap();
    let first_db = array::<f32>(&sandbox.path("f.npz"), "magnitude_db")[[0, 1, 0]];
    let expected = format!("\"'=a,b\",lab_0001.sofa,right,0,0,false,90,30,{first_db},");
    assert!(
        table.lines().count() == 3 && table.lines().last().unwrap().starts_with(&expected),
        "{table}"
    );
}

#[test]
fn a_labs_own_registry_is_obeyed() {
    let sandbox = Sandbox::new();
    sandbox.labs(&[SimulatedLab { rate_hz: 48_000.0, ..SimulatedLab::ideal("lab") }], 4);
    let registry = r#"
        [[dataset]]
        id = "ours"
        name = "Ours"
        rate_hz = 44100
        mirrored = true
        dummy_heads = { 1 = "KEMAR" }
        same_person = { 4 = 2 }
        variants = [{ files = "lab_{id}.sofa" }]
    "#;
    std::fs::write(sandbox.path("ours.toml"), registry).unwrap();
    sandbox.run("features lab --out f.npz --registry ours.toml --side left");
    let archive = sandbox.path("f.npz");
    assert_eq!(list::<String>(&archive, "subject"), ["lab_0002.sofa", "lab_0003.sofa"]);
    assert_eq!(list::<f64>(&archive, "rate_hz"), [44_100.0]);
    assert!(array::<f64>(&archive, "pair_itd_s")[[0, 3]] < 0.0);
}
