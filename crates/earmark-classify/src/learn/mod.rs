//! The classifiers, their cross-validation and the permutation tests.

pub(crate) mod classifier;
pub(crate) mod error;
pub(crate) mod estimator;
pub(crate) mod exponential;
mod folds;
pub(crate) mod linear;
mod permutation;
mod rbf;
pub(crate) mod samples;
pub(crate) mod standardise;
mod tree;
pub(crate) mod validation;
#[cfg(feature = "xgboost")]
mod xgboost;

pub use classifier::{Classifier, Model};
pub use error::{Error, Result};
pub use folds::Folds;
pub use linear::logistic::{Logistic, LogisticParams, LogisticValidParams};
pub use linear::svm::{LinearSvm, LinearSvmParams, LinearSvmValidParams};
pub use permutation::{Family, Null, Scan, Shuffles};
pub use rbf::{RbfSvm, RbfSvmParams, RbfSvmValidParams};
pub use samples::Samples;
pub use tree::boosting::{BoostedTrees, BoostedTreesParams, BoostedTreesValidParams};
pub use tree::cart::{DecisionTree, DecisionTreeParams, DecisionTreeValidParams};
pub use validation::{Validation, cross_validate};
#[cfg(feature = "xgboost")]
pub use xgboost::{XgBoost, XgBoostParams, XgBoostValidParams};
pub use {linfa, ndarray};
