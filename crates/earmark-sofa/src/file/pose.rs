//! From world coordinates to where each source stands as the listener sees it.

use rust_hdf5::H5File;

use super::hdf::Stored;
use crate::direction::{cross, dot};
use crate::{Direction, Finding, Position, Problem};

const ORIGIN: [f64; 3] = [0.0; 3];
const FRONT: [f64; 3] = [1.0, 0.0, 0.0];
const UP: [f64; 3] = [0.0, 0.0, 1.0];

#[derive(Clone, Copy, PartialEq)]
enum System {
    Cartesian,
    Degrees,
    Radians,
}

/// A variable of shape I×C or M×C.
struct Coordinates {
    rows: Vec<[f64; 3]>,
    system: System,
}

impl Coordinates {
    fn read(variable: &Stored, measurements: usize, default: System) -> Result<Self, Problem> {
        if variable.shape.last() != Some(&3) || ![3, 3 * measurements].contains(&variable.len()) {
            return Err(variable.misshapen(format!("1×3 or {measurements}×3")));
        }
        let (kind, units) = (variable.describing("Type"), variable.describing("Units"));
        let system = match () {
            () if kind.contains("cartesian") => System::Cartesian,
            () if units.starts_with("rad") => System::Radians,
            () if kind.contains("spherical") || units.starts_with("deg") => System::Degrees,
            () if units.starts_with("met") => System::Cartesian,
            () => default,
        };
        Ok(Self { rows: variable.values()?.as_chunks().0.to_vec(), system })
    }

    fn row(&self, measurement: usize) -> [f64; 3] {
        self.rows[measurement % self.rows.len()]
    }

    /// Angles give a direction even at a radius of zero, which some files state.
    fn position(&self, measurement: usize) -> Option<Position> {
        let row = self.row(measurement);
        let [azimuth, elevation, _] = match self.system {
            System::Cartesian => return position_of(row),
            System::Degrees => row,
            System::Radians => row.map(f64::to_degrees),
        };
        let direction = Direction::from_degrees(azimuth, elevation);
        row.iter().all(|part| part.is_finite()).then_some(Position { direction, radius_m: row[2] })
    }
}

fn position_of(vector: [f64; 3]) -> Option<Position> {
    Some(Position { direction: Direction::of(vector)?, radius_m: dot(vector, vector).sqrt() })
}

fn vector_of(position: Position) -> [f64; 3] {
    position.direction.vector().map(|part| part * position.radius_m)
}

struct Listener {
    position: Option<Coordinates>,
    view: Option<Coordinates>,
    up: Option<Coordinates>,
}

impl Listener {
    fn read(file: &H5File, measurements: usize) -> Result<Self, Problem> {
        let read = |name, default| {
            let variable = Stored::find(file, name)?;
            variable.map(|found| Coordinates::read(&found, measurements, default)).transpose()
        };
        let view = read("ListenerView", System::Cartesian)?;
        let up = read("ListenerUp", view.as_ref().map_or(System::Cartesian, |view| view.system))?;
        Ok(Self { position: read("ListenerPosition", System::Cartesian)?, view, up })
    }

    /// The centre of the head; `None` if the stated one is not usable.
    fn centre(&self, measurement: usize) -> Option<[f64; 3]> {
        let Some(stated) = &self.position else { return Some(ORIGIN) };
        let is_finite = stated.row(measurement).iter().all(|part| part.is_finite());
        is_finite.then(|| stated.position(measurement).map_or(ORIGIN, vector_of))
    }

    fn front(&self, measurement: usize) -> Option<[f64; 3]> {
        let Some(stated) = &self.view else { return Some(FRONT) };
        Some(stated.position(measurement)?.direction.vector())
    }

    fn left(&self, measurement: usize, front: [f64; 3]) -> Option<[f64; 3]> {
        let up = match &self.up {
            // Files with a spherical view often leave the up at its Cartesian default.
            Some(up) if up.row(measurement) != UP => up.position(measurement)?.direction.vector(),
            _ => UP,
        };
        left_of(front, up)
    }
}

fn left_of(front: [f64; 3], up: [f64; 3]) -> Option<[f64; 3]> {
    Direction::of(cross(up, front)).map(Direction::vector)
}

/// The source of each measurement, relative to the listener's position, view and up.
pub(crate) fn sources(
    file: &H5File,
    measurements: usize,
    findings: &mut Vec<Finding>,
) -> Result<Vec<Option<Position>>, Problem> {
    let stated = Stored::require(file, "SourcePosition")?;
    let stated = Coordinates::read(&stated, measurements, System::Degrees)?;
    let listener = Listener::read(file, measurements)?;
    let (mut took_default, mut has_moved) = (false, false);
    let mut or_default = |found: Option<[f64; 3]>, default| {
        took_default |= found.is_none();
        found.unwrap_or(default)
    };
    let plain_left = cross(UP, FRONT);
    let relative = |measurement| {
        let centre = or_default(listener.centre(measurement), ORIGIN);
        let front = or_default(listener.front(measurement), FRONT);
        let upright_left = left_of(front, UP).unwrap_or(plain_left);
        let left = or_default(listener.left(measurement, front), upright_left);
        let source = stated.position(measurement)?;
        let is_turned = dot(front, FRONT).min(dot(left, plain_left)) < 1.0 - 1e-12;
        if centre == ORIGIN && !is_turned {
            return Some(source);
        }
        has_moved = true;
        let world = vector_of(source);
        let offset = std::array::from_fn(|axis| world[axis] - centre[axis]);
        position_of([front, left, cross(front, left)].map(|axis| dot(axis, offset)))
    };
    let sources: Vec<_> = (0..measurements).map(relative).collect();
    let missing = sources.iter().filter(|source| source.is_none()).count();
    findings.extend(took_default.then_some(Finding::DefaultPose));
    findings.extend(has_moved.then_some(Finding::ListenerMoved));
    findings.extend((missing > 0).then_some(Finding::MissingPositions(missing)));
    Ok(sources)
}
