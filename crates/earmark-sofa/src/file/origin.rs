//! Whether sources are given in the room, as the standard has it, or from the listener's head.

use crate::direction::dot;

/// Ears are at least this high above a floor. A smaller offset is a head off the centre of a rig.
const LEAST_EAR_HEIGHT_M: f64 = 0.75;
/// Radii within this ratio are surely one, and radii beyond the next surely two.
const SAME_RADIUS: f64 = 1.04;
const OTHER_RADIUS: f64 = 1.1;
/// Fewer sources than this may share a radius by chance.
const LEAST_SOURCES_ON_A_RADIUS: usize = 3;
const FLOOR_M: f64 = 0.01;

/// Whether `sources` stand around the origin, and make no sense around a listener at `centre`.
pub(crate) fn are_from_the_head(sources: &[[f64; 3]], centre: [f64; 3]) -> bool {
    let stated = Vec::from_iter(sources.iter().map(|&source| distance(source, [0.0; 3])));
    let moved = Vec::from_iter(sources.iter().map(|&source| distance(source, centre)));
    let is_raised = centre[2] >= LEAST_EAR_HEIGHT_M;
    let is_outside = stated.iter().all(|&radius| radius < distance(centre, [0.0; 3]));
    // Seen from afar, any small rig around the listener has one radius.
    let reaches_origin = stated.iter().zip(&moved).any(|(stated, moved)| stated < moved);
    if !((is_raised || is_outside) && reaches_origin) {
        return false;
    }
    // A ring keeps one radius either way, but nobody lays it on the floor.
    let is_on_floor = is_raised && sources.iter().all(|source| source[2].abs() < FLOOR_M);
    let radii = count_radii(stated, SAME_RADIUS);
    sources.len() >= LEAST_SOURCES_ON_A_RADIUS * radii
        && (is_on_floor || count_radii(moved, OTHER_RADIUS) > radii)
}

fn distance(from: [f64; 3], to: [f64; 3]) -> f64 {
    let offset = std::array::from_fn(|axis| to[axis] - from[axis]);
    dot(offset, offset).sqrt()
}

/// How many shells, each `ratio` times as wide outside as inside, hold all the radii.
fn count_radii(mut radii: Vec<f64>, ratio: f64) -> usize {
    radii.sort_by(f64::total_cmp);
    radii.dedup_by(|next, inner| *next <= *inner * ratio);
    radii.len()
}
