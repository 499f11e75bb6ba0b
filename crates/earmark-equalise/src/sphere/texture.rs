//! How a lab's people vary, and the gains that give them the variation of all labs.
//!
//! Noise, windows and the interpolation from a lab's own grid all change how much people differ and
//! how rough their ears look. A whole covariance cannot be learnt from a dozen people without adding
//! much error, so three smooth gains stand in for it: by direction, by spatial scale, and for the
//! roughness across directions and across frequency.

use earmark_dsp::median;
use earmark_features::{Band, Ears, Features};
use ndarray::{Array1, Array2, Array3, ArrayView2, Axis, s, stack};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::layout::{Layout, SCALES, blur};
use crate::shrink::kept_share;
use crate::{Equaliser, Error, Tuning};

/// No gain goes beyond this factor's logarithm, lest it be noise that is lifted.
const MOST_LOG_GAIN: f32 = 0.7;
/// Each scale's part in the roughness across directions.
const ROUGHNESS_BY_SCALE: [f32; SCALES] = [0.0, 0.1, 0.3, 0.7, 1.0];
/// The gains change the roughness by about this much less than themselves.
const STEP: f32 = 1.5;
const ROUNDS: usize = 3;
/// A direction's roughness is its departure from this many neighbours.
const NEIGHBOURS: usize = 4;

/// One lab's gains, over the personal bins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Texture {
    /// `[direction, bin]`.
    pub by_direction: Array2<f32>,
    /// `[scale, bin]`.
    pub by_scale: Array2<f32>,
    /// `[from, to]`: sharpens or blurs across frequency.
    pub sharpening: Array2<f32>,
}

/// What the first labs have of some statistic, and one person's variance about it in each row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub middle: Array2<f32>,
    pub variance: Array1<f32>,
}

/// One lab's people, each with both ears' `[direction, bin]` residuals.
pub(super) type People = Vec<[Array2<f32>; 2]>;

impl Texture {
    pub fn apply(&self, layout: &Layout, residuals: ArrayView2<f32>) -> Array2<f32> {
        layout
            .scaled((&residuals * &self.by_direction).dot(&self.sharpening).view(), &self.by_scale)
    }
}

impl Equaliser {
    /// How rough each ear on its grid is where all labs are covered, as `[ear, across directions or
    /// across frequency, half octave]` in the logarithm of a power.
    pub fn roughness(&self, features: &Features) -> Result<Ears, Error> {
        self.check_ground(features.ground())?;
        let layout = &self.sphere.as_ref().ok_or(Error::NoGrid)?.layout;
        let (ears, neighbours) = (features.magnitude_db(Band::PAPER), neighbours(layout));
        let frequencies_hz = features.frequencies_hz(Band::PAPER);
        let half_octave = |hz: &f64| (2.0 * (hz / 750.0).log2()).max(-1.0).floor();
        let bands = Vec::from_iter(
            frequencies_hz.chunk_by(|a, b| half_octave(a) == half_octave(b)).map(<[_]>::len),
        );
        let mut values = Array3::zeros((ears.labs.len(), 2, bands.len()));
        for (mut both, ear) in values.outer_iter_mut().zip(ears.values.outer_iter()) {
            for (mut by_band, rough) in
                both.outer_iter_mut().zip(roughness(ear.to_owned(), &neighbours))
            {
                let mut powers = layout.mean(rough.pow2().view()).into_iter();
                for (value, &bins) in by_band.iter_mut().zip(&bands) {
                    *value = (powers.by_ref().take(bins).sum::<f32>() / bins as f32 + 1e-9).ln();
                }
            }
        }
        Ok(Ears { values, ..ears })
    }
}

/// The labs' textures. With no `references` yet, they are taken from these labs.
pub(super) fn learn(
    layout: &Layout,
    labs: &[People],
    target_db: ArrayView2<f32>,
    references: &mut Vec<Reference>,
    tuning: &Tuning,
) -> Vec<Texture> {
    let (directions, bins) = target_db.dim();
    let unit = Texture {
        by_direction: Array2::ones((directions, bins)),
        by_scale: Array2::ones((SCALES, bins)),
        sharpening: Array2::eye(bins),
    };
    let mut textures = vec![unit; labs.len()];
    let error_share = if references.is_empty() { 1.0 - 1.0 / labs.len() as f32 } else { 1.0 };
    // Each lab's departure from a reference, and the part of that which luck does not explain.
    let mut departures = |stage: usize, all: Vec<Vec<Array2<f32>>>| {
        if references.len() <= stage {
            references.push(Reference::of(&all));
        }
        let of_lab =
            |people: &Vec<Array2<f32>>| references[stage].departure(people, error_share, tuning);
        Vec::from_iter(all.iter().map(of_lab))
    };
    let limited = |log_gain: f32| log_gain.clamp(-MOST_LOG_GAIN, MOST_LOG_GAIN).exp();
    let [narrow, middle, broad] = [1.0, 2.0, 4.0].map(|width| blur(bins, width));

    let spreads = measure(layout, labs, &textures, |ear| {
        let variances = ear.pow2().dot(&middle) + 1e-6;
        let relative = &variances / &layout.mean(variances.view());
        relative.into_shape_clone((1, directions * bins)).unwrap_or_default()
    });
    let usual = Reference::of(&spreads).middle;
    for (texture, (_, sure)) in textures.iter_mut().zip(departures(0, spreads)) {
        let ratios =
            (sure / (&usual + 1e-3) + 1.0).mapv_into(|ratio| limited(-0.5 * ratio.max(1e-3).ln()));
        texture.by_direction = ratios.into_shape_clone((directions, bins)).unwrap_or_default();
    }

    let by_scale =
        measure(layout, labs, &textures, |ear| log_rms(layout, &layout.split(ear.view()), &broad));
    let by_scale = departures(1, by_scale);
    textures
        .iter_mut()
        .zip(&by_scale)
        .for_each(|(texture, (_, sure))| texture.by_scale = sure.mapv(|log| limited(-log)));

    // The roughness is that of the result, in which the target has a part.
    let (neighbours, high_pass) = (neighbours(layout), Array2::<f32>::eye(bins) - &narrow);
    let shares = Array1::from(ROUGHNESS_BY_SCALE.to_vec()).insert_axis(Axis(1));
    let (mut log_gains, mut left_alone) =
        (vec![Array2::<f32>::zeros((2, bins)); labs.len()], Vec::new());
    for round in 0..ROUNDS {
        let roughness = measure(layout, labs, &textures, |ear| {
            log_rms(layout, &roughness(ear + target_db, &neighbours), &narrow)
        });
        for (lab, (found, sure)) in departures(2, roughness).into_iter().enumerate() {
            left_alone.extend((round == 0).then(|| &found - &sure));
            log_gains[lab].scaled_add(STEP, &(&left_alone[lab] - &found));
            let log_gains = log_gains[lab].mapv(|log| limited(log).ln());
            textures[lab].by_scale =
                (&shares * &log_gains.row(0) - &by_scale[lab].1).mapv_into(limited);
            textures[lab].sharpening =
                Array2::eye(bins) + &high_pass * &log_gains.row(1).mapv(f32::exp_m1);
        }
    }
    textures
}

/// For each lab and person, the mean over their ears of a statistic of the textured residuals.
fn measure(
    layout: &Layout,
    labs: &[People],
    textures: &[Texture],
    statistic: impl Fn(Array2<f32>) -> Array2<f32> + Sync,
) -> Vec<Vec<Array2<f32>>> {
    let of_lab = |(people, texture): (&People, &Texture)| {
        let of_ear = |ear: &Array2<f32>| statistic(texture.apply(layout, ear.view()));
        people.par_iter().map(|[left, right]| (of_ear(left) + of_ear(right)) / 2.0).collect()
    };
    labs.par_iter().zip(textures).map(of_lab).collect()
}

/// `[part, bin]`: the logarithm of each part's RMS over the anchors and nearby bins.
fn log_rms(layout: &Layout, parts: &[Array2<f32>], blur: &Array2<f32>) -> Array2<f32> {
    let powers = Vec::from_iter(parts.iter().map(|part| layout.mean(part.pow2().view())));
    let powers = stack(Axis(0), &Vec::from_iter(powers.iter().map(|power| power.view())))
        .unwrap_or_default();
    (powers.dot(blur) + 1e-8).ln() / 2.0
}

/// Each value's departure from its neighbours: across directions, and across frequency.
fn roughness(levels_db: Array2<f32>, neighbours: &[(usize, Vec<usize>)]) -> [Array2<f32>; 2] {
    let (mut by_direction, mut by_frequency) = (levels_db.clone(), Array2::zeros(levels_db.dim()));
    for (own, others) in neighbours {
        others.iter().for_each(|&other| {
            by_direction.row_mut(*own).scaled_add(-1.0 / others.len() as f32, &levels_db.row(other))
        });
    }
    let steps = &levels_db.slice(s![.., 1..]) - &levels_db.slice(s![.., ..-1]);
    by_frequency.slice_mut(s![.., ..-1]).assign(&steps);
    by_frequency.slice_mut(s![.., 1..]).scaled_add(-1.0, &steps);
    [by_direction, by_frequency]
}

/// Each anchor, and the anchors nearest to it.
fn neighbours(layout: &Layout) -> Vec<(usize, Vec<usize>)> {
    let directions = layout.directions();
    let of = |&own: &usize| {
        let mut others =
            Vec::from_iter(layout.anchors.iter().copied().filter(|&other| other != own));
        let cosine = |other: &usize| directions[own].cosine_to(directions[*other]);
        if others.len() > NEIGHBOURS {
            others.select_nth_unstable_by(NEIGHBOURS, |a, b| cosine(b).total_cmp(&cosine(a)));
        }
        (own, others[..others.len().min(NEIGHBOURS)].to_vec())
    };
    layout.anchors.par_iter().map(of).collect()
}

fn mean(people: &[Array2<f32>]) -> Array2<f32> {
    people[1..].iter().fold(people[0].clone(), |sum, one| sum + one) / people.len() as f32
}

impl Reference {
    /// The median of the labs, so that a few sparse ones do not drag the others down.
    fn of(labs: &[Vec<Array2<f32>>]) -> Self {
        let means = Vec::from_iter(labs.iter().map(|people| mean(people)));
        let middle = Array2::from_shape_fn(means[0].dim(), |at| {
            median(means.iter().map(|mean| f64::from(mean[at]))).unwrap_or_default() as f32
        });
        let scatter = labs.iter().zip(&means).flat_map(|(people, mean)| {
            people.iter().map(move |one| (one - mean).pow2().sum_axis(Axis(1)))
        });
        let freedom =
            labs.iter().map(|people| people.len() - 1).sum::<usize>().max(1) * middle.ncols();
        Self {
            variance: scatter.fold(Array1::zeros(middle.nrows()), |sum, own| sum + own)
                / freedom as f32,
            middle,
        }
    }

    fn departure(
        &self,
        people: &[Array2<f32>],
        error_share: f32,
        tuning: &Tuning,
    ) -> (Array2<f32>, Array2<f32>) {
        let found = mean(people) - &self.middle;
        let errors = &self.variance * (error_share / people.len() as f32);
        let ratios = found.pow2().sum_axis(Axis(1)) / found.ncols() as f32 / (errors + 1e-12);
        let shares = ratios
            .mapv(|ratio| kept_share(ratio.into(), tuning.spread_shrinkage, people.len()) as f32);
        let sure = &found * &shares.insert_axis(Axis(1));
        (found, sure)
    }
}
