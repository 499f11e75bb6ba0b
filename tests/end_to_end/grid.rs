//! `--grid`, on simulated labs that share no direction.

use std::fs;

use earmark::cohort::{Cohort, Lab};
use earmark::equalise::{Equaliser, Params};
use earmark::features::{Band, Harmonising, Intake, Subject};
use earmark::report::{Audit, Equalisation, View};
use earmark::simulate::{Person, SimulatedLab};
use earmark::sofa::{Direction, even_directions, symmetric_directions};
use ndarray::{ArrayD, Axis};

use crate::support::{Sandbox, array, assert_mentions, largest_difference, list};

/// Three flawed labs, of which `b` has nothing below -30°.
fn labs() -> Vec<SimulatedLab> {
    let lab = |((name, count, lowest_deg), flawed): ((&str, usize, f64), SimulatedLab)| {
        let turned = |at: Direction| {
            Direction::from_degrees(at.azimuth_deg() + count as f64, at.elevation_deg())
        };
        let directions = even_directions(count).into_iter().map(turned);
        let directions = directions.filter(|at| at.elevation_deg() > lowest_deg).collect();
        SimulatedLab { name: name.into(), directions, ..flawed }
    };
    let grids = [("a", 110, -90.0), ("b", 151, -30.0), ("c", 97, -90.0)];
    grids.into_iter().zip(SimulatedLab::paper_ten().into_iter().skip(1)).map(lab).collect()
}

fn sandbox(people: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.labs(&labs(), people);
    sandbox
}

fn levels(sandbox: &Sandbox, archive: &str) -> ArrayD<f32> {
    array(&sandbox.path(archive), "magnitude_db")
}

#[test]
fn an_export_marks_its_guesses_and_fits_nothing() {
    let sandbox = sandbox(5);
    assert_mentions(&sandbox.fail("features a b --out f.npz"), &["--grid"]);
    sandbox.run("features a b --grid 60 --length 200 --out f.npz");
    let covered = array::<bool>(&sandbox.path("f.npz"), "covered");
    let elevations = list::<f64>(&sandbox.path("f.npz"), "elevation_deg");
    for (direction, elevation_deg) in covered.axis_iter(Axis(1)).zip(elevations) {
        assert!(direction[0], "a covers the sphere");
        assert!(elevation_deg > -60.0 || !direction[19]);
        assert!(elevation_deg < -25.0 || direction[19]);
    }

    let rate = list::<f64>(&sandbox.path("f.npz"), "rate_hz")[0];
    sandbox
        .run(&format!("features a --grid 60 --length 200 --rate {rate} --responses --out a.npz"));
    let first = levels(&sandbox, "f.npz").slice_axis(Axis(0), (..10).into()).to_owned();
    assert_eq!(levels(&sandbox, "a.npz"), first);
    assert_eq!(array::<f32>(&sandbox.path("a.npz"), "response").shape(), [10, 60, 200]);
    let size = |name| fs::metadata(sandbox.path(name)).unwrap().len();
    assert!(size("f.npz") < size("a.npz"));

    sandbox.run("features a --grid b/b_0001.sofa --out b.npz");
    assert_eq!(levels(&sandbox, "b.npz").shape()[1], labs()[1].directions.len());
    assert_mentions(
        &sandbox.fail("features a --grid nowhere.sofa --out c.npz"),
        &["nowhere.sofa", "--grid"],
    );
}

#[test]
fn an_audit_sees_only_what_every_lab_covers() {
    let sandbox = sandbox(6);
    sandbox.run("audit a b c --grid 40 --band 187-18000 --classifiers tree --out audit");
    let audit = Audit::read(sandbox.path("audit/results.json")).unwrap();
    let ground = &audit.common_ground;
    assert!(ground.is_interpolated && ground.directions.len() > 25);
    assert!(ground.directions.iter().all(|at| at.elevation_deg() > -60.0));
    assert!(audit.tells_labs_apart());
}

#[test]
fn equalised_files_share_one_format_and_the_report_covers_the_sphere() {
    let sandbox = sandbox(14);
    sandbox.run("equalise a b c --grid 60 --out out");
    let results = Equalisation::read(sandbox.path("out/results.json")).unwrap();
    for view in [View::Sphere, View::Texture] {
        let best = results.held_out.as_ref().unwrap().best(Some(view)).unwrap();
        assert!(best.before.accuracy > 0.85 && best.after.accuracy < 0.65, "{view:?}: {best:?}");
    }
    assert!(results.personal_cues_kept.unwrap() > 0.85);

    let [a, b] = ["a/a", "b/b"].map(|name| {
        Subject::open(sandbox.path(format!("out/{name}_0001.sofa")), &Intake::default()).unwrap()
    });
    assert_eq!((a.rate_hz, a.radius_m, a.duration_s()), (b.rate_hz, b.radius_m, b.duration_s()));
    // Guesses are written, so that all files are alike, but never read as measurements.
    assert!(a.grid.len() == 60 && b.grid.len() < 58);
    assert_mentions(
        &sandbox.run("info out/labs.equaliser").stdout,
        &["60 directions", "b: learnt from 14 people"],
    );
}

#[test]
fn an_export_through_an_equaliser_holds_what_was_taken_out_and_tests_on_nobody_fitted() {
    let sandbox = sandbox(10);
    sandbox.run("features a b --grid 40 --out raw.npz");
    sandbox.run("equalise fit a b --grid 40 --split raw.npz --out model");
    sandbox.run("features a b --equaliser model --out f.npz");
    let (path, folds) = (sandbox.path("f.npz"), list::<i64>(&sandbox.path("raw.npz"), "fold"));
    let is_fitted = Vec::from_iter(folds.iter().map(|&fold| fold != 0));
    assert_eq!(list::<bool>(&path, "fitted_on"), is_fitted);
    assert_eq!(Vec::from_iter(list::<i64>(&path, "fold").iter().map(|&fold| fold < 0)), is_fitted);
    assert_eq!(array::<f32>(&path, "remainder_db").shape(), levels(&sandbox, "f.npz").shape());
    assert_eq!(array::<f32>(&path, "ctf_db").shape()[0], 40);
    assert_mentions(
        &sandbox.fail("features a b --equaliser model --grid 50 --out g.npz"),
        &["its own grid"],
    );
}

#[test]
fn a_lab_of_one_joins_and_changes_no_other() {
    let sandbox = sandbox(10);
    (2..=10)
        .for_each(|number| fs::remove_file(sandbox.path(format!("c/c_{number:04}.sofa"))).unwrap());
    for (grid, grid_or_front) in [("--grid 40", ""), ("", "--directions 0 --tolerance 20")] {
        sandbox.run(&format!("equalise fit a b {grid} --out two"));
        let printed = sandbox.run("equalise fit c --add-to two --out three");
        assert_mentions(&printed.stderr, &["1 person", "to within about"]);
        for model in ["two", "three"] {
            sandbox
                .run(&format!("features a {grid_or_front} --equaliser {model} --out {model}.npz"));
        }
        assert_eq!(
            largest_difference(&levels(&sandbox, "two.npz"), &levels(&sandbox, "three.npz")),
            0.0
        );
    }
}

#[test]
fn one_head_comes_out_alike_from_every_lab_and_can_be_carried_into_another() {
    let measured = |lab: &SimulatedLab, seeds: std::ops::Range<u64>| {
        let heads =
            seeds.map(|seed| (seed.to_string(), lab.head(&Person::draw(seed), seed).unwrap()));
        Lab::of_heads(&lab.name, heads)
    };
    let fitted = Vec::from_iter(
        (0..).step_by(100).zip(labs()).map(|(first, lab)| measured(&lab, first..first + 16)),
    );
    let harmonising = Harmonising {
        wishes: Params::wishes(&fitted, symmetric_directions(60)),
        ..Harmonising::default()
    };
    let equaliser = Equaliser::params().fit(&harmonising.run(fitted, &()).unwrap(), &()).unwrap();

    let harmonising = Harmonising { wishes: equaliser.wishes().unwrap(), ..harmonising };
    let [in_a, in_c] = [0, 2].map(|lab| {
        let cohort = Cohort::screen(&[measured(&labs()[lab], 900..904)], false, &()).unwrap();
        harmonising.on(&cohort, &()).unwrap()
    });
    let [from_a, from_c] = [&in_a, &in_c].map(|own| equaliser.transform(own, &()).unwrap());
    let carried = equaliser.inverse_transform(&from_a, Some("c"), &()).unwrap();
    let [raw, equalised, carried] =
        [(&in_a, &in_c), (&from_a, &from_c), (&carried, &in_c)].map(|(a, b)| {
            (a.magnitude_db(Band::PAPER).values - b.magnitude_db(Band::PAPER).values).std(0.0)
        });
    assert!(equalised < 0.6 * raw && carried < 0.8 * raw, "{raw} {equalised} {carried}");
}
