//! What can go wrong in fitting and validating.

use crate::Classifier;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why samples, folds or parameters were refused, or a model could not be fitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Two things that must be equally long are not.
    #[error("expected {expected} {what}, found {found}")]
    Length {
        /// What was counted.
        what: &'static str,
        /// How many there should be.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// There is too little to learn from or to test on.
    #[error("expected at least {expected} {what}, found {found}")]
    TooFew {
        /// What was counted.
        what: &'static str,
        /// The fewest that will do.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// A record holds NaN, an infinity or a number too large for single precision.
    #[error("expected a finite number in row {row}, feature {feature}, found {found:e}")]
    NotFinite {
        /// The row, from 0.
        row: usize,
        /// The column, from 0.
        feature: usize,
        /// The value.
        found: f64,
    },
    /// A class's number is too large to index a confusion matrix.
    #[error("expected class numbers below {limit}, found {found}; number the classes from 0")]
    ClassNumber {
        /// The first number that is refused.
        limit: usize,
        /// The number.
        found: usize,
    },
    /// The folds were made for other samples.
    #[error("group {0} is in no fold; make the folds from samples that hold every group")]
    GroupWithoutFold(usize),
    /// A fold has nothing to test on.
    #[error("fold {0} holds none of the rows; use fewer folds")]
    EmptyFold(usize),
    /// A hyper-parameter is out of range.
    #[error("expected {name} to be {expected}, found {found}")]
    Parameter {
        /// The hyper-parameter.
        name: &'static str,
        /// Its range.
        expected: String,
        /// Its value.
        found: f64,
    },
    /// No classifier has this name.
    #[error(
        "expected one of {names}, found `{0}`",
        names = Classifier::ALL.map(Classifier::name).join(", ")
    )]
    UnknownClassifier(String),
    /// XGBoost was asked of a build that lacks it.
    #[error(
        "this build has no XGBoost; install libclang and libxgboost, set XGBOOST_LIB_DIR to the \
         library's folder, and build with `--features xgboost`"
    )]
    NoXgBoost,
    /// A solver or a caller's own model failed.
    #[error("fitting failed: {0}")]
    Fit(String),
    /// An error of linfa's own.
    #[error(transparent)]
    Linfa(#[from] linfa::Error),
}

pub(crate) fn expect_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, expected, found }) }
}

pub(crate) fn expect_at_least(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if found >= expected { Ok(()) } else { Err(Error::TooFew { what, expected, found }) }
}

pub(crate) fn expect_positive(name: &'static str, found: f64) -> Result<()> {
    if found > 0.0 && found.is_finite() {
        return Ok(());
    }
    Err(Error::Parameter { name, expected: "finite and above 0".to_owned(), found })
}

pub(crate) fn expect_within(name: &'static str, most: f64, found: f64) -> Result<()> {
    if (0.0..=most).contains(&found) {
        return Ok(());
    }
    Err(Error::Parameter { name, expected: format!("from 0 to {most}"), found })
}
