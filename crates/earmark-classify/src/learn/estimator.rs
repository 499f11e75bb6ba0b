//! What all five classifiers share: class numbering, and the glue to linfa's traits.

use ndarray::{Array1, ArrayView1, ArrayView2};

use crate::Result;
use crate::samples::check_labelled;

/// The classes and the width of the rows that a model was trained on.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Schema {
    /// Sorted. Algorithms see only *labels*, which are positions here, so no class is ever empty.
    pub classes: Vec<usize>,
    pub feature_count: usize,
}

/// Checked training rows.
pub(crate) struct Training<'a> {
    pub records: ArrayView2<'a, f64>,
    pub labels: Vec<usize>,
    pub schema: Schema,
}

impl<'a> Training<'a> {
    pub fn new(records: ArrayView2<'a, f64>, targets: ArrayView1<usize>) -> Result<Self> {
        check_labelled(records, targets.len())?;
        let mut classes = targets.to_vec();
        classes.sort_unstable();
        classes.dedup();
        let label_of = |target| classes.partition_point(|class| class < target);
        let labels = targets.iter().map(label_of).collect();
        Ok(Self { records, labels, schema: Schema { classes, feature_count: records.ncols() } })
    }

    pub fn label_count(&self) -> usize {
        self.schema.classes.len()
    }
}

/// A fitted model.
pub(crate) trait Fitted: std::fmt::Debug + Send + Sync {
    fn schema(&self) -> &Schema;

    /// The label of each row.
    fn labels(&self, records: ArrayView2<f64>) -> Vec<usize>;

    /// The class of each row.
    fn classes(&self, records: ArrayView2<f64>) -> Array1<usize> {
        let schema = self.schema();
        assert_eq!(records.ncols(), schema.feature_count, "rows must be as wide as in training");
        self.labels(records).into_iter().map(|label| schema.classes[label]).collect()
    }
}

/// The position of the highest score, and of the first if several tie.
pub(crate) fn highest<T: PartialOrd>(scores: impl IntoIterator<Item = T>) -> usize {
    let higher = |best: (usize, T), next: (usize, T)| if next.1 > best.1 { next } else { best };
    scores.into_iter().enumerate().reduce(higher).map_or(0, |(position, _)| position)
}

/// Implements linfa's `PredictInplace` for a type with a method `classes`.
macro_rules! linfa_predict {
    ($model:ident) => {
        /// As with every linfa model, rows of another width than in training cause a panic, and
        /// NaN gets some class. [`Model::predict_rows`](crate::Model::predict_rows) checks both.
        impl<D: ndarray::Data<Elem = f64>>
            linfa::traits::PredictInplace<
                ndarray::ArrayBase<D, ndarray::Ix2>,
                ndarray::Array1<usize>,
            > for $model
        {
            fn predict_inplace(
                &self,
                records: &ndarray::ArrayBase<D, ndarray::Ix2>,
                targets: &mut ndarray::Array1<usize>,
            ) {
                *targets = self.classes(records.view());
            }

            fn default_target(
                &self,
                records: &ndarray::ArrayBase<D, ndarray::Ix2>,
            ) -> ndarray::Array1<usize> {
                ndarray::Array1::zeros(records.nrows())
            }
        }
    };
}

/// Implements linfa's `Fit` for a type with a method `train`.
macro_rules! linfa_fit {
    ($params:ident, $model:ident) => {
        impl<D: ndarray::Data<Elem = f64>, T: linfa::dataset::AsSingleTargets<Elem = usize>>
            linfa::traits::Fit<ndarray::ArrayBase<D, ndarray::Ix2>, T, $crate::Error> for $params
        {
            type Object = $model;

            fn fit(
                &self,
                dataset: &linfa::DatasetBase<ndarray::ArrayBase<D, ndarray::Ix2>, T>,
            ) -> $crate::Result<$model> {
                let (records, targets) =
                    (dataset.records.view(), dataset.targets.as_single_targets());
                self.train($crate::estimator::Training::new(records, targets)?)
            }
        }
    };
}

/// Defines the builder `$params` around `$valid`, which has `validate` and `train`, with a setter
/// for each field listed, and makes them and the model a linfa classifier.
macro_rules! linfa_classifier {
    ($model:ident, $params:ident, $valid:ident {
        $($(#[$doc:meta])* $field:ident: $kind:ty = $default:expr,)*
    }) => {
        #[doc = concat!("The hyper-parameters of [`", stringify!($model), "`]. Fitting checks them.")]
        #[derive(Debug, Clone, PartialEq)]
        pub struct $params($valid);

        #[doc = concat!("[`", stringify!($params), "`] that have been checked.")]
        #[derive(Debug, Clone, PartialEq)]
        pub struct $valid {
            $($field: $kind,)*
        }

        impl $model {
            /// The default hyper-parameters.
            pub fn params() -> $params {
                $params($valid { $($field: $default,)* })
            }
        }

        impl $params {
            $(
                $(#[$doc])*
                #[doc = concat!("\nThe default is `", stringify!($default), "`.")]
                #[must_use]
                pub fn $field(mut self, $field: $kind) -> Self {
                    self.0.$field = $field;
                    self
                }
            )*
        }

        impl linfa::ParamGuard for $params {
            type Checked = $valid;
            type Error = $crate::Error;

            fn check_ref(&self) -> $crate::Result<&$valid> {
                self.0.validate().map(|()| &self.0)
            }

            fn check(self) -> $crate::Result<$valid> {
                self.0.validate().map(|()| self.0)
            }
        }

        $crate::estimator::linfa_fit!($valid, $model);
        $crate::estimator::linfa_predict!($model);
    };
}

pub(crate) use {linfa_classifier, linfa_fit, linfa_predict};
