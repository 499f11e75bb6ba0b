//! The `earmark` binary and library from files in to results out.
//!
//! Tests that need the real labs are ignored by default. They look in `../shared/data` beside the
//! repository.

mod audit;
mod broken;
#[cfg(unix)]
mod browser;
mod command_line;
mod download;
mod equalise;
mod explain;
#[cfg(unix)]
mod faults;
mod features;
mod grid;
mod info;
mod leaks;
mod limits;
mod merging;
#[cfg(unix)]
mod names;
mod real_files;
mod real_labs;
mod real_sphere;
mod rows;
mod screening;
mod stored;
mod stored_cache;
mod support;
mod verdicts;
mod xgboost;
