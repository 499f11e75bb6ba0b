//! What is each lab's fingerprint? The curves, the map and the strongest band of its difference.

use std::ops::Range;

use earmark_classify::Folds;
use earmark_features::{Features, Side};
use earmark_report::{Difference, Fingerprint, MapRow, Part};
use ndarray::{ArrayView1, s};
use rayon::prelude::*;

use super::differences::{Differences, Marked};
use super::{against_rest, causes};
use crate::Error;
use crate::inventory::rounded;

/// A map has at most this many rows for each ear.
const MAP_DIRECTIONS: usize = 32;

/// The largest significant `|t|` of one lab in one scan.
struct Peak {
    /// Which curve or map row.
    row: usize,
    bin: usize,
    /// How many times the threshold it is.
    strength: f32,
}

/// The band that sets a lab apart most.
struct Strongest {
    part: Part,
    bins: Range<usize>,
    difference_db: f64,
    /// Whether it stands out from its neighbourhood, as a resonance does.
    is_narrow: bool,
}

impl Differences {
    /// Each lab's fingerprint. Its classifiers learn from `learners`, which holds the same labs,
    /// perhaps with fewer people and directions. The likely causes draw on which labs are
    /// [`diffuse_field_equalised`](super::diffuse_field_equalised).
    pub fn fingerprints(
        &self,
        learners: &Features,
        folds: &Folds,
        is_equalised: &[Option<bool>],
    ) -> Result<Vec<Fingerprint>, Error> {
        let fingerprint = |lab: usize| {
            let (strongest, frequency_hz) =
                (self.strongest(lab), self.features.frequencies_hz(self.band));
            let scores = against_rest::scores(learners, lab, self.band, folds)?;
            let mut fingerprint = Fingerprint {
                setup: self.features.labs()[lab].name.clone(),
                strongest_band_hz: strongest.as_ref().map(|found| self.edges_hz(&found.bins)),
                strongest_difference_db: strongest.as_ref().map(|found| found.difference_db),
                strongest_part: strongest.as_ref().map(|found| found.part),
                against_rest: scores.whole,
                by_band: scores.by_band,
                by_direction: scores.by_direction,
                frequency_hz,
                common: self.common_curve(lab),
                directional: self.directional_curve(lab),
                map: self.map(lab),
                likely_causes: Vec::new(),
            };
            if let Some(strongest) = strongest {
                fingerprint.likely_causes =
                    causes::of_lab(&fingerprint, strongest.is_narrow, lab, is_equalised);
            }
            Ok(fingerprint)
        };
        (0..self.features.labs().len()).into_par_iter().map(fingerprint).collect()
    }

    /// The band that sets a lab apart most; `None` if nothing does.
    pub fn strongest_band_hz(&self, lab: usize) -> Option<[f64; 2]> {
        self.features.labs().get(lab)?;
        self.strongest(lab).map(|found| self.edges_hz(&found.bins))
    }

    fn bins(&self) -> usize {
        self.common.scan.t.ncols() / (1 + self.contrast_reach.len())
    }

    /// One curve or map row of a lab: its differences and their `t`.
    fn row<'a>(&self, of: &'a Marked, lab: usize, row: usize) -> [ArrayView1<'a, f32>; 2] {
        let bins = row * self.bins()..(row + 1) * self.bins();
        [&of.scan.difference, &of.scan.t].map(|values| values.slice(s![lab, bins.clone()]))
    }

    fn peak(&self, of: &Marked, lab: usize) -> Option<Peak> {
        let (index, size) = largest(of.scan.t.row(lab));
        let (row, bin) = (index / self.bins(), index % self.bins());
        (size > of.threshold).then_some(Peak { row, bin, strength: size / of.threshold })
    }

    fn strongest(&self, lab: usize) -> Option<Strongest> {
        let means = [(Part::Common, &self.common), (Part::Directional, &self.directional)];
        let peak_of = |(part, marked)| Some((part, marked, self.peak(marked, lab)?));
        let (part, marked, mut peak) = (means.into_iter().filter_map(peak_of))
            .max_by(|a, b| a.2.strength.total_cmp(&b.2.strength))
            .or_else(|| peak_of((Part::Directional, &self.whole)))
            .or_else(|| peak_of((Part::Spread, &self.spread)))?;

        let is_contrast = part == Part::Common && peak.row > 0;
        if is_contrast {
            peak = self.centre_of(lab, peak);
        }
        let [_, t] = self.row(marked, lab, peak.row);
        let is_on_peak = |bin: &usize| t[*bin] / t[peak.bin] >= 0.5;
        let first = (0..peak.bin).rev().take_while(is_on_peak).last().unwrap_or(peak.bin);
        let last = (peak.bin + 1..t.len()).take_while(is_on_peak).last().unwrap_or(peak.bin);
        let margin = self.contrast_reach[0] / 2;
        let bins = first.saturating_sub(margin)..t.len().min(last + margin + 1);

        let [differences, _] =
            self.row(marked, lab, if part == Part::Common { 0 } else { peak.row });
        let differences = differences.slice(s![bins.clone()]);
        let difference_db = rounded(differences[largest(differences).0]);
        let is_narrow = is_contrast && bins.start > 0 && bins.end < t.len();
        Some(Strongest { part, bins, difference_db, is_narrow })
    }

    /// A contrast also answers beside a peak or a roll-off, and most clearly where people vary
    /// least. This climbs from there to the significant contrast nearby that is largest in dB.
    fn centre_of(&self, lab: usize, mut peak: Peak) -> Peak {
        let size_db = |row: usize, bin: usize| {
            let [db, t] = self.row(&self.common, lab, row);
            if t[bin].abs() > self.common.threshold { db[bin].abs() } else { 0.0 }
        };
        loop {
            let reach = 3 * self.contrast_reach[peak.row - 1] / 2;
            let near = peak.bin.saturating_sub(reach)..self.bins().min(peak.bin + reach + 1);
            let cells = (1..=self.contrast_reach.len())
                .flat_map(|row| near.clone().map(move |bin| (row, bin)));
            match cells.max_by(|a, b| size_db(a.0, a.1).total_cmp(&size_db(b.0, b.1))) {
                Some((row, bin)) if size_db(row, bin) > size_db(peak.row, peak.bin) => {
                    peak = Peak { row, bin, ..peak }
                }
                _ => return peak,
            }
        }
    }

    /// To the edges of the bins, within the band.
    fn edges_hz(&self, bins: &Range<usize>) -> [f64; 2] {
        let (ground, frequencies_hz) =
            (self.features.ground(), self.features.frequencies_hz(self.band));
        let half_step_hz = ground.rate_hz / ground.taps as f64 / 2.0;
        let [low_hz, high_hz] = [
            frequencies_hz[bins.start] - half_step_hz,
            frequencies_hz[bins.end - 1] + half_step_hz,
        ];
        [low_hz.max(self.band.low_hz), high_hz.min(self.band.high_hz)].map(f64::round)
    }

    fn difference(&self, of: &Marked, lab: usize, row: usize) -> Difference {
        let [db, t] = self.row(of, lab, row);
        Difference {
            db: db.iter().copied().map(rounded).collect(),
            significant: (0..t.len()).filter(|&bin| t[bin].abs() > of.threshold).collect(),
        }
    }

    fn common_curve(&self, lab: usize) -> Difference {
        let mut curve = self.difference(&self.common, lab, 0);
        // A peak's contrast is negative to either side of it, which is no dip.
        let stands_out = |bin: &usize| {
            let outward =
                |row| self.row(&self.common, lab, row)[1][*bin] * (curve.db[*bin] as f32).signum();
            (0..=self.contrast_reach.len()).any(|row| outward(row) > self.common.threshold)
        };
        curve.significant = (0..self.bins()).filter(stands_out).collect();
        curve
    }

    fn directional_curve(&self, lab: usize) -> Difference {
        let Marked { scan, threshold } = &self.directional;
        let step = self.bins();
        let rms = |bin: usize| {
            scan.difference.slice(s![lab, bin..;step]).powi(2).mean().unwrap_or(0.0).sqrt()
        };
        Difference {
            db: (0..step).map(rms).map(rounded).collect(),
            significant: (0..step)
                .filter(|&bin| largest(scan.t.slice(s![lab, bin..;step])).1 > *threshold)
                .collect(),
        }
    }

    fn map(&self, lab: usize) -> Vec<MapRow> {
        let directions = &self.features.ground().directions;
        let mut map = Vec::new();
        for (ear, &side) in self.features.sides().iter().enumerate() {
            let rows = Vec::from_iter(ear * directions.len()..(ear + 1) * directions.len());
            let size = |row: &&usize| largest(self.row(&self.whole, lab, **row)[1]).1;
            let runs = rows.chunks(directions.len().div_ceil(MAP_DIRECTIONS));
            let telling =
                runs.filter_map(|run| run.iter().max_by(|a, b| size(a).total_cmp(&size(b))));
            let first = map.len();
            map.extend(telling.map(|&row| {
                let direction = directions[row % directions.len()];
                MapRow {
                    side: side.name().to_owned(),
                    direction: if side == Side::Right { direction.mirrored() } else { direction },
                    mean: self.difference(&self.whole, lab, row),
                    spread: self.difference(&self.spread, lab, row),
                }
            }));
            map[first..].sort_by(|MapRow { direction: a, .. }, MapRow { direction: b, .. }| {
                let by_azimuth = a.azimuth_deg().total_cmp(&b.azimuth_deg());
                a.elevation_deg().total_cmp(&b.elevation_deg()).then(by_azimuth)
            });
        }
        map
    }
}

/// The index and size of the value furthest from zero.
pub(super) fn largest(values: ArrayView1<f32>) -> (usize, f32) {
    let sizes = values.iter().map(|value| value.abs()).enumerate();
    sizes.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}
