//! What the two linear classifiers share: their standardised problem and their fitted form.

pub(crate) mod logistic;
mod softmax;
pub(crate) mod svm;

use nalgebra::{Cholesky, DMatrix, Dyn};
use ndarray::{Array1, Array2, ArrayView2};

use crate::estimator::highest;
use crate::standardise::Standardiser;
use crate::{Error, Result};

/// Added to the diagonal of the rows' inner products for each feature, as rows may be dependent.
const JITTER: f64 = 1e-10;

/// One linear score for each label; the highest wins.
#[derive(Debug, Clone, PartialEq)]
struct Hyperplanes {
    standardiser: Standardiser,
    /// As `[feature, label]`.
    weights: Array2<f64>,
    intercepts: Array1<f64>,
}

impl Hyperplanes {
    /// Standardises `records` and gives them to `solve`, which returns weights and intercepts.
    ///
    /// Weights under an L2 penalty lie in the span of the rows. So where there are fewer rows than
    /// features, `solve` gets the rows in an orthonormal basis of that span: the same problem, smaller.
    fn fit(
        records: ArrayView2<f64>,
        solve: impl FnOnce(Array2<f64>) -> Result<(Array2<f64>, Array1<f64>)>,
    ) -> Result<Self> {
        let standardiser = Standardiser::fit(records);
        let rows = standardiser.apply(records);
        let (weights, intercepts) = if rows.nrows() < rows.ncols() {
            let basis = in_own_span(&rows)?;
            let (weights, intercepts) = solve(to_array(&basis))?;
            let row_weights = basis.tr_solve_lower_triangular_unchecked(&to_matrix(weights.view()));
            (rows.t().dot(&to_array(&row_weights)), intercepts)
        } else {
            solve(rows)?
        };
        Ok(Self { standardiser, weights, intercepts })
    }

    fn labels(&self, records: ArrayView2<f64>) -> Vec<usize> {
        let scores = self.standardiser.apply(records).dot(&self.weights) + &self.intercepts;
        scores.rows().into_iter().map(highest).collect()
    }
}

/// The rows in an orthonormal basis of their span, which keeps all products and distances. The
/// result is lower triangular.
pub(crate) fn in_own_span(rows: &Array2<f64>) -> Result<DMatrix<f64>> {
    let products = to_matrix(rows.dot(&rows.t()).view());
    Ok(factorise(products, JITTER * rows.ncols() as f64)?.unpack())
}

/// The Cholesky factors of `products` with `ridge` added to the diagonal.
fn factorise(mut products: DMatrix<f64>, ridge: f64) -> Result<Cholesky<f64, Dyn>> {
    products.set_diagonal(&products.diagonal().add_scalar(ridge));
    products.cholesky().ok_or_else(|| Error::Fit("the problem is singular; lower c".to_owned()))
}

fn to_matrix(array: ArrayView2<f64>) -> DMatrix<f64> {
    DMatrix::from_fn(array.nrows(), array.ncols(), |row, column| array[(row, column)])
}

pub(crate) fn to_array(matrix: &DMatrix<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |index| matrix[index])
}
