//! A set of distinct directions, searched by angle.

use std::collections::HashMap;

use crate::Direction;

/// Directions closer than this are one direction.
const SAME_DEG: f64 = 0.01;

/// The distinct directions of some measurements, each with the index of the measurement that
/// stands for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// By rising height, so that a search looks at a few rings only.
    points: Vec<(usize, Direction)>,
}

impl Grid {
    /// Collects `(measurement, direction)` pairs. Of a direction that comes twice, as a pole
    /// stored once for each azimuth does, the first is kept.
    pub fn new(measurements: impl IntoIterator<Item = (usize, Direction)>) -> Self {
        let mut first_in_cell = HashMap::new();
        for (measurement, direction) in measurements {
            let cell = direction.vector().map(|part| (part / SAME_DEG.to_radians()).round() as i32);
            first_in_cell.entry(cell).or_insert((measurement, direction));
        }
        let mut points: Vec<_> = first_in_cell.into_values().collect();
        points.sort_by(|a, b| height(a.1).total_cmp(&height(b.1)).then(a.0.cmp(&b.0)));
        Self { points }
    }

    /// The same for directions that are numbered in their order.
    pub fn of(directions: &[Direction]) -> Self {
        Self::new(directions.iter().copied().enumerate())
    }

    /// How many distinct directions there are.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The `(measurement, direction)` pairs, from the lowest up.
    pub fn points(&self) -> &[(usize, Direction)] {
        &self.points
    }

    /// The measurement nearest to `wanted` and its direction, if one lies within the tolerance.
    pub fn nearest(&self, wanted: Direction, tolerance_deg: f64) -> Option<(usize, Direction)> {
        // The slack lets a direction exactly at the tolerance count, whatever the round-off.
        let reach = (tolerance_deg.min(180.0) + 1e-5).to_radians();
        let from = self.points.partition_point(|point| height(point.1) < height(wanted) - reach);
        let least_cosine = reach.min(std::f64::consts::PI).cos() - f64::EPSILON;
        self.points[from..]
            .iter()
            .take_while(|point| height(point.1) <= height(wanted) + reach)
            .map(|point| (point.1.cosine_to(wanted), *point))
            .filter(|&(cosine, _)| cosine >= least_cosine)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, point)| point)
    }

    /// The same, however far it lies. Only an empty grid has none.
    pub fn nearest_at_all(&self, wanted: Direction) -> Option<(usize, Direction)> {
        // The narrow searches look at few points, and nearly always succeed.
        [0.5, 15.0, 180.0].into_iter().find_map(|reach_deg| self.nearest(wanted, reach_deg))
    }

    /// For each ear, the measurements nearest to some directions as the left ear has them. The
    /// right ear takes their mirror images.
    pub fn nearest_for_each_ear(&self, directions: &[Direction]) -> [Vec<usize>; 2] {
        [|at| at, Direction::mirrored].map(|side| {
            directions.iter().filter_map(|&at| Some(self.nearest_at_all(side(at))?.0)).collect()
        })
    }

    /// The distinct directions, from the lowest up.
    pub fn directions(&self) -> Vec<Direction> {
        self.points.iter().map(|point| point.1).collect()
    }
}

fn height(direction: Direction) -> f64 {
    direction.vector()[2]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn grid(angles: &[(f64, f64)]) -> Grid {
        Grid::new(angles.iter().map(|&(az, el)| Direction::from_degrees(az, el)).enumerate())
    }

    #[test]
    fn a_pole_and_a_repeat_count_once() {
        let grid = grid(&[(0.0, 90.0), (120.0, 90.0), (-30.0, 0.0), (330.0, 0.0), (0.0, 0.0)]);
        let measurements: Vec<_> = grid.points().iter().map(|point| point.0).collect();
        assert_eq!(measurements, [2, 4, 0]);
    }

    #[test]
    fn the_tolerance_itself_is_within_reach() {
        let grid = grid(&[(32.0, 0.0)]);
        assert!(grid.nearest(Direction::from_degrees(30.0, 0.0), 2.0).is_some());
        assert!(grid.nearest(Direction::from_degrees(29.9, 0.0), 2.0).is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_search_agrees_with_trying_every_direction(
            angles in prop::collection::vec((0.0..360.0, -90.0..90.0), 1..60),
            (azimuth, elevation, tolerance) in (0.0..360.0, -90.0..90.0, 1.0..180.0),
        ) {
            let (grid, wanted) = (grid(&angles), Direction::from_degrees(azimuth, elevation));
            let expected = (grid.points().iter().copied())
                .filter(|point| point.1.angle_deg(wanted) <= tolerance)
                .min_by(|a, b| a.1.angle_deg(wanted).total_cmp(&b.1.angle_deg(wanted)));
            prop_assert_eq!(grid.nearest(wanted, tolerance), expected);
        }
    }
}
