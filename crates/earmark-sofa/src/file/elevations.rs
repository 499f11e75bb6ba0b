//! What the second angle of spherical positions is, judged by the range that the angles span.

use crate::Finding;

/// Tracked angles stray this far from the nominal ones.
const SLACK_DEG: f64 = 5.0;
/// An arc may overshoot the zenith a little, but grids that go below the horizon go further.
const LEAST_GREATEST_COLATITUDE_DEG: f64 = 115.0;

/// From each source's two finite angles: `None` if the second is an elevation, be it on over the top
/// or from 270° to 360°. Otherwise that it is a colatitude, or what else it may be.
pub(crate) fn finding(angles_deg: &[[f64; 2]]) -> Option<Finding> {
    let seconds = || angles_deg.iter().map(|[_, second]| *second);
    let lowest = seconds().fold(f64::INFINITY, f64::min);
    let highest = seconds().fold(f64::NEG_INFINITY, f64::max);
    let is_at_zenith = |second: f64| (second - 90.0).abs() <= SLACK_DEG;
    if seconds().all(is_at_zenith) && go_round(angles_deg.iter()) {
        // As colatitudes, these are the horizontal plane.
        return Some(Finding::PerhapsColatitude);
    }
    let over_the_top =
        || angles_deg.iter().filter(|[_, second]| signed(*second).abs() > 90.0 + SLACK_DEG);
    if over_the_top().count() == 0 {
        return None;
    }
    if lowest < -SLACK_DEG || highest > 180.0 + SLACK_DEG {
        let firsts = || angles_deg.iter().map(|[first, _]| signed(*first));
        let may_be_lateral = firsts().all(|first| first.abs() <= 90.0)
            && firsts().any(|first| first > SLACK_DEG)
            && firsts().any(|first| first < -SLACK_DEG);
        return may_be_lateral.then_some(Finding::PerhapsInterauralPolar);
    }
    // An arc over the top needs only half a turn; a whole one would measure everything twice.
    // And rigs leave their gap below, so a gap at 0° hints at angles from the nadir.
    let is_colatitude = go_round(over_the_top())
        && highest >= LEAST_GREATEST_COLATITUDE_DEG
        && lowest <= 180.0 - highest + SLACK_DEG;
    Some(if is_colatitude { Finding::Colatitude } else { Finding::PerhapsColatitude })
}

/// The same angle, from -180 to 180.
fn signed(angle_deg: f64) -> f64 {
    (angle_deg + 180.0).rem_euclid(360.0) - 180.0
}

/// Whether no half of the circle holds all the azimuths.
fn go_round<'a>(angles_deg: impl Iterator<Item = &'a [f64; 2]>) -> bool {
    let mut azimuths = Vec::from_iter(angles_deg.map(|[azimuth, _]| signed(*azimuth)));
    azimuths.sort_by(f64::total_cmp);
    let Some(&first) = azimuths.first() else { return false };
    azimuths.push(first + 360.0);
    azimuths.windows(2).all(|pair| pair[1] - pair[0] < 180.0 - 2.0 * SLACK_DEG)
}
