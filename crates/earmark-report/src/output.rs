//! Replaces the files of an output folder without ever leaving a partial one.
//!
//! The hidden folder `.earmark` holds a lock, the files being staged, and a list of what earlier
//! runs wrote. The list has digests, so that a file which someone has edited is no longer ours.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path};

use sha2::{Digest, Sha256};

use crate::Error;

/// A rendered file, with its path inside the output folder.
pub struct OutputFile {
    path: String,
    content: String,
}

impl OutputFile {
    pub fn new(path: impl Into<String>, content: String) -> Self {
        Self { path: path.into(), content }
    }
}

const LIST: &str = ".earmark/written";

/// Stages `files`, moves them into `out_dir` in the order given, then removes our stale ones.
pub fn replace(out_dir: &Path, files: &[OutputFile]) -> Result<(), Error> {
    let staging = out_dir.join(".earmark/staging");
    fs::create_dir_all(out_dir.join(".earmark")).map_err(cannot_write(out_dir))?;
    let _lock = lock(&out_dir.join(".earmark/lock")).map_err(cannot_write(out_dir))?;

    // The list moves first and covers both runs, so that after a kill every file is still known.
    let earlier = written_earlier(out_dir);
    let current = files.iter().map(|file| (file.path.clone(), digest(file.content.as_bytes())));
    let both: BTreeSet<_> = earlier.iter().cloned().chain(current).collect();
    let list = both.iter().map(|(path, digest)| format!("{digest}  {path}\n")).collect();
    let list = OutputFile::new(LIST, list);
    let all: Vec<_> = [&list].into_iter().chain(files).collect();

    let moved = stage_and_move(out_dir, &staging, &all);
    // Whatever cannot be cleared now is cleared by the next run.
    let _ = fs::remove_dir_all(&staging);
    moved?;

    for (stale, _) in earlier.iter().filter(|(path, _)| files.iter().all(|new| new.path != *path)) {
        let path = out_dir.join(stale);
        fs::remove_file(&path).map_err(cannot_write(&path))?;
    }
    Ok(())
}

fn stage_and_move(out_dir: &Path, staging: &Path, files: &[&OutputFile]) -> Result<(), Error> {
    // A run that was killed leaves its staged files behind.
    let _ = fs::remove_dir_all(staging);
    fs::create_dir_all(staging).map_err(cannot_write(out_dir))?;
    let mut moves = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let (staged, target) = (staging.join(format!("{index}.part")), out_dir.join(&file.path));
        make_way(&target)
            .and_then(|()| write_through(&staged, &file.content))
            .map_err(cannot_write(&target))?;
        moves.push((staged, target));
    }
    moves.iter().try_for_each(|(from, to)| fs::rename(from, to).map_err(cannot_write(to)))
}

/// Finds what would stop a rename while the earlier result is still whole.
fn make_way(target: &Path) -> io::Result<()> {
    if target.is_dir() {
        return Err(ErrorKind::IsADirectory.into());
    }
    let Some(folder) = target.parent() else { return Ok(()) };
    fs::create_dir_all(folder)?;
    if cfg!(unix) && fs::metadata(folder)?.permissions().readonly() {
        return Err(ErrorKind::PermissionDenied.into());
    }
    Ok(())
}

/// Some file systems report a full disk only when asked to sync.
fn write_through(path: &Path, content: &str) -> io::Result<()> {
    let mut file = File::create(path)?;
    file.write_all(content.as_bytes())?;
    file.sync_all()
}

/// Makes two runs into one folder take turns, where the file system has locks.
fn lock(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    match file.lock() {
        Err(error) if error.kind() != ErrorKind::Unsupported => Err(error),
        _ => Ok(file),
    }
}

/// The paths and digests of the listed files that lie inside `out_dir` and are unchanged.
fn written_earlier(out_dir: &Path) -> BTreeSet<(String, String)> {
    let inside =
        |path: &str| Path::new(path).components().all(|c| matches!(c, Component::Normal(_)));
    let on_disk = |path: &str| fs::read(out_dir.join(path)).map(|bytes| digest(&bytes));
    fs::read_to_string(out_dir.join(LIST))
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.split_once("  "))
        .filter(|(listed, path)| inside(path) && on_disk(path).is_ok_and(|found| found == *listed))
        .map(|(digest, path)| (path.to_owned(), digest.to_owned()))
        .collect()
}

fn digest(bytes: &[u8]) -> String {
    base16ct::lower::encode_string(&Sha256::digest(bytes))
}

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |reason| Error::Write { path: path.into(), reason }
}
