//! A matrix as shades, with named rows and a key.

use std::collections::BTreeMap;

use plotters::style::{Color, RGBAColor};

use super::axis::{Axis, ROOM_BELOW, cell_edges};
use super::canvas::{Align, Canvas, Drawn, Text};
use super::colour::{COOL, INK, PAPER, RULE, WARM};
use super::{Chart, LINE_HEIGHT, RIGHT_MARGIN, WIDTH};
use crate::text::number;

const TOP: f64 = 4.0;
const MIN_CELL: f64 = 17.0;
const MIN_AXIS_LENGTH: f64 = 280.0;
const KEY_HEIGHT: f64 = 10.0;
pub(super) const KEY_ROOM: f64 = KEY_HEIGHT + ROOM_BELOW;
pub(super) const KEY_WIDTH: f64 = 200.0;
/// Shades on each side of zero. Neighbours of one shade are drawn as one box, to keep files small.
const SHADES: f64 = 32.0;
/// The opacities of [`Ramp::Marked`]. The faintest marked cell is darker than any other cell.
const MARKED_OPACITIES: [f64; 5] = [0.32, 0.48, 0.65, 0.82, 1.0];
const FADED_OPACITIES: [f64; 5] = [0.0, 0.07, 0.07, 0.13, 0.13];

pub struct HeatMap {
    pub row_label: &'static str,
    pub rows: Rows,
    pub columns: Columns,
    /// As `[row][column]`. NaN leaves a cell blank.
    pub values: Vec<Vec<f64>>,
    /// What the values are, with their unit.
    pub value_label: &'static str,
    pub ramp: Ramp,
}

pub enum Rows {
    /// Things that each need their name, such as labs.
    Named(Vec<String>),
    /// Steps along a scale, such as azimuths. Where they are many, only some are named.
    Steps(Vec<String>),
}

impl Rows {
    fn names(&self) -> &[String] {
        let (Self::Named(names) | Self::Steps(names)) = self;
        names
    }
}

pub enum Columns {
    /// A label and the columns' names. Each cell also shows its value, rounded.
    Named(&'static str, Vec<String>),
    /// An axis, and the columns' places on it.
    Along(Axis, Vec<f64>),
}

/// A ramp, and the size of value at which it saturates.
pub enum Ramp {
    /// From nothing at zero to blue.
    Sequential(f64),
    /// Blue below zero and orange above.
    Diverging(f64),
    /// From blue at the first value to nothing at the second.
    Fading(f64, f64),
    /// Diverging in few shades, and faded except in the columns listed for each row.
    Marked(f64, Vec<Vec<usize>>),
}

impl Ramp {
    pub(super) fn shade(&self, value: f64) -> RGBAColor {
        let (colour, strength) = match *self {
            _ if value.is_nan() => (COOL, 0.0),
            Self::Marked(limit, _) => return stepped(value, limit, MARKED_OPACITIES),
            Self::Fading(full, none) => (COOL, (none - value) / (none - full)),
            Self::Diverging(limit) if value > 0.0 => (WARM, value / limit),
            Self::Diverging(limit) | Self::Sequential(limit) => (COOL, value.abs() / limit),
        };
        colour.mix((strength.clamp(0.0, 1.0) * SHADES).round() / SHADES)
    }

    fn draw_row(&self, canvas: &Canvas, values: &[f64], edges: &[f64], span: [f64; 2]) -> Drawn {
        let cells: Vec<_> = values.iter().zip(edges.windows(2)).collect();
        for run in cells.chunk_by(|a, b| self.shade(*a.0) == self.shade(*b.0)) {
            let ((&value, first), (_, last)) = (run[0], run[run.len() - 1]);
            canvas.rectangle([(first[0], span[0]), (last[1], span[1])], self.shade(value))?;
        }
        Ok(())
    }

    /// Its key, of [`KEY_WIDTH`] by [`KEY_ROOM`], from a top left corner.
    pub(super) fn draw_key(
        &self,
        canvas: &Canvas,
        label: &'static str,
        (left, top): (f64, f64),
    ) -> Drawn {
        let axis = Axis::over(label, self.ends());
        let (x, [low, high]) = (axis.between(left, left + KEY_WIDTH), axis.ends());
        let values: Vec<_> =
            (0..=64).map(|step| low + (high - low) * f64::from(step) / 64.0).collect();
        let edges: Vec<_> = cell_edges(&values).into_iter().map(|edge| x.at(edge)).collect();
        self.draw_row(canvas, &values, &edges, [top, top + KEY_HEIGHT])?;
        x.draw_below(canvas, top + KEY_HEIGHT)
    }

    fn ends(&self) -> [f64; 2] {
        match *self {
            Self::Sequential(limit) => [0.0, limit],
            Self::Fading(full, none) => [full, none],
            Self::Diverging(limit) | Self::Marked(limit, _) => [-limit, limit],
        }
    }
}

fn stepped(value: f64, limit: f64, opacities: [f64; 5]) -> RGBAColor {
    let step = (value.abs() / limit * opacities.len() as f64) as usize;
    if value > 0.0 { WARM } else { COOL }.mix(opacities[step.min(opacities.len() - 1)])
}

/// A round limit for a ramp of differences. A roll-off at the edge of the band can be tens of dB
/// deep and would wash out all else, so the largest twentieth of the values saturate.
pub fn limit_db(differences_db: impl IntoIterator<Item = f64>) -> f64 {
    let mut sizes_db: Vec<f64> = differences_db.into_iter().map(f64::abs).collect();
    sizes_db.sort_by(f64::total_cmp);
    sizes_db.get(sizes_db.len() * 95 / 100).map_or(0.0, |db| db.ceil()).max(3.0)
}

struct Layout {
    left: f64,
    right: f64,
    row_height: f64,
    bottom: f64,
    key_top: f64,
}

impl HeatMap {
    fn layout(&self) -> Layout {
        let left = LINE_HEIGHT + Text::PLAIN.widest(self.rows.names()) + 8.0;
        let (room, rows) = (WIDTH - RIGHT_MARGIN - left, self.rows.names().len() as f64);
        let (width, row_height, room_below) = match &self.columns {
            Columns::Named(_, names) => {
                let cell = (room / names.len() as f64).clamp(MIN_CELL, 64.0);
                (cell * names.len() as f64, cell, Text::PLAIN.widest(names) + LINE_HEIGHT + 10.0)
            }
            Columns::Along(..) => {
                let least = if matches!(self.rows, Rows::Steps(_)) { 0.0 } else { MIN_CELL };
                (room.max(MIN_AXIS_LENGTH), self.row_height(rows, least), ROOM_BELOW)
            }
        };
        let bottom = TOP + row_height * rows;
        Layout { left, right: left + width, row_height, bottom, key_top: bottom + room_below + 8.0 }
    }

    fn row_height(&self, rows: f64, least: f64) -> f64 {
        let height = (210.0 / rows).clamp(least, 48.0);
        // Strips of a fractional height would leave seams.
        if matches!(self.ramp, Ramp::Marked(..)) { height.round().max(1.0) } else { height }
    }

    /// Draws all cells as one path for each shade, as a page holds many such maps.
    fn draw_marked(
        &self,
        canvas: &Canvas,
        (limit, marked): (f64, &[Vec<usize>]),
        edges: &[f64],
        height: f64,
    ) {
        let mut by_shade = BTreeMap::new();
        for (row, (values, marked)) in self.values.iter().zip(marked).enumerate() {
            let y = TOP + height * (row as f64 + 0.5);
            let cell = |(column, (&value, edges))| {
                let opacities =
                    if marked.contains(&column) { MARKED_OPACITIES } else { FADED_OPACITIES };
                (stepped(value, limit, opacities), edges)
            };
            let cells: Vec<(_, &[f64])> =
                values.iter().zip(edges.windows(2)).enumerate().map(cell).collect();
            for run in cells.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0.alpha() > 0.0) {
                let ((shade, first), (_, last)) = (run[0], run[run.len() - 1]);
                let key = (shade.rgb(), shade.alpha().to_bits());
                by_shade.entry(key).or_insert((shade, Vec::new())).1.push(((first[0], y), last[1]));
            }
        }
        by_shade.values().for_each(|(shade, strips)| canvas.strips(strips, height, *shade));
    }

    /// Draws the columns' labels, and returns the pixels of their edges.
    fn draw_columns(&self, canvas: &Canvas, layout: &Layout) -> Drawn<Vec<f64>> {
        let &Layout { left, right, row_height: cell, bottom, key_top } = layout;
        match &self.columns {
            Columns::Named(label, names) => {
                for (column, name) in names.iter().enumerate() {
                    let x = left + cell * (column as f64 + 0.5);
                    canvas.text(name, (x, bottom + 6.0), Align::End, &Text::UPWARD)?;
                }
                let at = (left.midpoint(right), key_top - LINE_HEIGHT);
                canvas.text(label, at, Align::Middle, &Text::PLAIN)?;
                Ok((0..=names.len()).map(|column| left + cell * column as f64).collect())
            }
            Columns::Along(axis, centres) => {
                let x = axis.between(left, right);
                x.draw_below(canvas, bottom)?;
                Ok(cell_edges(centres).into_iter().map(|edge| x.at(edge)).collect())
            }
        }
    }

    fn draw_numbers(&self, canvas: &Canvas, values: &[f64], edges: &[f64], y: f64) -> Drawn {
        for (&value, edges) in values.iter().zip(edges.windows(2)) {
            if value.abs() >= 0.5 {
                let colour = if self.ramp.shade(value).alpha() > 0.62 { PAPER } else { INK };
                let size = (0.55 * (edges[1] - edges[0])).min(Text::PLAIN.size);
                let style = Text { colour, size, ..Text::PLAIN };
                let at = (edges[0].midpoint(edges[1]), y);
                canvas.text(&number(value, 0), at, Align::Middle, &style)?;
            }
        }
        Ok(())
    }

    fn draw_key(&self, canvas: &Canvas, layout: &Layout) -> Drawn {
        let middle = layout.left.midpoint(layout.right).max(KEY_WIDTH / 2.0 + RIGHT_MARGIN);
        let left = middle.min(self.size().0 - RIGHT_MARGIN - KEY_WIDTH / 2.0) - KEY_WIDTH / 2.0;
        self.ramp.draw_key(canvas, self.value_label, (left, layout.key_top))
    }
}

impl Chart for HeatMap {
    fn size(&self) -> (f64, f64) {
        let layout = self.layout();
        (WIDTH.max(layout.right + RIGHT_MARGIN), layout.key_top + KEY_ROOM)
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let layout = self.layout();
        let Layout { left, right, row_height, bottom, .. } = layout;
        let frame = [(left, bottom), (left, TOP), (right, TOP), (right, bottom), (left, bottom)];
        canvas.line(&frame, RULE, 1.0, None)?;
        canvas.text(self.row_label, (9.0, TOP.midpoint(bottom)), Align::Middle, &Text::UPWARD)?;
        let edges = self.draw_columns(canvas, &layout)?;
        let named_every = (MIN_CELL / row_height - 1e-9).ceil().max(1.0) as usize;
        for (row, (name, values)) in self.rows.names().iter().zip(&self.values).enumerate() {
            let top = TOP + row_height * row as f64;
            let middle = top + row_height / 2.0;
            if row % named_every == 0 {
                canvas.text(name, (left - 6.0, middle), Align::End, &Text::PLAIN)?;
            }
            if !matches!(self.ramp, Ramp::Marked(..)) {
                self.ramp.draw_row(canvas, values, &edges, [top, top + row_height])?;
            }
            if matches!(self.columns, Columns::Named(..)) {
                self.draw_numbers(canvas, values, &edges, middle)?;
            }
        }
        if let Ramp::Marked(limit, marked) = &self.ramp {
            self.draw_marked(canvas, (*limit, marked), &edges, row_height);
        }
        self.draw_key(canvas, &layout)
    }
}
