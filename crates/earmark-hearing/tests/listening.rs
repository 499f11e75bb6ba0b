//! The model and the distances, on a simulated head with one echo from each pinna.

use earmark_hearing::{Cues, Distance, Error, Head, Listener, Measurements};
use earmark_sofa::Direction;
use ndarray::{Array2, Array3, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const RATE_HZ: f64 = 48_000.0;

/// Rings 15° apart from `lowest_deg` up to 75°.
fn rings(lowest_deg: i32, azimuths: i32) -> Vec<Direction> {
    let ring = |elevation| {
        (0..azimuths).map(move |n| {
            Direction::from_degrees(f64::from(360 * n) / f64::from(azimuths), f64::from(elevation))
        })
    };
    (lowest_deg..=75).step_by(15).flat_map(ring).collect()
}

/// The echo's delay tells the height, by `pinna_s`, and its strength tells front from back.
fn head(directions: &[Direction], pinna_s: f64, rate_hz: f64) -> Array3<f64> {
    let pulse = |time_s: f64| (-(time_s / 25e-6).powi(2)).exp();
    Array3::from_shape_fn((directions.len(), 2, (0.002 * rate_hz) as usize), |(row, ear, tap)| {
        let [front, left, up] = directions[row].vector();
        let nearness = if ear == 0 { left } else { -left };
        let time_s = tap as f64 / rate_hz - 600e-6 + 350e-6 * nearness;
        let echo = (0.5 + 0.4 * front) * pulse(time_s - 130e-6 + pinna_s * up);
        (pulse(time_s) + echo) * 2_f64.powf(nearness)
    })
}

fn responses(samples: &Array3<f64>, directions: &[Direction]) -> Head {
    Measurements::new(samples.clone(), directions, RATE_HZ).check().unwrap()
}

fn cues(directions: &[Direction], pinna_s: f64) -> Cues {
    Cues::of(&responses(&head(directions, pinna_s, RATE_HZ), directions)).unwrap()
}

#[test]
fn own_ears_serve_better_than_others_and_a_seed_repeats() {
    let directions = rings(-45, 24);
    let (own, other) = (cues(&directions, 60e-6), cues(&directions, -60e-6));
    let listener = Listener::new(&own).unwrap();
    let [good, bad] = [&own, &other].map(|ears| listener.localise(ears, 1).unwrap());
    assert!(good.lateral_rms_deg < 6.0, "{good:?}");
    assert!(bad.polar_rms_deg > good.polar_rms_deg + 5.0, "{good:?} {bad:?}");
    assert!(bad.quadrant_errors_percent > good.quadrant_errors_percent + 5.0, "{good:?} {bad:?}");
    assert_eq!(listener.localise(&own, 1), Ok(good));
    assert_ne!(listener.localise(&own, 2), Ok(good));
}

#[test]
fn one_louder_ear_misleads_only_with_the_colouration_left_in() {
    let directions = rings(-45, 24);
    let even = head(&directions, 60e-6, RATE_HZ);
    let uneven = &even * &ndarray::array![[2.0], [1.0]];
    let rise_deg = |of: fn(&Head) -> Result<Cues, Error>| {
        let heard = [&even, &uneven].map(|samples| of(&responses(samples, &directions)).unwrap());
        let listener = Listener::new(&heard[0]).unwrap();
        let [before, after] = heard.map(|ears| listener.localise(&ears, 0).unwrap());
        after.lateral_rms_deg - before.lateral_rms_deg
    };
    assert!(rise_deg(Cues::of).abs() < 0.01);
    assert!(rise_deg(Cues::with_colouration) > 5.0);
}

#[test]
fn the_rate_does_not_matter() {
    let directions = rings(0, 6);
    let samples = head(&directions, 60e-6, 96e3);
    let halved = samples.slice(s![.., .., ..;2]).to_owned();
    let fast = Cues::of(&Measurements::new(samples, &directions, 96e3).check().unwrap()).unwrap();
    let found = Distance::between(&fast, &Cues::of(&responses(&halved, &directions)).unwrap());
    let found = found.unwrap();
    assert!(found.spectral_db < 0.5 && found.itd_us < 2.0 && found.ild_db < 0.5, "{found:?}");
}

#[test]
fn distances_measure_a_known_delay_and_gain_in_any_order() {
    let mut directions = rings(0, 6);
    let before = Cues::with_colouration(&responses(&head(&directions, 0.0, RATE_HZ), &directions));
    directions.reverse();
    let samples = head(&directions, 0.0, RATE_HZ) * ndarray::array![[10.0], [1.0]];
    let delays = Array2::from_shape_fn((directions.len(), 2), |(_, ear)| 4.8 * ear as f64);
    let after = Measurements { delay_samples: delays, ..responses(&samples, &directions).into() };
    let after = &after.check().unwrap();
    let found = Distance::between(&before.unwrap(), &Cues::with_colouration(after).unwrap());
    let Distance { spectral_db, directional_spectral_db, itd_us, ild_db } = found.unwrap();
    let pairs =
        [(spectral_db, 10.0), (directional_spectral_db, 0.0), (itd_us, 100.0), (ild_db, 20.0)];
    assert!(pairs.iter().all(|(found, expected)| (found - expected).abs() < 1e-6), "{pairs:?}");
}

#[test]
fn grids_that_cannot_serve_are_refused() {
    for directions in [rings(-75, 4), rings(15, 72)] {
        let refusal = Listener::new(&cues(&directions, 0.0)).unwrap_err();
        assert!(matches!(refusal, Error::SparseGrid { .. }), "{refusal}");
    }
    let (own, above) =
        (cues(&rings(-45, 24), 0.0), cues(&[Direction::from_degrees(0.0, 90.0)], 0.0));
    assert_eq!(Listener::new(&own).unwrap().localise(&above, 0), Err(Error::NoTrials));
    assert_eq!(Distance::between(&own, &above), Err(Error::NoSharedDirections));
}

#[test]
fn a_rate_too_low_for_the_bands_is_refused() {
    let directions = rings(60, 2);
    let slow = Measurements::new(head(&directions, 0.0, RATE_HZ), &directions, 16e3);
    assert_eq!(Cues::of(&slow.check().unwrap()), Err(Error::Rate(16e3)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 16, ..Default::default() })]

    #[test]
    fn a_common_filter_leaves_the_binaural_cues(echo in 0.2..0.8_f64, lag in 1..9_usize, gain in 1e-3..1e3_f64) {
        let directions = rings(0, 6);
        let plain = head(&directions, 60e-6, RATE_HZ);
        let mut coloured = &plain * gain;
        let earlier = plain.slice(s![.., 0, ..plain.dim().2 - lag]);
        coloured.slice_mut(s![.., 0, lag..]).scaled_add(gain * echo, &earlier);
        let [a, b] = [&plain, &coloured].map(|ears| Cues::of(&responses(ears, &directions)).unwrap());
        let found = Distance::between(&a, &b).unwrap();
        prop_assert!(found.itd_us < 0.1 && found.ild_db < 0.01 && found.spectral_db > 0.3, "{found:?}");
    }
}
