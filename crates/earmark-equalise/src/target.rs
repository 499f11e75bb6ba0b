//! What all labs are carried to: a mean and a spread at every direction, and one covariance.

use std::array::from_fn;

use earmark_cohort::TOLERANCE_DEG;
use earmark_dsp::{SphereFit, power_to_db};
use earmark_sofa::{Direction, Grid, even_directions};
use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, stack};
use serde::{Deserialize, Serialize};

/// Of the spherical harmonics.
const ORDER: usize = 20;

/// A spherical-harmonic expansion over the direction as the left ear has it: `[harmonic, channel]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Expansion(pub Array2<f64>);

/// Values at some directions, and how much each direction counts.
pub(crate) struct Observed<'a> {
    pub directions: &'a [Direction],
    pub weights: &'a [f64],
    /// `[direction, channel]`.
    pub values: Array2<f64>,
}

type Result<T> = std::result::Result<T, earmark_dsp::Error>;

impl Expansion {
    /// `smoothing` is for weights that add up to one. More evidence earns less; with a fixed amount,
    /// a few sparse labs would bend the expansion between their grids, and so keep their differences.
    pub fn fit(observed: &[Observed], smoothing: f64) -> Result<Self> {
        let pinned = observed.iter().any(|lab| lab.directions.len() >= (ORDER + 1).pow(2));
        let vectors = if pinned {
            observed.iter().flat_map(|lab| lab.directions).map(|at| at.vector()).collect()
        } else {
            merged(observed)
        };
        let weights = Vec::from_iter(observed.iter().flat_map(|part| part.weights).copied());
        let values = Vec::from_iter(observed.iter().flat_map(|part| &part.values).copied());
        let smoothing = smoothing / weights.iter().sum::<f64>();
        let fit = SphereFit::new(ORDER, &vectors, &weights, &values, smoothing)?;
        Ok(Self(matrix(fit.coefficients().to_vec(), fit.channels())))
    }

    /// `[direction, channel]`.
    pub fn at(&self, directions: impl IntoIterator<Item = Direction>) -> Result<Array2<f64>> {
        let (harmonics, channels) = self.0.dim();
        let order = harmonics.isqrt().saturating_sub(1);
        let fit = SphereFit::from_coefficients(order, channels, self.0.iter().copied().collect())?;
        Ok(matrix(
            fit.at_all(&Vec::from_iter(directions.into_iter().map(Direction::vector))),
            channels,
        ))
    }

    /// `[ear, direction, channel]` at true directions.
    pub fn for_each_ear(&self, directions: &[Direction]) -> Result<Array3<f32>> {
        let ear = |side: fn(Direction) -> Direction| -> Result<_> {
            Ok(self.at(directions.iter().copied().map(side))?.mapv(|value| value as f32))
        };
        Ok(stack![Axis(0), ear(|at| at)?, ear(Direction::mirrored)?])
    }

    /// The mean power over the sphere.
    pub fn diffuse_field_db(&self) -> Result<Array1<f64>> {
        let power = self.at(even_directions(500))?.mapv(|db| 10_f64.powf(db / 10.0));
        Ok((power.sum_axis(Axis(0)) / power.nrows() as f64).mapv(power_to_db))
    }
}

/// Each direction as a vector, moved to the middle of the labs' measurements that stand for it. An
/// expansion that no dense grid pins down would explain the labs' difference by their grids' offset.
fn merged(observed: &[Observed]) -> Vec<[f64; 3]> {
    let grids = Vec::from_iter(observed.iter().map(|lab| Grid::of(lab.directions)));
    let middle = |&own: &Direction| {
        let twins = grids.iter().filter_map(|grid| grid.nearest(own, TOLERANCE_DEG));
        let sum =
            twins.fold([0.0; 3], |sum, twin| from_fn(|axis| sum[axis] + twin.1.vector()[axis]));
        Direction::of(sum).unwrap_or(own).vector()
    };
    observed.iter().flat_map(|lab| lab.directions).map(middle).collect()
}

fn matrix(values: Vec<f64>, columns: usize) -> Array2<f64> {
    let rows = values.len() / columns.max(1);
    ArrayView2::from_shape((rows, columns), &values).map(|view| view.to_owned()).unwrap_or_default()
}

/// The population that every lab is carried to. Once fitted it is frozen, so labs can be added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Target {
    /// The lab that it is, if it is not the barycentre of all.
    pub lab: Option<String>,
    /// The mean of the levels as they are analysed.
    pub mean_db: Expansion,
    /// The mean time by which the ear leads the other, if any lab has an ITD.
    pub lead_us: Option<Expansion>,
    /// What is added to every direction's levels at the end.
    pub colouring_db: Array1<f64>,
    /// How people vary; `None` if the method leaves that alone.
    pub variation: Option<Variation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variation {
    /// Across the personal knots, at the anchors.
    pub covariance: Array2<f64>,
    /// The logarithm of each knot's standard deviation.
    pub log_spread: Expansion,
}
