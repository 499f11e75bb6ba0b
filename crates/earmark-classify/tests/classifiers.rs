//! What every classifier must do, on simulated clouds of points.

use earmark_classify::{BoostedTrees, Classifier, DecisionTree, Error, Folds, LinearSvm, Logistic};
use earmark_classify::{RbfSvm, Samples, cross_validate};
use linfa::prelude::{Dataset, Fit, ParamGuard, Predict};
use ndarray::{Array1, Array2, array};
use proptest::prelude::{ProptestConfig, prop_assert, proptest};
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Uniform noise in which feature `class` is raised by `shift`. Every two rows are one group.
fn clouds(classes: usize, rows_each: usize, features: usize, shift: f64) -> Samples {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let rows = classes * rows_each;
    let records = Array2::from_shape_fn((rows, features), |(row, feature)| {
        rng.random::<f64>() + shift * f64::from(feature == row / rows_each)
    });
    let every = |step| (0..rows).map(|row| row / step).collect();
    Samples::new(records, every(rows_each), every(2)).unwrap()
}

fn five_folds(samples: &Samples) -> Folds {
    Folds::in_turn(samples, 5).unwrap()
}

#[test]
fn a_bound_on_the_rows_is_reported_and_costs_little() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let records: Array2<f64> = Array2::from_shape_simple_fn((6_000, 6), || random.random());
    let class = |row: ndarray::ArrayView1<f64>| (row[0] + row[1] + 0.5 * row[2] * row[3]) as usize;
    let classes = records.outer_iter().map(class).collect();
    let samples = Samples::new(records, classes, (0..6_000).collect()).unwrap();
    let folds = Folds::in_turn(&samples, 2).unwrap();
    for classifier in [Classifier::BoostedTrees, Classifier::Logistic, Classifier::LinearSvm] {
        let [all, some] = [3_000, 1_000]
            .map(|most| classifier.cross_validate_within(&samples, &folds, most).unwrap());
        assert_eq!(all, classifier.cross_validate(&samples, &folds).unwrap());
        assert_eq!([all.training_row_bound, some.training_row_bound], [None, Some(1_000)]);
        let cost = all.test_accuracy() - some.test_accuracy();
        assert!(cost < 0.02, "{classifier} loses {cost}");
    }
}

#[test]
fn distinct_classes_are_told_apart_at_every_shape() {
    for (classes, rows_each, features) in [(2, 30, 3), (40, 20, 40), (3, 20, 70), (3, 400, 20)] {
        let samples = clouds(classes, rows_each, features, 9.0);
        for classifier in Classifier::ALL {
            let validation = classifier.cross_validate(&samples, &five_folds(&samples)).unwrap();
            let accuracy = validation.test_accuracy();
            assert!(accuracy > 0.85, "{classifier}, {classes} x {features}: {accuracy}");
        }
    }
}

#[test]
fn remembering_a_group_is_no_help() {
    // Both rows of a group are the same noise, so a split group would be recognised.
    let noise = clouds(2, 200, 10, 0.0);
    let twins = Array2::from_shape_fn((400, 10), |(row, at)| noise.records()[(row / 2, at)]);
    let samples = Samples::new(twins, noise.classes().to_vec(), noise.groups().to_vec()).unwrap();
    for classifier in Classifier::ALL {
        let validation = classifier.cross_validate(&samples, &five_folds(&samples)).unwrap();
        assert!((validation.test_accuracy() - 0.5).abs() < 0.13, "{classifier}");
        assert!(validation.train_accuracy() > validation.test_accuracy(), "{classifier}");
    }
}

#[test]
fn only_the_nonlinear_classifiers_learn_a_chequerboard() {
    let records = clouds(1, 600, 2, 0.0).records().to_owned();
    let colour = |row: usize| usize::from((records[(row, 0)] > 0.5) == (records[(row, 1)] > 0.5));
    let classes = (0..600).map(colour).collect();
    let samples = Samples::new(records, classes, (0..600).collect()).unwrap();
    for classifier in Classifier::ALL {
        let validation = classifier.cross_validate(&samples, &five_folds(&samples)).unwrap();
        let is_linear = matches!(classifier, Classifier::LinearSvm | Classifier::Logistic);
        assert_eq!(validation.test_accuracy() < 0.9, is_linear, "{classifier}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let samples = clouds(3, 60, 20, 0.4);
    for classifier in Classifier::ALL {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| classifier.cross_validate(&samples, &five_folds(&samples)).unwrap())
        });
        assert_eq!(one, three, "{classifier}");
    }
}

#[test]
fn a_class_missing_from_training_is_never_predicted() {
    let samples = clouds(3, 40, 3, 9.0);
    let fold_of = |group: usize| if group < 20 { 0 } else { group % 2 };
    let folds = Folds::from_assignment((0..60).map(fold_of).collect()).unwrap();
    for classifier in Classifier::ALL {
        let validation = classifier.cross_validate(&samples, &folds).unwrap();
        assert_eq!(validation.confusion[(0, 0)], 0, "{classifier}");
        assert_eq!(validation.confusion.row(0).sum(), 40, "{classifier}");
        assert!(validation.confusion.diag().sum() >= 72, "{classifier}");
    }
}

#[test]
fn constant_features_give_the_commonest_class() {
    for (classifier, features) in Classifier::ALL.into_iter().flat_map(|c| [(c, 2), (c, 50)]) {
        let records = Array2::from_elem((9, features), 0.1);
        let model = classifier.fit_rows(records.view(), &[3, 7, 7, 7, 3, 7, 7, 7, 7]).unwrap();
        assert_eq!(model.predict_rows(records.view()).unwrap(), [7; 9], "{classifier}");
        assert!(model.importance().into_iter().flatten().all(|&share| share == 0.0));
    }
}

#[test]
fn trees_credit_the_features_that_differ() {
    let samples = clouds(2, 100, 20, 0.8);
    for classifier in Classifier::ALL {
        let validation = classifier.cross_validate(&samples, &five_folds(&samples)).unwrap();
        let is_tree = matches!(classifier, Classifier::Tree | Classifier::BoostedTrees);
        assert_eq!(validation.importance.is_some(), is_tree);
        if let Some(shares) = validation.importance {
            assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            assert!(shares[0] + shares[1] > 0.8, "{classifier}: {shares:?}");
        }
    }
}

#[test]
fn of_equally_pure_splits_the_tree_takes_the_widest_and_halves_it() {
    let records = array![[0.0, 0.0], [4.0, 1.0], [5.0, 9.0], [9.0, 10.0]];
    let tree = DecisionTree::params().fit(&Dataset::new(records, array![0, 0, 1, 1])).unwrap();
    assert_eq!(tree.importance(), [0.0, 1.0]);
    assert_eq!(tree.predict(&array![[9.0, 4.9], [0.0, 5.1]]), array![0, 1]);
}

#[test]
fn boosting_splits_only_where_both_sides_weigh_enough() {
    // In the first round each row's hessian is 0.5.
    let dataset = Dataset::new(array![[0.0], [1.0], [2.0], [3.0]], array![0, 0, 1, 1]);
    let fit = |weight| BoostedTrees::params().min_child_weight(weight).fit(&dataset).unwrap();
    assert_eq!(fit(1.0).predict(&array![[1.9], [2.0]]), array![0, 1]);
    assert_eq!(fit(1.1).importance(), [0.0]);
}

#[test]
fn the_bound_on_training_rows_is_reported_when_it_applies() {
    let samples = clouds(2, 50, 2, 9.0);
    for (bound, reported) in [(79, Some(79)), (80, None)] {
        let params = RbfSvm::params().max_training_rows(bound);
        let validation = cross_validate(&params, &samples, &five_folds(&samples)).unwrap();
        assert_eq!(validation.training_row_bound, reported);
        assert_eq!(validation.test_accuracy(), 1.0);
    }
}

#[test]
fn any_linfa_model_can_be_validated() {
    let samples = clouds(3, 20, 3, 2.0);
    let params = linfa_logistic::MultiLogisticRegression::new();
    let validation = cross_validate(&params, &samples, &five_folds(&samples)).unwrap();
    assert_eq!(validation.predictions, samples.classes());
    assert_eq!(validation.confusion, Array2::from_diag(&Array1::from_elem(3, 20)));
}

#[test]
fn bad_parameters_names_and_rows_are_refused() {
    assert!(DecisionTree::params().max_depth(0).check().is_err());
    assert!(LinearSvm::params().c(0.0).check().is_err());
    assert!(RbfSvm::params().c(f64::NAN).check().is_err());
    assert!(Logistic::params().max_iterations(0).check().is_err());
    assert!(BoostedTrees::params().lambda(-1.0).check().is_err());
    assert!("forest".parse::<Classifier>().unwrap_err().to_string().contains("boosted-trees"));
    for classifier in Classifier::ALL {
        assert_eq!(classifier.name().parse::<Classifier>().unwrap(), classifier);
        let model = classifier.fit_rows(array![[0.0], [1.0]].view(), &[0, 1]).unwrap();
        let predict = |records: Array2<f64>| model.predict_rows(records.view());
        assert!(matches!(predict(array![[0.0, 1.0]]), Err(Error::Length { .. })));
        assert!(matches!(predict(array![[f64::NAN]]), Err(Error::NotFinite { .. })));
        assert_eq!(predict(Array2::zeros((0, 1))).unwrap(), []);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Few rows of few values make ties, twins, constants and lone classes.
    #[test]
    fn degenerate_rows_still_give_a_model(
        seed: u64, rows in 1..14_usize, features in 1..20_usize, exponent in -30..30,
    ) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let value = |_| f64::from(rng.random_range(0..3)) * 10_f64.powi(exponent);
        let records = Array2::from_shape_fn((rows, features), value);
        let classes: Vec<usize> = (0..rows).map(|_| 5 * rng.random_range(0..3_usize)).collect();
        for classifier in Classifier::ALL {
            let predicted = classifier.fit_rows(records.view(), &classes)?.predict_rows(records.view())?;
            prop_assert!(predicted.iter().all(|class| classes.contains(class)));
        }
    }
}
