//! What one SOFA file is, as text, JSON and plots.

use serde::Serialize;

use crate::chart::{Axis, Columns, Figure, HeatMap, Marks, Plot, Ramp, Rows};
use crate::text::{count, list, number, percent, printable, rounded};
use crate::{Direction, Error};

/// The spectra are shown down to this far below their peak.
const SHOWN_RANGE_DB: f64 = 50.0;

/// One file. The sizes and the rate are as the file states them, and absent if it does not open.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct FileInfo {
    /// The path as given.
    pub file: String,
    /// The SOFA convention.
    pub convention: Option<String>,
    /// The dimension M.
    pub measurements: Option<usize>,
    /// The dimension R.
    pub receivers: Option<usize>,
    /// The dimension N.
    pub samples: Option<usize>,
    /// The sampling rate. Spectra state none.
    pub sample_rate_hz: Option<f64>,
    /// What the filters are: `impulse responses`, `spectra` or `second-order sections`.
    pub holds: Option<String>,
    /// The dataset and subject that the registry knows it as.
    pub recognised_as: Option<String>,
    /// Whether earmark's simulator made it.
    pub simulated: bool,
    /// Whether an audit of people can use it.
    pub usable: bool,
    /// What was measured of it, if it holds HRTFs at all.
    pub hrtf: Option<HrtfInfo>,
    /// A line for each fact, if it is an equaliser.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub equaliser: Vec<String>,
    /// What is odd or wrong about it.
    pub findings: Vec<String>,
}

/// What a file's responses show, after its quirks are corrected.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct HrtfInfo {
    /// The length of the responses.
    pub duration_ms: f64,
    /// The distances of the sources.
    pub radii_m: Vec<f64>,
    /// The number of distinct directions at the radius in use.
    pub direction_count: usize,
    /// The lowest and highest elevation.
    pub elevation_range_deg: [f64; 2],
    /// The share of the sphere that lies within 20° of a direction.
    pub coverage: f64,
    /// The cues at the directions furthest to the left and to the right.
    pub sides: Vec<SideCues>,
    /// How far the mean power over the sphere spans between 0.5 and 14 kHz, if enough is covered.
    pub diffuse_field_span_db: Option<f64>,
    /// The directions, for the plot.
    #[serde(skip)]
    pub directions: Vec<Direction>,
    /// The frequencies of `horizontal_db`.
    #[serde(skip)]
    pub frequency_hz: Vec<f64>,
    /// Each azimuth of the horizontal plane, rising, with the left ear's magnitudes there.
    #[serde(skip)]
    pub horizontal_db: Vec<(f64, Vec<f64>)>,
}

/// The interaural cues at one direction. Both are positive for a source on the left.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SideCues {
    /// Where the source is.
    pub direction: Direction,
    /// How much later the sound reaches the right ear; `None` if the file has no ITD.
    pub itd_us: Option<f64>,
    /// The level of the left ear over the right.
    pub ild_db: f64,
}

impl FileInfo {
    /// The files as a JSON list.
    pub fn to_json(files: &[Self]) -> Result<String, Error> {
        serde_json::to_string_pretty(files).map_err(Error::render)
    }

    /// The file's name and a line for each fact, for a terminal.
    pub fn summary(&self) -> String {
        let mut facts = Vec::new();
        if let (Some(m), Some(r), Some(n)) = (self.measurements, self.receivers, self.samples) {
            let simulated = if self.simulated { "simulated " } else { "" };
            let [convention, holds] =
                [&self.convention, &self.holds].map(|text| text.as_deref().unwrap_or(""));
            facts.push(("convention", format!("{convention}: {simulated}{holds}")));
            let (m, r) =
                (count(m, "measurement", "measurements"), count(r, "receiver", "receivers"));
            facts.push(("size", format!("{m} × {r} × {n} samples")));
        }
        facts.extend(self.sample_rate_hz.map(|rate| ("rate", format!("{rate} Hz"))));
        facts.extend(self.recognised_as.clone().map(|known| ("known as", known)));
        facts.extend(self.hrtf.iter().flat_map(HrtfInfo::facts));
        facts.extend(self.findings.iter().map(|finding| ("finding", finding.clone())));
        facts.extend(self.equaliser.iter().map(|fact| ("equaliser", fact.clone())));
        let usable = if self.usable { "usable" } else { "not usable" };
        facts.extend(self.equaliser.is_empty().then(|| ("in an audit", usable.to_owned())));
        let lines = facts.iter().map(|(name, fact)| format!("  {name:<13}{}\n", printable(fact)));
        format!("{}\n{}", printable(&self.file), String::from_iter(lines))
    }

    /// The plots `grid` and `spectra` by name, as SVG, as far as there is anything to draw.
    pub fn plots(&self) -> Result<Vec<(String, String)>, Error> {
        let figures =
            self.hrtf.iter().flat_map(|hrtf| [Some(hrtf.grid()), hrtf.spectra()]).flatten();
        let draw = |figure: Figure| {
            let figure = figure.subtitle(&self.file);
            Ok((figure.name.clone(), figure.to_svg(self.simulated.then_some("Simulated data"))?))
        };
        figures.map(draw).collect()
    }
}

impl HrtfInfo {
    fn facts(&self) -> Vec<(&'static str, String)> {
        let [lowest, highest] = self.elevation_range_deg.map(|degrees| number(degrees, 1));
        let coverage = format!(
            "{}, {} in the horizontal plane; elevations {lowest}° to {highest}°; {} of the sphere",
            count(self.direction_count, "direction", "directions"),
            self.horizontal_db.len(),
            percent(self.coverage).replace('\u{A0}', " "),
        );
        let mut facts = vec![
            ("length", format!("{} ms", number(self.duration_ms, 3))),
            ("radius", format!("{} m", list(self.radii_m.iter().map(f64::to_string)))),
            ("coverage", coverage),
        ];
        facts.extend(self.sides.iter().map(|SideCues { direction, itd_us, ild_db }| {
            let azimuth = number(direction.azimuth_deg(), 0);
            let itd = itd_us.map_or("no ITD".into(), |us| format!("ITD {:+} µs", rounded(us, 0)));
            let ild_db = rounded(*ild_db, 1);
            ("at the side", format!("{itd}, ILD {ild_db:+.1} dB at azimuth {azimuth}°"))
        }));
        let span = |db| ("mean power", format!("spans {db:.1} dB from 0.5 to 14 kHz"));
        facts.extend(self.diffuse_field_span_db.map(span));
        facts
    }

    fn grid(&self) -> Figure {
        let points =
            self.directions.iter().map(|found| (found.azimuth_deg(), found.elevation_deg()));
        let plot = Plot {
            x: Axis::over("Azimuth (°; 90 is left)", [0.0, 360.0]),
            y: Axis::over("Elevation (°)", [-90.0, 90.0]),
            marks: Marks::Points(points.collect()),
            focus: None,
        };
        Figure::new("grid", count(self.direction_count, "direction", "directions"), plot)
    }

    fn spectra(&self) -> Option<Figure> {
        let peak_db = self.horizontal_db.iter().flat_map(|row| &row.1).copied().reduce(f64::max)?;
        let frequency_khz = Vec::from_iter(self.frequency_hz.iter().map(|hz| hz / 1e3));
        let below_peak = |spectrum: &[f64]| spectrum.iter().map(|db| peak_db - db).collect();
        let map = HeatMap {
            row_label: "Azimuth (°)",
            rows: Rows::Steps(self.horizontal_db.iter().map(|row| number(row.0, 0)).collect()),
            columns: Columns::Along(
                Axis::over("Frequency (kHz)", frequency_khz.clone()),
                frequency_khz,
            ),
            values: self.horizontal_db.iter().map(|row| below_peak(&row.1)).collect(),
            value_label: "Below the peak (dB)",
            ramp: Ramp::Sequential(SHOWN_RANGE_DB),
        };
        Some(Figure::new("spectra", "The left ear in the horizontal plane", map))
    }
}
