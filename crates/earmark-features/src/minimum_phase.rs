//! Harmonising one head: minimum phase at the common rate, length and directions.

use std::collections::HashMap;

use earmark_cohort::lacking;
use earmark_dsp::{Fft, MinimumPhase, Resampler, rms};
use earmark_head::{Head, Levels};
use ndarray::{Array2, Array3};

use crate::features::Harmonised;
use crate::{CommonGround, Flaw, Side};

/// What to keep of each ear beside its magnitudes. Memory follows this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keep {
    /// The harmonised responses.
    pub responses: bool,
    /// Both ears' harmonised responses to each direction, not mirrored, and their ITD.
    pub pairs: bool,
}

impl CommonGround {
    /// For each ear, a head's rows at this ground's directions; the right ear takes mirror images.
    pub(crate) fn rows_of(&self, head: &Head) -> Result<[Vec<usize>; 2], Flaw> {
        let grid = head.grid();
        let rows = Side::BOTH.map(|side| {
            let wanted = self
                .directions
                .iter()
                .map(|&at| if side == Side::Left { at } else { at.mirrored() });
            wanted.map(|at| Some(grid.nearest(at, self.tolerance_deg)?.0)).collect::<Option<_>>()
        });
        match rows {
            [Some(left), Some(right)] => Ok([left, right]),
            _ => Err(Flaw::MissingDirections(lacking(&grid, &self.directions, self.tolerance_deg))),
        }
    }

    pub(crate) fn in_minimum_phase(&self, head: &Head, keep: Keep) -> Result<Harmonised, Flaw> {
        let rows = self.rows_of(head)?;
        let mut minimum_phase = MinimumPhase::new(self.taps);
        let mut resampler =
            Resampler::new(head.taps(), head.rate_hz, self.rate_hz, minimum_phase.size())?;
        let count = self.directions.len();

        // One ear's responses to the directions as `seen_by` has them. The pairs need the right
        // ear's again, mostly at the same rows.
        let mut done = HashMap::new();
        let mut harmonise = |ear: Side, seen_by: Side| {
            let mut responses = Vec::with_capacity(count * self.taps);
            for &row in &rows[seen_by as usize] {
                responses.extend_from_slice(done.entry((row, ear as usize)).or_insert_with(|| {
                    let measured = head.response(row, ear as usize);
                    minimum_phase.of_spectrum(resampler.spectrum(measured)).to_vec()
                }));
            }
            responses
        };
        let [left, right] = Side::BOTH.map(|side| harmonise(side, side));
        let loudest_rms =
            [&left, &right].map(|ear| ear.chunks(self.taps).map(rms).fold(0.0, f64::max));
        // Kept at the level of the subject's own scaling, where single precision loses nothing.
        let loudest = loudest_rms[0].max(loudest_rms[1]);
        let scaled =
            |right: &[f64]| Vec::from_iter(left.iter().chain(right).map(|tap| tap / loudest));
        let responses = scaled(&right);
        let pairs =
            keep.pairs.then(|| by_side(&scaled(&harmonise(Side::Right, Side::Left)), count));
        let itd_s = head.itd_s(rows[0].iter().copied().filter(|_| keep.pairs))?;

        let mut fft = Fft::new(self.taps);
        let mut magnitude_db = Vec::with_capacity(2 * count * (self.taps / 2 + 1));
        for response in responses.chunks(self.taps) {
            magnitude_db.extend(fft.magnitude_db(response));
        }
        Ok(Harmonised {
            levels: Levels {
                magnitude_db: by_side(&magnitude_db, count),
                covered: Array2::from_elem((2, count), true),
                itd_s,
            },
            removed: None,
            responses: keep.responses.then(|| by_side(&responses, count)),
            pairs,
            loudest_rms,
        })
    }
}

/// `[side, direction, value]` in single precision.
pub(crate) fn by_side(values: &[f64], directions: usize) -> Array3<f32> {
    let shape = (2, directions, values.len() / (2 * directions));
    let mut values = values.iter();
    Array3::from_shape_simple_fn(shape, || values.next().copied().unwrap_or_default() as f32)
}
