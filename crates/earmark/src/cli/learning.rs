//! The arguments on classifiers and folds that several commands share.

use clap::Args;
use earmark_classify::Classifier;

/// Who grows the boosted trees.
#[derive(Args)]
pub struct Boosting {
    /// Run the boosted-tree experiments on real XGBoost; needs a build with the feature `xgboost`
    #[arg(long)]
    xgboost: bool,
}

impl Boosting {
    /// Fails before any file is read if this build cannot do as asked.
    pub fn uses_xgboost(&self) -> Result<bool, earmark_classify::Error> {
        if self.xgboost && !Classifier::XgBoost.is_available() {
            return Err(earmark_classify::Error::NoXgBoost);
        }
        Ok(self.xgboost)
    }
}

/// How people are dealt to folds.
#[derive(Args)]
pub struct Split {
    /// The number of cross-validation folds
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = clap::value_parser!(u16).range(2..))]
    pub folds: u16,
    /// The seed of every random draw
    #[arg(long, default_value_t = 0)]
    pub seed: u64,
}
