//! The largest files that are read. Past these, a file is refused before anything is allocated.

use std::ops::RangeInclusive;

use crate::Problem;

/// Measurements in a file. The densest real grid that we know has 41,527.
pub const MEASUREMENTS: usize = 1_000_000;
/// Receivers in a file. A head has two, and the largest real array that we know 1,225.
pub const RECEIVERS: usize = 65_536;
/// Samples or bins in a response. Real room responses have some 26,000.
pub const SAMPLES: usize = 1_000_000;
/// Values in one variable or one chunk of it: 2 GiB as `f64`.
pub const VALUES: usize = 1 << 28;
/// Values in memory for each byte of a file. Measured responses have fewer than one, so more means
/// data that was never written, or a file made to expand.
pub const VALUES_PER_BYTE: usize = 64;
/// Values that even the smallest file may come to: 128 MiB as `f64`.
pub const VALUES_OF_ANY_FILE: usize = 1 << 24;
/// Second-order sections in a filter. Real ones have some dozens at most.
pub const SECTIONS: usize = 256;
/// Sampling rates, in Hz.
pub const RATE_HZ: RangeInclusive<f64> = 1_000.0..=768_000.0;

/// Refuses a variable of more than [`VALUES`], or with chunks far larger than itself: rust-hdf5
/// allocates a chunk's declared size before it inflates it.
pub(crate) fn check_values(name: &str, shape: &[u64], chunk: &[u64]) -> Result<(), Problem> {
    let count =
        |sides: &[u64]| sides.iter().fold(1, |all: u64, &side| all.saturating_mul(side.max(1)));
    let values = Problem::check_limit(&format!("values in {name}"), count(shape), VALUES)?;
    let limit = (4 * values).clamp(VALUES_OF_ANY_FILE, VALUES);
    Problem::check_limit(&format!("values in a chunk of {name}"), count(chunk), limit).map(drop)
}

/// Refuses more `values` than a file of `file_bytes` can account for.
pub(crate) fn check_expansion(what: &str, values: usize, file_bytes: u64) -> Result<(), Problem> {
    let earned = usize::try_from(file_bytes).unwrap_or(VALUES).saturating_mul(VALUES_PER_BYTE);
    let what = format!("{what} in a file of {file_bytes} bytes");
    Problem::check_limit(&what, values as u64, earned.clamp(VALUES_OF_ANY_FILE, VALUES)).map(drop)
}
