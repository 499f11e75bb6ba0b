//! Interpolating one ear's levels between directions, by local kriging.
//!
//! A spectrum's broad shape changes slowly with direction, and its fine structure quickly. So the
//! levels are split by quefrency, and each part has a covariance of its own.

use std::f32::consts::PI;
use std::f64::consts::TAU;

use earmark_sofa::Direction;
use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2, ArrayView2, Axis};

/// More neighbours than this gain next to nothing.
const NEIGHBOURS: usize = 16;
/// A value this near to a measurement is no guess, and nor is one...
const COVERED_DEG: f64 = 7.5;
/// ...within this angle of one, if there are measurements all round it...
const BETWEEN_DEG: f64 = 25.0;
/// ...within this angle.
const AROUND_DEG: f64 = 50.0;
/// Where the first two parts end.
const QUEFRENCIES_S: [f64; 2] = [0.000_22, 0.000_63];

/// The covariance of one part of the levels, for a left ear. Distances are chords of the unit sphere.
struct Covariance {
    /// The length of the smooth term in the median plane, and the rise of its logarithm to the left.
    length: [f64; 2],
    /// The rise of the logarithm of the standard deviation to the left.
    spread: f64,
    /// How much more a step in height counts, as the pinna's notches follow the elevation.
    height: f64,
    /// The variances of a rough term, of one that no neighbour shares, and of one that a ring of
    /// one elevation shares, as it has a loudspeaker of its own. The smooth term's is one.
    variances: [f64; 3],
}

/// Fitted by least squares to real heads with directions left out.
const COVARIANCES: [Covariance; 3] = [
    Covariance { length: [0.74, -0.5], spread: -0.5, height: 1.35, variances: [0.5, 0.03, 0.02] },
    Covariance { length: [0.45, -1.0], spread: -0.3, height: 3.3, variances: [0.4, 0.45, 0.07] },
    Covariance { length: [3.3, 0.7], spread: -0.6, height: 1.1, variances: [10.0, 40.0, 4.5] },
];
const MEAN_VARIANCE: f64 = 10.0;
const ROUGH_LENGTH: f64 = 0.7;
const OWN_LENGTH: f64 = 0.04;
const RING_HEIGHT: f64 = 0.03;

impl Covariance {
    /// A direction with its length and standard deviation.
    fn at(&self, direction: Direction) -> ([f64; 3], f64, f64) {
        let vector = direction.vector();
        (
            vector,
            self.length[0] * (self.length[1] * vector[1]).exp(),
            (self.spread * vector[1]).exp(),
        )
    }

    /// The smooth term is Matérn's of order 3/2 with a length that varies (Paciorek and Schervish,
    /// Environmetrics 17, 2006).
    fn between(&self, a: &([f64; 3], f64, f64), b: &([f64; 3], f64, f64)) -> f64 {
        let [forward, left, up] = std::array::from_fn(|axis| a.0[axis] - b.0[axis]);
        let square = forward * forward + left * left + up * up;
        let (chord, stretched) = (square.sqrt(), (square + self.height * up * up).sqrt());
        let mean_square = (a.1 * a.1 + b.1 * b.1) / 2.0;
        let (lengths, overlap) = (stretched / mean_square.sqrt(), a.1 * b.1 / mean_square);
        let smooth = overlap * overlap.sqrt() * (1.0 + lengths) * (-lengths).exp();
        let [rough, own, ring] = self.variances;
        let local = rough * (-stretched / ROUGH_LENGTH).exp() + own * (-chord / OWN_LENGTH).exp();
        MEAN_VARIANCE + a.2 * b.2 * (smooth + local) + ring * (-up.abs() / RING_HEIGHT).exp()
    }

    fn weights(&self, known: &[Direction], wanted: Direction) -> Vec<f32> {
        let (known, wanted) =
            (Vec::from_iter(known.iter().map(|&at| self.at(at))), self.at(wanted));
        // Only the lower triangle is read. The nugget lets two measurements nearly coincide.
        let within =
            DMatrix::from_fn(known.len(), known.len(), |row, column| match row >= column {
                true => self.between(&known[row], &known[column]) + 1e-5 * f64::from(row == column),
                false => 0.0,
            });
        let across =
            DVector::from_iterator(known.len(), known.iter().map(|at| self.between(at, &wanted)));
        let nearest = || DVector::from_fn(known.len(), |row, _| f64::from(row == 0));
        let weights = within.cholesky().map_or_else(nearest, |factor| factor.solve(&across));
        weights.iter().map(|&weight| weight as f32).collect()
    }
}

/// The weights that take a left ear's values from some directions to others. Work them out once.
#[derive(Clone, Debug)]
pub struct Kriging {
    known: Vec<Direction>,
    wanted: Vec<Wanted>,
}

#[derive(Clone, Debug)]
struct Wanted {
    direction: Direction,
    neighbours: Vec<usize>,
    /// For each part of the levels.
    weights: [Vec<f32>; 3],
    is_covered: bool,
}

impl Kriging {
    /// A value at a `known` direction comes back as it is. Give each of those once.
    pub fn new(known: &[Direction], wanted: &[Direction]) -> Self {
        let wanted = wanted.iter().map(|&direction| {
            let mut near = Vec::from_iter(known.iter().map(|at| -at.cosine_to(direction)).zip(0..));
            let by_angle =
                |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable_by(NEIGHBOURS, by_angle);
            }
            near.truncate(NEIGHBOURS);
            near.sort_by(by_angle);
            let nearest_deg = near.first().map_or(180.0, |at| known[at.1].angle_deg(direction));
            near.truncate(if nearest_deg < 0.01 { 1 } else { NEIGHBOURS });
            let neighbours = Vec::from_iter(near.iter().map(|at| at.1));
            let places = Vec::from_iter(neighbours.iter().map(|&row| known[row]));
            let weights = COVARIANCES.each_ref().map(|part| part.weights(&places, direction));
            let is_covered = nearest_deg <= COVERED_DEG
                || (nearest_deg <= BETWEEN_DEG && surround(known, direction));
            Wanted { direction, neighbours, weights, is_covered }
        });
        Self { known: known.to_vec(), wanted: wanted.collect() }
    }

    /// For each wanted direction, false if its value is a guess, far from any measurement.
    pub fn covered(&self) -> impl Iterator<Item = bool> {
        self.wanted.iter().map(|wanted| wanted.is_covered)
    }

    /// `[wanted, bin]` from `[known, bin]`, in dB at bins `step_hz` apart. A filter that all
    /// directions share passes unchanged. It panics unless there is a row for each known direction.
    pub fn levels(&self, known_db: ArrayView2<f32>, step_hz: f64) -> Array2<f32> {
        let bins = known_db.ncols();
        let [broad, middle] = QUEFRENCIES_S
            .map(|end_s| ((2.0 * end_s * step_hz * bins as f64).round() as usize).min(bins));
        // The angles repeat, so a table of one turn holds every cosine.
        let turn =
            Vec::from_iter((0..4 * bins).map(|step| (PI * step as f32 / (2 * bins) as f32).cos()));
        let cosines = Array2::from_shape_fn((bins, middle), |(bin, order)| {
            let scale = (if order == 0 { 1.0 } else { 2.0 } / bins as f32).sqrt();
            scale * turn[order * (2 * bin + 1) % turn.len()]
        });
        let mean_db = known_db.mean_axis(Axis(0)).unwrap_or_else(|| Array1::zeros(bins));
        let deviations = &known_db - &mean_db;
        let cepstra = deviations.dot(&cosines);

        // All is interpolated as the fine part, and the two smoother parts are then put right.
        let mut levels_db = Array2::zeros((self.wanted.len(), bins));
        let mut changes = Array2::zeros((self.wanted.len(), middle));
        let [deviations, cepstra] = [&deviations, &cepstra].map(|all| all.as_standard_layout());
        let [deviations, cepstra] =
            [&deviations, &cepstra].map(|all| all.as_slice().unwrap_or_default());
        let rows = levels_db.outer_iter_mut().zip(changes.outer_iter_mut());
        for (Wanted { neighbours, weights, .. }, rows) in self.wanted.iter().zip(rows) {
            let [levels_db, changes] =
                [rows.0, rows.1].map(|row| row.into_slice().unwrap_or_default());
            for (place, &row) in neighbours.iter().enumerate() {
                let [first, second, fine] = weights.each_ref().map(|part| part[place]);
                add_scaled(levels_db, fine, &deviations[row * bins..]);
                add_scaled(&mut changes[..broad], first - fine, &cepstra[row * middle..]);
                add_scaled(&mut changes[broad..], second - fine, &cepstra[row * middle + broad..]);
            }
        }
        levels_db + changes.dot(&cosines.t()) + mean_db
    }

    /// The same for an ITD at each known direction, as a departure from a sphere's (Woodworth).
    pub fn itds(&self, known: &[f64]) -> Vec<f64> {
        let sphere = |at: &Direction| at.vector()[1] + at.vector()[1].clamp(-1.0, 1.0).asin();
        let shapes = Vec::from_iter(self.known.iter().map(sphere));
        let fit = shapes.iter().zip(known).map(|(shape, itd)| shape * itd).sum::<f64>();
        let size = fit / (shapes.iter().map(|shape| shape * shape).sum::<f64>() + 1e-9);
        let itd = |Wanted { direction, neighbours, weights, .. }: &Wanted| {
            let rest = neighbours
                .iter()
                .zip(&weights[0])
                .map(|(&row, &weight)| f64::from(weight) * (known[row] - size * shapes[row]));
            size * sphere(direction) + rest.sum::<f64>()
        };
        self.wanted.iter().map(itd).collect()
    }
}

fn add_scaled(sums: &mut [f32], weight: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// Whether the measurements near a direction leave no half of the view from it empty.
fn surround(known: &[Direction], middle: Direction) -> bool {
    let (azimuth_deg, elevation_deg) = (middle.azimuth_deg(), middle.elevation_deg());
    let east = Direction::from_degrees(azimuth_deg + 90.0, 0.0);
    let north = Direction::from_degrees(azimuth_deg, elevation_deg + 90.0);
    let least_cosine = AROUND_DEG.to_radians().cos();
    let near = known.iter().filter(|at| at.cosine_to(middle) >= least_cosine);
    let mut bearings = Vec::from_iter(near.map(|at| at.cosine_to(east).atan2(at.cosine_to(north))));
    bearings.sort_by(f64::total_cmp);
    bearings.extend(bearings.first().map(|first| first + TAU));
    bearings.windows(2).all(|pair| pair[1] - pair[0] <= TAU / 2.0 + 1e-6)
}

#[cfg(test)]
mod tests {
    use earmark_sofa::even_directions;

    use super::*;

    fn smooth(directions: &[Direction]) -> Array2<f32> {
        Array2::from_shape_fn((directions.len(), 60), |(row, bin)| {
            let [front, left, up] = directions[row].vector();
            (8.0 * left + 3.0 * front * (bin as f64 / 9.0 + 2.0 * up).cos()) as f32
        })
    }

    #[test]
    fn measurements_come_back_and_a_smooth_field_is_found_between_them() {
        let (known, wanted) = (even_directions(150), even_directions(77));
        let found = |wanted| {
            Kriging::new(&known, wanted).levels(smooth(&known).view(), 187.0) - smooth(wanted)
        };
        assert!(found(&known).iter().all(|db| db.abs() < 1e-3));
        assert!(found(&wanted).pow2().mean().unwrap().sqrt() < 0.15);
    }

    #[test]
    fn nothing_beyond_the_measurements_is_covered() {
        let mut known = even_directions(100);
        known.retain(|at| (-30.0..70.0).contains(&at.elevation_deg()));
        let wanted = [-90.0, -45.0, 0.0, 30.0, 85.0].map(|up| Direction::from_degrees(10.0, up));
        assert_eq!(
            Vec::from_iter(Kriging::new(&known, &wanted).covered()),
            [false, false, true, true, true]
        );
    }
}
