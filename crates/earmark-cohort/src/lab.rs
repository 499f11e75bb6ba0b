//! A lab: the people in one folder, and the files there that are not among them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use earmark_datasets::Role;
use earmark_head::Measurements;
use earmark_sofa::Grid;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::finding::listed;
use crate::{BadFile, Error, Fault, Flaw, Folder, Intake, Origin, Subject};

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
    /// The files whose headers already rule them out. Screening reports them, together with
    /// those whose data does.
    pub bad_files: Vec<BadFile>,
    /// How its axes, rate or band disagree with the other labs', once it has been screened.
    pub fault: Option<Fault>,
}

/// A remark on one file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

        let mut lab = Self::empty(&folder.name, &folder.path);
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

    /// A lab of people from arrays, each with a name.
    pub fn of_heads(
        name: &str,
        heads: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Measurements>)>,
    ) -> Self {
        let (mut lab, grids) = (Self::empty(name, Path::new(name)), Mutex::new(Vec::new()));
        for (person, head) in heads {
            let path = lab.folder.join(person.as_ref());
            match Subject::of_head(person.as_ref(), head) {
                Ok(one) => lab
                    .subjects
                    .push(Subject { path, grid: shared(one.grid.clone(), &grids), ..one }.into()),
                Err(flaw) => lab.bad_files.push(BadFile { path, flaw }),
            }
        }
        lab
    }

    fn empty(name: &str, folder: &Path) -> Self {
        let (subjects, left_out, bad_files) = Default::default();
        Self {
            name: name.into(),
            folder: folder.into(),
            subjects,
            left_out,
            bad_files,
            fault: None,
        }
    }

    /// Of a person's variants and repeats, keeps the registry's first choice.
    fn take_one_file_each(&mut self, candidates: Vec<(usize, Subject)>) {
        let mut by_rank = Vec::from_iter(&candidates);
        by_rank.sort_by_key(|(rank, _)| rank);
        let key = |origin: &Origin| (origin.dataset.clone(), origin.person.clone());
        let mut best = HashMap::new();
        for (_, subject) in by_rank {
            if let Some(origin) = &subject.origin {
                best.entry(key(origin)).or_insert_with(|| subject.name.clone());
            }
        }
        for (_, subject) in candidates {
            match subject.origin.as_ref().map(|origin| &best[&key(origin)]) {
                Some(kept) if *kept != subject.name => {
                    self.note(subject.name, &format!("it is the same person as {kept}"));
                }
                _ => self.subjects.push(Arc::new(subject)),
            }
        }
    }

    /// Goes on without its bad files.
    pub(crate) fn leave_out_bad_files(&mut self) {
        for BadFile { path, flaw } in std::mem::take(&mut self.bad_files) {
            self.note(name_of(path.strip_prefix(&self.folder).unwrap_or(&path)), &flaw.to_string());
        }
    }

    pub(crate) fn note(&mut self, file: String, why: &str) {
        self.left_out.push(Note { file, text: format!("left out: {}", why.trim_end_matches('.')) });
    }

    /// The lab's name if all its files are meant, else with those that are; `None` if none is.
    pub fn who(&self, is_meant: impl Fn(&Subject) -> bool) -> Option<String> {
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

    /// Refuses labs of which one holds nobody, and no labs at all.
    pub fn check_all(labs: &[Self]) -> Result<(), Error> {
        labs.iter().try_for_each(Self::check_not_empty)?;
        if labs.is_empty() { Err(Error::NoLabs) } else { Ok(()) }
    }

    fn check_not_empty(&self) -> Result<(), Error> {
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
