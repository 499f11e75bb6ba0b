//! Replacing a file in one step.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::{Error, Problem};

/// Has `write` fill a hidden draft beside `path`, and moves it there once it is whole and on disk.
/// Missing folders are made. Until then `path` keeps what it held, whatever happens.
///
/// A process that is killed leaves its draft, `.earmark-*.part`, which can be deleted.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        // A temporary file proper would be readable by its owner alone.
        let draft = (tempfile::Builder::new().prefix(".earmark-").suffix(".part"))
            .make_in(folder, |at| File::create_new(at))?;
        write(draft.path())?;
        draft.as_file().sync_all()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|reason| Problem::Unwritten(reason).at(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_halfway_leaves_the_earlier_file_and_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/file");
        write_atomically(&path, |draft| fs::write(draft, "earlier")).unwrap();
        let failure = write_atomically(&path, |draft| {
            fs::write(draft, "half")?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(failure.unwrap_err().path, path);
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }
}
