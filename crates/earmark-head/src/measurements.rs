//! One subject's responses as they were given.

use earmark_dsp::{energy, power_to_db};
use earmark_sofa::{Direction, Grid, Position};
use ndarray::{Array2, Array3, Axis, s};

/// A subject's responses, not yet [checked](Self::check). Ear 0 is the left. Like indexing, the
/// methods panic on a row or an ear that is not there.
#[derive(Clone, Debug, PartialEq)]
pub struct Measurements {
    /// `[row, ear, tap]`.
    pub responses: Array3<f64>,
    /// `[row, ear]`: the delay that comes before each response, as in SOFA's `Data.Delay`.
    pub delay_samples: Array2<f64>,
    /// Where each row's source stands.
    pub sources: Vec<Position>,
    /// The sampling rate.
    pub rate_hz: f64,
    /// Whether the responses or their delays hold the time difference between the ears.
    pub has_itd: bool,
}

impl Measurements {
    /// Responses with no further delay, from sources at 1 m.
    pub fn new(responses: Array3<f64>, directions: &[Direction], rate_hz: f64) -> Self {
        let sources = directions.iter().map(|&direction| Position { direction, radius_m: 1.0 });
        let delay_samples = Array2::zeros((directions.len(), 2));
        Self { responses, delay_samples, sources: sources.collect(), rate_hz, has_itd: true }
    }

    /// How many measurements there are.
    pub fn rows(&self) -> usize {
        self.sources.len()
    }

    /// The length of a response.
    pub fn taps(&self) -> usize {
        self.responses.dim().2
    }

    /// One row's response.
    pub fn response(&self, row: usize, ear: usize) -> &[f64] {
        self.responses.slice(s![row, ear, ..]).to_slice().unwrap_or_default()
    }

    /// One row's direction.
    pub fn direction(&self, row: usize) -> Direction {
        self.sources[row].direction
    }

    /// The distinct directions, each with its row.
    pub fn grid(&self) -> Grid {
        Grid::new(self.sources.iter().map(|source| source.direction).enumerate())
    }

    /// Only these rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            responses: self.responses.select(Axis(0), rows),
            delay_samples: self.delay_samples.select(Axis(0), rows),
            sources: rows.iter().map(|&row| self.sources[row]).collect(),
            ..*self
        }
    }

    /// The level of the left ear over the right.
    pub fn ild_db(&self, row: usize) -> f64 {
        power_to_db(energy(self.response(row, 0)) / energy(self.response(row, 1)))
    }

    /// The part of the ITD that stands in the delays, and not in the responses.
    pub fn stated_itd_s(&self, row: usize) -> f64 {
        (self.delay_samples[[row, 1]] - self.delay_samples[[row, 0]]) / self.rate_hz
    }
}
