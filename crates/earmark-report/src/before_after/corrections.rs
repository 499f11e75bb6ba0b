//! What the equaliser takes away from each lab.

use crate::chart::{Axis, Columns, Figure, HeatMap, Plot, Ramp, Rows, limit_db};
use crate::page::Section;
use crate::sections::names::{FREQUENCY_LABEL, figure_name_of};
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
    let name = figure_name_of(&results.labs);
    // A plot in which every line lies at zero is left out.
    let panels = |file, title: &str, x: &Axis, y, line: fn(&Correction) -> Vec<(f64, f64)>| {
        let lines = Vec::from_iter(labs.iter().map(|lab| (name(&lab.setup), line(lab))));
        let is_shown = lines.iter().flat_map(|line| &line.1).any(|point| point.1 != 0.0);
        let plots = Plot::panels(x, y, &lines).into_iter().filter(|_| is_shown).enumerate();
        Vec::from_iter(plots.map(|(index, plot)| Figure::new(file, title, plot).panel(index)))
    };
    let (title, y) = ("Colouring of all directions", "Difference (dB)");
    let common = panels("correction-common", title, &frequency, y, |lab| {
        frequencies_khz(lab).zip(lab.common_db.clone()).filter(|at| at.0 <= TOP_KHZ).collect()
    });
    let (title, azimuth) = ("Extra lead of the near ear", Axis::over("Azimuth (°)", [0.0, 360.0]));
    let itd = panels("correction-itd", title, &azimuth, "Difference (µs)", |lab| {
        lab.azimuth_deg.iter().copied().zip(lab.itd_us.iter().copied()).collect()
    });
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
        Figure::new("correction", format!("{}: directional part", name(&lab.setup)), map)
            .of_lab(index, &lab.setup)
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
