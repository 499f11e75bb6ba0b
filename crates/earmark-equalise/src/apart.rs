//! Keeping the output away from the inputs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use earmark_features::{Equalised, Folder};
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
