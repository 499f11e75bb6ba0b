//! Keeping the output apart from the inputs, and from what another equaliser wrote.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use earmark_features::{Equalised, Folder, lab_folders};
use earmark_sofa::SofaFile;

use crate::Error;

/// Refuses an `out` whose files would be read as input by a later run, or would replace an input
/// or any other SOFA file that earmark did not equalise.
pub fn check_apart(folders: &[Folder], out: &Path) -> Result<(), Error> {
    let inputs =
        folders.iter().flat_map(|folder| folder.files.iter().map(|file| folder.path.join(file)));
    let inputs: HashMap<_, _> = inputs.map(|input| (resolved(&input), input)).collect();
    let roots = Vec::from_iter(folders.iter().map(|folder| (resolved(&folder.path), &folder.path)));
    for folder in folders {
        for written in folder.files.iter().map(|file| out.join(&folder.name).join(file)) {
            let real = resolved(&written);
            let root = roots.iter().find(|root| real.starts_with(&root.0)).map(|root| root.1);
            if let Some(input) = root.or(inputs.get(&real)) {
                return Err(Error::OverInput { out: written, input: input.clone() });
            }
            let is_foreign = |file: SofaFile| Equalised::of(&file.header().attributes).is_none();
            if SofaFile::open(&written).is_ok_and(is_foreign) {
                return Err(Error::OverOriginal(written));
            }
        }
    }
    Ok(())
}

/// Refuses an `out` in which files with another target would stay beside the new ones.
pub(crate) fn check_alone(folders: &[Folder], out: &Path, target_id: &str) -> Result<(), Error> {
    // There is nothing to mix with in a folder that is not there yet, or cannot be listed.
    for lab in lab_folders(out).unwrap_or_default() {
        let renewed = folders.iter().find(|folder| lab.ends_with(&folder.name));
        let renewed = HashSet::<_>::from_iter(renewed.iter().flat_map(|folder| &folder.files));
        let names = fs::read_dir(&lab).into_iter().flatten().flatten();
        let staying = names.map(|entry| PathBuf::from(entry.file_name())).filter(|name| {
            name.extension().is_some_and(|end| end.eq_ignore_ascii_case("sofa"))
                && !renewed.contains(name)
        });
        for path in staying.map(|name| lab.join(name)) {
            let Ok(file) = SofaFile::open(&path) else { continue };
            match file.header().attributes.get(Equalised::TARGET_ATTRIBUTE) {
                Some(other) if other != target_id => return Err(Error::Leftover(path)),
                // One file speaks for its folder, which may hold thousands.
                _ => break,
            }
        }
    }
    Ok(())
}

/// A path with its links and dots resolved, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or_default().components() {
        match part {
            std::path::Component::ParentDir => _ = real.pop(),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}
