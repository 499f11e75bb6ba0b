//! Finding out before the work whether its results can be written.

use std::path::{Path, PathBuf, absolute};

use super::Failure;
use crate::Error;

/// Fails unless files can be made in `folder`, or `folder` itself can be. It leaves nothing behind.
pub fn check_folder(folder: &Path) -> Result<(), Failure> {
    check(folder, folder)
}

/// The same for the folder that is to hold `file`.
pub fn check_file(file: &Path) -> Result<(), Failure> {
    check(file, &Path::new(".").join(file).with_file_name(""))
}

fn check(out: &Path, folder: &Path) -> Result<(), Failure> {
    let probe = absolute(folder).and_then(|folder| {
        // Drops a final slash, behind which a file in the way would not be seen.
        let folder = PathBuf::from_iter(folder.components());
        let existing = folder.ancestors().find(|path| path.symlink_metadata().is_ok());
        tempfile::tempfile_in(existing.unwrap_or(&folder))
    });
    Ok(probe.map(drop).map_err(Error::io(out))?)
}
