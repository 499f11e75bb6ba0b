//! Lines or bars over two numeric axes.

use super::axis::{Axis, ROOM_BELOW, Scale, cell_edges};
use super::canvas::{Align, Canvas, Dashes, Drawn, Point, Text};
use super::colour::{ACCENT, MUTED, SERIES, WASH};
use super::{Chart, LINE_HEIGHT, RIGHT_MARGIN, WIDTH};

/// The most lines that a reader can follow in one plot.
const MAX_LINES: usize = 10;

const LEFT: f64 = 52.0;
const RIGHT: f64 = WIDTH - RIGHT_MARGIN;
const TOP: f64 = 8.0;
const KEY_LENGTH: f64 = 26.0;
/// Lines of one colour, or of colours that are alike in grey, differ in their dashes.
const DASHES: [Dashes; 4] = [None, Some((7.0, 2.5)), Some((2.0, 2.0)), Some((13.0, 5.0))];

pub struct Plot {
    pub x: Axis,
    pub y: Axis,
    pub marks: Marks,
    /// The part of the x axis that counts. The rest is shaded.
    pub focus: Option<[f64; 2]>,
}

/// Points are `(x, y)`, with x rising.
pub enum Marks {
    /// Named lines, with a legend.
    Lines(Vec<(String, Vec<Point>)>),
    /// Named lines, drawn thick at the points whose indices are listed for each.
    Stressed(Vec<(String, Vec<Point>)>, Vec<Vec<usize>>),
    /// Bars that rise from zero.
    Bars(Vec<Point>),
    /// Dots, in any order.
    Points(Vec<Point>),
}

impl Plot {
    /// Named lines, in as many plots on equal axes as keep them distinct.
    pub fn panels(
        x: &Axis,
        y_label: &'static str,
        lines: &[(String, Vec<(f64, f64)>)],
    ) -> Vec<Self> {
        let y = Axis::over(y_label, lines.iter().flat_map(|line| &line.1).map(|at| at.1)).rounded();
        let each = lines.len().div_ceil(lines.len().div_ceil(MAX_LINES).max(1)).max(1);
        let marks = lines.chunks(each).map(|lines| Marks::Lines(lines.to_vec()));
        marks.map(|marks| Self { x: x.clone(), y: y.clone(), marks, focus: None }).collect()
    }

    fn bottom(&self) -> f64 {
        match self.marks {
            Marks::Lines(_) | Marks::Stressed(..) | Marks::Points(_) => 220.0,
            Marks::Bars(_) => 150.0,
        }
    }
}

impl Chart for Plot {
    fn size(&self) -> (f64, f64) {
        let legend_rows = match &self.marks {
            Marks::Lines(lines) | Marks::Stressed(lines, _) => {
                lines.len().div_ceil(legend_columns(lines))
            }
            Marks::Bars(_) | Marks::Points(_) => 0,
        };
        (WIDTH, self.bottom() + ROOM_BELOW + LINE_HEIGHT * legend_rows as f64 + 4.0)
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let bottom = self.bottom();
        let (x, y) = (self.x.between(LEFT, RIGHT), self.y.between(bottom, TOP));
        if let Some([low, high]) = self.focus {
            canvas.rectangle([(LEFT, TOP), (x.at(low), bottom)], WASH)?;
            canvas.rectangle([(x.at(high), TOP), (RIGHT, bottom)], WASH)?;
        }
        y.draw_beside(canvas, LEFT, RIGHT)?;
        match &self.marks {
            Marks::Lines(lines) => draw_lines(canvas, lines, (&x, &y), (bottom + ROOM_BELOW, 1.6))?,
            Marks::Stressed(lines, stressed) => {
                canvas.line(&[(LEFT, y.at(0.0)), (RIGHT, y.at(0.0))], MUTED, 1.0, None)?;
                draw_lines(canvas, lines, (&x, &y), (bottom + ROOM_BELOW, 0.9))?;
                for (((_, points), indices), colour) in lines.iter().zip(stressed).zip(SERIES) {
                    for run in indices.chunk_by(|a, b| a.abs_diff(*b) == 1) {
                        let points = run.iter().filter_map(|&index| points.get(index));
                        match &points.map(|p| (x.at(p.0), y.at(p.1))).collect::<Vec<_>>()[..] {
                            [only] => canvas.dot(*only, 2.2, colour)?,
                            stretch => canvas.line(stretch, colour, 3.2, None)?,
                        }
                    }
                }
            }
            Marks::Points(points) => {
                let radius = (60.0 / (points.len() as f64).sqrt()).clamp(0.6, 3.0);
                for point in points {
                    canvas.dot((x.at(point.0), y.at(point.1)), radius, ACCENT)?;
                }
            }
            Marks::Bars(bars) => {
                let edges = cell_edges(&bars.iter().map(|bar| bar.0).collect::<Vec<_>>());
                for (edges, &(_, value)) in edges.windows(2).zip(bars) {
                    let corners = [(x.at(edges[0]), y.at(value)), (x.at(edges[1]), y.at(0.0))];
                    canvas.rectangle(corners, ACCENT)?;
                }
            }
        }
        x.draw_below(canvas, bottom)
    }
}

fn legend_columns(lines: &[(String, Vec<Point>)]) -> usize {
    let entry = KEY_LENGTH + 14.0 + Text::PLAIN.widest(lines.iter().map(|(name, _)| name));
    (((WIDTH - LEFT) / entry) as usize).max(1)
}

fn draw_lines(
    canvas: &Canvas,
    lines: &[(String, Vec<Point>)],
    (x, y): (&Scale, &Scale),
    (legend_top, width): (f64, f64),
) -> Drawn {
    let columns = legend_columns(lines);
    for (index, (name, points)) in lines.iter().enumerate() {
        let colour = SERIES[index % SERIES.len()];
        let dashes = DASHES[index / 3 % DASHES.len()];
        let points: Vec<_> = points.iter().map(|point| (x.at(point.0), y.at(point.1))).collect();
        canvas.line(&points, colour, width, dashes)?;

        let left = LEFT + (WIDTH - LEFT) * (index % columns) as f64 / columns as f64;
        let middle = legend_top + LINE_HEIGHT * ((index / columns) as f64 + 0.6);
        canvas.line(&[(left, middle), (left + KEY_LENGTH, middle)], colour, 2.2, dashes)?;
        canvas.text(name, (left + KEY_LENGTH + 6.0, middle), Align::Start, &Text::PLAIN)?;
    }
    Ok(())
}
