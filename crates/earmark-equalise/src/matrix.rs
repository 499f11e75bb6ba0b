//! Covariances, and the maps that carry one to another.

use nalgebra::DMatrix;
use ndarray::{Array1, Array2, ArrayView2};

/// The eigenvalues of a symmetric matrix, rising, and its eigenvectors as columns.
pub(crate) fn eigen(matrix: ArrayView2<f64>) -> (Array1<f64>, Array2<f64>) {
    let size = matrix.nrows();
    let eigen = DMatrix::from_fn(size, size, |row, column| matrix[[row, column]]).symmetric_eigen();
    let mut order = Vec::from_iter(0..size);
    order.sort_by(|&a, &b| eigen.eigenvalues[a].total_cmp(&eigen.eigenvalues[b]));
    let vectors = Array2::from_shape_fn((size, size), |(row, column)| {
        eigen.eigenvectors[(row, order[column])]
    });
    (order.iter().map(|&index| eigen.eigenvalues[index].max(1e-9)).collect(), vectors)
}

/// `None` if it has none.
pub(crate) fn inverse(matrix: &Array2<f32>) -> Option<Array2<f32>> {
    let size = matrix.nrows();
    let inverse = DMatrix::from_fn(size, size, |row, column| f64::from(matrix[[row, column]]))
        .try_inverse()?;
    Some(Array2::from_shape_fn((size, size), |at| inverse[at] as f32))
}

fn power(matrix: &Array2<f64>, exponent: f64) -> Array2<f64> {
    let (values, vectors) = eigen(matrix.view());
    (&vectors * &values.powf(exponent)).dot(&vectors.t())
}

/// The mean of the rows' outer products.
pub(crate) fn second_moment(rows: ArrayView2<f64>) -> Array2<f64> {
    rows.t().dot(&rows) / rows.nrows() as f64
}

/// The covariance whose square root is the mean of theirs, which is close to their Wasserstein
/// barycentre: the one that moves everyone least.
pub(crate) fn barycentre<'a>(
    covariances: impl ExactSizeIterator<Item = &'a Array2<f64>>,
) -> Array2<f64> {
    let count = covariances.len() as f64;
    let root = covariances.map(|covariance| power(covariance, 0.5)).reduce(|sum, root| sum + root);
    let root = root.unwrap_or_default() / count;
    root.dot(&root)
}

/// The Bures map: the symmetric matrix that gives vectors of covariance `from` the covariance `to`
/// while moving them least. A share `ridge` of the variances of `to` is first added to both.
pub(crate) fn bures_map(from: &Array2<f64>, to: &Array2<f64>, ridge: f64) -> Array2<f64> {
    let ridge = Array2::from_diag(&(&to.diag() * ridge));
    let (from, to) = (from + &ridge, to + &ridge);
    let (root, inverse_root) = (power(&from, 0.5), power(&from, -0.5));
    inverse_root.dot(&power(&root.dot(&to).dot(&root), 0.5)).dot(&inverse_root)
}

/// Smooths a sequence with a Gaussian whose standard deviation is one step.
pub(crate) fn smoothed(values: &[f64]) -> Vec<f64> {
    const WEIGHTS: [f64; 5] = [0.054, 0.244, 0.404, 0.244, 0.054];
    let at = |index: usize| values[index.saturating_sub(2).min(values.len() - 1)];
    (0..values.len())
        .map(|index| (index..).zip(WEIGHTS).map(|(near, weight)| weight * at(near)).sum())
        .collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_transport_reaches_its_target() {
        let (from, to) = (array![[4.0, 1.5], [1.5, 1.0]], array![[1.0, -0.5], [-0.5, 2.0]]);
        let map = bures_map(&from, &to, 0.02);
        assert!((map.dot(&from).dot(&map) - &to).abs().iter().all(|&error| error < 0.15));
        assert!((bures_map(&to, &to, 0.02) - Array2::<f64>::eye(2)).abs().sum() < 1e-9);
        assert!((barycentre([&to, &to].into_iter()) - &to).abs().sum() < 1e-9);
    }
}
