//! A value at each of some directions, on the sphere unrolled with the front in the middle.

use super::canvas::{Align, Canvas, Drawn, Text};
use super::colour::{MUTED, RULE};
use super::heat_map::{KEY_ROOM, KEY_WIDTH};
use super::{Chart, LINE_HEIGHT, Ramp, WIDTH};
use crate::Direction;

const LEFT: f64 = 52.0;
const PER_DEGREE: f64 = (WIDTH - LEFT - 28.0) / 360.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = TOP + 180.0 * PER_DEGREE;
const KEY_TOP: f64 = BOTTOM + 3.0 * LINE_HEIGHT;
const MERIDIANS: [(f64, &str, &str); 5] = [
    (180.0, "180°", "back"),
    (90.0, "90°", "left"),
    (0.0, "0°", "front"),
    (-90.0, "270°", "right"),
    (-180.0, "180°", "back"),
];

pub struct SphereMap {
    /// A direction, whether the value is the left ear's, and the value.
    pub values: Vec<(Direction, bool, f64)>,
    pub value_label: &'static str,
    pub ramp: Ramp,
}

fn place(to_the_left_deg: f64, elevation_deg: f64) -> (f64, f64) {
    (LEFT + (180.0 - to_the_left_deg) * PER_DEGREE, TOP + (90.0 - elevation_deg) * PER_DEGREE)
}

impl Chart for SphereMap {
    fn size(&self) -> (f64, f64) {
        (WIDTH, KEY_TOP + KEY_ROOM)
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        for (azimuth_deg, angle, name) in MERIDIANS {
            let (x, y) = place(azimuth_deg, -90.0);
            canvas.line(&[place(azimuth_deg, 90.0), (x, y)], RULE, 1.0, None)?;
            canvas.text(angle, (x, y + 12.0), Align::Middle, &Text::MUTED)?;
            canvas.text(name, (x, y + 10.0 + LINE_HEIGHT), Align::Middle, &Text::PLAIN)?;
        }
        for (elevation_deg, name) in
            [(90.0, "up"), (45.0, "45°"), (0.0, "0°"), (-45.0, "−45°"), (-90.0, "down")]
        {
            let (x, y) = place(180.0, elevation_deg);
            canvas.line(&[(x, y), place(-180.0, elevation_deg)], RULE, 1.0, None)?;
            canvas.text(name, (x - 11.0, y), Align::End, &Text::MUTED)?;
        }
        let side = (80.0 / (self.values.len() as f64).sqrt()).clamp(3.0, 10.0);
        for &(direction, is_left_ear, value) in &self.values {
            let (x, y) =
                place((direction.azimuth_deg() + 180.0) % 360.0 - 180.0, direction.elevation_deg());
            let (left, top, bottom) =
                (if is_left_ear { x - side } else { x }, y - side * 0.7, y + side * 0.7);
            let right = left + side;
            canvas.rectangle([(left, top), (right, bottom)], self.ramp.shade(value))?;
            canvas.line(
                &[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)],
                MUTED,
                0.4,
                None,
            )?;
        }
        self.ramp.draw_key(canvas, self.value_label, ((WIDTH - KEY_WIDTH) / 2.0, KEY_TOP))
    }
}
