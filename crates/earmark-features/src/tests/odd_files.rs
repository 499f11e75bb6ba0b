//! An odd file gives the same features as the plain one.

use earmark_dsp::{Fft, bin_frequencies_hz};
use earmark_sofa::Finding::ListenerMoved;
use earmark_sofa::{Direction, Position};
use ndarray::{arr1, arr2, s};

use super::*;
use crate::Keep;

fn positions(sofa: &Sofa) -> Vec<Position> {
    let sources = sources(sofa);
    let position = |row: ndarray::ArrayView1<f64>| Position {
        direction: Direction::from_degrees(row[0], row[1]),
        radius_m: row[2],
    };
    sources.rows().into_iter().map(position).collect()
}

#[test]
fn the_form_and_order_of_positions_do_not_matter() {
    let signed = |azimuth: f64| if azimuth >= 180.0 { azimuth - 360.0 } else { azimuth };
    for odd in [
        measured(1, |lab| lab.cartesian = true),
        with_sources(person(1), |all| all.column_mut(0).mapv_inplace(signed)),
        with_rows(person(1), (0..42).map(|row| row * 11 % 42)),
    ] {
        assert_eq!(same_as_plain(odd, 0.0), []);
    }
}

#[test]
fn the_listeners_pose_does_not_matter() {
    let turned = with_sources(person(1), |all| all.column_mut(0).mapv_inplace(|az| az + 90.0))
        .with_variable("ListenerView", Variable::cartesian("IC", arr2(&[[0.0, 1.0, 0.0]])));
    let mut moved = measured(1, |lab| lab.cartesian = true)
        .with_variable("ListenerPosition", Variable::cartesian("IC", arr2(&[[2.0, -1.0, 1.6]])));
    moved.variables.get_mut("SourcePosition").unwrap().values += &arr1(&[2.0, -1.0, 1.6]);
    let views = sources(&person(1)) * arr1(&[-1.0, 0.0, 1.0]);
    let on_a_turntable = with_sources(person(1), |all| all.column_mut(0).fill(0.0))
        .with_variable("ListenerView", Variable::spherical("MC", views));
    for odd in [turned, moved, on_a_turntable] {
        assert_eq!(same_as_plain(odd, 0.0), [Finding::Header(ListenerMoved)]);
    }
}

#[test]
fn receiver_positions_are_not_trusted() {
    for factor in [-1.0, 0.0, 10.0] {
        let mut odd = person(1);
        odd.variables.get_mut("ReceiverPosition").unwrap().values *= factor;
        assert_eq!(same_as_plain(odd, 0.0), []);
    }
}

#[test]
fn a_mirrored_file_is_corrected_but_a_weak_microphone_is_no_mirror() {
    let mirrored = with_sources(person(1), |all| all.column_mut(0).mapv_inplace(|az| -az));
    assert_eq!(same_as_plain(mirrored, 0.0), [Finding::Mirrored]);
    let weak =
        with_responses(person(1), |all| all.slice_mut(s![.., 0, ..]).mapv_inplace(|x| x / 3.0));
    assert_eq!(features_of(weak).unwrap().members()[0].findings, []);
}

#[test]
fn poles_and_repeats_count_once() {
    let odd = with_sources(with_rows(person(1), (0..42).chain([36; 12]).chain(12..24)), |all| {
        all.slice_mut(s![42..54, 1]).fill(90.0);
        all.slice_mut(s![54.., 0]).mapv_inplace(|azimuth| azimuth + 360.0);
    });
    assert_eq!(features_of(odd.clone()).unwrap().members()[0].subject.grid.len(), 43);
    assert_eq!(same_as_plain(odd, 0.0), []);
}

#[test]
fn the_farthest_radius_is_used_unless_another_is_chosen() {
    let both = with_sources(with_rows(person(1), (0..42).chain(0..42)), |all| {
        all.slice_mut(s![..42, 2]).fill(0.5);
    });
    let near = responses(&person(2));
    let both = with_responses(both, |all| all.slice_mut(s![..42, .., ..]).assign(&near));
    let several = Finding::SeveralRadii { radii_m: vec![0.5, 1.5], used_m: 1.5 };
    assert_eq!(same_as_plain(both.clone(), 0.0), [several]);

    let disk = Disk::with([("lab/a.sofa", both)]);
    let at = |radius_m| {
        let intake = Intake { radius_m: Some(radius_m), ..Default::default() };
        Harmonising::default().run(disk.labs(&["lab"], &intake), &())
    };
    assert_alike(&at(0.51).unwrap(), &features_of(person(2)).unwrap(), 0.0);
    assert!(at(1.0).unwrap_err().to_string().contains("no sources at 1 m, only at 0.5, 1.5 m"));
}

/// Person 1 as spectra from `first_bin` up, sooner by some samples.
fn spectra(first_bin: usize, sooner: usize) -> Sofa {
    let (plain, mut fft) = (person(1), Fft::new(256));
    let mut bins = Vec::new();
    for response in responses(&plain).rows() {
        let mut response = response.to_vec();
        response.rotate_left(sooner);
        bins.extend_from_slice(&fft.spectrum(&response)[first_bin..]);
    }
    let bins = Array3::from_shape_vec((42, 2, 129 - first_bin), bins).unwrap();
    let frequencies_hz = &bin_frequencies_hz(256, RATE_HZ)[first_bin..];
    Sofa::from_spectra(bins.map(|z| z.re), bins.map(|z| z.im), frequencies_hz, &positions(&plain))
}

#[test]
fn spectra_give_the_features_of_their_responses() {
    assert_eq!(same_as_plain(spectra(0, 0), 1e-3), []);
    assert_eq!(same_as_plain(spectra(1, 0), 0.1), []);
}

#[test]
fn spectra_that_are_not_causal_are_delayed_before_the_cut() {
    // Sound reaches the centre of the simulated head after some 55 samples.
    assert_eq!(same_as_plain(spectra(0, 55), 0.05), [Finding::NotCausal]);
    assert_eq!(same_as_plain(spectra(1, 55), 0.1), [Finding::NotCausal]);
}

#[test]
fn unevenly_spaced_spectra_are_refused() {
    let mut uneven = spectra(0, 0);
    uneven.variables.get_mut("N").unwrap().values.mapv_inplace(|hz| hz * hz / 22_050.0);
    assert!(flaw_of(uneven).to_string().contains("evenly spaced bins"));
}

#[test]
fn second_order_sections_give_the_features_of_their_responses() {
    let positions = positions(&person(1));
    let gain =
        |row: usize, ear: usize| 2.0 + [1.0, -1.0][ear] * positions[row].direction.vector()[1];
    // One pole, and then one zero.
    let sections = Array3::from_shape_fn((42, 2, 12), |(row, ear, at)| {
        [2.0 * gain(row, ear), 0.0, 0.0, 2.0, -1.0, 0.0, 1.0, 0.25, 0.0, 1.0, 0.0, 0.0][at]
    });
    let responses = Array3::from_shape_fn((42, 2, 1_024), |(row, ear, tap)| {
        gain(row, ear) * if tap == 0 { 1.0 } else { 1.5 * 0.5_f64.powi(tap as i32) }
    });
    assert_alike(
        &features_of(Sofa::from_sections(sections, RATE_HZ, &positions)).unwrap(),
        &features_of(Sofa::from_responses(responses, RATE_HZ, &positions)).unwrap(),
        1e-3,
    );
}

#[test]
fn a_stored_delay_reaches_the_time_difference_at_any_common_rate() {
    let plain = measured(1, |lab| (lab.rate_hz, lab.taps) = (96_000.0, 558));
    let delays = Array2::from_shape_fn((42, 2), |(row, ear)| (row * ear) as f64 / 4.0);
    let delayed = plain.clone().with_variable("Data.Delay", Variable::new("MR", delays));
    let disk = Disk::with([("a/a.sofa", plain), ("b/b.sofa", delayed), ("c/c.sofa", person(2))]);
    let keep = Keep { pairs: true, ..Default::default() };
    let labs = disk.labs(&["a", "b", "c"], &Intake::default());
    let features = Harmonising { keep, ..Default::default() }.run(labs, &()).unwrap();
    let pairs = features.pairs().unwrap();
    assert_eq!(features.ground().rate_hz, RATE_HZ);
    assert_eq!(pairs.responses.index_axis(Axis(0), 0), pairs.responses.index_axis(Axis(0), 1));
    for (direction, row) in HORIZONTAL.enumerate() {
        let added_s = pairs.itd_s[[1, direction]] - pairs.itd_s[[0, direction]];
        assert!((added_s - row as f64 / 4.0 / 96_000.0).abs() < 1e-9, "{added_s} s in row {row}");
    }
}

#[test]
fn a_higher_rate_changes_neither_level_nor_shape() {
    let fast = measured(1, |lab| (lab.rate_hz, lab.taps) = (96_000.0, 600));
    let disk = Disk::with([("lab/fast.sofa", fast), ("lab/slow.sofa", person(1))]);
    let ears = disk.features(&["lab"]).unwrap().magnitude_db(Band::PAPER).values;
    let difference = &ears.slice(s![..2, .., ..]) - &ears.slice(s![2.., .., ..]);
    assert!(difference.iter().all(|db| db.abs() < 0.05));
}
