//! From world coordinates to where each source stands as the listener sees it.

use std::f64::consts::FRAC_PI_2;

use rust_hdf5::H5File;

use super::hdf::Stored;
use super::{elevations, origin};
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

    /// A row's two angles; `None` if it is Cartesian or not finite.
    fn angles_deg(&self, row: [f64; 3]) -> Option<[f64; 2]> {
        let angles = match self.system {
            System::Cartesian => return None,
            System::Degrees => [row[0], row[1]],
            System::Radians => [row[0], row[1]].map(f64::to_degrees),
        };
        row.iter().all(|part| part.is_finite()).then_some(angles)
    }

    fn all_angles_deg(&self) -> Vec<[f64; 2]> {
        self.rows.iter().filter_map(|&row| self.angles_deg(row)).collect()
    }

    fn turn_colatitudes_into_elevations(&mut self) {
        let horizon = if self.system == System::Radians { FRAC_PI_2 } else { 90.0 };
        self.rows.iter_mut().for_each(|row| row[1] = horizon - row[1]);
    }

    fn row(&self, measurement: usize) -> [f64; 3] {
        self.rows[measurement % self.rows.len()]
    }

    /// Angles give a direction even at a radius of zero, which some files state.
    fn position(&self, measurement: usize) -> Option<Position> {
        let row = self.row(measurement);
        if self.system == System::Cartesian {
            return position_of(row);
        }
        let [azimuth, elevation] = self.angles_deg(row)?;
        Some(Position { direction: Direction::from_degrees(azimuth, elevation), radius_m: row[2] })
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

    /// The centre of the head, if it is off the origin and the same in every measurement.
    fn fixed_offset(&self) -> Option<[f64; 3]> {
        let (rows, centre) = (&self.position.as_ref()?.rows, self.centre(0)?);
        (centre != ORIGIN && rows.iter().all(|row| *row == rows[0])).then_some(centre)
    }

    /// Beside sources in colatitudes, a view straight up is one along the horizon.
    fn level_view(&mut self) {
        let is_up = |view: &&mut Coordinates| {
            let angles = view.all_angles_deg();
            !angles.is_empty() && angles.iter().all(|[_, second]| *second > 45.0)
        };
        if let Some(view) = self.view.as_mut().filter(is_up) {
            view.turn_colatitudes_into_elevations();
        }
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

/// The source of each measurement, relative to the listener's position, view and up. There are
/// none if their angles could be read in two ways.
pub(crate) fn sources(
    file: &H5File,
    measurements: usize,
    findings: &mut Vec<Finding>,
) -> Result<Vec<Option<Position>>, Problem> {
    let stated = Stored::require(file, "SourcePosition")?;
    let mut stated = Coordinates::read(&stated, measurements, System::Degrees)?;
    let mut listener = Listener::read(file, measurements)?;
    if let Some(finding) = elevations::finding(&stated.all_angles_deg()) {
        findings.push(finding.clone());
        if finding.is_fatal() {
            return Ok(Vec::new());
        }
        stated.turn_colatitudes_into_elevations();
        listener.level_view();
    }
    if let Some(centre) = listener.fixed_offset() {
        let places = (0..stated.rows.len()).filter_map(|row| stated.position(row)).map(vector_of);
        if origin::are_from_the_head(&Vec::from_iter(places), centre) {
            listener.position = None;
            findings.push(Finding::SourcesFromHead);
        }
    }
    Ok(as_seen_by(&listener, &stated, measurements, findings))
}

fn as_seen_by(
    listener: &Listener,
    stated: &Coordinates,
    measurements: usize,
    findings: &mut Vec<Finding>,
) -> Vec<Option<Position>> {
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
    sources
}
