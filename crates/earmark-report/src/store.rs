//! Writing any kind of results with their page, and reading them back.

use std::{fs, path::Path};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::output::{self, OutputFile};
use crate::page::Page;
use crate::{Error, json};

pub fn write<T: Serialize + DeserializeOwned>(
    results: &T,
    page: fn(&T) -> Page,
    own_key: &str,
    out_dir: &Path,
) -> Result<(), Error> {
    check_way(out_dir, own_key)?;
    let json = json::to_string(results)?;
    // serde_json writes NaN as null, which would give a file that nobody can read back.
    serde_json::from_str::<T>(&json).map_err(|_| Error::NotFinite)?;
    let (html, mut files) = page(results).render()?;
    files.push(OutputFile::new("results.json", json));
    files.push(OutputFile::new("report.html", html));
    output::replace(out_dir, &files)
}

/// Refuses a folder whose `results.json` lacks the `own_key` of this kind of results.
pub fn check_way(out_dir: &Path, own_key: &str) -> Result<(), Error> {
    let path = out_dir.join("results.json");
    match fs::read(&path).map(|json| serde_json::from_slice::<serde_json::Value>(&json)) {
        Ok(Ok(earlier)) if earlier.get(own_key).is_none() => Err(Error::OtherResults(path)),
        _ => Ok(()),
    }
}

/// Reads every format up to the `newest`.
pub fn read<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Header {
        format: u32,
    }

    let json = fs::read(path).map_err(|source| Error::Read { path: path.into(), source })?;
    let not_results = |source| Error::NotResults { path: path.into(), source };
    let Header { format } = serde_json::from_slice(&json).map_err(not_results)?;
    if !(1..=newest).contains(&format) {
        return Err(Error::Format { path: path.into(), expected: newest, found: format });
    }
    serde_json::from_slice(&json).map_err(not_results)
}
