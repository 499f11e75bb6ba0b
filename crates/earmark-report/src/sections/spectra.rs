//! The labs' mean spectra, and how each departs from the mean of all.

use super::names::{FREQUENCY_LABEL, figure_names};
use crate::chart::{Axis, Columns, Figure, HeatMap, Plot, Ramp, Rows, limit_db};
use crate::page::Section;
use crate::table::{Table, row};
use crate::{Audit, Lab};

pub fn section(audit: &Audit) -> Section {
    let section = Section::new("Mean spectra");
    if audit.labs.iter().all(|lab| points(lab).next().is_none()) {
        return section;
    }
    let rows =
        audit.labs.iter().flat_map(|lab| points(lab).map(|(hz, db)| row![&lab.name, hz, db]));
    section
        .paragraph(
            "If the labs’ people come from one population, their own traits average out, and what \
             still sets a curve apart belongs to the lab. With few people, some of it is chance.",
        )
        .figures(
            spectra(audit).into_iter().chain(departures(audit)),
            "Each lab’s magnitude after harmonising, averaged over its ears and the shared \
             directions.",
        )
        .data(Table::new("mean-spectra", ["Lab", "Frequency (Hz)", "Magnitude (dB)"], rows))
}

fn points(lab: &Lab) -> impl Iterator<Item = (f64, f64)> {
    let spectrum = &lab.mean_spectrum;
    spectrum.frequency_hz.iter().copied().zip(spectrum.magnitude_db.iter().copied())
}

fn frequency_axis(audit: &Audit) -> Axis {
    let frequencies_khz = audit.labs.iter().flat_map(points).map(|(hz, _)| hz / 1000.0);
    Axis::over(FREQUENCY_LABEL, frequencies_khz.chain([0.0]))
}

fn spectra(audit: &Audit) -> Vec<Figure> {
    let curve = |lab| points(lab).map(|(hz, db)| (hz / 1000.0, db)).collect();
    let lines: Vec<_> =
        figure_names(&audit.labs).into_iter().zip(audit.labs.iter().map(curve)).collect();
    let plots = Plot::panels(&frequency_axis(audit), "Magnitude (dB)", &lines);
    let (name, title, panels) = ("mean-spectra", "Mean spectrum of each lab", plots.len());
    let figure = |(at, plot)| match panels {
        1 => Figure::new(name, title, plot),
        _ => Figure::new(name, format!("{title} ({} of {panels})", at + 1), plot).panel(at),
    };
    plots.into_iter().enumerate().map(figure).collect()
}

fn departures(audit: &Audit) -> Option<Figure> {
    let frequency_hz = &audit.labs.first()?.mean_spectrum.frequency_hz;
    let on_grid = |lab| points(lab).map(|(hz, _)| hz).eq(frequency_hz.iter().copied());
    if !audit.labs.iter().all(on_grid) {
        return None;
    }
    let spectra = || audit.labs.iter().map(|lab| &lab.mean_spectrum.magnitude_db);
    let mean_db: Vec<f64> = (0..frequency_hz.len())
        .map(|bin| spectra().map(|db| db[bin]).sum::<f64>() / audit.labs.len() as f64)
        .collect();
    let values: Vec<Vec<f64>> =
        spectra().map(|db| db.iter().zip(&mean_db).map(|(db, mean)| db - mean).collect()).collect();

    let ramp = Ramp::Diverging(limit_db(values.iter().flatten().copied()));
    let frequency_khz = frequency_hz.iter().map(|hz| hz / 1000.0).collect();
    let map = HeatMap {
        row_label: "Lab",
        rows: Rows::Named(figure_names(&audit.labs)),
        columns: Columns::Along(frequency_axis(audit), frequency_khz),
        values,
        value_label: "Difference (dB), clipped",
        ramp,
    };
    Some(Figure::new("mean-spectra-differences", "Difference from the mean of all labs", map))
}
