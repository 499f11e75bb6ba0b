//! An axis with round ticks, and its place on a canvas.

use super::canvas::{Align, Canvas, Drawn, Text};
use super::colour::{MUTED, RULE};
use crate::text::number;

/// The room that ticks and a label take under a horizontal axis.
pub const ROOM_BELOW: f64 = 44.0;
const MAX_STEPS: f64 = 6.0;

#[derive(Clone)]
pub struct Axis {
    label: &'static str,
    low: f64,
    high: f64,
    step: f64,
    is_logarithmic: bool,
}

impl Axis {
    /// An axis from the lowest finite value to the highest. The label names the unit.
    pub fn over(label: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let range = finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = range.unwrap_or((0.0, 1.0));
        let high = if high - low > 1e-6 { high } else { low + 1.0 };
        let least = (high - low) / MAX_STEPS;
        let decade = 10f64.powf(least.log10().floor());
        let round = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * decade >= least);
        Self { label, low, high, step: decade * round.unwrap_or(10.0), is_logarithmic: false }
    }

    /// The same over the positive values on a logarithmic scale, if they span a decade.
    pub fn logarithmic(label: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        let axis = Self::over(label, values.into_iter().filter(|&value| value > 0.0));
        Self { is_logarithmic: axis.low > 0.0 && axis.high >= 10.0 * axis.low, ..axis }
    }

    /// The same axis, widened to end on ticks.
    pub fn rounded(self) -> Self {
        let (low, high) = ((self.low / self.step).floor(), (self.high / self.step).ceil());
        Self { low: low * self.step, high: high * self.step, ..self }
    }

    pub(super) fn ends(&self) -> [f64; 2] {
        [self.low, self.high]
    }

    /// Lays the axis out with its low end at the pixel `from` and its high end at `to`.
    pub(super) fn between(&self, from: f64, to: f64) -> Scale<'_> {
        Scale { axis: self, from, to }
    }

    fn ticks(&self) -> Vec<f64> {
        if self.is_logarithmic {
            let decades = (self.low.log10().floor() as i32..).take(MAX_STEPS as usize);
            let ticks = decades.flat_map(|power| [1.0, 2.0, 5.0].map(|n| n * 10f64.powi(power)));
            return ticks.filter(|tick| (self.low..=self.high).contains(tick)).collect();
        }
        let first = (self.low / self.step - 1e-9).ceil();
        (0..=MAX_STEPS as u8 + 2)
            .map(|index| (first + f64::from(index)) * self.step)
            .filter(|tick| *tick <= self.high + 1e-9 * self.step)
            .collect()
    }
}

pub struct Scale<'a> {
    axis: &'a Axis,
    from: f64,
    to: f64,
}

impl Scale<'_> {
    /// The pixel of `value`, kept within the axis.
    pub fn at(&self, value: f64) -> f64 {
        let Axis { low, high, is_logarithmic, .. } = *self.axis;
        let share = match is_logarithmic {
            true => (value.max(low) / low).log(high / low),
            false => (value - low) / (high - low),
        };
        self.from + share.clamp(0.0, 1.0) * (self.to - self.from)
    }

    /// Draws a horizontal axis at `y`, with its ticks and label below.
    pub fn draw_below(&self, canvas: &Canvas, y: f64) -> Drawn {
        canvas.line(&[(self.from, y), (self.to, y)], MUTED, 1.0, None)?;
        for tick in self.axis.ticks() {
            let x = self.at(tick);
            canvas.line(&[(x, y), (x, y + 4.0)], MUTED, 1.0, None)?;
            canvas.text(&tick_label(tick), (x, y + 14.0), Align::Middle, &Text::MUTED)?;
        }
        let middle = self.from.midpoint(self.to);
        canvas.text(self.axis.label, (middle, y + 33.0), Align::Middle, &Text::PLAIN)
    }

    /// Draws a vertical axis as grid lines from `left` to `right`, labelled on the left.
    pub fn draw_beside(&self, canvas: &Canvas, left: f64, right: f64) -> Drawn {
        for tick in self.axis.ticks() {
            let y = self.at(tick);
            canvas.line(&[(left, y), (right, y)], RULE, 1.0, None)?;
            canvas.text(&tick_label(tick), (left - 6.0, y), Align::End, &Text::MUTED)?;
        }
        let middle = self.from.midpoint(self.to);
        canvas.text(self.axis.label, (9.0, middle), Align::Middle, &Text::UPWARD)
    }
}

fn tick_label(tick: f64) -> String {
    number(tick, 7).replace('-', "−")
}

/// The edges of the cells around rising `centres`: halfway between neighbours, and as far outside.
pub fn cell_edges(centres: &[f64]) -> Vec<f64> {
    match centres {
        [] => Vec::new(),
        [only] => vec![only - 0.05, only + 0.05],
        [first, second, ..] => {
            let mut edges = vec![first - (second - first) / 2.0];
            edges.extend(centres.windows(2).map(|pair| pair[0].midpoint(pair[1])));
            edges.push(2.0 * centres[centres.len() - 1] - edges[edges.len() - 1]);
            edges
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_a_rounded_axis() {
        let ticks = |axis: Axis| Vec::from_iter(axis.ticks().into_iter().map(tick_label)).join(" ");
        assert_eq!(ticks(Axis::over("", [0.0, 22.05])), "0 5 10 15 20");
        assert_eq!(
            ticks(Axis::over("", [-0.25, f64::NAN, 0.12]).rounded()),
            "−0.3 −0.2 −0.1 0 0.1 0.2"
        );
        assert_eq!(ticks(Axis::over("", [3.0])), "3 3.2 3.4 3.6 3.8 4");
        assert_eq!(ticks(Axis::logarithmic("", [0.0, 0.19, 18.0])), "0.2 0.5 1 2 5 10");
    }

    #[test]
    fn cells_meet_halfway() {
        assert_eq!(cell_edges(&[1.0, 2.0, 4.0]), [0.5, 1.5, 3.0, 5.0]);
    }
}
