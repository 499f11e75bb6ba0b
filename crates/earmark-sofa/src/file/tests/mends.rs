//! Headers that break the standard in a known way, and sound ones that resemble them.

use ndarray::{Array2, arr2};

use super::*;
use crate::{Finding, Variable};

/// Every pair of the two angles, at each radius.
fn grid(firsts: &[i32], seconds: &[i32], radii_m: &[f64]) -> Vec<[f64; 3]> {
    let pairs = firsts.iter().flat_map(|&a| seconds.iter().map(move |&b| (a.into(), b.into())));
    pairs.flat_map(|(a, b)| radii_m.iter().map(move |&radius_m| [a, b, radius_m])).collect()
}

fn steps(from: i32, to: i32, step: usize) -> Vec<i32> {
    (from..=to).step_by(step).collect()
}

fn place([azimuth, elevation, radius_m]: [f64; 3]) -> [f64; 3] {
    Direction::from_degrees(azimuth, elevation).vector().map(|part| part * radius_m)
}

fn spherical(rows: &[[f64; 3]]) -> Variable {
    Variable::spherical("MC", arr2(rows))
}

fn header_of(sources: Variable, other: &[(&str, Variable)]) -> Header {
    let rows = sources.values.shape()[0];
    let mut sofa = Sofa::from_responses(ramp((rows, 2, 1)), 48_000.0, &ring(rows));
    sofa.variables.extend(other.iter().map(|(name, value)| (name.to_string(), value.clone())));
    round_trip(&sofa.with_variable("SourcePosition", sources)).0
}

#[track_caller]
fn assert_read_as(header: &Header, expected: &[[f64; 3]], findings: &[Finding]) {
    assert_eq!((header.sources.len(), &header.findings[..]), (expected.len(), findings));
    assert!(!findings.iter().any(Finding::is_fatal));
    for (found, &[azimuth, elevation, radius_m]) in header.sources.iter().zip(expected) {
        let found = found.unwrap();
        assert!(found.direction.angle_deg(Direction::from_degrees(azimuth, elevation)) < 1e-6);
        assert!((found.radius_m - radius_m).abs() < 1e-9, "{found:?}");
    }
}

#[test]
fn a_delay_in_a_unit_of_time_is_converted_to_samples() {
    let converted = |units: &str| vec![Finding::DelayInTime(units.to_lowercase())];
    let mut cases = vec![("samples", 24.0, vec![]), ("", 24.0, vec![])];
    cases.push(("second", 24.0, vec![Finding::DelayNotInTime("second".into())]));
    for (spellings, delay) in [
        (&["second", "Seconds", "s", "sec.", "second, second"][..], 5e-4),
        (&["ms", "msec", "Milliseconds", "milli-second"], 0.5),
        (&["µs", "microseconds"], 500.0),
    ] {
        cases.extend(spellings.iter().map(|&units| (units, delay, converted(units))));
    }
    for (units, delay, findings) in cases {
        let delays = Variable::new("IR", arr2(&[[0.0, delay]])).with("Units", units);
        let (header, _) = round_trip(&plain().with_variable("Data.Delay", delays));
        assert!((header.delay_samples()[[3, 1]] - 24.0).abs() < 1e-9, "{units}");
        assert_eq!(header.findings, findings);
        assert!(!findings.iter().any(Finding::is_fatal));
    }
}

#[test]
fn colatitudes_are_turned_into_elevations() {
    for elevations in [steps(-90, 90, 10), steps(-30, 80, 10), steps(-45, 90, 15)] {
        let truth = grid(&steps(0, 330, 30), &elevations, &[1.5]);
        let stated = Vec::from_iter(truth.iter().map(|&[az, el, r]| [az, 90.0 - el, r]));
        let radians = stated.iter().map(|&[az, co, r]| [az.to_radians(), co.to_radians(), r]);
        let radians = spherical(&Vec::from_iter(radians)).with("Units", "radian, radian, metre");
        let view =
            |second| [("ListenerView", Variable::spherical("IC", arr2(&[[0., second, 1.]])))];
        for header in [
            header_of(spherical(&stated), &[]),
            header_of(spherical(&stated), &view(0.0)),
            header_of(spherical(&stated), &view(90.0)),
            header_of(radians, &[]),
        ] {
            assert_read_as(&header, &truth, &[Finding::Colatitude]);
        }
    }
}

#[test]
fn elevations_over_the_top_or_near_360_are_no_colatitudes() {
    for (azimuths, elevations) in [
        (steps(0, 330, 30), vec![0, 45, 90, 315, 330]),
        (steps(-60, 60, 30), vec![0, 45, 270, 330]),
        (steps(0, 330, 30), vec![0, 45, 92]),
        (steps(0, 175, 5), steps(-45, 225, 15)),
        (vec![0], steps(-45, 230, 5)),
        (vec![0], steps(0, 350, 10)),
        (vec![0], vec![90]),
    ] {
        let stated = grid(&azimuths, &elevations, &[1.5]);
        assert_read_as(&header_of(spherical(&stated), &[]), &stated, &[]);
    }
}

#[test]
fn angles_that_can_be_read_in_two_ways_are_fatal() {
    let round = steps(0, 330, 30);
    for (firsts, seconds, finding) in [
        (vec![0], steps(0, 180, 10), Finding::PerhapsColatitude),
        (steps(-80, 80, 20), steps(0, 180, 10), Finding::PerhapsColatitude),
        (steps(0, 180, 30), steps(0, 180, 10), Finding::PerhapsColatitude),
        (round.clone(), steps(0, 100, 10), Finding::PerhapsColatitude),
        (round.clone(), steps(50, 180, 10), Finding::PerhapsColatitude),
        (round, vec![90], Finding::PerhapsColatitude),
        (steps(-80, 80, 20), steps(-45, 230, 5), Finding::PerhapsInterauralPolar),
    ] {
        let header = header_of(spherical(&grid(&firsts, &seconds, &[1.0])), &[]);
        assert!(finding.is_fatal() && finding.to_string().contains("; state SourcePosition"));
        assert_eq!((header.sources, header.findings), (vec![], vec![finding]));
    }
}

/// The same places in the room, as Cartesian and as spherical coordinates.
fn both_ways(from_head: &[[f64; 3]], shift: [f64; 3]) -> [Variable; 2] {
    let places = Array2::from_shape_fn((from_head.len(), 3), |(row, axis)| {
        place(from_head[row])[axis] + shift[axis]
    });
    let angles = Vec::from_iter(places.rows().into_iter().map(|at| {
        let direction = Direction::of([at[0], at[1], at[2]]).unwrap();
        [direction.azimuth_deg(), direction.elevation_deg(), at.dot(&at).sqrt()]
    }));
    [Variable::cartesian("MC", places), spherical(&angles)]
}

fn standing_at(centre: [f64; 3]) -> [(&'static str, Variable); 1] {
    [("ListenerPosition", Variable::cartesian("IC", arr2(&[centre])))]
}

/// Rigs whose sources surround the head.
fn rigs() -> Vec<Vec<[f64; 3]>> {
    let round = steps(0, 330, 30);
    vec![
        grid(&round, &steps(-90, 90, 10), &[1.47]),
        grid(&round, &steps(0, 90, 15), &[2.0]),
        grid(&round, &[-30, 0, 30], &[1.19, 1.2, 1.21]),
        grid(&round, &steps(-60, 60, 20), &[0.25, 0.5, 1.0, 1.5]),
        grid(&round, &[0], &[1.5]),
        grid(&round, &[0], &[0.2, 0.25, 0.3]),
    ]
}

#[test]
fn sources_given_from_the_head_of_a_displaced_listener_are_taken_as_stated() {
    for (rig, centre) in rigs().iter().flat_map(|rig| [(rig, [0., 0., 1.2]), (rig, [2., 1., 1.7])])
    {
        for sources in both_ways(rig, [0.0; 3]) {
            let header = header_of(sources, &standing_at(centre));
            assert_read_as(&header, rig, &[Finding::SourcesFromHead]);
        }
    }
}

#[test]
fn sources_given_in_the_room_are_taken_from_the_displaced_listener() {
    let few = [
        grid(&[30], &[0], &[1.5]),
        grid(&[30], &[-40], &[0.5, 1.0, 1.5, 2.0]),
        grid(&[0; 4], &[-20], &[1.5]),
        grid(&steps(0, 330, 30), &[-30], &[1.45, 1.5, 1.55]),
    ];
    for rig in rigs().iter().chain(&few) {
        for centre in [[0.0, 0.0, 1.2], [2.0, 1.0, 1.7], [5.0, 0.0, 0.0], [0.0, 0.0, 0.05]] {
            for sources in both_ways(rig, centre) {
                let header = header_of(sources, &standing_at(centre));
                assert_read_as(&header, rig, &[Finding::ListenerMoved]);
            }
        }
    }
}

#[test]
fn a_head_off_the_centre_of_its_rig_is_subtracted() {
    let header = header_of(
        spherical(&grid(&steps(0, 330, 30), &[0], &[1.5])),
        &standing_at([0.4, 0.0, 0.0]),
    );
    assert_eq!(header.findings, [Finding::ListenerMoved]);
    assert!((header.sources[0].unwrap().radius_m - 1.1).abs() < 1e-9);
}

#[test]
fn emitters_come_before_or_after_the_taps_as_the_scales_or_the_type_say() {
    for (data_type, has_scales, is_old) in
        [("FIRE", false, true), ("FIR-E", false, false), ("FIR", true, true), ("FIRE", true, false)]
    {
        for emitters in [1, 3] {
            let values = ramp((4, 2, 6 * emitters as usize));
            let (header, data) = read_bare(|file| {
                let shape = if is_old { [4, 2, emitters, 6] } else { [4, 2, 6, emitters] };
                put(file, "Data.IR", &shape, values.as_slice().unwrap());
                put_rate_and_source(file);
                file.set_attr_string("DataType", data_type).unwrap();
                if has_scales {
                    put(file, "N", &[6], &[0.0; 6]);
                    put(file, "E", &[emitters], &vec![0.0; emitters as usize]);
                }
            })
            .unwrap();
            let expected = match emitters {
                1 => (6, vec![], Some(Data::Responses(values))),
                _ => (6, vec![Finding::SeveralEmitters(3)], None),
            };
            assert_eq!((header.samples, header.findings, data.ok()), expected, "{data_type}");
        }
    }
}
