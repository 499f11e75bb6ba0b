//! The intervals of cross-validated accuracies hold the truth as often as they say.

use earmark_classify::ndarray::Array2;
use earmark_classify::{Classifier, Estimate, Folds, Samples};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const TRIALS: u64 = 400;
const FEATURES: usize = 8;

/// Two classes of `people` with `rows` each, whose first feature lies `apart`.
fn estimate(classifier: Classifier, people: usize, rows: usize, apart: f64, seed: u64) -> Estimate {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut noise = || random.random_range(-1.0..1.0);
    let traits = Array2::from_shape_simple_fn((2 * people, FEATURES), &mut noise);
    let groups = Vec::from_iter((0..2 * people * rows).map(|row| row / rows));
    let classes = Vec::from_iter(groups.iter().map(|person| person / people));
    let records = Array2::from_shape_fn((groups.len(), FEATURES), |(row, feature)| {
        let shift = if feature == 0 { apart * classes[row] as f64 } else { 0.0 };
        traits[[groups[row], feature]] + 0.7 * noise() + shift
    });
    let samples = Samples::new(records, classes, groups).unwrap();
    classifier.cross_validate(&samples, &Folds::in_turn(&samples, 5).unwrap()).unwrap().estimate
}

#[test]
fn at_least_93_of_100_intervals_hold_the_expected_accuracy() {
    for (classifier, people, rows, apart) in [
        (Classifier::LinearSvm, 9, 2, 0.0),
        (Classifier::LinearSvm, 9, 12, 0.0),
        (Classifier::LinearSvm, 18, 12, 1.5),
        (Classifier::Tree, 18, 2, 0.0),
    ] {
        let all = (0..TRIALS).map(|seed| estimate(classifier, people, rows, apart, seed));
        let all = Vec::from_iter(all);
        let mean = all.iter().map(|one| one.accuracy).sum::<f64>() / TRIALS as f64;
        let truth = if apart == 0.0 { 0.5 } else { mean };
        let held = all.iter().filter(|one| (one.interval[0]..=one.interval[1]).contains(&truth));
        let share = held.count() as f64 / TRIALS as f64;
        // The upper bound keeps the intervals from passing by being wide.
        assert!((0.93..0.995).contains(&share), "{share} for {classifier}, {people} × {rows}");
    }
}
