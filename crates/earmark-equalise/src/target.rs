//! What all labs are carried to: a mean and a spread at every direction, and one covariance.

use std::array::from_fn;

use earmark_dsp::{SphereFit, power_to_db};
use earmark_features::Wishes;
use earmark_sofa::{Direction, even_directions};
use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use crate::anchors::{as_left_ear, grid_of};
use crate::frame::Frame;

/// A smooth function of the direction as the left ear has it: `[harmonic, channel]` of a [`SphereFit`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Field(pub Array2<f64>);

/// Values at some directions, and how much each direction counts.
pub(crate) struct Observed<'a> {
    pub directions: &'a [Direction],
    pub weights: &'a [f64],
    /// `[direction, channel]`.
    pub values: Array2<f64>,
}

/// How closely a [`Field`] follows its values; see [`SphereFit::new`].
pub(crate) struct Detail {
    pub order: usize,
    /// For weights that add up to one. More evidence earns less smoothing; with a fixed amount,
    /// a few sparse labs would bend the field between their grids, and so keep their differences.
    pub smoothing: f64,
}

type Result<T> = std::result::Result<T, earmark_dsp::Error>;

impl Field {
    pub fn fit(observed: &[Observed], Detail { order, smoothing }: Detail) -> Result<Self> {
        let pinned = observed.iter().any(|lab| lab.directions.len() >= (order + 1).pow(2));
        let vectors = if pinned {
            observed.iter().flat_map(|lab| lab.directions).map(|at| at.vector()).collect()
        } else {
            merged(observed)
        };
        let weights = Vec::from_iter(observed.iter().flat_map(|part| part.weights).copied());
        let values = Vec::from_iter(observed.iter().flat_map(|part| &part.values).copied());
        let smoothing = smoothing / weights.iter().sum::<f64>();
        let fit = SphereFit::new(order, &vectors, &weights, &values, smoothing)?;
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
        let mut values = Array3::zeros((2, directions.len(), self.0.ncols()));
        for (ear, mut own) in values.outer_iter_mut().enumerate() {
            own.assign(
                &self
                    .at(directions.iter().map(|&at| as_left_ear(at, ear == 1)))?
                    .mapv(|value| value as f32),
            );
        }
        Ok(values)
    }

    /// The mean power over the sphere at each of the first `knots` channels.
    pub fn diffuse_field_db(&self, knots: usize) -> Result<Array1<f64>> {
        let levels = self.at(even_directions(500))?;
        let power = levels.slice(s![.., ..knots]).mapv(|db| 10_f64.powf(db / 10.0));
        Ok((power.sum_axis(Axis(0)) / power.nrows() as f64).mapv(power_to_db))
    }
}

/// Each direction as a vector, moved to the middle of the labs' measurements that stand for it. A
/// field that no dense grid pins down would explain the labs' difference by their grids' offset.
fn merged(observed: &[Observed]) -> Vec<[f64; 3]> {
    let grids = Vec::from_iter(observed.iter().map(|lab| grid_of(lab.directions)));
    let tolerance_deg = Wishes::default().tolerance_deg;
    let middle = |&own: &Direction| {
        let twins = grids.iter().filter_map(|grid| grid.nearest(own, tolerance_deg));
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
    /// The lab that it is, if it is not the middle of all.
    pub lab: Option<String>,
    /// The mean of the channels as they are measured.
    pub mean: Field,
    /// What is added to every direction's levels at the end.
    pub colouring_db: Array1<f64>,
    /// How people vary; `None` if the method leaves that alone.
    pub variation: Option<Variation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variation {
    /// Across the personal knots, at the anchors.
    pub covariance: Array2<f64>,
    /// The logarithm of each channel's standard deviation.
    pub log_spread: Field,
}

impl Target {
    /// What all directions of the written files share.
    pub fn common_db(&self, frame: &Frame) -> Result<Vec<f64>> {
        Ok((self.mean.diffuse_field_db(frame.lead())? + &self.colouring_db).to_vec())
    }
}
