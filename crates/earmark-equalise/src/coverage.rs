//! Whether a file's grid is near enough to the directions that an equaliser knows.

use earmark_cohort::Flaw;
use earmark_sofa::{Direction, Grid};

/// Within this angle, a measurement stands for a direction, and a correction holds for it.
const REACH_DEG: f64 = 16.0;
/// A failed loudspeaker takes less than this share of a file's directions.
const MOST_GAPS: f64 = 0.2;
/// A tracked head keeps most measurements this near to those of the lab's other people.
const SCATTER_DEG: f64 = 4.0;
pub(crate) const LEAST_ALIKE: f64 = 0.75;

fn share_near(directions: &[Direction], grid: &Grid, reach_deg: f64) -> f64 {
    let near = directions.iter().filter(|&&at| grid.nearest(at, reach_deg).is_some());
    near.count() as f64 / directions.len().max(1) as f64
}

fn on_both_sides(directions: &[Direction]) -> Vec<Direction> {
    directions.iter().flat_map(|&direction| [direction, direction.mirrored()]).collect()
}

/// Refuses a file that leaves much of `needed` out, as its mean over them would be another.
pub(crate) fn check_covers(own: &Grid, needed: &[Direction]) -> Result<(), Flaw> {
    match 1.0 - share_near(&on_both_sides(needed), own, REACH_DEG) {
        gaps if gaps > MOST_GAPS => Err(Flaw::TooSparse(100.0 * gaps)),
        _ => Ok(()),
    }
}

/// Whether a file has a measurement at each anchor as near as its lab's grid has.
pub(crate) fn holds(own: &Grid, lab: &Grid, anchors: &[Direction]) -> bool {
    let labs_deg = |at| lab.nearest_at_all(at).map_or(0.0, |point| point.1.angle_deg(at));
    on_both_sides(anchors)
        .into_iter()
        .all(|at| own.nearest(at, labs_deg(at) + 2.0 * SCATTER_DEG).is_some())
}

/// Refuses a file with directions for which its lab has no correction.
pub(crate) fn check_within(own: &Grid, lab: &Grid) -> Result<(), Flaw> {
    let is_known = |at: Direction| lab.nearest(at, REACH_DEG).is_some();
    let mut beyond = own.directions();
    beyond.retain(|&at| !is_known(at) || !is_known(at.mirrored()));
    if beyond.is_empty() { Ok(()) } else { Err(Flaw::BeyondLab(beyond)) }
}

/// Whether a file's directions are among a lab's.
pub(crate) fn is_part(own: &Grid, lab: &Grid) -> bool {
    own.len() as f64 * LEAST_ALIKE <= lab.len() as f64
        && share_near(&own.directions(), lab, SCATTER_DEG) >= LEAST_ALIKE
}

/// Whether a file was measured on a lab's grid.
pub(crate) fn is_alike(own: &Grid, lab: &Grid) -> bool {
    is_part(own, lab) && is_part(lab, own)
}
