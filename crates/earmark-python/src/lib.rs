//! The compiled part of the Python package. `python/earmark` gives it its types and its words.

mod audit;
mod equaliser;
mod features;
mod files;
mod job;

use pyo3::prelude::*;

/// Runs the `earmark` command, and returns its exit code.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| earmark::cli::status(arguments))
}

#[pymodule]
mod _earmark {
    #[pymodule_export]
    use super::audit::{Audit, audit_features, audit_rows};
    #[pymodule_export]
    use super::equaliser::Equaliser;
    #[pymodule_export]
    use super::features::{Features, load};
    #[pymodule_export]
    use super::files::{download, read_sofa, write_page, write_sofa};
    #[pymodule_export]
    use super::run_command;

    #[pymodule_export]
    const MOST_GRID_DIRECTIONS: usize = earmark::features::MOST_GRID_DIRECTIONS;
}
