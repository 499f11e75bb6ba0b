//! The common ground of mixed files, and who is said to shrink it.

use earmark_simulate::rings;

use super::*;

fn on_ring(seed: u64, elevation_deg: f64, count: usize) -> Sofa {
    measured(seed, |lab| lab.directions = rings(&[(elevation_deg, count)]))
}

#[test]
fn mixed_rates_lengths_and_grids_in_a_lab_meet_on_the_least() {
    let disk = Disk::with([
        ("lab/a.sofa", measured(1, |lab| (lab.rate_hz, lab.taps) = (48_000.0, 256))),
        ("lab/b.sofa", measured(2, |lab| (lab.rate_hz, lab.taps) = (96_000.0, 1_024))),
        ("lab/c.sofa", on_ring(3, -0.72, 36)),
    ]);
    let features = disk.features(&["lab"]).unwrap();
    let ground = features.ground();
    assert_eq!((ground.rate_hz, ground.taps, ground.directions.len()), (RATE_HZ, 235, 12));
    let expected = [
        "The lowest rate, 44100 Hz, is that of lab (c.sofa).",
        "The shortest responses, 5.333 ms, are those of lab (a.sofa).",
    ];
    assert_eq!(ground.limits, expected);
}

#[test]
fn the_lab_or_file_that_lacks_directions_is_named() {
    let disk = Disk::with([
        ("x/a.sofa", on_ring(1, 0.0, 24)),
        ("y/a.sofa", on_ring(2, 0.0, 24)),
        ("coarse/a.sofa", on_ring(3, 0.0, 12)),
        ("coarse/b.sofa", on_ring(4, 0.0, 12)),
        ("mixed/a.sofa", person(5)),
        ("mixed/b.sofa", on_ring(6, 0.0, 6)),
        ("mixed/c.sofa", person(7)),
    ]);
    for (labs, expected) in [
        (
            &["x", "coarse", "y"][..],
            "coarse lacks 12 of the 24 directions that the other labs share",
        ),
        (&["x", "mixed"], "mixed (b.sofa) lacks 6 of the 12 directions that"),
        (&["mixed"], "mixed (b.sofa) lacks 6 of the 12 directions that most files hold: 30°, 90°"),
    ] {
        let limits = disk.features(labs).unwrap().ground().limits.clone();
        assert!(limits.len() == 1 && limits[0].starts_with(expected), "{limits:?}");
    }
}

#[test]
fn most_of_a_lab_is_named_by_its_exceptions() {
    let files = ["lab/a.sofa", "lab/b.sofa", "lab/c.sofa", "lab/d.sofa"];
    let long = ("lab/long.sofa", measured(9, |lab| lab.taps = 512));
    let disk = Disk::with(files.into_iter().zip((0..).map(person)).chain([long]));
    let features = disk.features(&["lab"]).unwrap();
    assert!(features.ground().limits[0].ends_with("those of lab (all but long.sofa)."));
}

#[test]
fn a_file_that_shares_nothing_is_bad_and_a_lab_that_shares_nothing_is_described() {
    let disk = Disk::with([
        ("x/a.sofa", person(1)),
        ("x/b.sofa", person(2)),
        ("x/high.sofa", on_ring(3, 10.0, 12)),
        ("y/high.sofa", on_ring(4, 10.0, 12)),
    ]);
    let message = disk.features(&["x"]).unwrap_err().to_string();
    assert!(message.contains("high.sofa: it lacks the directions 0°, 30°"), "{message}");
    assert_eq!(names(&disk.features_skipping(&["x"]).unwrap()), ["a.sofa", "b.sofa"]);
    let message = disk.features(&["x", "y"]).unwrap_err().to_string();
    assert!(
        message.contains("x has 0°, 30°") && message.contains("y (high.sofa) has none"),
        "{message}"
    );
}

#[test]
fn a_ground_that_was_edited_to_nonsense_is_refused() {
    let features = features_of(person(1)).unwrap();
    let edits: [fn(&mut crate::CommonGround); 3] = [
        |ground| ground.taps = 0,
        |ground| ground.rate_hz = 44.1,
        |ground| ground.directions.clear(),
    ];
    for edit in edits {
        let mut ground = features.ground().clone();
        edit(&mut ground);
        let outcome = ground.harmonise(features.labs(), crate::Keep::default(), &());
        assert!(matches!(outcome, Err(Error::Setting { .. })), "{ground:?}");
    }
    assert!(features.at_directions(Vec::new(), &()).is_err());
}
