//! Whether a file's grid is near enough to the directions that an equaliser knows.

use earmark_cohort::Flaw;
use earmark_sofa::{Direction, Grid};

/// Within this angle, a measurement stands for a direction, and a correction holds for it.
const REACH_DEG: f64 = 16.0;
/// A failed loudspeaker takes less than this share of a file's directions.
const MOST_GAPS: f64 = 0.2;
/// A tracked head keeps most measurements this near to those of the lab's other people.
const SCATTER_DEG: f64 = 4.0;
const LEAST_ALIKE: f64 = 0.75;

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

/// Refuses a file with directions for which its lab has no correction.
pub(crate) fn check_within(own: &Grid, lab: &Grid) -> Result<(), Flaw> {
    let is_known = |at: Direction| lab.nearest(at, REACH_DEG).is_some();
    let mut beyond = own.directions();
    beyond.retain(|&at| !is_known(at) || !is_known(at.mirrored()));
    if beyond.is_empty() { Ok(()) } else { Err(Flaw::BeyondLab(beyond)) }
}

/// Refuses a file that was not measured on a lab's grid, and so not by its setup.
pub(crate) fn check_alike(own: &Grid, lab: &Grid) -> Result<(), Flaw> {
    let sizes = own.len().min(lab.len()) as f64 / own.len().max(lab.len()) as f64;
    let shares = [(own, lab), (lab, own)].map(|(a, b)| share_near(&a.directions(), b, SCATTER_DEG));
    match sizes.min(shares[0]).min(shares[1]) >= LEAST_ALIKE {
        true => Ok(()),
        false => Err(Flaw::ForeignGrid { own: own.len(), labs: lab.len() }),
    }
}
