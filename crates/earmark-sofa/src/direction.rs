//! Directions and positions around a listener: x to the front, y to the left, z up.

use std::f64::consts::{PI, TAU};
use std::fmt;

/// A direction from the listener, kept as a unit vector so that equal directions compare as
/// equal however their angles were written.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "Angles", into = "Angles"))]
pub struct Direction([f64; 3]);

/// The stored form of a [`Direction`].
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Angles {
    azimuth_deg: f64,
    elevation_deg: f64,
}

impl From<Angles> for Direction {
    fn from(angles: Angles) -> Self {
        Self::from_degrees(angles.azimuth_deg, angles.elevation_deg)
    }
}

impl From<Direction> for Angles {
    fn from(direction: Direction) -> Self {
        Self { azimuth_deg: direction.azimuth_deg(), elevation_deg: direction.elevation_deg() }
    }
}

/// Where a source stands, as seen by the listener.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    /// The direction from the centre of the head.
    pub direction: Direction,
    /// The distance from the centre of the head.
    pub radius_m: f64,
}

impl Direction {
    /// From the azimuth, counter-clockwise from the front, and the elevation.
    pub fn from_degrees(azimuth_deg: f64, elevation_deg: f64) -> Self {
        let (sin_azimuth, cos_azimuth) = azimuth_deg.to_radians().sin_cos();
        let (sin_elevation, cos_elevation) = elevation_deg.to_radians().sin_cos();
        Self([cos_elevation * cos_azimuth, cos_elevation * sin_azimuth, sin_elevation])
    }

    /// The direction of a vector, unless that is zero or not finite.
    pub fn of(vector: [f64; 3]) -> Option<Self> {
        let length = dot(vector, vector).sqrt();
        (length.is_finite() && length > 1e-9).then(|| Self(vector.map(|part| part / length)))
    }

    /// The unit vector: front, left, up.
    pub fn vector(self) -> [f64; 3] {
        self.0
    }

    /// The azimuth, from 0 up to but not including 360; 90 is to the left.
    pub fn azimuth_deg(self) -> f64 {
        tidy(self.0[1].atan2(self.0[0]).to_degrees().rem_euclid(360.0)) % 360.0
    }

    /// The elevation, from -90 to 90.
    pub fn elevation_deg(self) -> f64 {
        tidy(self.0[2].atan2(self.0[0].hypot(self.0[1])).to_degrees())
    }

    /// The angle out of the median plane, from -90 (right) to 90 (left).
    pub fn lateral_deg(self) -> f64 {
        tidy(self.0[1].atan2(self.0[0].hypot(self.0[2])).to_degrees())
    }

    /// The mirror image in the median plane.
    pub fn mirrored(self) -> Self {
        Self([self.0[0], -self.0[1], self.0[2]])
    }

    /// The cosine of the angle to another direction, which is cheaper than the angle.
    pub fn cosine_to(self, other: Self) -> f64 {
        dot(self.0, other.0)
    }

    /// The angle to another direction along the great circle.
    pub fn angle_deg(self, other: Self) -> f64 {
        let normal = cross(self.0, other.0);
        dot(normal, normal).sqrt().atan2(self.cosine_to(other)).to_degrees()
    }
}

impl fmt::Display for Direction {
    /// The azimuth, and the elevation after a colon if it is not zero: `30°` or `30°:-15°`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |degrees: f64| (degrees * 100.0).round() / 100.0 + 0.0;
        write!(f, "{}°", short(self.azimuth_deg()))?;
        match short(self.elevation_deg()) {
            0.0 => Ok(()),
            elevation => write!(f, ":{elevation}°"),
        }
    }
}

/// `count` directions spread evenly over the sphere, on a Fibonacci spiral.
pub fn even_directions(count: usize) -> Vec<Direction> {
    let golden_angle_deg = 180.0 * (3.0 - 5_f64.sqrt());
    let point = |n: usize| {
        let height = (2 * n + 1) as f64 / count as f64 - 1.0;
        Direction::from_degrees(golden_angle_deg * n as f64, height.asin().to_degrees())
    };
    (0..count).map(point).collect()
}

/// `count` near-even directions that hold each one's mirror image. They lie on rings round the
/// interaural axis, of which the middle one is the median plane and begins at the front.
pub fn symmetric_directions(count: usize) -> Vec<Direction> {
    let rings_a_side = ((PI * count as f64 / 4.0).sqrt() / 2.0) as usize;
    let step = PI / (2 * rings_a_side + 1) as f64;
    let on_ring = |ring: usize, points: usize| {
        let (left, radius) = (ring as f64 * step).sin_cos();
        (0..points).map(move |point| {
            let (up, front) =
                (TAU * (point as f64 + 0.5 * (ring % 2) as f64) / points as f64).sin_cos();
            Direction([radius * front, left, radius * up])
        })
    };
    // The sphere's area beyond a lateral angle falls with that angle's sine.
    let beyond = |ring: usize| {
        ((1.0 - ((ring as f64 - 0.5) * step).sin()) * count as f64 / 2.0).round() as usize
    };
    let left = (1..=rings_a_side).flat_map(|ring| on_ring(ring, beyond(ring) - beyond(ring + 1)));
    let mut directions =
        Vec::from_iter(left.flat_map(|direction| [direction, direction.mirrored()]));
    directions.extend(on_ring(0, count - directions.len()));
    directions
}

/// Drops the round-off of the trip through a vector, so that 30° comes back as 30°.
fn tidy(degrees: f64) -> f64 {
    (degrees * 1e9).round() / 1e9 + 0.0
}

pub(crate) fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_angles_come_back_exactly() {
        for azimuth in (-180..360).step_by(5) {
            let direction = Direction::from_degrees(f64::from(azimuth), -30.0);
            assert_eq!(direction.azimuth_deg(), f64::from(azimuth).rem_euclid(360.0));
            assert_eq!(direction.elevation_deg(), -30.0);
        }
    }

    #[test]
    fn a_symmetric_grid_has_as_many_directions_as_asked_for_and_none_close_together() {
        for count in [1, 2, 7, 19, 100, 401] {
            let grid = crate::Grid::of(&symmetric_directions(count));
            let (directions, spacing_deg) = (grid.directions(), (41_253.0 / count as f64).sqrt());
            assert_eq!(grid.len(), count);
            for (index, own) in directions.iter().enumerate() {
                assert!(grid.nearest(own.mirrored(), 1e-6).is_some());
                assert!(
                    directions[..index]
                        .iter()
                        .all(|other| own.angle_deg(*other) > 0.6 * spacing_deg)
                );
            }
        }
    }

    #[test]
    fn left_mirrors_to_right() {
        let left = Direction::from_degrees(90.0, 0.0);
        assert_eq!((left.lateral_deg(), left.mirrored().azimuth_deg()), (90.0, 270.0));
        assert!((left.angle_deg(left.mirrored()) - 180.0).abs() < 1e-9);
    }

    #[test]
    fn a_vector_without_length_has_no_direction() {
        assert_eq!(Direction::of([0.0; 3]), None);
        assert_eq!(Direction::of([f64::NAN, 1.0, 0.0]), None);
    }
}
