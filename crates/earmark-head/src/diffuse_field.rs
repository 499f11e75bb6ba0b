//! The mean over the sphere: how much of it a file covers, and whether its power is flat.

use earmark_dsp::{Band, Resampler, bin_frequencies_hz, power_to_db};
use earmark_sofa::{Direction, Grid, even_directions};

use crate::{Ctf, Head};

/// Diffuse-field equalised files span less than this, and free-field ones about 10 dB.
pub const DIFFUSE_FIELD_SPAN_DB: f64 = 3.0;
/// A measurement covers the sphere this far around it.
const COVERAGE_REACH_DEG: f64 = 20.0;
/// Below this coverage, the mean over the directions is no diffuse field.
const LEAST_COVERAGE: f64 = 0.5;
const EVEN_DIRECTIONS: usize = 1_000;

/// The grid's points that are nearest to 1,000 even directions, where one is within
/// 20°. A point comes as often as its area asks, so a plain mean over them is a
/// mean over the part of the sphere that is covered.
pub fn by_area(grid: &Grid) -> Vec<(usize, Direction)> {
    even_directions(EVEN_DIRECTIONS)
        .into_iter()
        .filter_map(|even| grid.nearest(even, COVERAGE_REACH_DEG))
        .collect()
}

/// The share of the sphere that lies within 20° of one of a grid's directions.
pub fn coverage(grid: &Grid) -> f64 {
    by_area(grid).len() as f64 / EVEN_DIRECTIONS as f64
}

impl Head {
    /// How far the CTF of both ears over the sphere spans between 0.5 and 14 kHz, in third octaves.
    /// It is near zero if the head is diffuse-field equalised. `None` if it covers under half the
    /// sphere, or its rate is too low.
    pub fn diffuse_field_span_db(&self) -> Option<f64> {
        const SIZE: usize = 1_024;
        let rows = Vec::from_iter(by_area(&self.grid()).into_iter().map(|point| point.0));
        if (rows.len() as f64) < LEAST_COVERAGE * EVEN_DIRECTIONS as f64 || self.rate_hz < 28_000.0
        {
            return None;
        }
        // A third of them move the span by 0.04 dB on a typical real head, and by up to 0.7.
        let mut rows = Vec::from_iter(rows.into_iter().step_by(3));
        rows.sort_unstable();
        let mut resampler = Resampler::new(self.taps(), self.rate_hz, self.rate_hz, SIZE).ok()?;
        let [left, right] = Ctf::of(self, [&rows, &rows], &mut resampler).power;
        let power = Vec::from_iter(left.iter().zip(right).map(|(left, right)| left + right));
        let frequencies_hz = bin_frequencies_hz(SIZE, self.rate_hz);
        let peak = power.iter().copied().fold(0.0, f64::max);
        let level_db = |third: u8| {
            let [low_hz, high_hz] = [third, third + 1].map(|n| 500.0 * (f64::from(n) / 3.0).exp2());
            let band = &power[Band::new(low_hz, high_hz).bins(&frequencies_hz)];
            (!band.is_empty())
                .then(|| power_to_db(band.iter().sum::<f64>() / band.len() as f64 / peak))
        };
        let levels_db = Vec::from_iter((0..14).filter_map(level_db));
        Some(
            levels_db.iter().copied().reduce(f64::max)?
                - levels_db.iter().copied().reduce(f64::min)?,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_pole_counts_by_its_area() {
        let crowd = (0..500).map(|n| Direction::from_degrees(f64::from(n), 85.0));
        let grid = Grid::new(crowd.chain(even_directions(200)).enumerate());
        let points = by_area(&grid);
        assert_eq!(points.len(), 1_000);
        assert!(points.iter().filter(|point| point.0 < 500).count() < 15);
    }
}
