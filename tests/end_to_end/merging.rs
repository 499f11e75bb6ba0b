//! Whether merging helps, and the ways to act on the answer and to cite it.

use std::fs;

use earmark::Comparing;
use earmark::cohort::{Cohort, Intake, Lab};
use earmark::features::{Directions, Harmonising, Wishes};
use earmark::report::{Task, Training};
use earmark::simulate::SimulatedLab;
use earmark::sofa::Direction;
use ndarray::{Axis, s};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::stored::small_labs;
use crate::support::{Sandbox, array, assert_mentions, real_labs};

#[test]
fn with_front_and_back_scrambled_no_way_of_training_finds_them() {
    let folders = Sandbox::new();
    let labs =
        Lab::open_all(&folders.labs(&SimulatedLab::paper_ten()[1..4], 30), &Intake::default());
    let front_and_back = [0.0, 180.0].map(|azimuth| Direction::from_degrees(azimuth, 0.0));
    let wishes =
        Wishes { directions: Directions::Listed(front_and_back.into()), ..Wishes::default() };
    let true_ones =
        Harmonising { wishes, ..Harmonising::default() }.run(labs.unwrap(), &()).unwrap();
    let scrambled = true_ones.map_levels("", &(), |member, own| {
        let (mut levels, mut random) =
            (own.levels.clone(), ChaCha8Rng::seed_from_u64(member.person as u64));
        for ear in (0..2).filter(|_| random.random()) {
            let swapped = own.levels.magnitude_db.slice(s![ear, ..;-1, ..]);
            levels.magnitude_db.index_axis_mut(Axis(0), ear).assign(&swapped);
        }
        Ok((levels, None))
    });
    for (features, expected) in [(true_ones, 0.85..1.01), (scrambled.unwrap(), 0.38..0.62)] {
        let merging = Comparing::default().on(&features, &[Task::Direction], &()).unwrap();
        for training in Training::ALL {
            let score = merging.score(Task::Direction, training).unwrap().score;
            assert!(expected.contains(&score), "{training:?}: {score}");
        }
    }
}

#[test]
fn results_hold_the_four_ways_and_their_command_and_can_be_drawn_again() {
    let sandbox = small_labs(10);
    sandbox.run("equalise a b --own-people 4 --out out");
    sandbox.run("audit a b --band 187-18000 --classifiers tree --out audit");
    let results = sandbox.json("out/results.json");
    let ways =
        results["merging"].as_array().unwrap().iter().map(|row| row["training"].as_str().unwrap());
    assert_eq!(Vec::from_iter(ways), ["own", "merged", "lab-means", "equalised"]);
    assert_eq!(results["command"], "earmark equalise a b --own-people 4 --out DIR");

    for kind in ["out", "audit"] {
        sandbox.run(&format!("report {kind}/results.json --out again-{kind}"));
        let [first, again] = ["", "again-"].map(|start| {
            fs::read_to_string(sandbox.path(format!("{start}{kind}/report.html"))).unwrap()
        });
        assert!(first == again, "{kind}");
        assert_mentions(
            &first,
            &[
                "For a methods section",
                "href=\"tables/subjects.csv\"",
                "href=\"data:image/svg+xml;base64,",
            ],
        );
    }
    assert_mentions(&sandbox.refuse("report a/a_0001.sofa --out none"), &["a_0001.sofa"]);
}

#[test]
fn carried_into_a_lab_its_own_people_stay_as_measured() {
    let sandbox = small_labs(10);
    sandbox.run("features a b --grid 12 --out raw.npz");
    sandbox.run("equalise fit a b --grid 12 --split raw.npz --out model");
    sandbox.run("features a b --equaliser model --into a --out in-a.npz");
    let [raw, carried] =
        ["raw.npz", "in-a.npz"].map(|name| array::<f32>(&sandbox.path(name), "magnitude_db"));
    let changes = (carried - raw).abs();
    let (own, other) = changes.view().split_at(Axis(0), 20);
    assert!(own.iter().all(|&db| db < 1e-3) && other.mean().unwrap() > 0.3);
}

#[test]
#[ignore = "needs ../shared/data"]
fn on_the_real_labs_equalising_helps_with_directions_and_does_not_hurt_upsampling() {
    let cohort = Cohort::open(&real_labs(), &Intake::default()).unwrap();
    let merging = Comparing::default().run(&cohort, &()).unwrap();
    let gain = |task, over| merging.gain(task, Training::Equalised, over).unwrap().mean;
    assert!(
        gain(Task::Direction, Training::Own) > 0.02
            && gain(Task::Direction, Training::Merged) > 0.02
    );
    assert!(
        gain(Task::Upsampling5, Training::Merged) > -0.02
            && gain(Task::Upsampling19, Training::Merged) > -0.02
    );
}
