//! How a lab's mean differs from the target, less what its sample of people explains.
//!
//! A mean of a few people carries their own traits, which a correction would stamp on everyone
//! else from that lab. So the mean is split into the patterns across frequency in which people
//! vary, and each is kept as far as it stands above the sampling error. A pattern whose power is
//! `r` times its error's keeps the share `max(0, 1 - c / r)`: the positive-part James-Stein
//! estimator (James and Stein, 1961; Baranchik, 1964), which at `c = 1` is the empirical Wiener filter.

use ndarray::{Array1, Array2, Array3, ArrayView2, ArrayView3, ArrayView4, Axis, stack};
use serde::{Deserialize, Serialize};

use crate::matrix::{eigen, smoothed};
use crate::store::has_shape;
use crate::{LEAST_PEOPLE, Tuning};

/// However much of the target a lab makes up, the target is smooth and lacks this of its error.
const LEAST_ERROR_SHARE: f64 = 0.1;
/// A pattern's power is judged with that of two patterns to either side.
const SMOOTHING_PASSES: usize = 4;
/// So many passes smooth over about six knots to either side.
const BROAD_PASSES: usize = 36;

/// `[ear, direction, channel]` from `[person, ear, direction, channel]`, the right ear mirrored.
/// `areas` weighs the directions. A lab's `share_in_target` of its error is in the target too, and
/// so not in the difference. The target's two ears are alike, so that holds for what they share.
pub(crate) fn shrunk_mean(
    deviations: ArrayView4<f32>,
    areas: &[f64],
    share_in_target: f64,
    tuning: &Tuning,
) -> Array3<f64> {
    let [left, right] = [0, 1].map(|ear| deviations.index_axis(Axis(1), ear));
    let shared = (&left + &right) / 2.0 + notch_bias(deviations, tuning.amplitude_power as f32);
    let error_share = (1.0 - share_in_target).max(LEAST_ERROR_SHARE);
    let shared = filtered_mean(
        shared.view(),
        areas,
        error_share,
        [tuning.shared_shrinkage, tuning.least_ratio],
    );
    let differing = filtered_mean(
        ((&left - &right) / 2.0).view(),
        areas,
        1.0,
        [tuning.differing_shrinkage, tuning.least_ratio],
    );
    stack![Axis(0), &shared + &differing, &shared - &differing]
}

/// By how much single deep notches have pulled the mean in dB down, `[direction, knot]`.
///
/// Correcting by that mean would put a peak into everyone else of the lab, which waveforms show
/// plainly. A mean of amplitudes hardly feels a notch. Its broad excess over the mean in dB only
/// reflects the spread, and is left out.
pub(crate) fn notch_bias(levels_db: ArrayView4<f32>, amplitude_power: f32) -> Array2<f32> {
    let mean_of = |values: ArrayView4<f32>| {
        values.sum_axis(Axis(0)).sum_axis(Axis(0)) / (2 * values.dim().0) as f32
    };
    let per_db = amplitude_power * std::f32::consts::LN_10 / 20.0;
    let amplitudes = (&levels_db - &mean_of(levels_db)).mapv_into(|db| (db * per_db).exp());
    let mut bias = mean_of(amplitudes.view()).ln() / per_db;
    for mut direction in bias.outer_iter_mut() {
        let own = Vec::from_iter(direction.iter().copied().map(f64::from));
        let broad = (0..BROAD_PASSES).fold(own, |curve, _| smoothed(&curve));
        direction.iter_mut().zip(broad).for_each(|(db, broad)| *db -= broad as f32);
    }
    bias
}

/// `[direction, channel]` from `[person, direction, channel]`.
fn filtered_mean(
    values: ArrayView3<f32>,
    areas: &[f64],
    error_share: f64,
    [shrinkage, least_ratio]: [f64; 2],
) -> Array2<f64> {
    let (people, _, channels) = values.dim();
    let total_area = areas.iter().sum::<f64>();
    let weights =
        Array2::from_shape_fn((areas.len(), 1), |(at, _)| (areas[at] / total_area).sqrt());
    let mean = values.sum_axis(Axis(0)).mapv(f64::from) / people as f64;

    let mut error = Array2::zeros((channels, channels));
    for person in values.outer_iter() {
        let own = (person.mapv(f64::from) - &mean) * &weights;
        error += &(own.t().dot(&own) / (people * (people - 1)) as f64);
    }
    let (error_powers, patterns) = eigen(error.view());
    let amounts = mean.dot(&patterns);
    let ratios = (&amounts * &weights).pow2().sum_axis(Axis(0)) / (error_powers * error_share);
    let share =
        |ratio: f64| if ratio > least_ratio { (1.0 - shrinkage / ratio).max(0.0) } else { 0.0 };
    let kept = smoothed(&ratios.to_vec()).into_iter().map(share);
    (amounts * Array1::from_iter(kept)).dot(&patterns.t())
}

/// How much of a pattern is kept whose power is `ratio` times its sampling error's. The fewer the
/// `people`, the less sure that ratio is, and the more is taken off.
pub(crate) fn kept_share(ratio: f64, shrinkage: f64, people: usize) -> f64 {
    let shrinkage = shrinkage + (shrinkage.max(2.0) - shrinkage) * lack(people).powi(2);
    (1.0 - shrinkage / ratio).max(0.0)
}

/// From 0 for a lab of enough people to nearly 1 for a lab of one.
fn lack(people: usize) -> f64 {
    LEAST_PEOPLE.saturating_sub(people) as f64 / LEAST_PEOPLE as f64
}

/// How people and labs vary across frequency, pooled over the first labs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Prior {
    /// `[bin, pattern]`: the eigenvectors of people's covariance.
    patterns: Array2<f32>,
    /// In each pattern, the variance of one person and that of the labs' true offsets.
    person: Array1<f64>,
    labs: Array1<f64>,
}

impl Prior {
    /// From people's covariance, and each lab's `[direction, bin]` offset with its number of people.
    pub fn new(
        covariance: ArrayView2<f64>,
        offsets: impl Iterator<Item = (Array2<f32>, usize)>,
        error_share: f64,
    ) -> Self {
        let (person, patterns) = eigen(covariance);
        let (patterns, mut labs, mut count) =
            (patterns.mapv(|value| value as f32), Array1::zeros(person.len()), 0.0);
        for (offset, people) in offsets {
            labs += &(mean_power(&offset.dot(&patterns)) / error_share - &person / people as f64);
            count += 1.0;
        }
        Self { patterns, labs: labs.mapv(|sum: f64| sum.max(0.0) / count), person }
    }

    /// A lab's `[direction, bin]` mean, shrunk, and the variance that is left in it. Its powers are
    /// taken at the `anchors`. With few people, they lean on the other labs'.
    pub fn shrunk(
        &self,
        mean: &Array2<f32>,
        anchors: &[usize],
        people: usize,
        error_share: f64,
        shrinkage: f64,
    ) -> (Array2<f32>, f64) {
        let (amounts, errors) = (mean.dot(&self.patterns), &self.person / people as f64);
        let own = mean_power(&amounts.select(Axis(0), anchors)) / (&errors * error_share);
        let leaning = lack(people).powi(2);
        let ratios = own * (1.0 - leaning) + (&self.labs / &errors + 1.0) * leaning;
        let ratios = (0..SMOOTHING_PASSES).fold(ratios.to_vec(), |ratios, _| smoothed(&ratios));
        let shrinkage = shrinkage + (shrinkage.max(1.0) - shrinkage) * leaning;
        let shares =
            Array1::from_iter(ratios.iter().map(|ratio| (1.0 - shrinkage / ratio).max(0.0)));
        let variance = (&shares * errors).mean().unwrap_or_default();
        ((amounts * shares.mapv(|share| share as f32)).dot(&self.patterns.t()), variance)
    }

    pub fn is_valid(&self, bins: usize) -> bool {
        has_shape(&self.patterns, &[bins, bins])
            && has_shape(&self.person, &[bins])
            && has_shape(&self.labs, &[bins])
    }
}

fn mean_power(amounts: &Array2<f32>) -> Array1<f64> {
    amounts.pow2().sum_axis(Axis(0)).mapv(f64::from) / amounts.nrows() as f64
}

#[cfg(test)]
mod tests {
    use ndarray::Array4;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn a_fault_is_kept_and_most_of_the_sampling_error_is_not() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut people =
            Array4::from_shape_simple_fn((10, 2, 200, 12), || random.random_range(-3.0..3.0));
        let areas = [1.0; 200];
        let plain_error = people.mean_axis(Axis(0)).unwrap().pow2().sum();
        assert!(
            shrunk_mean(people.view(), &areas, 0.0, &Tuning::default()).pow2().sum()
                < 0.3 * f64::from(plain_error)
        );

        people.index_axis_mut(Axis(3), 5).mapv_inplace(|value| value + 4.0);
        let found = shrunk_mean(people.view(), &areas, 0.0, &Tuning::default())
            .index_axis(Axis(2), 5)
            .mean()
            .unwrap();
        assert!((found - 4.0).abs() < 0.5, "{found}");
    }
}
