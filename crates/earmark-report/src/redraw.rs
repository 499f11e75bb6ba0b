//! Drawing stored results of either kind again.

use std::path::Path;

use crate::{Audit, Equalisation, Error};

/// Writes the report of an audit's or an equalisation's `results.json`, and returns its summary.
pub fn redraw(results: &Path, out_dir: &Path) -> Result<String, Error> {
    match Equalisation::read(results) {
        Err(Error::NotResults { .. }) => {
            let audit = Audit::read(results)?;
            audit.write(out_dir).map(|()| audit.summary())
        }
        found => found.and_then(|found| found.write(out_dir).map(|()| found.summary())),
    }
}
