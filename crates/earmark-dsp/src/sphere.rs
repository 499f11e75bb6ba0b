//! Smooth interpolation over the sphere, by spherical harmonics.

use nalgebra::{DMatrix, DMatrixView};

use crate::Error;

/// A smooth function on the sphere, with any number of channels.
///
/// The basis is fixed, so coefficients may be stored. It is the real spherical harmonics in ACN
/// order (degree `l` and order `m` at index `l (l + 1) + m`), each with a mean square of one over
/// the sphere (N3D), and without the Condon-Shortley sign. With the azimuth running from x towards
/// y, `m > 0` takes its cosine and `m < 0` its sine: the first four are 1, √3 y, √3 z and √3 x.
#[derive(Clone, Debug, PartialEq)]
pub struct SphereFit {
    order: usize,
    /// A row for each channel and a column for each harmonic.
    coefficients: DMatrix<f64>,
}

impl SphereFit {
    /// The highest order accepted. Time grows with its fourth to sixth power.
    pub const MAX_ORDER: usize = 48;

    /// Fits harmonics up to `order` to `values`, which are row-major `[point][channel]`.
    ///
    /// The fit minimises the weighted mean squared error plus `smoothing` times the mean squared
    /// Laplacian, which keeps it tame where there are no points and leaves a constant alone. Only
    /// the weights' ratios matter. On an even grid, degree `l` shrinks by the factor
    /// `1 / (1 + smoothing (l (l + 1))²)`: 1e-2 halves degree 3, 1e-4 degree 10, 1e-6 degree 31.
    pub fn new(
        order: usize,
        unit_vectors: &[[f64; 3]],
        weights: &[f64],
        values: &[f64],
        smoothing: f64,
    ) -> Result<Self, Error> {
        let (harmonics, points) = (harmonic_count(order)?, unit_vectors.len());
        let total: f64 = weights.iter().sum();
        require(weights.len() == points, || {
            format!("a weight for each of {points} points, but has {}", weights.len())
        })?;
        require(!values.is_empty() && values.len().is_multiple_of(points), || {
            format!("as many values at each of {points} points, but has {} in all", values.len())
        })?;
        require(total > 0.0 && total.is_finite() && weights.iter().all(|&w| w >= 0.0), || {
            "finite weights, none negative and not all zero".into()
        })?;
        require(smoothing >= 0.0 && smoothing.is_finite(), || {
            format!("a smoothing of zero or more, but has {smoothing}")
        })?;
        let is_unit = |v: &[f64; 3]| (v.iter().map(|x| x * x).sum::<f64>() - 1.0).abs() < 1e-4;
        require(unit_vectors.iter().all(is_unit), || "vectors of length one".into())?;

        let basis = basis(order, unit_vectors);
        let mut weighted = basis.transpose();
        for mut harmonic in weighted.column_iter_mut() {
            harmonic.iter_mut().zip(weights).for_each(|(value, weight)| *value *= weight / total);
        }
        let mut normal = basis * &weighted;
        for index in 0..harmonics {
            let degree = index.isqrt() as f64;
            normal[(index, index)] += smoothing * (degree * (degree + 1.0)).powi(2);
        }
        // Rounding can let a singular matrix through, with a pivot of next to nothing.
        let factor = (normal.cholesky())
            .filter(|factor| factor.l_dirty().diagonal().min() > 1e-6)
            .ok_or_else(|| {
                Error::Sphere(format!("more smoothing for order {order} on these {points} points"))
            })?;
        let channels = values.len() / points;
        let moments = DMatrixView::from_slice(values, channels, points) * weighted;
        let coefficients = factor.solve(&moments.transpose()).transpose();
        Self::from_coefficients(order, channels, coefficients.data.into())
    }

    /// The fit that has these [`coefficients`](Self::coefficients).
    pub fn from_coefficients(
        order: usize,
        channels: usize,
        coefficients: Vec<f64>,
    ) -> Result<Self, Error> {
        let (harmonics, found) = (harmonic_count(order)?, coefficients.len());
        require(channels > 0 && harmonics.checked_mul(channels) == Some(found), || {
            format!("{harmonics} coefficients for each of {channels} channels, but has {found}")
        })?;
        require(coefficients.iter().all(|value| value.is_finite()), || "finite values".into())?;
        Ok(Self { order, coefficients: DMatrix::from_vec(channels, harmonics, coefficients) })
    }

    /// The highest degree.
    pub fn order(&self) -> usize {
        self.order
    }

    /// The number of values at each point.
    pub fn channels(&self) -> usize {
        self.coefficients.nrows()
    }

    /// Row-major `[harmonic][channel]`, with `(order + 1)²` harmonics. The first row is the mean.
    pub fn coefficients(&self) -> &[f64] {
        self.coefficients.as_slice()
    }

    /// Each channel's value at one point.
    pub fn at(&self, unit_vector: [f64; 3]) -> Vec<f64> {
        self.at_all(&[unit_vector])
    }

    /// The values at many points, row-major `[point][channel]`.
    pub fn at_all(&self, unit_vectors: &[[f64; 3]]) -> Vec<f64> {
        (&self.coefficients * basis(self.order, unit_vectors)).data.into()
    }
}

fn require(holds: bool, need: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Sphere(need())) }
}

fn harmonic_count(order: usize) -> Result<usize, Error> {
    require(order <= SphereFit::MAX_ORDER, || {
        format!("an order of at most {}, but has {order}", SphereFit::MAX_ORDER)
    })?;
    Ok((order + 1).pow(2))
}

/// A row for each harmonic and a column for each point.
fn basis(order: usize, unit_vectors: &[[f64; 3]]) -> DMatrix<f64> {
    let mut basis = DMatrix::zeros((order + 1).pow(2), unit_vectors.len());
    // z Y(l) = step(l + 1) Y(l + 1) + step(l) Y(l - 1), at any one m.
    let step =
        |l: usize, m: usize| ((l * l - m * m) as f64 / (4 * l * l).abs_diff(1) as f64).sqrt();
    let factors = |l: usize, m: usize| (step(l, m), step(l + 1, m).recip());
    let steps: Vec<Vec<_>> =
        (0..=order).map(|m| (m..=order).map(|l| factors(l, m)).collect()).collect();
    let growths = Vec::from_iter((0..=order).map(|m| (1.0 + 0.5 / (m + 1) as f64).sqrt()));
    for (mut column, &[x, y, z]) in basis.column_iter_mut().zip(unit_vectors) {
        // The harmonics with l = m are the parts of (x + iy)^m, scaled.
        let mut sectoral = crate::Complex64::ONE;
        for (m, steps) in steps.iter().enumerate() {
            let (mut below, mut legendre) = (0.0, if m == 0 { 1.0 } else { 2_f64.sqrt() });
            for (l, (step, inverse_step)) in (m..).zip(steps) {
                column[l * (l + 1) - m] = legendre * sectoral.im;
                column[l * (l + 1) + m] = legendre * sectoral.re;
                (below, legendre) = (legendre, (z * legendre - step * below) * inverse_step);
            }
            sectoral *= crate::Complex64::new(x, y) * growths[m];
        }
    }
    basis
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spiral(points: usize) -> Vec<[f64; 3]> {
        let point = |n| {
            let z = 1.0 - (2 * n + 1) as f64 / points as f64;
            let (sin, cos) = (n as f64 * 2.399_963_229_728_653).sin_cos();
            [cos * (1.0 - z * z).sqrt(), sin * (1.0 - z * z).sqrt(), z]
        };
        (0..points).map(point).collect()
    }

    #[test]
    fn the_basis_is_the_documented_one() {
        let (x, y, z, root3) = (0.48, 0.6, 0.64, 3_f64.sqrt());
        let expected = [1.0, root3 * y, root3 * z, root3 * x, 15_f64.sqrt() * x * y];
        assert!(basis(2, &[[x, y, z]]).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
        let basis = basis(8, &spiral(4_000));
        let products = &basis * basis.transpose() / 4_000.0;
        assert!((products - DMatrix::identity(81, 81)).amax() < 2e-3);
    }

    #[test]
    fn polynomials_come_back_also_from_stored_coefficients() {
        let (points, truth) = (spiral(60), |&[x, y, z]: &[f64; 3]| [x * y * z, 2.0 - y]);
        let values: Vec<_> = points.iter().flat_map(truth).collect();
        let fit = SphereFit::new(3, &points, &[7.0; 60], &values, 0.0).unwrap();
        let stored = SphereFit::from_coefficients(3, 2, fit.coefficients().to_vec()).unwrap();
        let expected = spiral(7).into_iter().flat_map(|point| truth(&point));
        assert!(stored.at_all(&spiral(7)).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9));
        assert!((fit.coefficients()[1] - 2.0).abs() < 1e-9);
    }

    #[test]
    fn a_gap_stays_tame_and_a_constant_is_not_shrunk() {
        let cap = &spiral(200)[..150];
        let values: Vec<_> =
            (0..150).flat_map(|n| [f64::from(n * n % 7) / 3.0 - 1.0, 5.0]).collect();
        let below =
            SphereFit::new(15, cap, &[1.0; 150], &values, 1e-4).unwrap().at([0.0, 0.0, -1.0]);
        assert!(below[0].abs() < 1.0 && (below[1] - 5.0).abs() < 1e-9, "{below:?}");
    }

    #[test]
    fn weights_count() {
        let fit = SphereFit::new(0, &spiral(2), &[3.0, 1.0], &[0.0, 4.0], 1.0).unwrap();
        assert!((fit.at([1.0, 0.0, 0.0])[0] - 1.0).abs() < 1e-12);
    }

    #[test]
    fn bad_input_is_refused() {
        let points = spiral(3);
        assert!(SphereFit::new(2, &points, &[1.0; 3], &[1.0; 3], 0.0).is_err());
        assert!(SphereFit::new(2, &points, &[1.0; 3], &[1.0; 4], 1.0).is_err());
        assert!(SphereFit::new(2, &points, &[0.0; 3], &[1.0; 3], 1.0).is_err());
        assert!(SphereFit::new(2, &points, &[1.0; 3], &[f64::NAN; 3], 1.0).is_err());
        assert!(SphereFit::new(2, &[], &[], &[], 1.0).is_err());
        assert!(SphereFit::from_coefficients(1, 2, vec![0.0; 7]).is_err());
        assert!(SphereFit::from_coefficients(usize::MAX, 1, vec![]).is_err());
    }
}
