//! The directions at which labs are compared, whatever else their grids hold.
//!
//! A mean over each lab's own grid would differ with the grid, and so become a fingerprint itself.

use earmark_features::{CommonGround, Directions, Lab, Wishes};
use earmark_sofa::{Direction, Grid, even_directions};

const MOST_ANCHORS: usize = 32;
/// With fewer shared directions than this, nearby ones have to do.
const LEAST_SHARED: usize = 12;
const NEARBY_DEG: f64 = 15.0;

/// Well-spread directions that all labs share, or else that all have a measurement near.
pub(crate) fn anchors(labs: &[Lab]) -> Vec<Direction> {
    let mut labs = labs.to_vec();
    labs.retain(|lab| !lab.subjects.is_empty());
    let wishes = Wishes { directions: Directions::Shared, ..Wishes::default() };
    let mut candidates =
        CommonGround::of(&labs, &wishes).map(|ground| ground.directions).unwrap_or_default();
    if candidates.len() < LEAST_SHARED {
        let is_near_all = |direction: &Direction| {
            let has = |grid: &Grid| {
                [*direction, direction.mirrored()].map(|side| grid.nearest(side, NEARBY_DEG))
            };
            labs.iter()
                .flat_map(|lab| &lab.subjects)
                .all(|subject| !has(&subject.grid).contains(&None))
        };
        candidates.extend(even_directions(200).into_iter().filter(is_near_all));
    }
    spread_out(candidates)
}

/// From the front on, always the candidate furthest from those taken.
fn spread_out(mut candidates: Vec<Direction>) -> Vec<Direction> {
    let front = Direction::from_degrees(0.0, 0.0);
    let mut taken: Vec<Direction> = Vec::new();
    while taken.len() < MOST_ANCHORS {
        let nearness = |candidate: Direction| {
            let to_taken = taken.iter().map(|other| other.cosine_to(candidate)).reduce(f64::max);
            to_taken.unwrap_or(-front.cosine_to(candidate))
        };
        let indices = 0..candidates.len();
        let Some(next) =
            indices.min_by(|&a, &b| nearness(candidates[a]).total_cmp(&nearness(candidates[b])))
        else {
            break;
        };
        taken.push(candidates.remove(next));
    }
    if taken.is_empty() { vec![front] } else { taken }
}

/// The measurement of a grid that is nearest to a direction, however far that is.
pub(crate) fn nearest(grid: &Grid, direction: Direction) -> usize {
    grid.nearest_at_all(direction).map_or(0, |point| point.0)
}

/// For each ear, the measurements nearest to some directions; the right ear takes mirror images.
pub(crate) fn nearest_for_each_ear(grid: &Grid, directions: &[Direction]) -> [Vec<usize>; 2] {
    [false, true].map(|is_right| {
        let wanted = directions.iter().map(|&direction| as_left_ear(direction, is_right));
        wanted.map(|direction| nearest(grid, direction)).collect()
    })
}

/// A direction as an ear has it once the right ear is mirrored.
pub(crate) fn as_left_ear(direction: Direction, is_right: bool) -> Direction {
    if is_right { direction.mirrored() } else { direction }
}

pub(crate) fn grid_of(directions: &[Direction]) -> Grid {
    Grid::new(directions.iter().copied().enumerate())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowded_region_gets_no_more_than_its_share() {
        let crowd = (0..300).map(|n| Direction::from_degrees(f64::from(n), 88.0));
        let taken = spread_out(crowd.chain(even_directions(100)).collect());
        assert_eq!(taken.len(), MOST_ANCHORS);
        assert!(taken.iter().filter(|direction| direction.elevation_deg() > 80.0).count() <= 1);
    }
}
