//! Equalising whole folders, one file at a time.

use std::collections::HashSet;
use std::path::Path;

use earmark_cohort::{BadFile, Equalised, Folder, Intake, Lab, Note, Progress};
use earmark_equalise::Equaliser;

use crate::{Claim, Error, check_apart};

/// What came of equalising some folders.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Applied {
    /// How many files were written.
    pub written: usize,
    /// How many of those are of subjects that the equaliser was fitted on.
    pub fitted_on: usize,
    /// The files that could not be equalised.
    pub bad_files: Vec<BadFile>,
    /// Each lab's name, and a note for each of its files that was left out on purpose or corrected.
    pub notes: Vec<(String, Vec<Note>)>,
}

/// Writes `out/LAB/FILE` for every person in the folders, in parallel. Memory does not grow
/// with the number of files. Nothing is written unless the equaliser knows every lab, no input
/// is in the way, and nothing of another equaliser would stay in `out`.
pub fn apply(
    equaliser: &Equaliser,
    folders: &[Folder],
    intake: &Intake,
    out: &Path,
    progress: &dyn Progress,
) -> Result<Applied, Error> {
    check_apart(folders, out)?;
    folders.iter().try_for_each(Folder::check_not_empty)?;
    let labs = Vec::from_iter(folders.iter().map(|folder| Lab::open(folder, intake)));
    let claim = Claim::take(out)?;
    claim.check_model(equaliser.target_id())?;
    claim.fill(equaliser, &labs, progress)
}

impl Claim {
    /// [`apply`] for labs that are open already and [apart](check_apart) from the claimed folder,
    /// whose equaliser and report are the caller's to renew.
    pub fn fill(
        &self,
        equaliser: &Equaliser,
        labs: &[Lab],
        progress: &dyn Progress,
    ) -> Result<Applied, Error> {
        let equalisers = labs.iter().map(|lab| equaliser.for_lab(&lab.name));
        let (equalisers, mut jobs) = (equalisers.collect::<Result<Vec<_>, _>>()?, Vec::new());
        let mut applied = Applied::default();
        for (index, lab) in labs.iter().enumerate() {
            let folder = self.folder().join(&lab.name);
            let within = |path: &Path| folder.join(path.strip_prefix(&lab.folder).unwrap_or(path));
            jobs.extend(lab.subjects.iter().map(|subject| (index, subject, within(&subject.path))));
            applied.bad_files.extend(lab.bad_files.iter().cloned());
            applied.notes.push((lab.name.clone(), lab.left_out.clone()));
        }
        let mut renewed = HashSet::from_iter(jobs.iter().map(|job| job.2.as_path()));
        self.check_alone(&renewed, equaliser.target_id())?;

        // A bad input is for the caller to collect, but a failure to write ends the job.
        let outcomes = progress.each("Equalising", &jobs, |(lab, subject, to)| {
            let (sofa, findings) = match equalisers[*lab].equalise_with_findings(subject) {
                Ok(equalised) => equalised,
                Err(flaw) => return Ok(Err(flaw)),
            };
            sofa.write(to).map(|()| Ok((Equalised::of(&sofa.attributes), findings)))
        })?;
        for ((lab, subject, to), outcome) in jobs.iter().zip(outcomes) {
            match outcome? {
                Ok((mark, findings)) => {
                    applied.written += 1;
                    applied.fitted_on += usize::from(mark == Some(Equalised::FittedOn));
                    let note = |text| Note { file: subject.name.clone(), text };
                    applied.notes[*lab]
                        .1
                        .extend(findings.iter().map(|found| note(found.to_string())));
                }
                Err(flaw) => {
                    applied.bad_files.push(subject.with_flaw(flaw));
                    renewed.remove(to.as_path());
                }
            }
        }
        if renewed.len() < jobs.len() {
            self.check_alone(&renewed, equaliser.target_id())?;
        }
        Ok(applied)
    }
}
