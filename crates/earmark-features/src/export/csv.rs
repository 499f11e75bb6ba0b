//! Features as CSV, with one row for each direction of each ear.

use std::path::Path;

use earmark_dsp::db_to_amplitude;
use earmark_sofa::write_atomically;

use super::Export;
use crate::Error;

const LABELS: [&str; 8] =
    ["setup", "subject", "side", "person", "fold", "fitted_on", "azimuth_deg", "elevation_deg"];

impl Export<'_> {
    /// Writes the labels and magnitudes. `path` keeps what it held until the new file is whole.
    pub fn write_csv(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let Self { features, band, linear, .. } = *self;
        features.require_bins(band)?;
        let folds = self.ear_folds()?;
        let unit = if linear { "magnitude" } else { "db" };
        let bins = features.frequencies_hz(band).into_iter().map(|hz| format!("{unit}_{hz:.1}_hz"));
        let shown =
            |&db: &f32| if linear { db_to_amplitude(db.into()) as f32 } else { db }.to_string();
        let magnitudes = features.magnitude_db(band).values;

        Ok(write_atomically(path.as_ref(), |draft| {
            let mut csv = csv::Writer::from_path(draft)?;
            csv.write_record(LABELS.map(String::from).into_iter().chain(bins))?;
            for (((member, side), fold), ear) in
                features.each_ear().zip(folds).zip(magnitudes.outer_iter())
            {
                // A table has no mask, so it holds no guesses.
                let covered = features.harmonised(member).levels.covered.row(side as usize);
                let rows = features.ground().directions.iter().zip(ear.outer_iter()).zip(covered);
                for ((direction, spectrum), _) in rows.filter(|row| *row.1) {
                    let labels = [
                        not_a_formula(&features.labs()[member.lab].name),
                        not_a_formula(&member.subject.name),
                        side.name().to_owned(),
                        member.person.to_string(),
                        fold.to_string(),
                        member.was_fitted_on.to_string(),
                        direction.azimuth_deg().to_string(),
                        direction.elevation_deg().to_string(),
                    ];
                    csv.write_record(labels.into_iter().chain(spectrum.iter().map(shown)))?;
                }
            }
            csv.flush()
        })?)
    }
}

/// A leading apostrophe makes a spreadsheet take the field as text.
fn not_a_formula(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{text}")
}
