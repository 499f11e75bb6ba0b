//! Fitting, storing and applying, on simulated labs.

use std::f64::consts::PI;
use std::sync::LazyLock;

use earmark_cohort::{Lab, Subject};
use earmark_dsp::{Fft, Itd};
use earmark_head::{Head, Measurements};
use earmark_simulate::{Person, Reflection, SimulatedLab, rings};
use earmark_sofa::Direction;
use ndarray::{Array2, Axis, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::store::sealed;
use crate::{Equaliser, Error, Measuring, Method};

/// Two labs on different grids, of which the second has a strong reflection from the left.
fn labs() -> [SimulatedLab; 2] {
    let lab = |name, count| SimulatedLab {
        directions: rings(&[(-30.0, count), (0.0, 12), (45.0, count)]),
        ..SimulatedLab::ideal(name)
    };
    let mut roomy = lab("roomy", 8);
    let only_from = Some(earmark_simulate::Side::Left);
    roomy.artefacts.reflection = Some(Reflection { delay_s: 0.001, gain_db: -8.0, only_from });
    [lab("clean", 4), roomy]
}

static FITTED: LazyLock<Equaliser> = LazyLock::new(|| fitted(Method::Population));

fn fitted(method: Method) -> Equaliser {
    let lab = |(lab, first): (SimulatedLab, u64)| {
        Lab::of_heads(
            &lab.name,
            (first..first + 30).map(|seed| (seed.to_string(), head(&lab, seed))),
        )
    };
    let labs = labs().into_iter().zip([0, 30]).map(lab).collect();
    let corpus = Measuring { method, ..Measuring::default() }.run(labs, &()).unwrap();
    corpus.fit(None, |_| true).unwrap()
}

/// No equaliser has seen the people from 1,000 up.
fn head(lab: &SimulatedLab, seed: u64) -> Head {
    lab.head(&Person::draw(seed), 0).unwrap()
}

fn row(head: &Head, azimuth_deg: f64, elevation_deg: f64) -> usize {
    head.grid().nearest(Direction::from_degrees(azimuth_deg, elevation_deg), 0.1).unwrap().0
}

/// `[ear, tap]` at a direction.
fn pair(head: &Head, azimuth_deg: f64, elevation_deg: f64) -> Array2<f64> {
    head.responses.index_axis(Axis(0), row(head, azimuth_deg, elevation_deg)).to_owned()
}

fn itd_s(pair: Array2<f64>, rate_hz: f64) -> f64 {
    Itd::new(pair.ncols(), rate_hz).unwrap().seconds(&pair.row(0).to_vec(), &pair.row(1).to_vec())
}

/// The RMS difference of the left ears' spectra from 1 to 16 kHz, apart from a gain.
fn distance_db(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    let levels = |pair: &Array2<f64>| {
        ndarray::Array1::from_iter(Fft::new(256).magnitude_db(&pair.row(0).to_vec()))
    };
    (levels(a) - levels(b)).slice(s![6..93]).std(0.0)
}

#[test]
fn one_person_in_two_labs_comes_out_closer_and_two_people_stay_apart() {
    let measured = |lab: usize, seed| {
        let original = head(&labs()[lab], seed);
        let equalised =
            FITTED.for_lab(&labs()[lab].name).unwrap().equalise_head(&original).unwrap();
        [original, equalised].map(|head| pair(&head, 90.0, 45.0))
    };
    let (clean, roomy, other) = (measured(0, 1_000), measured(1, 1_000), measured(0, 1_001));
    let [before, after] = [0, 1].map(|stage| distance_db(&clean[stage], &roomy[stage]));
    assert!(after < 0.5 * before, "from {before} to {after} dB");
    assert!(distance_db(&clean[1], &other[1]) > 1.5 * after);
}

#[test]
fn every_method_keeps_the_itd_and_each_direction_whoever_else_is_asked_for() {
    let lab = SimulatedLab { rate_hz: 96_000.0, taps: 512, ..labs()[0].clone() };
    let original = head(&lab, 1_000);
    for method in Method::ALL {
        let equaliser = fitted(method);
        let anchors = equaliser.anchors();
        let equaliser = equaliser.for_lab("clean").unwrap();
        let whole = equaliser.equalise_head(&original).unwrap();
        assert_eq!(whole.sources, original.sources);
        let change_s = itd_s(pair(&whole, 300.0, 0.0), 44_100.0)
            - itd_s(pair(&original, 300.0, 0.0), lab.rate_hz);
        assert!(change_s.abs() < 30e-6, "{method} changes the ITD by {change_s} s");
        let part = equaliser.equalise_head(&original.near(&anchors)).unwrap();
        assert!((pair(&part, 300.0, 0.0) - pair(&whole, 300.0, 0.0)).abs().sum() < 1e-4);
    }
}

#[test]
fn the_itd_is_kept_where_a_late_arrival_rules_the_far_ears_envelope() {
    let row = row(&head(&labs()[0], 1_000), 120.0, 0.0);
    let mut echoing = Measurements::from(head(&labs()[0], 1_000));
    let responses = &mut echoing.responses;
    let direct = responses.slice(s![row, 1, ..]).to_owned();
    // An echo 0.7 ms later, around 2.5 kHz.
    for lag in 1..60 {
        let from_middle = lag as f64 - 30.0;
        let gain = 0.25 * (from_middle * 0.356).cos() * (from_middle * PI / 60.0).cos().powi(2);
        responses.slice_mut(s![row, 1, lag..]).scaled_add(gain, &direct.slice(s![..256 - lag]));
    }
    let original = echoing.check().unwrap();
    let equalised = FITTED.for_lab("clean").unwrap().equalise_head(&original).unwrap();
    let [before, after] =
        [&original, &equalised].map(|head| itd_s(pair(head, 120.0, 0.0), 44_100.0));
    assert!((after - before).abs() < 40e-6, "from {before} to {after} s");
}

#[test]
fn an_equaliser_is_stored_whole_and_replaces_only_its_own_kind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("stored");
    for _ in 0..2 {
        FITTED.write(&path).unwrap();
    }
    assert_eq!(Equaliser::read(&path).unwrap(), *FITTED);

    let bytes = std::fs::read(&path).unwrap();
    assert!(matches!(Equaliser::from_bytes(&bytes[..bytes.len() - 1]), Err(Error::Damaged)));
    assert!(matches!(
        Equaliser::from_bytes(b"earmark equaliser, format 9\n"),
        Err(Error::Format(9))
    ));
    std::fs::write(&path, "a thesis").unwrap();
    assert!(FITTED.write(&path).is_err() && Equaliser::read(&path).is_err());
    assert_eq!(std::fs::read(&path).unwrap(), b"a thesis");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// The digest is made anew, so that the damage gets past it.
    #[test]
    fn a_damaged_equaliser_is_refused_or_applies_without_a_panic(
        changes in prop::collection::vec((0.0..1.0_f64, any::<u8>()), 1..4),
    ) {
        static SUBJECT: LazyLock<Subject> = LazyLock::new(|| Subject::of_head("new", head(&labs()[0], 1_000)).unwrap());
        let mut body = postcard::to_stdvec(&*FITTED).unwrap();
        for (place, byte) in changes {
            // Mostly near the start, where the sizes are.
            let index = (body.len() as f64).powf(place) as usize - 1;
            body[index] = byte;
        }
        let apply = |damaged: Equaliser| damaged.for_lab("clean").ok()?.equalise(&SUBJECT).ok();
        if let Some(sofa) = Equaliser::from_bytes(&sealed(&body)).ok().and_then(apply) {
            prop_assert!(sofa.variables["Data.IR"].values.iter().all(|tap| tap.is_finite()));
        }
    }
}
