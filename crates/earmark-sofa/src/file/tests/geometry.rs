//! Positions, the listener's pose, rates and delays.

use ndarray::{Array2, arr1, arr2};

use super::*;
use crate::{Finding, Variable};

/// Checks that a file with these variables has the sources of the plain one.
#[track_caller]
fn assert_plain(variables: &[(&str, Variable)], findings: &[Finding]) {
    let change = |sofa: Sofa, (name, variable): &(&str, Variable)| {
        sofa.with_variable(name, variable.clone())
    };
    let (header, _) = round_trip(&variables.iter().fold(plain(), change));
    assert_eq!((header.sources.len(), &header.findings[..]), (4, findings));
    for (found, expected) in header.sources.iter().map(|source| source.unwrap()).zip(ring(4)) {
        assert!(found.direction.angle_deg(expected.direction) < 1e-6, "{found:?}");
        assert!((found.radius_m - expected.radius_m).abs() < 1e-9, "{found:?}");
    }
}

fn azimuths(azimuths: [f64; 4]) -> Variable {
    Variable::spherical("MC", arr2(&azimuths.map(|azimuth| [azimuth, 0.0, 2.0])))
}

fn cartesian(rows: &[[f64; 3]]) -> Variable {
    Variable::cartesian(if rows.len() == 1 { "IC" } else { "MC" }, arr2(rows))
}

const AROUND: [[f64; 3]; 4] = [[2., 0., 0.], [0., 2., 0.], [-2., 0., 0.], [0., -2., 0.]];

#[test]
fn every_way_to_write_a_position_gives_the_same() {
    let radians = azimuths([0.0, 90.0, 180.0, 270.0].map(f64::to_radians));
    for sources in [
        cartesian(&AROUND),
        cartesian(&AROUND).with("Type", "Cartesian "),
        Variable::new("MC", arr2(&AROUND)).with("Units", "meter"),
        azimuths([360.0, 90.0, -180.0, -90.0]),
        radians.with("Units", "radian, radian, metre"),
    ] {
        assert_plain(&[("SourcePosition", sources)], &[]);
    }
}

#[test]
fn a_listener_off_the_origin_is_subtracted_before_turning() {
    let world = AROUND.map(|[front, left, up]| [1.0 - left, 5.0 + front, 1.7 + up]);
    let pose = [
        ("SourcePosition", cartesian(&world)),
        ("ListenerPosition", cartesian(&[[1.0, 5.0, 1.7]])),
        ("ListenerView", cartesian(&[[0.0, 3.0, 0.0]])),
    ];
    assert_plain(&pose, &[Finding::ListenerMoved]);
}

#[test]
fn a_listener_may_lie_on_one_side() {
    let world = AROUND.map(|[front, left, _]| [front, 0.0, -left]);
    let pose = [("SourcePosition", cartesian(&world)), ("ListenerUp", cartesian(&[[0., 1., 0.]]))];
    assert_plain(&pose, &[Finding::ListenerMoved]);
}

#[test]
fn a_listener_may_turn_while_the_source_stands_still() {
    // The up shares the view's angles, or is left at its Cartesian default.
    for up in [[0.0, 90.0, 1.0], [0.0, 0.0, 1.0]] {
        let pose = [
            ("SourcePosition", cartesian(&AROUND[..1])),
            ("ListenerView", azimuths([0.0, -90.0, -180.0, -270.0])),
            ("ListenerUp", Variable::new("IC", arr2(&[up]))),
        ];
        assert_plain(&pose, &[Finding::ListenerMoved]);
    }
}

#[test]
fn an_unusable_pose_takes_the_defaults() {
    let unknown = ["ListenerPosition", "ListenerView", "ListenerUp"]
        .map(|name| (name, cartesian(&[[f64::NAN; 3]; 4])));
    assert_plain(&unknown, &[Finding::DefaultPose]);
    assert_plain(&[("ListenerView", cartesian(&[[0.0; 3]]))], &[Finding::DefaultPose]);
}

#[test]
fn a_source_without_a_position_is_passed_over() {
    let sofa = plain().with_variable("SourcePosition", azimuths([0.0, f64::NAN, 180.0, 270.0]));
    let (header, _) = round_trip(&sofa);
    assert_eq!((header.sources[1], header.findings), (None, vec![Finding::MissingPositions(1)]));
}

#[test]
fn a_rate_for_each_measurement_is_taken_only_if_equal() {
    let with_rates = |rates: [f64; 4]| {
        round_trip(&plain().with_variable("Data.SamplingRate", Variable::new("M", arr1(&rates)))).0
    };
    let equal = with_rates([44_100.0; 4]);
    assert_eq!((equal.rate_hz, equal.findings), (Some(44_100.0), vec![]));
    let unequal = with_rates([48_000.0, 44_100.0, 48_000.0, 48_000.0]).findings;
    assert_eq!(unequal, [Finding::UnequalRates { lowest_hz: 44_100.0, highest_hz: 48_000.0 }]);
    assert!(unequal[0].is_fatal());
    assert_eq!(with_rates([48.0; 4]).findings, [Finding::ImplausibleRate(48.0)]);
}

#[test]
fn a_delay_is_for_all_measurements_or_for_each() {
    let with_delay = |delay| round_trip(&plain().with_variable("Data.Delay", delay)).0;
    assert_eq!(with_delay(Variable::new("IR", arr2(&[[3.0, 4.5]]))).delay_samples()[[3, 1]], 4.5);
    let each = Array2::from_shape_fn((4, 2), |(row, ear)| (10 * row + ear) as f64);
    assert_eq!(with_delay(Variable::new("MR", each)).delay_samples()[[3, 1]], 31.0);
    assert_eq!(with_delay(Variable::new("I", arr1(&[0.0]))).findings, []);
    let findings = with_delay(Variable::new("C", arr1(&[1.0; 3]))).findings;
    assert!(
        findings[0].to_string().starts_with("Data.Delay is of size 3, but should be 1×2 or 4×2")
    );
}
