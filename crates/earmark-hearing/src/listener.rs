//! A Bayesian listener, who has learnt one set of ears and localises through any other.

use std::ops::Range;

use earmark_dsp::SphereFit;
use earmark_sofa::{Direction, even_directions};
use ndarray::{Array1, Array2, Axis};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::bands::BANDS;
use crate::cues::Cue;
use crate::{Cues, Error, Errors};

const FEATURES: usize = 2 + 2 * BANDS;
/// The smallest audible change of ITD is `ITD_STEP_S + ITD_STEP_GROWTH |ITD|`.
const ITD_STEP_S: f64 = 32.5e-6;
const ITD_STEP_GROWTH: f64 = 0.095;
/// The standard deviations of the listener's noise, and of the prior on elevation.
const ITD_NOISE_STEPS: f64 = 0.569;
const ILD_NOISE_DB: f64 = 1.0;
const SPECTRAL_NOISE_DB: f64 = 4.3;
const PRIOR_DEG: f64 = 69.0;

const ANSWERS: usize = 2_112;
const TEMPLATE_ORDER: usize = 15;
const TEMPLATE_SMOOTHING: f64 = 1e-6;
pub(crate) const LEAST_DIRECTIONS: usize = 100;
pub(crate) const REACH_DEG: f64 = 15.0;
pub(crate) const LEAST_COVERED_PERCENT: f64 = 65.0;

/// Sounds come from these heights on the unit sphere, -30° to 75°, which most grids cover.
const TARGET_HEIGHTS: Range<f64> = -0.51..0.97;
const TRIALS: usize = 2_400;
/// So many trials' posteriors stay in the cache.
const TRIALS_AT_ONCE: usize = 120;

/// A model listener with a template of their own ears.
#[derive(Clone, Debug)]
pub struct Listener {
    answers: Vec<Direction>,
    /// `[answer, feature]`, in units of the noise.
    template: Array2<f32>,
    /// The part of each answer's log posterior that does not depend on the sound.
    bias: Array1<f32>,
}

impl Listener {
    /// Learns the cues of the listener's own ears, which must cover most of the sphere.
    pub fn new(own: &Cues) -> Result<Self, Error> {
        let (grid, answers) = (own.grid(), even_directions(ANSWERS));
        let covered = answers.iter().filter(|&&at| grid.nearest(at, REACH_DEG).is_some()).count();
        let covered_percent = 100.0 * covered as f64 / ANSWERS as f64;
        if grid.len() < LEAST_DIRECTIONS || covered_percent < LEAST_COVERED_PERCENT {
            return Err(Error::SparseGrid { directions: grid.len(), covered_percent });
        }
        let points: Vec<_> = grid.points().iter().map(|(_, at)| at.vector()).collect();
        let values: Vec<_> =
            grid.points().iter().flat_map(|&(row, _)| features(&own.0[row])).collect();
        let weights = vec![1.0; points.len()];
        let fit = SphereFit::new(TEMPLATE_ORDER, &points, &weights, &values, TEMPLATE_SMOOTHING)?;
        let learnt = fit.at_all(&Vec::from_iter(answers.iter().map(|at| at.vector())));
        let template = Array2::from_shape_fn((ANSWERS, FEATURES), |(answer, feature)| {
            learnt[answer * FEATURES + feature] as f32
        });
        // -|x - t|² / 2 = x·t - |t|² / 2, less a term that is the same for every answer.
        let bias = (template.rows().into_iter().zip(&answers))
            .map(|(t, at)| -0.5 * (t.dot(&t) + (at.elevation_deg() / PRIOR_DEG).powi(2) as f32))
            .collect();
        Ok(Self { answers, template, bias })
    }

    /// The errors over 2,400 trials, dealt evenly to the directions of `heard` from -30° to 75°.
    ///
    /// The noise depends on `seed` alone, and the targets on `seed` and the list of directions. So
    /// with one seed, a difference between two sets of ears on one grid comes from the ears.
    pub fn localise(&self, heard: &Cues, seed: u64) -> Result<Errors, Error> {
        let mut targets = Vec::from_iter(&heard.0);
        targets.retain(|cue| TARGET_HEIGHTS.contains(&cue.direction.vector()[2]));
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut sensed: Array2<f32> =
            Array2::from_shape_simple_fn((TRIALS, FEATURES), || random.sample(StandardNormal));
        targets.shuffle(&mut random);
        for (mut noise, cue) in sensed.rows_mut().into_iter().zip(targets.iter().cycle()) {
            noise.iter_mut().zip(features(cue)).for_each(|(sum, feature)| *sum += feature as f32);
        }
        let answers = sensed.axis_chunks_iter(Axis(0), TRIALS_AT_ONCE).flat_map(|trials| {
            let log_posteriors = trials.dot(&self.template.t()) + &self.bias;
            log_posteriors.map_axis(Axis(1), |row| self.answers[highest(row.iter().copied())])
        });
        Errors::of(targets.iter().cycle().map(|cue| cue.direction).zip(answers))
    }
}

/// The model's features, each over the standard deviation of its noise.
fn features(cue: &Cue) -> impl Iterator<Item = f64> {
    let itd_s = cue.envelope_itd_s;
    let itd_steps = (ITD_STEP_GROWTH * itd_s.abs() / ITD_STEP_S).ln_1p() / ITD_STEP_GROWTH;
    let binaural = [itd_steps.copysign(itd_s) / ITD_NOISE_STEPS, cue.ild_db / ILD_NOISE_DB];
    binaural.into_iter().chain(cue.excitations_db.iter().flatten().map(|db| db / SPECTRAL_NOISE_DB))
}

fn highest(values: impl Iterator<Item = f32>) -> usize {
    let mut best = (0, f32::NEG_INFINITY);
    for (index, value) in values.enumerate() {
        if value > best.1 {
            best = (index, value);
        }
    }
    best.0
}
