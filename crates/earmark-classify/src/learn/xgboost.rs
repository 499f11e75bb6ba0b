//! Real XGBoost as a linfa classifier: the yardstick for our boosted trees.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use ndarray::ArrayView2;
use xgb::parameters::BoosterParameters;
use xgb::{Booster, DMatrix, XGBResult};

use crate::estimator::{Fitted, Schema, Training, linfa_classifier};
use crate::learn::tree::shares;
use crate::{BoostedTrees, Error, Result};

/// Gradient-boosted trees from the XGBoost library. One fit uses one thread.
pub struct XgBoost {
    schema: Schema,
    /// Predicting changes a booster's buffers.
    booster: Mutex<Booster>,
    gains: Vec<f64>,
}

linfa_classifier!(
    XgBoost,
    XgBoostParams,
    XgBoostValidParams {
        /// How many trees each class gets, at least 1.
        rounds: usize = 100,
        /// The most splits between a root and a leaf, at least 1.
        max_depth: usize = 6,
        /// The factor on each tree's output (XGBoost's `eta`), above 0 and up to 1.
        learning_rate: f64 = 0.3,
    }
);

impl XgBoost {
    /// Each feature's share of the total gain of all splits, or zeros if there was no split.
    pub fn importance(&self) -> Vec<f64> {
        shares(&self.gains)
    }
}

impl fmt::Debug for XgBoost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("XgBoost").field("schema", &self.schema).finish_non_exhaustive()
    }
}

impl Fitted for XgBoost {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn labels(&self, records: ArrayView2<f64>) -> Vec<usize> {
        if records.is_empty() {
            return Vec::new();
        }
        let booster = self.booster.lock().unwrap_or_else(PoisonError::into_inner);
        let labels = matrix(records).and_then(|rows| booster.predict(&rows));
        let labels = labels.expect("XGBoost takes finite rows that are as wide as in training");
        labels.into_iter().map(|label| label as usize).collect()
    }
}

impl XgBoostValidParams {
    fn validate(&self) -> Result<()> {
        let ours = BoostedTrees::params().rounds(self.rounds).max_depth(self.max_depth);
        linfa::ParamGuard::check(ours.learning_rate(self.learning_rate)).map(drop)
    }

    pub(crate) fn train(&self, training: Training) -> Result<XgBoost> {
        let failed = |error: xgb::XGBError| Error::Fit(error.to_string());
        let booster = self.boost(&training).map_err(failed)?;
        let trees = booster.dump_model(true, None).map_err(failed)?;
        let mut gains = vec![0.0; training.schema.feature_count];
        for (feature, gain) in trees.lines().filter_map(split) {
            gains[feature] += gain;
        }
        Ok(XgBoost { schema: training.schema, booster: Mutex::new(booster), gains })
    }

    fn boost(&self, training: &Training) -> XGBResult<Booster> {
        let mut rows = matrix(training.records)?;
        rows.set_labels(&Vec::from_iter(training.labels.iter().map(|&label| label as f32)))?;
        let mut booster = Booster::new_with_cached_dmats(&BoosterParameters::default(), &[&rows])?;
        for (name, value) in [
            ("objective", "multi:softmax"),
            ("num_class", &training.label_count().max(2).to_string()),
            ("tree_method", "hist"),
            ("max_depth", &self.max_depth.to_string()),
            ("eta", &self.learning_rate.to_string()),
            ("nthread", "1"),
        ] {
            booster.set_param(name, value)?;
        }
        (0..).take(self.rounds).try_for_each(|round| booster.update(&rows, round))?;
        Ok(booster)
    }
}

/// XGBoost refuses infinities, and a tree treats the largest number alike.
fn matrix(records: ArrayView2<f64>) -> XGBResult<DMatrix> {
    let values = records.iter().map(|&value| (value as f32).clamp(f32::MIN, f32::MAX));
    DMatrix::from_dense(&Vec::from_iter(values), records.nrows())
}

/// The feature and gain in a line such as `0:[f3<1.5] yes=1,no=2,missing=2,gain=7.5,cover=9`.
/// The binding offers importance in no other form.
fn split(line: &str) -> Option<(usize, f64)> {
    let between = |start, end| Some(line.split_once(start)?.1.split_once(end)?.0);
    Some((between("[f", '<')?.parse().ok()?, between("gain=", ',')?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use crate::{Classifier, Folds, Samples};

    #[test]
    fn our_boosted_trees_agree_with_it_in_accuracy_and_importance() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let classes = Vec::from_iter((0..600).map(|row| row % 3));
        let records = Array2::from_shape_fn((600, 12), |(row, feature)| {
            f64::from(feature == 9 + classes[row]) + rng.random_range(-0.7..0.7)
        });
        let samples = Samples::new(records, classes, Vec::from_iter(0..600)).unwrap();
        let folds = Folds::in_turn(&samples, 3).unwrap();
        let [ours, real] = [Classifier::BoostedTrees, Classifier::XgBoost]
            .map(|classifier| classifier.cross_validate(&samples, &folds).unwrap());
        assert!(real.test_accuracy() > 0.85);
        assert!((ours.test_accuracy() - real.test_accuracy()).abs() < 0.02);
        let (ours, real) = (ours.importance.unwrap(), real.importance.unwrap());
        assert!(ours.iter().zip(&real).all(|(a, b)| (a - b).abs() < 0.02), "{ours:?} {real:?}");
    }

    #[test]
    fn it_takes_a_single_class_and_no_rows_to_predict() {
        let records = Array2::zeros((3, 2));
        let model = Classifier::XgBoost.fit_rows(records.view(), &[7; 3]).unwrap();
        assert_eq!(model.predict_rows(records.view()).unwrap(), [7; 3]);
        assert!(model.predict_rows(Array2::zeros((0, 2)).view()).unwrap().is_empty());
    }
}
