//! The directions at which labs are compared, whatever else their grids hold.
//!
//! A mean over each lab's own grid would differ with the grid, and so become a fingerprint itself.

use earmark_cohort::{Lab, Search, TOLERANCE_DEG};
use earmark_sofa::{Direction, Grid, even_directions};

const MOST_ANCHORS: usize = 32;
/// With fewer shared directions than this, nearby ones have to do.
const LEAST_SHARED: usize = 12;
const NEARBY_DEG: f64 = 15.0;

/// Well-spread directions that all labs share, or else that all have a measurement near.
pub(crate) fn anchors(labs: &[Lab]) -> Vec<Direction> {
    let search = Search { labs, is_horizontal: false, tolerance_deg: TOLERANCE_DEG };
    let mut candidates = search.directions(&mut Vec::new()).unwrap_or_default().0;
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
