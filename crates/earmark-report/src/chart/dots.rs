//! Named rows of accuracies, each a dot on its confidence interval.

use super::axis::{Axis, ROOM_BELOW};
use super::canvas::{Align, Canvas, Drawn, Text};
use super::colour::{MUTED, RULE, SERIES};
use super::{Chart, LINE_HEIGHT, RIGHT_MARGIN, WIDTH};
use crate::Estimate;
use crate::text::shorten;

const TOP: f64 = 20.0;
const ROW_GAP: f64 = 12.0;
const SERIES_HEIGHT: f64 = 14.0;
const LABEL_COLUMNS: usize = 26;
/// The room on the right for the values in figures.
const VALUE_WIDTH: f64 = 38.0;

pub struct Dots {
    /// Each row's label, and its score in each series.
    pub rows: Vec<(String, Vec<Estimate>)>,
    /// The names of the scores in a row, if it has several.
    pub series: &'static [&'static str],
    /// The accuracy of guessing, from 0 to 1.
    pub chance: f64,
}

impl Dots {
    /// One score in each row.
    pub fn single(rows: impl IntoIterator<Item = (String, Estimate)>, chance: f64) -> Self {
        let rows = rows.into_iter().map(|(label, score)| (label, vec![score])).collect();
        Self { rows, series: &[], chance }
    }

    fn row_height(&self) -> f64 {
        ROW_GAP + SERIES_HEIGHT * self.series.len().max(1) as f64
    }

    fn bottom(&self) -> f64 {
        TOP + self.row_height() * self.rows.len() as f64
    }
}

impl Chart for Dots {
    fn size(&self) -> (f64, f64) {
        (WIDTH, self.bottom() + ROOM_BELOW + LINE_HEIGHT * self.series.len() as f64)
    }

    fn draw(&self, canvas: &Canvas) -> Drawn {
        let labels: Vec<_> = self.rows.iter().map(|row| shorten(&row.0, LABEL_COLUMNS)).collect();
        let (left, right) =
            (Text::PLAIN.widest(&labels) + 12.0, WIDTH - RIGHT_MARGIN - VALUE_WIDTH);
        let axis = Axis::over("Test accuracy (%)", [0.0, 100.0]);
        let x = axis.between(left, right);

        let at = x.at(100.0 * self.chance);
        canvas.line(&[(at, TOP - 3.0), (at, self.bottom())], MUTED, 1.0, Some((4.0, 3.0)))?;
        canvas.text("chance", (at, TOP - 12.0), Align::Middle, &Text::MUTED)?;

        for (row, ((_, scores), label)) in self.rows.iter().zip(&labels).enumerate() {
            let top = TOP + self.row_height() * row as f64;
            let middle = top + self.row_height() / 2.0;
            canvas.text(label, (2.0, middle), Align::Start, &Text::PLAIN)?;
            canvas.line(&[(left, middle), (right, middle)], RULE, 1.0, None)?;
            for (index, (score, colour)) in scores.iter().zip(SERIES).enumerate() {
                let y = top + ROW_GAP / 2.0 + SERIES_HEIGHT * (index as f64 + 0.5);
                canvas.line(
                    &score.interval.map(|end| (x.at(100.0 * end), y)),
                    colour,
                    2.0,
                    None,
                )?;
                canvas.dot((x.at(100.0 * score.accuracy), y), 4.2, colour)?;
                let value = format!("{:.1}", 100.0 * score.accuracy);
                canvas.text(&value, (right + VALUE_WIDTH + 6.0, y), Align::End, &Text::PLAIN)?;
            }
        }
        for (index, (name, colour)) in self.series.iter().zip(SERIES).enumerate() {
            let y = self.bottom() + ROOM_BELOW + LINE_HEIGHT * (index as f64 + 0.5);
            canvas.dot((left + 4.0, y), 4.2, colour)?;
            canvas.text(name, (left + 14.0, y), Align::Start, &Text::PLAIN)?;
        }
        x.draw_below(canvas, self.bottom())
    }
}
