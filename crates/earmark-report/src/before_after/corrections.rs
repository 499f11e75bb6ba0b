//! What the equaliser takes away from each lab.

use crate::chart::{Axis, Columns, Figure, HeatMap, MAX_LINES, Marks, Plot, Ramp, Rows, limit_db};
use crate::page::Section;
use crate::sections::names::FREQUENCY_LABEL;
use crate::table::{Table, row};
use crate::{Correction, Equalisation};

/// Higher up, the labs’ filters differ by tens of decibels, which would dwarf the rest of a plot.
const TOP_KHZ: f64 = 18.0;

pub fn section(results: &Equalisation) -> Section {
    let (section, labs) = (Section::new("Each lab’s correction"), &results.corrections);
    if labs.is_empty() {
        return section;
    }
    let frequency = Axis::over(FREQUENCY_LABEL, labs.iter().flat_map(frequencies_khz).chain([0.0]));
    let common = lines(
        results,
        ("correction-common", "Colouring of all directions"),
        &frequency,
        "Difference (dB)",
        |lab| {
            frequencies_khz(lab)
                .zip(lab.common_db.iter().copied())
                .filter(|point| point.0 <= TOP_KHZ)
                .collect()
        },
    );
    let azimuth = Axis::over("Azimuth (°)", [0.0, 360.0]);
    let itd = lines(
        results,
        ("correction-itd", "Extra lead of the near ear"),
        &azimuth,
        "Difference (µs)",
        |lab| lab.azimuth_deg.iter().copied().zip(lab.itd_us.iter().copied()).collect(),
    );
    let limit_db = limit_db(labs.iter().flat_map(|lab| &lab.directional_db).flatten().copied());
    let map = |(index, lab): (usize, &Correction)| {
        let map = HeatMap {
            row_label: "Azimuth",
            rows: Rows::Steps(
                lab.azimuth_deg.iter().map(|degrees| format!("{degrees}°")).collect(),
            ),
            columns: Columns::Along(frequency.clone(), frequencies_khz(lab).collect()),
            values: lab.directional_db.clone(),
            value_label: "Difference (dB), clipped",
            ramp: Ramp::Diverging(limit_db),
        };
        Figure::new(
            "correction",
            format!("{}: directional part", results.figure_name(&lab.setup)),
            map,
        )
        .panel(index)
    };
    let rows = labs.iter().flat_map(|lab| {
        lab.azimuth_deg.iter().zip(&lab.directional_db).zip(&lab.itd_us).flat_map(
            move |((&azimuth, levels), &itd)| {
                let bins = lab.frequency_hz.iter().zip(&lab.common_db).zip(levels);
                bins.map(move |((&hz, &common), &level)| {
                    row![&lab.setup, azimuth, hz, common, level, itd]
                })
            },
        )
    });
    let headers =
        ["Lab", "Azimuth (°)", "Frequency (Hz)", "Common (dB)", "Directional (dB)", "ITD (µs)"];
    section
        .paragraph(
            "The figures show how each lab’s mean differs from the target. The equaliser \
                    takes the levels away at every elevation, and leaves the ITD.",
        )
        .figures(
            common.into_iter().chain(itd),
            "The colouring is shown against the labs’ middle up to 18 kHz, and the ITD on the \
             horizontal plane.",
        )
        .figures(
            labs.iter().enumerate().map(map),
            "The horizontal plane, as a mean of the left ear and the mirrored right one, so 90° \
             faces the ear.",
        )
        .data(Table::new("corrections", headers, rows))
}

fn frequencies_khz(lab: &Correction) -> impl Iterator<Item = f64> {
    lab.frequency_hz.iter().map(|hz| hz / 1000.0)
}

/// A line for each lab, in as many panels as keep them distinct; none if all lie at zero.
fn lines(
    results: &Equalisation,
    (name, title): (&'static str, &str),
    x: &Axis,
    y_label: &'static str,
    points: impl Fn(&Correction) -> Vec<(f64, f64)>,
) -> Vec<Figure> {
    let lines = Vec::from_iter(
        results.corrections.iter().map(|lab| (results.figure_name(&lab.setup), points(lab))),
    );
    let values = || lines.iter().flat_map(|line| &line.1).map(|point| point.1);
    if values().all(|value| value == 0.0) {
        return Vec::new();
    }
    let y = Axis::over(y_label, values()).rounded();
    let figure = |(index, lines): (usize, &[_])| {
        let plot =
            Plot { x: x.clone(), y: y.clone(), marks: Marks::Lines(lines.to_vec()), focus: None };
        Figure::new(name, title, plot).panel(index)
    };
    lines.chunks(MAX_LINES).enumerate().map(figure).collect()
}
