//! The equaliser for the whole sphere on the five dense labs. `--nocapture` shows the figures.
#![expect(clippy::print_stdout, reason = "the docs quote these figures")]

use std::sync::LazyLock;

use earmark::Assessing;
use earmark::cohort::{Lab, Member};
use earmark::equalise::{Ear, Equaliser, LabEqualiser, Measuring, Params, Tuning};
use earmark::features::{Band, Features, Harmonising, Intake, Side, Wishes};
use earmark::head::{Head, Regridding};
use earmark::report::View;
use earmark::sofa::{Direction, symmetric_directions};
use ndarray::{Array2, ArrayView2, Axis, s};

use crate::support::shared;

const DENSE: [&str; 5] = ["ari", "hutubs", "listen", "sadie1", "sonicom"];

fn on_grid(names: &[&str], grid: Vec<Direction>) -> Features {
    let folders = Vec::from_iter(names.iter().map(|lab| shared("data/labs").join(lab)));
    let labs = Lab::open_all(&folders, &Intake::default()).unwrap();
    let wishes = Wishes { rate_hz: Some(44_100.0), taps: Some(235), ..Params::wishes(&labs, grid) };
    Harmonising { wishes, ..Harmonising::default() }.run(labs, &()).unwrap()
}

static ALL: LazyLock<Features> = LazyLock::new(|| on_grid(&DENSE, symmetric_directions(400)));

/// The first three people of each lab, whom no equaliser here is fitted on.
fn is_tested(all: &Features, member: &Member) -> bool {
    all.members_of(member.lab).take(3).any(|one| one.index == member.index)
}

/// The log-spectral distance of `[direction, bin]` at some rows in the paper's band, less one gain.
fn distance_db(a: ArrayView2<f32>, b: ArrayView2<f32>, rows: &[usize]) -> f64 {
    let difference = (&a - &b).slice(s![.., 1..96]).select(Axis(0), rows).mapv(f64::from);
    let squares = (&difference - difference.mean().unwrap()).pow2();
    squares.mean_axis(Axis(1)).unwrap().sqrt().mean().unwrap()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    ndarray::Array1::from_iter(values).mean().unwrap()
}

fn left<'a>(all: &'a Features, member: &Member) -> ArrayView2<'a, f32> {
    all.harmonised(member).levels.magnitude_db.index_axis(Axis(0), 0)
}

fn through(lab: &LabEqualiser, magnitude_db: ArrayView2<f32>) -> Array2<f32> {
    lab.transform_ear(Ear { magnitude_db, first_bin: 0, side: Side::Left }, None)
        .unwrap()
        .magnitude_db
}

fn anchors_of(equaliser: &Equaliser) -> Vec<usize> {
    let (grid, anchors) = (equaliser.grid().unwrap(), equaliser.anchors());
    (0..grid.len()).filter(|&at| anchors.contains(&grid[at])).collect()
}

/// From the front on, each next row is the one furthest from all before.
fn far_apart(head: &Head, count: usize) -> Vec<usize> {
    let mut kept = vec![head.grid().nearest_at_all(Direction::from_degrees(0.0, 0.0)).unwrap().0];
    while kept.len() < count {
        let nearness = |&row: &usize| {
            kept.iter()
                .map(|&own| head.direction(own).cosine_to(head.direction(row)))
                .fold(-1.0, f64::max)
        };
        kept.push((0..head.rows()).min_by(|a, b| nearness(a).total_cmp(&nearness(b))).unwrap());
    }
    kept
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_labs_are_hidden_all_over_the_sphere_and_people_are_kept() {
    let (all, params) = (&*ALL, Equaliser::params());
    let results =
        Assessing::default().on_grid(all, &params, &params.fit(all, &()).unwrap(), &()).unwrap();
    let (held_out, cues) = (results.held_out.unwrap(), results.personal_cues_kept.unwrap());
    for (view, most) in [(View::Sphere, 0.4), (View::Texture, 0.4), (View::Waveform, 0.55)] {
        let best = held_out.best(Some(view)).unwrap();
        println!(
            "{view:?}: {:.3} to {:.3}; cues {cues:.3}",
            best.before.accuracy, best.after.accuracy
        );
        assert!(best.before.accuracy > 0.9 && (0.12..most).contains(&best.after.accuracy));
    }
    assert!(cues > 0.92);
}

#[test]
#[ignore = "needs ../shared/data"]
fn there_and_back_changes_nothing() {
    let all = &*ALL;
    let equaliser = Equaliser::params().fit(&all.select(|one| !is_tested(all, one)), &()).unwrap();
    let back =
        equaliser.inverse_transform(&equaliser.transform(all, &()).unwrap(), None, &()).unwrap();
    let change = back.magnitude_db(Band::ALL).values - all.magnitude_db(Band::ALL).values;
    let rms_db = change.mapv(f64::from).pow2().mean().unwrap().sqrt();
    println!("there and back: {rms_db:.6} dB");
    assert!(rms_db < 1e-3);
}

#[test]
#[ignore = "needs ../shared/data"]
fn two_halves_of_a_lab_agree_also_where_one_has_a_known_fault() {
    let (all, mut figures) = (&*ALL, Vec::new());
    let (grid, hz) = (&all.ground().directions, all.ground().frequencies_hz());
    // A comb whose spacing follows the elevation, as from a floor.
    let fault_db = Array2::from_shape_fn((grid.len(), hz.len()), |(at, bin)| {
        (3.0 * (hz[bin] / 900.0 * (1.0 + grid[at].elevation_deg() / 150.0)).sin()) as f32
    });
    for lab in 0..DENSE.len() {
        let tested = Vec::from_iter(all.members_of(lab).take(2));
        let halves =
            all.select(|one| tested.iter().all(|own| own.index != one.index)).dealt(lab, 2, 0);
        let faulty = halves.map_levels("", &(), |member, own| {
            let mut levels = own.levels.clone();
            levels.magnitude_db.scaled_add(member.lab as f32, &fault_db);
            Ok((levels, None))
        });
        let others = Equaliser::params().fit(&all.select(|one| one.lab != lab), &()).unwrap();
        let added = |halves| others.with_labs(halves, &Tuning::default(), &()).unwrap();
        let cases = [
            (Equaliser::params().fit(&halves, &()).unwrap(), 0.0),
            (added(&halves), 0.0),
            (added(faulty.as_ref().unwrap()), 1.0),
        ];
        figures.push(cases.map(|(equaliser, fault)| {
            let [a, b] = [0, 1].map(|half| equaliser.for_lab(&halves.labs()[half].name).unwrap());
            mean(tested.iter().map(|one| {
                let (own, rows) = (left(all, one), anchors_of(&equaliser));
                distance_db(
                    through(&a, own).view(),
                    through(&b, (&fault_db * fault + own).view()).view(),
                    &rows,
                )
            }))
        }));
    }
    let [alone, added, faulty] = [0, 1, 2].map(|case| mean(figures.iter().map(|lab| lab[case])));
    println!(
        "halves: {alone:.2} dB alone, {added:.2} added to the others, {faulty:.2} with a fault of 2.1; {figures:.2?}"
    );
    // Beside other labs a correction is due, and each half of eight people brings its sampling error.
    assert!(alone < 1.1 && added < 1.5 && faulty < added + 0.2);
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_file_cut_to_few_directions_comes_out_like_the_whole() {
    let all = &*ALL;
    let corpus = Measuring::default().on((**all).clone(), &()).unwrap();
    let equaliser = corpus.fit(None, |one| !is_tested(all, one)).unwrap();
    let figures =
        Vec::from_iter(all.members().iter().filter(|one| is_tested(all, one)).map(|one| {
            let (head, lab) = (one.head().unwrap(), equaliser.for_lab(DENSE[one.lab]).unwrap());
            let whole = lab.equalise_head(&head).unwrap();
            let plane =
                (0..head.rows()).filter(|&row| head.direction(row).elevation_deg().abs() < 1.0);
            [plane.collect(), far_apart(&head, 19)].map(|rows: Vec<_>| {
                let [cut, whole] = [&*head, &whole].map(|own| own.select(&rows).check().unwrap());
                let regridding = Regridding::new(&cut.grid().directions(), 44_100.0, 235);
                let [a, b] = [lab.equalise_head(&cut).unwrap(), whole]
                    .map(|own| regridding.of(&own).magnitude_db);
                let rows = Vec::from_iter(0..a.dim().1);
                distance_db(a.index_axis(Axis(0), 0), b.index_axis(Axis(0), 0), &rows)
            })
        }));
    let [plane, few] = [0, 1].map(|cut| mean(figures.iter().map(|one| one[cut])));
    println!("cut to the plane: {plane:.2} dB; to 19 directions: {few:.2}");
    assert!(plane < 1.3 && few < 0.85);
}

#[test]
#[ignore = "needs ../shared/data"]
fn from_19_directions_the_labs_mean_helps_to_interpolate() {
    let mut errors = Vec::new();
    for lab in [0, 1, 4] {
        let grid = ALL.members_of(lab).next().unwrap().subject.grid.directions();
        let all = on_grid(&DENSE[lab..=lab], grid);
        let equaliser =
            Equaliser::params().fit(&all.select(|one| !is_tested(&all, one)), &()).unwrap();
        for one in all.members().iter().take(3) {
            let head = one.head().unwrap();
            let cut = head.select(&far_apart(&head, 19));
            let is_new =
                |&at: &usize| cut.grid().nearest(all.ground().directions[at], 1.0).is_none();
            let rest = Vec::from_iter((0..all.ground().directions.len()).filter(is_new));
            let harmonising =
                Harmonising { wishes: equaliser.wishes().unwrap(), ..Harmonising::default() };
            let alone =
                harmonising.run(vec![Lab::of_heads(DENSE[lab], [("cut", cut)])], &()).unwrap();
            let back = equaliser
                .inverse_transform(&equaliser.transform(&alone, &()).unwrap(), None, &())
                .unwrap();
            errors.push(
                [alone, back]
                    .map(|own| distance_db(left(&own, &own.members()[0]), left(&all, one), &rest)),
            );
        }
    }
    let [alone, with_prior] = [0, 1].map(|way| mean(errors.iter().map(|one| one[way])));
    println!("from 19 directions: {alone:.3} dB alone, {with_prior:.3} through an equaliser");
    assert!(with_prior < 0.96 * alone);
}
