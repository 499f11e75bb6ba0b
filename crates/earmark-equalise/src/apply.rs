//! Equalising whole folders, one file at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use earmark_features::{BadFile, Equalised, Flaw, Folder, Intake, Progress, Subject};
use rayon::prelude::*;

use crate::{Equaliser, Error, LabEqualiser};

/// What came of equalising some folders.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Applied {
    /// How many files were written.
    pub written: usize,
    /// How many of those are of subjects that the equaliser was fitted on.
    pub fitted_on: usize,
    /// The files that could not be equalised. All others were.
    pub bad_files: Vec<BadFile>,
}

impl Equaliser {
    /// Writes `out/LAB/FILE` for every SOFA file of the folders, dummy heads too, in parallel.
    /// Memory does not grow with the number of files. Nothing is written unless the equaliser knows
    /// every lab and no input is in the way.
    pub fn apply(
        &self,
        folders: &[Folder],
        intake: &Intake,
        out: &Path,
        progress: &dyn Progress,
    ) -> Result<Applied, Error> {
        check_apart(folders, out)?;
        let mut jobs = Vec::new();
        for folder in folders {
            let lab = self.for_lab(&folder.name)?;
            folder.check_not_empty()?;
            jobs.extend(
                folder
                    .files
                    .iter()
                    .map(|file| (lab, folder.path.join(file), out.join(&folder.name).join(file))),
            );
        }
        progress.begin("Equalising", jobs.len());
        let outcomes = (jobs.par_iter().with_max_len(1))
            .map(|(lab, from, to)| write_one(lab, from, to, intake))
            .inspect(|_| progress.step())
            .collect::<Result<Vec<_>, _>>()?;

        let mut applied = Applied::default();
        for ((_, path, _), outcome) in jobs.into_iter().zip(outcomes) {
            match outcome {
                Ok(was_fitted) => {
                    applied.written += 1;
                    applied.fitted_on += usize::from(was_fitted);
                }
                Err(flaw) => applied.bad_files.push(BadFile { path, flaw }),
            }
        }
        Ok(applied)
    }
}

/// Whether the subject was fitted on. A bad input is for the caller to collect, but a failure to
/// write ends the job.
fn write_one(
    lab: &LabEqualiser,
    from: &Path,
    to: &Path,
    intake: &Intake,
) -> Result<Result<bool, Flaw>, Error> {
    let sofa = match Subject::open(from, intake).and_then(|subject| lab.equalise(&subject)) {
        Ok(sofa) => sofa,
        Err(flaw) => return Ok(Err(flaw)),
    };
    sofa.write(to)?;
    Ok(Ok(Equalised::of(&sofa.attributes) == Some(Equalised::FittedOn)))
}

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
            let is_foreign =
                |file: earmark_sofa::SofaFile| Equalised::of(&file.header().attributes).is_none();
            if earmark_sofa::SofaFile::open(&written).is_ok_and(is_foreign) {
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
