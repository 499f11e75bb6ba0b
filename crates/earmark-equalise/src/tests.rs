//! Fitting, storing and applying, on simulated labs.

use std::f64::consts::PI;
use std::sync::LazyLock;

use earmark_dsp::{Fft, Itd};
use earmark_features::{Intake, Lab, Subject};
use earmark_simulate::{Person, Reflection, SimulatedLab, rings, write_labs};
use earmark_sofa::{Direction, Sofa};
use ndarray::{Array2, Axis, Ix3, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;

use crate::store::sealed;
use crate::{Equaliser, Measuring, Method};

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

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
static FITTED: LazyLock<Equaliser> = LazyLock::new(|| fitted(Method::Population));

fn fitted(method: Method) -> Equaliser {
    let folder = tempfile::tempdir().unwrap();
    let folders = write_labs(&labs(), 30, 1, folder.path()).unwrap();
    let labs = Lab::open_all(&folders, &Intake::default()).unwrap();
    Measuring { method, ..Measuring::default() }
        .run(labs, &())
        .unwrap()
        .fit(None, |_| true)
        .unwrap()
}

/// Someone whom no equaliser has seen.
fn newcomer(lab: &SimulatedLab, seed: u64) -> (Sofa, Subject) {
    let path = tempfile::tempdir_in(FOLDER.path()).unwrap().keep().join("newcomer.sofa");
    let sofa = lab.measure(&Person::draw(seed), 0).unwrap();
    sofa.write(&path).unwrap();
    (sofa, Subject::open(path, &Intake::default()).unwrap())
}

/// `[ear, tap]` at a direction.
fn pair(sofa: &Sofa, azimuth_deg: f64, elevation_deg: f64) -> Array2<f64> {
    let mut sources = sofa.variables["SourcePosition"].values.outer_iter();
    let row = sources.position(|at| (at[0], at[1]) == (azimuth_deg, elevation_deg)).unwrap();
    let responses = sofa.variables["Data.IR"].values.view().into_dimensionality::<Ix3>().unwrap();
    responses.index_axis(Axis(0), row).to_owned()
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
        let (original, subject) = newcomer(&labs()[lab], seed);
        let equalised = FITTED.for_lab(&labs()[lab].name).unwrap().equalise(&subject).unwrap();
        [original, equalised].map(|sofa| pair(&sofa, 90.0, 45.0))
    };
    let (clean, roomy, other) = (measured(0, 1_000), measured(1, 1_000), measured(0, 1_001));
    let [before, after] = [0, 1].map(|stage| distance_db(&clean[stage], &roomy[stage]));
    assert!(after < 0.5 * before, "from {before} to {after} dB");
    assert!(distance_db(&clean[1], &other[1]) > 1.5 * after);
}

#[test]
fn every_method_keeps_the_itd_and_each_direction_whoever_else_is_asked_for() {
    let lab = SimulatedLab { rate_hz: 96_000.0, taps: 512, ..labs()[0].clone() };
    let (original, subject) = newcomer(&lab, 1_000);
    for method in Method::ALL {
        let equaliser = fitted(method);
        let equaliser = equaliser.for_lab("clean").unwrap();
        let whole = equaliser.equalise(&subject).unwrap();
        assert_eq!(whole.variables["SourcePosition"], original.variables["SourcePosition"]);
        let change_s = itd_s(pair(&whole, 300.0, 0.0), 44_100.0)
            - itd_s(pair(&original, 300.0, 0.0), lab.rate_hz);
        assert!(change_s.abs() < 30e-6, "{method} changes the ITD by {change_s} s");
        let part = equaliser.equalise_at(&subject, &[Direction::from_degrees(60.0, 0.0)]).unwrap();
        assert!((pair(&part, 300.0, 0.0) - pair(&whole, 300.0, 0.0)).abs().sum() < 1e-4);
    }
}

#[test]
fn the_itd_is_kept_where_a_late_arrival_rules_the_far_ears_envelope() {
    let (mut sofa, subject) = newcomer(&labs()[0], 1_000);
    let sources = &sofa.variables["SourcePosition"].values;
    let row = sources.outer_iter().position(|at| (at[0], at[1]) == (120.0, 0.0)).unwrap();
    let responses = &mut sofa.variables.get_mut("Data.IR").unwrap().values;
    let direct = responses.slice(s![row, 1, ..]).to_owned();
    // An echo 0.7 ms later, around 2.5 kHz.
    for lag in 1..60 {
        let from_middle = lag as f64 - 30.0;
        let gain = 0.25 * (from_middle * 0.356).cos() * (from_middle * PI / 60.0).cos().powi(2);
        responses.slice_mut(s![row, 1, lag..]).scaled_add(gain, &direct.slice(s![..256 - lag]));
    }
    sofa.write(&subject.path).unwrap();
    let equalised = FITTED.for_lab("clean").unwrap().equalise(&subject).unwrap();
    let [before, after] = [&sofa, &equalised].map(|sofa| itd_s(pair(sofa, 120.0, 0.0), 44_100.0));
    assert!((after - before).abs() < 40e-6, "from {before} to {after} s");
}

#[test]
fn an_equaliser_is_stored_whole_and_replaces_only_its_own_kind() {
    let path = FOLDER.path().join("stored");
    for _ in 0..2 {
        FITTED.write(&path).unwrap();
    }
    assert_eq!(Equaliser::read(&path).unwrap(), *FITTED);

    let bytes = std::fs::read(&path).unwrap();
    assert!(Equaliser::decode(&bytes[..bytes.len() - 1]).unwrap_err().contains("cut short"));
    assert!(
        Equaliser::decode(b"earmark equaliser, format 2\n").unwrap_err().contains("update earmark")
    );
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
        static SUBJECT: LazyLock<Subject> = LazyLock::new(|| newcomer(&labs()[0], 1_000).1);
        let mut body = postcard::to_stdvec(&*FITTED).unwrap();
        for (place, byte) in changes {
            // Mostly near the start, where the sizes are.
            let index = (body.len() as f64).powf(place) as usize - 1;
            body[index] = byte;
        }
        let apply = |damaged: Equaliser| damaged.for_lab("clean").ok()?.equalise(&SUBJECT).ok();
        if let Some(sofa) = Equaliser::decode(&sealed(&body)).ok().and_then(apply) {
            prop_assert!(sofa.variables["Data.IR"].values.iter().all(|tap| tap.is_finite()));
        }
    }
}
