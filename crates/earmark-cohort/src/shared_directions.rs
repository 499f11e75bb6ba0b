//! The directions that several grids share, with no interpolation.

use std::collections::{BTreeSet, HashSet};

use earmark_sofa::{Direction, Grid};

/// How much nearer to the grids an odd angle must be, to be preferred to a round one.
const ROUNDNESS_DEG: f64 = 0.25;

/// Those of `wanted` that a grid lacks, on either side: a mirrored right ear needs the mirror image.
pub fn lacking(grid: &Grid, wanted: &[Direction], tolerance_deg: f64) -> Vec<Direction> {
    let has = |direction| grid.nearest(direction, tolerance_deg).is_some();
    wanted
        .iter()
        .copied()
        .filter(|&direction| !has(direction) || !has(direction.mirrored()))
        .collect()
}

/// Directions that every one of `grids` holds on both sides, by rising elevation and then azimuth.
/// No measurement stands for two of them. They are looked for around the points of `proposers`.
pub(crate) fn shared(
    proposers: &[&Grid],
    grids: &[&Grid],
    is_horizontal: bool,
    tolerance_deg: f64,
) -> Vec<Direction> {
    let mut grids = grids.to_vec();
    grids.sort_by_key(|grid| grid.len()); // the sparsest rules most candidates out
    let mut held = Vec::new();
    for (elevation, azimuth) in candidates(proposers, is_horizontal, tolerance_deg) {
        let direction = Direction::from_degrees(azimuth as f64 / 100.0, elevation as f64 / 100.0);
        let matches = grids.iter().map(|grid| {
            grid.nearest(direction.mirrored(), tolerance_deg)?;
            grid.nearest(direction, tolerance_deg)
        });
        let Some(matches) = matches.collect::<Option<Vec<_>>>() else { continue };
        let offset = matches.iter().map(|found| found.1.angle_deg(direction)).sum::<f64>();
        let oddness = if azimuth % 50 == 0 && elevation % 50 == 0 { 0.0 } else { ROUNDNESS_DEG };
        let cost = (1e4 * (offset / grids.len() as f64 + oddness)).round() as i64;
        held.push((cost, (elevation, azimuth), direction, matches));
    }
    held.sort_by_key(|candidate| (candidate.0, candidate.1));

    let mut taken = HashSet::new();
    held.retain(|(.., matches)| {
        let measurements = || matches.iter().map(|found| found.0).enumerate();
        let is_free = !measurements().any(|measurement| taken.contains(&measurement));
        taken.extend(measurements().filter(|_| is_free));
        is_free
    });
    held.sort_by_key(|candidate| candidate.1);
    held.into_iter().map(|candidate| candidate.2).collect()
}

/// Elevations and azimuths in hundredths of a degree: each point as it is, and rounded.
fn candidates(grids: &[&Grid], is_horizontal: bool, tolerance_deg: f64) -> BTreeSet<(i64, i64)> {
    let mut candidates = BTreeSet::new();
    for (_, direction) in grids.iter().flat_map(|grid| grid.points()) {
        let (azimuth, elevation) = (direction.azimuth_deg(), direction.elevation_deg());
        if is_horizontal && elevation.abs() > tolerance_deg + 1e-5 {
            continue;
        }
        for step in [1, 100, 500] {
            let rounded = |degrees: f64| (degrees * 100.0 / step as f64).round() as i64 * step;
            let elevation = if is_horizontal { 0 } else { rounded(elevation) };
            let is_pole = elevation.abs() == 9_000;
            candidates.insert((elevation, if is_pole { 0 } else { rounded(azimuth) % 36_000 }));
        }
    }
    candidates
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn ring(step_deg: f64, offset_deg: f64, elevation_deg: f64) -> Grid {
        let azimuths = (0..(360.0 / step_deg) as usize).map(|n| offset_deg + step_deg * n as f64);
        Grid::new(
            azimuths.map(|azimuth| Direction::from_degrees(azimuth, elevation_deg)).enumerate(),
        )
    }

    fn azimuths(grids: &[Grid]) -> Vec<f64> {
        let grids = Vec::from_iter(grids);
        shared(&grids, &grids, true, 2.0).iter().map(|found| found.azimuth_deg()).collect()
    }

    #[test]
    fn grids_of_15_10_and_5_degrees_share_every_30() {
        let found = azimuths(&[ring(15.0, 0.0, 0.0), ring(10.0, 0.1, 0.0), ring(5.0, 0.0, -0.72)]);
        assert_eq!(found, Vec::from_iter((0..12).map(|n| 30.0 * f64::from(n))));
    }

    #[test]
    fn a_grid_denser_than_the_tolerance_adds_nothing() {
        assert_eq!(azimuths(&[ring(1.0, 0.0, 0.0), ring(90.0, 1.5, 0.0)]).len(), 4);
        assert_eq!(azimuths(&[ring(1.0, 0.0, 0.0)]).len(), 360);
    }

    #[test]
    fn a_ring_above_the_plane_shares_nothing() {
        assert_eq!(azimuths(&[ring(30.0, 0.0, 0.0), ring(30.0, 0.0, 5.0)]), []);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 48, ..Default::default() })]

        #[test]
        fn every_grid_holds_what_is_shared_whatever_their_order(
            rings in prop::collection::vec((1..9_u8, -1.0..1.0, -1.0..1.0), 1..5),
        ) {
            let mut grids: Vec<_> =
                rings.iter().map(|&(n, offset, up)| ring(5.0 * f64::from(n), offset, up)).collect();
            let found = azimuths(&grids);
            prop_assert!(!found.is_empty());
            let directions: Vec<_> = found.iter().map(|&az| Direction::from_degrees(az, 0.0)).collect();
            prop_assert!(grids.iter().all(|grid| lacking(grid, &directions, 2.0).is_empty()));
            grids.reverse();
            prop_assert_eq!(azimuths(&grids), found);
        }
    }
}
