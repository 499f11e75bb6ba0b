//! Rough interaural cues of every measurement, and their trend over the directions.

use std::f64::consts::TAU;

use earmark_dsp::{Complex64, SphereFit, median, power_to_db};
use earmark_sofa::Direction;
use ndarray::{Array2, Axis};

use earmark_head::Measurements;

/// No head shadows these, and their phases give the ITD up to 2 ms either way.
const LOW_HZ: [f64; 6] = [250.0, 500.0, 750.0, 1_000.0, 1_250.0, 1_500.0];
const LAG_STEP_S: f64 = 0.000_062_5;
const LAGS: usize = 64;
/// The sides are judged at this many of the most lateral directions on each...
const PROBES_A_SIDE: usize = 3;
/// ...if they lie at least this far out of the median plane.
const LEAST_LATERAL_DEG: f64 = 25.0;
/// Sound ITDs lie within 0.15 ms of their trend, but for a stray estimate. A measurement from
/// another direction is this far off...
const MISPLACED_S: f64 = 0.000_3;
/// ...and its ILD follows by at least this much, where a head gives 17 to 28 dB for each ms.
const MISPLACED_DB_PER_S: f64 = 10_000.0;
/// Without an ITD, the ILD alone has to tell. Sound ones lie within 11 dB of their trend.
const MISPLACED_DB: f64 = 14.0;
/// Fewer measurements than this have no trend.
const LEAST_FOR_TREND: usize = 8;

/// One measurement's cues.
pub(super) struct Cue {
    pub row: usize,
    pub direction: Direction,
    /// Of each ear.
    pub energies: [f64; 2],
    /// Of both ears, at [`LOW_HZ`].
    pub low_power: f64,
    pub ild_db: f64,
    /// Within the responses, without their delays.
    pub itd_s: f64,
}

/// The cues of a head's measurements.
pub(super) struct Cues(Vec<Cue>);

impl Cues {
    /// Two matrix products serve the whole head, at a tenth of the cost of the precise ITD.
    pub fn of(head: &Measurements) -> Self {
        let (rows, taps) = (head.rows(), head.taps());
        let parts = |turns: f64, column: usize| {
            let wave = Complex64::cis(-TAU * turns * LOW_HZ[column / 2]);
            let is_held = LOW_HZ[column / 2] < head.rate_hz / 2.0;
            [wave.re, wave.im][column % 2] * f64::from(is_held)
        };
        let lag_s = |lag: usize| (lag as f64 - (LAGS / 2) as f64) * LAG_STEP_S;
        let columns = 2 * LOW_HZ.len();
        let waves =
            Array2::from_shape_fn((taps, columns), |(n, at)| parts(n as f64 / head.rate_hz, at));
        let lags = Array2::from_shape_fn((columns, LAGS), |(at, lag)| parts(lag_s(lag), at));
        let Ok(responses) = head.responses.to_shape((2 * rows, taps)) else {
            return Self(Vec::new());
        };
        let spectra = responses.dot(&waves);

        let mut cross = Array2::zeros((rows, columns));
        for (mut cross, ears) in cross.outer_iter_mut().zip(spectra.axis_chunks_iter(Axis(0), 2)) {
            for at in (0..columns).step_by(2) {
                let [left, right] =
                    [0, 1].map(|ear| Complex64::new(ears[[ear, at]], ears[[ear, at + 1]]));
                // Half whitened, so that no lab's colouring lets one frequency rule.
                let bin = right * left.conj();
                let bin = bin / bin.norm_sqr().sqrt().sqrt().max(f64::MIN_POSITIVE);
                (cross[at], cross[at + 1]) = (bin.re, bin.im);
            }
        }
        let correlations = cross.dot(&lags);
        let cue = |row: usize| {
            let energies = [0, 1].map(|ear| responses.row(2 * row + ear)).map(|ear| ear.dot(&ear));
            let heights = correlations.row(row).into_iter().map(|value| value.abs()).enumerate();
            let peak =
                heights.fold((LAGS / 2, 0.0), |best, at| if at.1 > best.1 { at } else { best });
            Cue {
                row,
                direction: head.direction(row),
                energies,
                low_power: [0, 1]
                    .map(|ear| spectra.row(2 * row + ear))
                    .iter()
                    .map(|ear| ear.dot(ear))
                    .sum(),
                ild_db: power_to_db(energies[0] / energies[1]),
                itd_s: lag_s(peak.0),
            }
        };
        Self((0..rows).map(cue).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Cue> + Clone {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn keep(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.0.retain(|cue| is_kept(cue.row));
    }

    /// An interaural `value` as if for a source straight to the left. It is the mean of the two
    /// sides, so that one ear's gain or delay cancels.
    pub fn at_the_sides(&self, value: impl Fn(&Cue) -> f64) -> Option<f64> {
        median(self.on_each_side(|cue| value(cue) / leftness(cue)).into_iter().flatten())
    }

    /// How much louder the left ear is than the right, wherever the source stands.
    pub fn imbalance_db(&self) -> Option<f64> {
        let [left_db, right_db] = self.on_each_side(|cue| cue.ild_db);
        let [left, right] = self.on_each_side(leftness);
        Some((right_db? * left? - left_db? * right?) / (left? - right?))
    }

    fn on_each_side(&self, value: impl Fn(&Cue) -> f64) -> [Option<f64>; 2] {
        let least = LEAST_LATERAL_DEG.to_radians().sin();
        [1.0, -1.0].map(|sign| {
            let mut side = Vec::from_iter(self.iter().filter(|cue| sign * leftness(cue) >= least));
            if side.len() > PROBES_A_SIDE {
                side.select_nth_unstable_by(PROBES_A_SIDE, |a, b| {
                    leftness(b).abs().total_cmp(&leftness(a).abs())
                });
            }
            median(side.into_iter().take(PROBES_A_SIDE).map(&value))
        })
    }
}

fn leftness(cue: &Cue) -> f64 {
    cue.direction.vector()[1]
}

/// The ITD and ILD as linear functions of the direction, which any head's nearly are.
#[derive(Default)]
pub(super) struct Trend {
    /// The rows whose cues are those of some other direction.
    pub misplaced: Vec<usize>,
    /// How far the ITD's axis lies anticlockwise of the stated one, if the sources lie all round.
    pub turn_deg: Option<f64>,
}

impl Trend {
    pub fn of(head: &Measurements, cues: &Cues) -> Self {
        let vectors = Vec::from_iter(cues.iter().map(|cue| cue.direction.vector()));
        let values = Vec::from_iter(
            cues.iter().map(|cue| [cue.itd_s + head.stated_itd_s(cue.row), cue.ild_db]),
        );
        let is_timed = median(values.iter().map(|value| value[0].abs())) > Some(MISPLACED_S / 2.0);
        let is_misplaced = |([itd_s, ild_db], [due_s, due_db]): (&[f64; 2], &[f64; 2])| {
            let (off_s, off_db) = (itd_s - due_s, ild_db - due_db);
            match is_timed {
                true => off_s.abs() > MISPLACED_S && off_db / off_s > MISPLACED_DB_PER_S,
                false => off_db.abs() > MISPLACED_DB.max(due_db.abs()),
            }
        };
        // Deep in the body's shadow the ITD is no sure estimate.
        let least_power = median(cues.iter().map(|cue| cue.low_power)).unwrap_or(0.0) / 2.0;
        let (mut trend, mut weights) = (Self::default(), vec![1.0; cues.len()]);
        // The second round fits without what the first found.
        for _ in 0..2 * usize::from(cues.len() >= LEAST_FOR_TREND) {
            let Ok(fit) = SphereFit::new(1, &vectors, &weights, values.as_flattened(), 1e-3) else {
                break;
            };
            let due = fit.at_all(&vectors);
            let found = Vec::from_iter(values.iter().zip(due.as_chunks().0).map(is_misplaced));
            weights = found.iter().map(|&is_misplaced| f64::from(!is_misplaced)).collect();
            trend.misplaced = cues
                .iter()
                .zip(found)
                .filter(|at| at.1 && at.0.low_power > least_power)
                .map(|at| at.0.row)
                .collect();
            let [leftward, forward] = [2, 6].map(|harmonic| fit.coefficients()[harmonic]);
            let has_axis = 3_f64.sqrt() * leftward.hypot(forward) > MISPLACED_S;
            trend.turn_deg = (has_axis && lie_all_round(&vectors))
                .then(|| (-forward / leftward).atan().to_degrees());
            if trend.misplaced.is_empty() {
                break;
            }
        }
        trend
    }
}

fn lie_all_round(vectors: &[[f64; 3]]) -> bool {
    let reaches = |axis: usize, sign: f64| vectors.iter().any(|vector| sign * vector[axis] > 0.7);
    (0..2).all(|axis| reaches(axis, 1.0) && reaches(axis, -1.0))
}
