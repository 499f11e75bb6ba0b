//! The figures on a lab's card, on scales that all labs share.

use super::names::{self, FREQUENCY_LABEL, figure_name_of};
use crate::chart::{
    Axis, Columns, Dots, Figure, HeatMap, Marks, Plot, Ramp, Rows, SphereMap, limit_db,
};
use crate::text::{capitalised, rounded_khz};
use crate::{Audit, Difference, Fingerprint, MapRow};

/// Of more directions than this, a figure shows those with the highest accuracy.
const MAX_DIRECTIONS: usize = 24;

type Layer = fn(&MapRow) -> &Difference;
const MEAN: Layer = |row| &row.mean;
const SPREAD: Layer = |row| &row.spread;

pub struct Figures<'a> {
    name: Box<dyn Fn(&String) -> String + 'a>,
    frequency: Axis,
    difference: Axis,
    mean_limit_db: f64,
    spread_limit_db: f64,
}

impl<'a> Figures<'a> {
    pub fn of(audit: &'a Audit) -> Self {
        let labs = || audit.fingerprints.iter();
        let limit = |layer: Layer| {
            limit_db(labs().flat_map(|lab| &lab.map).flat_map(|row| &layer(row).db).copied())
        };
        let curves_db = labs().flat_map(|lab| lab.common.db.iter().chain(&lab.directional.db));
        Self {
            name: Box::new(figure_name_of(&audit.labs)),
            frequency: Axis::over(FREQUENCY_LABEL, labs().flat_map(frequencies_khz).chain([0.0])),
            difference: Axis::over("Difference (dB)", curves_db.copied().chain([-2.0, 2.0]))
                .rounded(),
            mean_limit_db: limit(MEAN),
            spread_limit_db: limit(SPREAD),
        }
    }

    /// The curves, and where on the sphere the strongest band differs.
    pub fn main(&self, lab: &Fingerprint) -> impl Iterator<Item = Figure> {
        let name = (self.name)(&lab.setup);
        let curves = self.curves(lab).map(|plot| {
            Figure::new("fingerprint-curves", format!("{name} less the other labs"), plot)
        });
        let sphere = lab.strongest_band_hz.filter(|_| !lab.map.is_empty()).map(|band_hz| {
            let values = Vec::from_iter(
                in_band(lab, band_hz).map(|(row, db)| (row.direction, row.side == "left", db)),
            );
            let limit_db = values.iter().map(|value| value.2.abs().ceil()).fold(1.0, f64::max);
            let map = SphereMap {
                values,
                value_label: "Difference (dB)",
                ramp: Ramp::Diverging(limit_db),
            };
            Figure::new(
                "fingerprint-sphere",
                format!("{name} at {}\u{A0}kHz, by direction", rounded_khz(band_hz)),
                map,
            )
            .subtitle("Left of each point the left ear, and right of it the right")
        });
        curves.into_iter().chain(sphere)
    }

    /// The maps of the mean and the spread at every frequency, and the accuracy by band and by direction.
    pub fn details(&self, lab: &Fingerprint) -> impl Iterator<Item = Figure> {
        let name = (self.name)(&lab.setup);
        let mean = self
            .map(lab, MEAN, self.mean_limit_db)
            .map(|map| Figure::new("fingerprint-mean", format!("{name}: mean, by direction"), map));
        let spread = self.map(lab, SPREAD, self.spread_limit_db).map(|map| {
            Figure::new("fingerprint-spread", format!("{name}: spread, by direction"), map)
        });
        let bands = lab
            .by_band
            .iter()
            .map(|band| (format!("{}\u{A0}kHz", rounded_khz(band.band_hz)), band.score));
        let mut directions: Vec<_> =
            lab.by_direction.iter().map(|d| (names::direction(d.direction), d.score)).collect();
        let mut by_direction = "accuracy by direction";
        if directions.len() > MAX_DIRECTIONS {
            directions.sort_by(|a, b| b.1.accuracy.total_cmp(&a.1.accuracy));
            directions.truncate(MAX_DIRECTIONS);
            by_direction = "most telling directions";
        }
        let accuracies = [
            ("fingerprint-bands", "accuracy by band", Dots::single(bands, 0.5)),
            ("fingerprint-directions", by_direction, Dots::single(directions, 0.5)),
        ];
        let accuracies = accuracies.into_iter().filter(|(_, _, dots)| !dots.rows.is_empty());
        mean.into_iter().chain(spread).chain(
            accuracies.map(move |(file, title, dots)| {
                Figure::new(file, format!("{name}: {title}"), dots)
            }),
        )
    }

    fn curves(&self, lab: &Fingerprint) -> Option<Plot> {
        let parts = [("Common", &lab.common), ("Directional (RMS)", &lab.directional)];
        let lines = parts.map(|(name, part)| {
            (name.into(), frequencies_khz(lab).zip(part.db.iter().copied()).collect())
        });
        (!lab.common.db.is_empty()).then(|| Plot {
            // Most fingerprints lie in the bass, which the maps leave a sliver.
            x: Axis::logarithmic(FREQUENCY_LABEL, frequencies_khz(lab)),
            y: self.difference.clone(),
            marks: Marks::Stressed(
                lines.into(),
                parts.map(|(_, part)| part.significant.clone()).into(),
            ),
            focus: None,
        })
    }

    fn map(&self, lab: &Fingerprint, layer: Layer, limit_db: f64) -> Option<HeatMap> {
        let label = |row: &MapRow| {
            format!("{:.1} {}", capitalised(&row.side), names::direction(row.direction))
        };
        let elevated = lab.map.iter().any(|row| row.direction.elevation_deg().abs() >= 0.5);
        (!lab.map.is_empty()).then(|| HeatMap {
            row_label: if elevated { "Ear, azimuth, elevation" } else { "Ear and azimuth" },
            rows: Rows::Steps(lab.map.iter().map(label).collect()),
            columns: Columns::Along(self.frequency.clone(), frequencies_khz(lab).collect()),
            values: lab.map.iter().map(|row| layer(row).db.clone()).collect(),
            value_label: "Difference (dB), clipped",
            ramp: Ramp::Marked(
                limit_db,
                lab.map.iter().map(|row| layer(row).significant.clone()).collect(),
            ),
        })
    }
}

/// Each row of a lab's map, with its largest difference in a band.
pub fn in_band(lab: &Fingerprint, [low, high]: [f64; 2]) -> impl Iterator<Item = (&MapRow, f64)> {
    lab.map.iter().filter_map(move |row| {
        let within =
            lab.frequency_hz.iter().zip(&row.mean.db).filter(|(hz, _)| (low..=high).contains(*hz));
        Some((row, within.map(|(_, &db)| db).max_by(|a, b| a.abs().total_cmp(&b.abs()))?))
    })
}

fn frequencies_khz(lab: &Fingerprint) -> impl Iterator<Item = f64> {
    lab.frequency_hz.iter().map(|hz| hz / 1000.0)
}
