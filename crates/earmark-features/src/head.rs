//! One subject's responses in memory.

use earmark_dsp::{Itd, energy, power_to_db};
use earmark_sofa::{Direction, Grid, Position};
use ndarray::{Array2, Array3, Axis, s};

use crate::Flaw;

/// A subject's responses at their own rate and true directions. Rows count from 0 to below
/// [`Self::rows`] and ears are 0 and 1; like indexing, the methods may panic on any other.
#[derive(Clone, Debug)]
pub struct Head {
    /// `[row, ear, tap]`.
    pub(crate) responses: Array3<f64>,
    /// `[row, ear]`.
    pub(crate) delay_samples: Array2<f64>,
    pub(crate) sources: Vec<Position>,
    pub(crate) rate_hz: f64,
    pub(crate) has_itd: bool,
}

impl Head {
    /// How many measurements there are.
    pub fn rows(&self) -> usize {
        self.sources.len()
    }

    /// The length of a response.
    pub fn taps(&self) -> usize {
        self.responses.dim().2
    }

    /// The true rate of the responses.
    pub fn rate_hz(&self) -> f64 {
        self.rate_hz
    }

    /// Whether the responses or their delays hold the time difference between the ears.
    pub fn has_itd(&self) -> bool {
        self.has_itd
    }

    /// One row's response; ear 0 is the left. Its [delay](Self::delay_samples) comes before it.
    pub fn response(&self, row: usize, ear: usize) -> &[f64] {
        self.responses.slice(s![row, ear, ..]).to_slice().unwrap_or_default()
    }

    /// The file's `Data.Delay` for one response.
    pub fn delay_samples(&self, row: usize, ear: usize) -> f64 {
        self.delay_samples[[row, ear]]
    }

    /// Where each row's source stands.
    pub fn sources(&self) -> &[Position] {
        &self.sources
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

    /// The part of the ITD that stands in `Data.Delay`, and not in the responses.
    pub fn stated_itd_s(&self, row: usize) -> f64 {
        (self.delay_samples(row, 1) - self.delay_samples(row, 0)) / self.rate_hz()
    }

    /// For each of `rows`, how much later the sound reaches the right ear, `Data.Delay` included.
    /// All are NaN if it [has no ITD](Self::has_itd).
    pub fn itd_s(&self, rows: impl IntoIterator<Item = usize>) -> Result<Vec<f64>, Flaw> {
        let mut itd = Itd::new(self.taps(), self.rate_hz())?;
        let of_row = |row| match self.has_itd {
            true => {
                itd.seconds(self.response(row, 0), self.response(row, 1)) + self.stated_itd_s(row)
            }
            false => f64::NAN,
        };
        Ok(rows.into_iter().map(of_row).collect())
    }
}
