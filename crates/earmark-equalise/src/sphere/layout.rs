//! An equaliser's grid and bins, and what is done to any ear on them: its DTF, the split by spatial
//! scale, and filling in what it does not cover.

use std::ops::Range;

use earmark_dsp::{Band, SphereFit, bin_frequencies_hz, db_to_powers, powers_to_db};
use earmark_head::Kriging;
use earmark_sofa::Direction;
use ndarray::{Array, Array1, Array2, ArrayView1, ArrayView2, Axis, Dimension, s};
use serde::{Deserialize, Serialize};

use crate::analysis_grid::{from_angles, to_angles};
use crate::{Error, Tuning};

/// Finer detail is a response's late echoes, by which waveforms name the lab.
const LEAST_SMOOTHING_HZ: f64 = 200.0;
/// Lower down, what varies is mostly room and pose. Higher up, many labs' filters leave only noise.
const PERSONAL_BAND: Band = Band::new(750.0, 18_000.0);
/// The spatial scales end at these degrees of the spherical harmonics, and the last is all the rest.
const DEGREES: [usize; 4] = [2, 4, 6, 9];
pub(super) const SCALES: usize = DEGREES.len() + 1;
/// A fit is cubic in the bins, and these resolve 36 Hz.
const MOST_BINS: usize = 480;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub angles: Vec<[f64; 2]>,
    pub rate_hz: f64,
    pub taps: usize,
    pub personal: Range<usize>,
    /// The directions that all the first labs cover, over which CTFs and statistics are taken.
    pub anchors: Vec<usize>,
    /// `[mode, direction]` for each scale but the last; all are orthonormal.
    pub modes: Vec<Array2<f32>>,
    /// `[from, to]` over the personal bins.
    pub smoothing: Array2<f32>,
}

impl Layout {
    pub fn new(
        directions: &[Direction],
        rate_hz: f64,
        taps: usize,
        anchors: Vec<usize>,
        tuning: &Tuning,
    ) -> Result<Self, Error> {
        let frequencies_hz = bin_frequencies_hz(taps, rate_hz);
        let band = Band::new(
            PERSONAL_BAND.low_hz.min(rate_hz / 8.0),
            PERSONAL_BAND.high_hz.min(0.42 * rate_hz),
        );
        let personal = band.bins(&frequencies_hz);
        if !(4..=MOST_BINS).contains(&personal.len()) {
            let expected = format!("such that 4 to {MOST_BINS} bins lie in {band}");
            return Err(earmark_cohort::Error::setting("common length", taps, expected).into());
        }
        let hz = &frequencies_hz[personal.clone()];
        let smoothing = Array2::from_shape_fn((hz.len(), hz.len()), |(from, to)| {
            // Glasberg and Moore's equivalent rectangular bandwidth.
            let width_hz =
                (tuning.smoothing_erb * (24.7 + hz[to] / 9.265)).hypot(LEAST_SMOOTHING_HZ);
            let widths = (hz[from] - hz[to]) / width_hz;
            if widths.abs() < 5.0 { (-0.5 * widths * widths).exp() as f32 } else { 0.0 }
        });
        let smoothing = &smoothing / &smoothing.sum_axis(Axis(0));
        Ok(Self {
            angles: to_angles(directions),
            rate_hz,
            taps,
            personal,
            anchors,
            modes: modes(directions)?,
            smoothing,
        })
    }

    pub fn directions(&self) -> Vec<Direction> {
        from_angles(&self.angles)
    }

    pub fn bins(&self) -> usize {
        self.taps / 2 + 1
    }

    /// The mean of `[direction, bin]` over the anchors.
    pub fn mean(&self, values: ArrayView2<f32>) -> Array1<f32> {
        let sum = self
            .anchors
            .iter()
            .fold(Array1::zeros(values.ncols()), |sum, &at| sum + values.row(at));
        sum / self.anchors.len() as f32
    }

    /// The mean power over the anchors.
    pub fn ctf_db(&self, levels_db: ArrayView2<f32>) -> Array1<f32> {
        decibels(self.mean(powers(levels_db).view()))
    }

    /// The DTF of an ear's personal bins, smoothed as powers, and its CTF. Smoothing takes away fine
    /// structure, in which labs differ more than hearing can tell, and most of a mean's sampling error.
    pub fn smoothed_dtf(&self, levels_db: ArrayView2<f32>) -> (Array2<f32>, Array1<f32>) {
        let powers = powers(levels_db);
        let ctf = self.mean(powers.view());
        (decibels((powers / &ctf).dot(&self.smoothing)), decibels(ctf))
    }

    /// The parts of `[direction, bin]` at each spatial scale, which add up to it.
    pub fn split(&self, values: ArrayView2<f32>) -> Vec<Array2<f32>> {
        let mut parts =
            Vec::from_iter(self.modes.iter().map(|modes| modes.t().dot(&modes.dot(&values))));
        parts.push(parts.iter().fold(values.to_owned(), |rest, part| rest - part));
        parts
    }

    /// The same parts, each scaled by its row of `[scale, bin]` gains, and added up.
    pub fn scaled(&self, values: ArrayView2<f32>, gains: &Array2<f32>) -> Array2<f32> {
        let finest = gains.row(SCALES - 1);
        self.modes.iter().zip(gains.outer_iter()).fold(&values * &finest, |sum, (modes, gain)| {
            sum + modes.t().dot(&(modes.dot(&values) * (&gain - &finest)))
        })
    }

    /// What fills in the directions that are not `covered`.
    pub fn filling(&self, covered: ArrayView1<bool>) -> Filling {
        let (known, guessed): (Vec<_>, Vec<_>) = (0..covered.len()).partition(|&at| covered[at]);
        let directions = self.directions();
        let [from, to] =
            [&known, &guessed].map(|some| Vec::from_iter(some.iter().map(|&at| directions[at])));
        let step_hz = self.rate_hz / self.taps as f64;
        Filling {
            covered: covered.to_owned(),
            kriging: Kriging::new(&from, &to),
            known,
            guessed,
            step_hz,
        }
    }
}

/// Replaces the guesses in departures from a mean by what the covered directions suggest.
#[derive(Clone, Debug)]
pub(crate) struct Filling {
    pub covered: Array1<bool>,
    known: Vec<usize>,
    guessed: Vec<usize>,
    kriging: Kriging,
    step_hz: f64,
}

impl Filling {
    pub fn fill(&self, mut departures_db: Array2<f32>) -> Array2<f32> {
        if !self.guessed.is_empty() {
            let guesses_db = self
                .kriging
                .levels(departures_db.select(Axis(0), &self.known).view(), self.step_hz);
            self.guessed
                .iter()
                .zip(guesses_db.outer_iter())
                .for_each(|(&at, guess)| departures_db.row_mut(at).assign(&guess));
        }
        departures_db
    }
}

/// The spherical harmonics of each scale, made orthonormal on the grid. Those that it cannot tell
/// from earlier ones are dropped, and a third of its freedom is left to the last scale.
fn modes(directions: &[Direction]) -> Result<Vec<Array2<f32>>, Error> {
    let (order, count) = (DEGREES[DEGREES.len() - 1], directions.len());
    let harmonics = (order + 1).pow(2);
    let basis = SphereFit::from_coefficients(
        order,
        harmonics,
        Array2::eye(harmonics).into_iter().collect(),
    )?;
    let values = basis.at_all(&Vec::from_iter(directions.iter().map(|at| at.vector())));
    let (mut modes, mut ends) = (Array2::<f64>::zeros((harmonics, count)), vec![0]);
    let mut found = 0;
    for harmonic in 0..harmonics {
        let mut mode = Array1::from_iter(values.iter().skip(harmonic).step_by(harmonics).copied());
        for _ in 0..2 {
            mode -= &modes.dot(&mode).dot(&modes);
        }
        let size = mode.dot(&mode).sqrt();
        if size > 1e-3 * (count as f64).sqrt() && 3 * found < 2 * count {
            modes.row_mut(found).assign(&(mode / size));
            found += 1;
        }
        ends.extend(
            DEGREES.iter().any(|degree| (degree + 1).pow(2) == harmonic + 1).then_some(found),
        );
    }
    Ok(ends
        .windows(2)
        .map(|ends| modes.slice(s![ends[0]..ends[1], ..]).mapv(|value| value as f32))
        .collect())
}

fn powers(levels_db: ArrayView2<f32>) -> Array2<f32> {
    let mut values = levels_db.to_owned();
    db_to_powers(values.as_slice_memory_order_mut().unwrap_or_default());
    values
}

fn decibels<D: Dimension>(mut powers: Array<f32, D>) -> Array<f32, D> {
    powers_to_db(powers.as_slice_memory_order_mut().unwrap_or_default());
    powers
}

/// `[from, to]` of a Gaussian smoothing over `count` bins, whose standard deviation is `width` bins.
pub(super) fn blur(count: usize, width: f32) -> Array2<f32> {
    let weights = Array2::from_shape_fn((count, count), |(from, to)| {
        let widths = (from as f32 - to as f32) / width;
        if widths.abs() < 5.0 { (-0.5 * widths * widths).exp() } else { 0.0 }
    });
    &weights / &weights.sum_axis(Axis(0))
}
