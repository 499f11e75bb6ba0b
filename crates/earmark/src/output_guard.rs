//! Keeping the output apart from the inputs, and from what another equaliser wrote.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use earmark_cohort::{Equalised, Folder, lab_folders};
use earmark_equalise::Equaliser;
use earmark_sofa::SofaFile;
use rayon::prelude::*;

use crate::Error;

/// Where a whole result keeps its equaliser, within its folder.
pub const MODEL_FILE: &str = "labs.equaliser";
const LOCK_FILE: &str = ".earmark.lock";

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
                return Err(Error::OverInput(written, input.clone()));
            }
            let is_foreign = |file: SofaFile| Equalised::of(&file.header().attributes).is_none();
            if SofaFile::open(&written).is_ok_and(is_foreign) {
                return Err(Error::OverOriginal(written));
            }
        }
    }
    Ok(())
}

/// The sole right to write into a folder, so that two runs never mix their files. A second run
/// waits for the first.
#[derive(Debug)]
pub struct Claim {
    out: PathBuf,
    is_new: bool,
    _lock: File,
}

impl Claim {
    /// Makes the folder if need be, and holds it until the claim is dropped.
    pub fn take(out: &Path) -> Result<Self, Error> {
        let is_new = !out.exists();
        let lock = fs::create_dir_all(out).and_then(|()| {
            let lock = File::options().create(true).append(true).open(out.join(LOCK_FILE))?;
            lock.lock().map(|()| lock)
        });
        Ok(Self { out: out.to_owned(), is_new, _lock: lock.map_err(Error::io(out))? })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.out
    }

    /// Refuses a folder that holds an earlier result's equaliser, unless that has this target.
    pub(crate) fn check_model(&self, target_id: &str) -> Result<(), Error> {
        let model = self.out.join(MODEL_FILE);
        match Equaliser::read(&model) {
            Ok(earlier) if earlier.target_id() != target_id => Err(Error::Leftover(model)),
            _ => Ok(()),
        }
    }

    /// Refuses a folder in which files with another target would stay beside the `renewed` ones.
    pub(crate) fn check_alone(
        &self,
        renewed: &HashSet<&Path>,
        target_id: &str,
    ) -> Result<(), Error> {
        // There is nothing to mix with in a folder that cannot be listed.
        let labs =
            lab_folders(&self.out).and_then(|labs| Folder::list_all(&labs)).unwrap_or_default();
        let files = labs.iter().flat_map(|lab| lab.files.iter().map(|file| lab.path.join(file)));
        let is_other = |path: &PathBuf| {
            let target =
                |file: SofaFile| file.header().attributes.get(Equalised::TARGET_ATTRIBUTE).cloned();
            SofaFile::open(path).ok().and_then(target).is_some_and(|other| other != target_id)
        };
        let staying = Vec::from_iter(files.filter(|path| !renewed.contains(path.as_path())));
        staying
            .into_par_iter()
            .find_first(is_other)
            .map_or(Ok(()), |path| Err(Error::Leftover(path)))
    }
}

impl Drop for Claim {
    /// A run that wrote nothing leaves nothing.
    fn drop(&mut self) {
        if self.is_new && fs::read_dir(&self.out).is_ok_and(|entries| entries.count() == 1) {
            _ = fs::remove_file(self.out.join(LOCK_FILE)).and_then(|()| fs::remove_dir(&self.out));
        }
    }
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
