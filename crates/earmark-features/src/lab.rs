//! A lab: the people in one folder, and the files there that are not among them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use earmark_datasets::Role;
use earmark_sofa::Grid;
use rayon::prelude::*;

use crate::finding::listed;
use crate::{BadFile, Error, Fault, Flaw, Folder, Intake, Subject};

/// One measurement setup.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lab {
    /// See [`Folder::name`].
    pub name: String,
    /// Its folder.
    pub folder: PathBuf,
    /// One file for each person, in natural order.
    pub subjects: Vec<Arc<Subject>>,
    /// The files that are left out on purpose, such as dummy heads, each with the reason.
    pub left_out: Vec<Note>,
    /// The files whose headers already rule them out. Harmonising reports them, together with
    /// those whose data does.
    pub bad_files: Vec<BadFile>,
    /// How its axes, rate or band disagree with the other labs', once it has been screened.
    pub fault: Option<Fault>,
}

/// A remark on one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The file's path within its lab's folder.
    pub file: String,
    /// The remark.
    pub text: String,
}

impl Lab {
    /// Reads the headers of the SOFA files in each folder, in parallel.
    pub fn open_all(folders: &[impl AsRef<Path>], intake: &Intake) -> Result<Vec<Self>, Error> {
        Ok(Folder::list_all(folders)?.iter().map(|folder| Self::open(folder, intake)).collect())
    }

    /// The same for one folder that is listed already.
    pub fn open(folder: &Folder, intake: &Intake) -> Self {
        let grids = Mutex::new(Vec::new());
        let open = |file: &PathBuf| {
            let mut subject = Subject::open(folder.path.join(file), intake)?;
            subject.name = name_of(file);
            subject.grid = shared(subject.grid, &grids);
            Ok(subject)
        };
        let opened: Vec<Result<_, Flaw>> = folder.files.par_iter().map(open).collect();

        let mut lab = Self {
            name: folder.name.clone(),
            folder: folder.path.clone(),
            subjects: Vec::new(),
            left_out: Vec::new(),
            bad_files: Vec::new(),
            fault: None,
        };
        let mut candidates = Vec::new();
        for (file, outcome) in folder.files.iter().zip(opened) {
            let database = outcome.as_ref().map_or("", |subject| subject.attribute("DatabaseName"));
            let recognised = intake.recognise(file, database);
            match (recognised.as_ref().map(|known| known.role()), outcome) {
                (Some(Role::DummyHead(why) | Role::Unusable(why)), _) => {
                    lab.note(name_of(file), &why)
                }
                (_, Err(flaw)) => {
                    lab.bad_files.push(BadFile { path: folder.path.join(file), flaw })
                }
                (_, Ok(subject)) => {
                    candidates.push((recognised.map_or(0, |known| known.rank), subject))
                }
            }
        }
        lab.take_one_file_each(candidates);
        lab
    }

    /// Of a person's variants and repeats, keeps the registry's first choice.
    fn take_one_file_each(&mut self, candidates: Vec<(usize, Subject)>) {
        let mut by_rank = Vec::from_iter(&candidates);
        by_rank.sort_by_key(|(rank, _)| rank);
        let mut best = HashMap::new();
        for (_, subject) in by_rank {
            if let Some(origin) = &subject.origin {
                best.entry(origin.clone()).or_insert_with(|| subject.name.clone());
            }
        }
        for (_, subject) in candidates {
            match subject.origin.as_ref().map(|origin| &best[origin]) {
                Some(kept) if *kept != subject.name => {
                    self.note(subject.name, &format!("it is the same person as {kept}"));
                }
                _ => self.subjects.push(Arc::new(subject)),
            }
        }
    }

    /// Does some `work` on labs. With `skip_bad_files`, the files that it names as
    /// [bad](Error::BadFiles) are left out with a note, and it starts again, as they may have
    /// been what limited the common ground.
    pub fn working_on<T>(
        mut labs: Vec<Self>,
        skip_bad_files: bool,
        work: impl Fn(&[Self]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let files = |labs: &[Self]| labs.iter().map(Self::file_count).sum::<usize>();
        loop {
            let (outcome, before) = (work(&labs), files(&labs));
            if let (Err(Error::BadFiles(bad_files)), true) = (&outcome, skip_bad_files) {
                labs.iter_mut().for_each(|lab| lab.leave_out(bad_files));
            }
            if files(&labs) == before {
                return outcome;
            }
        }
    }

    fn file_count(&self) -> usize {
        self.subjects.len() + self.bad_files.len()
    }

    /// Goes on without these files, where they are this lab's.
    fn leave_out(&mut self, files: &[BadFile]) {
        for BadFile { path, flaw } in files {
            let before = self.file_count();
            self.subjects.retain(|subject| subject.path != *path);
            self.bad_files.retain(|bad| bad.path != *path);
            if self.file_count() < before {
                self.note(
                    name_of(path.strip_prefix(&self.folder).unwrap_or(path)),
                    &flaw.to_string(),
                );
            }
        }
    }

    pub(crate) fn note(&mut self, file: String, why: &str) {
        self.left_out.push(Note { file, text: format!("left out: {}", why.trim_end_matches('.')) });
    }

    /// The lab's name if all its files are meant, else with those that are; `None` if none is.
    pub(crate) fn who(&self, is_meant: impl Fn(&Subject) -> bool) -> Option<String> {
        let [meant, others] = [true, false].map(|wanted| {
            let subjects = self.subjects.iter().filter(|subject| is_meant(subject) == wanted);
            Vec::from_iter(subjects.map(|subject| &subject.name))
        });
        match (meant.len(), others.len()) {
            (0, _) => None,
            (2.., 0) => Some(self.name.clone()),
            (many @ 4.., few) if few < many => {
                Some(format!("{} (all but {})", self.name, listed(&others)))
            }
            _ => Some(format!("{} ({})", self.name, listed(&meant))),
        }
    }

    pub(crate) fn check_not_empty(&self) -> Result<(), Error> {
        if !self.subjects.is_empty() {
            return Ok(());
        }
        let notes = self.left_out.iter().map(|note| format!("\n  {} is {}", note.file, note.text));
        let why = match Vec::from_iter(notes) {
            notes if notes.is_empty() => {
                "; give a folder with one .sofa file for each person".into()
            }
            notes => format!(":{}", listed(&notes)),
        };
        Err(Error::EmptyLab { folder: self.folder.clone(), why })
    }
}

/// With `/` between folders on every platform.
fn name_of(file: &Path) -> String {
    file.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// A lab's files mostly have one grid, which is then held once.
pub(crate) fn shared(grid: Arc<Grid>, known: &Mutex<Vec<Arc<Grid>>>) -> Arc<Grid> {
    let mut known = known.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    known.iter().find(|other| **other == grid).cloned().unwrap_or_else(|| {
        known.push(grid.clone());
        grid
    })
}
