//! The five classifiers by name, each with its default hyper-parameters.

use std::any::Any;
use std::fmt;
use std::str::FromStr;

use linfa::ParamGuard;
use ndarray::{Array1, ArrayView2, aview1};

use crate::error::expect_length;
use crate::estimator::{Fitted, Training, linfa_fit, linfa_predict};
use crate::samples::check_finite;
use crate::validation::{Drawn, cross_validate_on};
use crate::{BoostedTrees, DecisionTree, LinearSvm, Logistic, RbfSvm};
use crate::{Error, Folds, Result, Samples, Validation};

/// One of the five classifiers or XGBoost, with its default hyper-parameters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Classifier {
    /// A single decision tree.
    Tree,
    /// A linear support vector machine.
    LinearSvm,
    /// A support vector machine with a Gaussian kernel.
    RbfSvm,
    /// Multinomial logistic regression.
    Logistic,
    /// Gradient-boosted trees.
    BoostedTrees,
    /// The same from the XGBoost library. Fitting fails without the cargo feature `xgboost`.
    XgBoost,
}

impl Classifier {
    /// The five classifiers that every build has.
    pub const ALL: [Self; 5] =
        [Self::Tree, Self::LinearSvm, Self::RbfSvm, Self::Logistic, Self::BoostedTrees];

    /// Whether this build can fit it.
    pub fn is_available(self) -> bool {
        self != Self::XgBoost || cfg!(feature = "xgboost")
    }

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::LinearSvm => "linear-svm",
            Self::RbfSvm => "rbf-svm",
            Self::Logistic => "logistic",
            Self::BoostedTrees => "boosted-trees",
            Self::XgBoost => "xgboost",
        }
    }

    /// Runs [`cross_validate`](crate::cross_validate) on this classifier.
    ///
    /// # Errors
    /// If a group has no fold, a fold has no row, or a solver fails.
    pub fn cross_validate(self, samples: &Samples, folds: &Folds) -> Result<Validation> {
        crate::cross_validate(&self, samples, folds)
    }

    /// The same on very many rows, at a cost that `most_rows` bounds. A linear model is fitted on a
    /// random draw of that many. Boosting draws that many afresh for each round, and so still learns
    /// from all. The training accuracy is that of a draw too.
    ///
    /// # Errors
    /// If a group has no fold, a fold has no row, or a solver fails.
    pub fn cross_validate_within(
        self,
        samples: &Samples,
        folds: &Folds,
        most_rows: usize,
    ) -> Result<Validation> {
        let on_all = Drawn { fitted: usize::MAX, scored: most_rows };
        match self {
            Self::BoostedTrees => {
                let params = BoostedTrees::params().max_rows_per_round(most_rows);
                cross_validate_on(&params, samples, folds, on_all)
            }
            Self::LinearSvm | Self::Logistic => {
                cross_validate_on(&self, samples, folds, Drawn { fitted: most_rows, ..on_all })
            }
            Self::Tree | Self::RbfSvm | Self::XgBoost => {
                cross_validate_on(&self, samples, folds, on_all)
            }
        }
    }

    /// Fits a model on `records`, given the class of each row.
    ///
    /// # Errors
    /// If there is no row or no feature, the lengths differ, a value is not finite or a solver fails.
    pub fn fit_rows(self, records: ArrayView2<f64>, classes: &[usize]) -> Result<Model> {
        self.train(Training::new(records, aview1(classes))?)
    }

    fn train(self, training: Training) -> Result<Model> {
        Ok(match self {
            Self::Tree => Model::new(DecisionTree::params().check()?.train(training)?),
            Self::LinearSvm => Model::new(LinearSvm::params().check()?.train(training)?),
            Self::RbfSvm => Model::new(RbfSvm::params().check()?.train(training)?),
            Self::Logistic => Model::new(Logistic::params().check()?.train(training)?),
            Self::BoostedTrees => Model::new(BoostedTrees::params().check()?.train(training)?),
            #[cfg(feature = "xgboost")]
            Self::XgBoost => Model::new(crate::XgBoost::params().check()?.train(training)?),
            #[cfg(not(feature = "xgboost"))]
            Self::XgBoost => return Err(Error::NoXgBoost),
        })
    }
}

linfa_fit!(Classifier, Model);

impl fmt::Display for Classifier {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Classifier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL
            .into_iter()
            .chain([Self::XgBoost])
            .find(|classifier| classifier.name() == name);
        known.ok_or_else(|| Error::UnknownClassifier(name.to_owned()))
    }
}

/// A fitted [`Classifier`].
#[derive(Debug)]
pub struct Model {
    fitted: Box<dyn Fitted>,
    insight: Insight,
}

impl Model {
    fn new(fitted: impl Fitted + 'static) -> Self {
        Self { insight: Insight::of(&fitted), fitted: Box::new(fitted) }
    }

    /// The class of each row.
    ///
    /// # Errors
    /// If the rows are not as wide as in training, or a value is not finite.
    pub fn predict_rows(&self, records: ArrayView2<f64>) -> Result<Vec<usize>> {
        expect_length("features", self.fitted.schema().feature_count, records.ncols())?;
        check_finite(records)?;
        Ok(self.classes(records).to_vec())
    }

    /// For the tree models, each feature's share of the total gain.
    pub fn importance(&self) -> Option<&[f64]> {
        self.insight.importance.as_deref()
    }

    /// The bound on the RBF SVM's training rows, if there were more and they were subsampled.
    pub fn training_row_bound(&self) -> Option<usize> {
        self.insight.training_row_bound
    }

    fn classes(&self, records: ArrayView2<f64>) -> Array1<usize> {
        self.fitted.classes(records)
    }
}

linfa_predict!(Model);

/// What this crate's models can tell beyond their predictions.
#[derive(Debug, Clone, Default)]
pub(crate) struct Insight {
    pub importance: Option<Vec<f64>>,
    pub training_row_bound: Option<usize>,
}

impl Insight {
    /// Goes by type, since a trait would shut other crates' linfa models out of cross-validation.
    pub fn of(model: &dyn Any) -> Self {
        if let Some(model) = model.downcast_ref::<Model>() {
            return model.insight.clone();
        }
        let importance = model.downcast_ref().map(DecisionTree::importance);
        #[cfg(feature = "xgboost")]
        let importance =
            importance.or_else(|| model.downcast_ref().map(crate::XgBoost::importance));
        Self {
            importance: importance.or_else(|| model.downcast_ref().map(BoostedTrees::importance)),
            training_row_bound: model
                .downcast_ref()
                .and_then(RbfSvm::training_row_bound)
                .or_else(|| model.downcast_ref().and_then(BoostedTrees::training_row_bound)),
        }
    }
}
