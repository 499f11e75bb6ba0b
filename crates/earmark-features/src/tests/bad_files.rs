//! A file that cannot be used is named with its cause, and never reaches the features.

use earmark_sofa::Direction;
use ndarray::{arr1, s};

use super::*;
use crate::cohort::Hole;

fn filled(sofa: Sofa, row: usize, value: f64) -> Sofa {
    with_responses(sofa, |all| all.slice_mut(s![row, 1, ..]).fill(value))
}

fn one_ear_twice(sofa: Sofa) -> Sofa {
    with_responses(sofa, |all| *all = all.select(Axis(1), &[0, 0]))
}

#[test]
fn headphones_and_rooms_are_called_so() {
    let headphones = person(1).with_attribute("SOFAConventions", "SimpleHeadphoneIR");
    assert_eq!(flaw_of(headphones), Flaw::Headphones("SimpleHeadphoneIR".into()));
    let with_echo = |gain: f64| {
        with_responses(measured(1, |lab| lab.taps = 4_096), |all| {
            let echo = &all.slice(s![.., .., ..256]) * gain;
            all.slice_mut(s![.., .., 3_000..3_256]).assign(&echo);
        })
    };
    assert!(matches!(flaw_of(with_echo(0.5)), Flaw::Room(percent) if percent.round() == 20.0));
    assert!(features_of(with_echo(0.01)).is_ok(), "a long response is not yet a room");
}

#[test]
fn one_receiver_is_no_head() {
    let mut sofa = with_responses(person(1), |all| *all = all.select(Axis(1), &[0]));
    for (name, axis) in [("ReceiverPosition", 0), ("Data.Delay", 1)] {
        let values = &mut sofa.variables.get_mut(name).unwrap().values;
        *values = values.select(Axis(axis), &[0]);
    }
    assert_eq!(flaw_of(sofa), Flaw::Receivers(1));
}

#[test]
fn unequal_rates_are_refused() {
    let with_rates = |rates: &[f64]| {
        person(1).with_variable("Data.SamplingRate", Variable::new("M", arr1(rates)))
    };
    let mut rates = [RATE_HZ; 42];
    assert_eq!(same_as_plain(with_rates(&rates), 0.0), []);
    rates[5] = 48_000.0;
    assert!(flaw_of(with_rates(&rates)).to_string().contains("from 44100 to 48000 Hz"));
}

#[test]
fn nan_and_silence_matter_only_where_they_are_needed() {
    let (needed, at) = (HORIZONTAL.start + 1, vec![Direction::from_degrees(30.0, 0.0)]);
    let netcdf_fill = 9.969_209_968_386_869e36;
    for value in [f64::NAN, f64::INFINITY, netcdf_fill, 0.0] {
        let hole = if value == 0.0 { Hole::Silent } else { Hole::NotANumber };
        assert_eq!(flaw_of(filled(person(1), needed, value)), Flaw::Holes(hole, at.clone()));
        // Row 3 is to the side, below the plane: one of those that left and right are judged by.
        for unneeded in [0, 3] {
            let findings = same_as_plain(filled(person(1), unneeded, value), 0.0);
            assert!(matches!(findings[..], [Finding::NotMeasured(found, _)] if found == hole));
        }
    }
}

#[test]
fn ears_without_a_level_difference_are_refused() {
    assert!(matches!(flaw_of(one_ear_twice(person(1))), Flaw::NoLevelDifference(_)));
}

#[test]
fn all_bad_files_are_named_in_one_go_and_one_flag_goes_on_without_them() {
    let short = measured(2, |lab| lab.taps = 128);
    let disk = Disk::with([
        ("a/good.sofa", person(1)),
        ("a/nan.sofa", filled(short, HORIZONTAL.start, f64::NAN)),
        ("b/deaf.sofa", one_ear_twice(with_rows(person(3), HORIZONTAL.step_by(3)))),
        ("b/good.sofa", person(4)),
    ]);
    std::fs::write(disk.path("b/page.sofa"), "<html>").unwrap();
    let message = disk.features(&["a", "b"]).unwrap_err().to_string();
    for part in [
        "3 files cannot be used",
        "nan.sofa: it holds NaN",
        "deaf.sofa: it has no level difference",
        "page.sofa: this is a web page",
        "have bad files skipped",
    ] {
        assert!(message.contains(part), "{message}");
    }

    let features = disk.features_skipping(&["a", "b"]).unwrap();
    assert_eq!(names(&features), ["good.sofa", "good.sofa"]);
    assert_eq!((notes(&features, 0).len(), notes(&features, 1).len()), (1, 2));
    let ground = features.ground();
    assert_eq!((ground.taps, ground.directions.len(), ground.limits.len()), (256, 12, 0));
}

#[test]
fn a_lab_of_bad_files_hides_no_others_and_is_not_dropped_silently() {
    let headphones = person(1).with_attribute("SOFAConventions", "SimpleHeadphoneIR");
    let disk = Disk::with([
        ("a/phones.sofa", headphones),
        ("b/deaf.sofa", one_ear_twice(person(2))),
        ("b/good.sofa", person(3)),
    ]);
    assert!(matches!(disk.features(&["a", "b"]), Err(Error::BadFiles(files)) if files.len() == 2));
    let message = disk.features_skipping(&["a", "b"]).unwrap_err().to_string();
    assert!(
        message.contains("no usable SOFA file") && message.contains("phones.sofa"),
        "{message}"
    );
}
