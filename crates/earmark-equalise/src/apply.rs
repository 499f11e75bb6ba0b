//! Equalising whole folders, one file at a time.

use std::path::Path;

use earmark_features::{BadFile, Equalised, Flaw, Folder, Intake, Progress, Subject};
use rayon::prelude::*;

use crate::apart::check_alone;
use crate::{Equaliser, Error, LabEqualiser, check_apart};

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
    /// every lab, no input is in the way, and no file of another equaliser would stay in `out`.
    pub fn apply(
        &self,
        folders: &[Folder],
        intake: &Intake,
        out: &Path,
        progress: &dyn Progress,
    ) -> Result<Applied, Error> {
        check_apart(folders, out)?;
        check_alone(folders, out, &self.target_id())?;
        let labs = folders.iter().map(|folder| self.for_lab(&folder.name));
        let (labs, mut jobs) = (labs.collect::<Result<Vec<_>, _>>()?, Vec::new());
        for (folder, lab) in folders.iter().zip(&labs) {
            folder.check_not_empty()?;
            let job = |file| (lab, folder.path.join(file), out.join(&folder.name).join(file));
            jobs.extend(folder.files.iter().map(job));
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
