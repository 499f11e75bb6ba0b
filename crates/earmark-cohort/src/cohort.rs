//! The screened subjects of some labs, and who they are.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex};

use earmark_head::Head;

use crate::{
    BadFile, Error, Fault, Finding, Flaw, Intake, Lab, Note, Progress, Screened, Signature,
    Subject, duplicates, lab, outliers,
};

/// One screened subject.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its place among all that were screened with it, which no choice among them changes.
    pub index: usize,
    /// The index of its lab.
    pub lab: usize,
    /// A number that all files of this person share, in whichever lab.
    pub person: usize,
    /// Whether an equaliser was fitted on this person, as any of their files says. No split that
    /// is exported tests on them.
    pub was_fitted_on: bool,
    /// Its file or arrays.
    pub subject: Arc<Subject>,
    /// All that is odd about it.
    pub findings: Vec<Finding>,
    /// What it is compared with other heads by.
    pub signature: Arc<Signature>,
    held: Option<Arc<Head>>,
}

impl Member {
    /// Whether it holds the time difference between the ears.
    pub fn has_itd(&self) -> bool {
        !self.findings.contains(&Finding::NoItd)
    }

    /// Its head, which is read anew unless the cohort [holds](Cohort::map_heads) it.
    pub fn head(&self) -> Result<Arc<Head>, Flaw> {
        self.held.clone().map_or_else(|| Ok(Arc::new(self.subject.load()?.head)), Ok)
    }
}

/// The screened subjects of some labs. Choosing among them reads nothing.
#[derive(Clone, Debug)]
pub struct Cohort {
    pub(crate) labs: Vec<Lab>,
    pub(crate) members: Vec<Member>,
}

impl Cohort {
    /// Screens the SOFA files in each lab's folder.
    pub fn open(folders: &[impl AsRef<Path>], intake: &Intake) -> Result<Self, Error> {
        Self::screen(&Lab::open_all(folders, intake)?, false, &())
    }

    /// Screens every subject, in parallel. Those that cannot be used are left out with a note, or
    /// else all named in the error.
    pub fn screen(
        labs: &[Lab],
        skip_bad_files: bool,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (cohort, _) = Self::screen_with(labs, "Screening", progress, |_| Ok(()))?;
        cohort.without(Vec::new(), skip_bad_files)
    }

    /// Screens every subject and does `work` on it, so that its file is read once for both. The
    /// outcomes go by [`Member::index`]. Those that cannot be used are among their lab's
    /// `bad_files`, for [`Self::without`] to deal with.
    pub fn screen_with<T: Send>(
        labs: &[Lab],
        stage: &str,
        progress: &dyn Progress,
        work: impl Fn(&Screened) -> Result<T, Flaw> + Sync,
    ) -> Result<(Self, BTreeMap<usize, T>), Error> {
        let subjects = labs
            .iter()
            .enumerate()
            .flat_map(|(lab, all)| all.subjects.iter().map(move |one| (lab, one)));
        let (subjects, grids) = (Vec::from_iter(subjects.enumerate()), Mutex::new(Vec::new()));
        let outcomes = progress.each(stage, &subjects, |&(index, (lab, subject))| {
            let screened = subject.load()?;
            let (outcome, mut subject) = (work(&screened)?, subject.clone());
            let moves_grid =
                |found: &_| matches!(found, Finding::Mirrored | Finding::NotMeasured(..));
            if screened.findings.iter().any(moves_grid) {
                Arc::make_mut(&mut subject).grid = lab::shared(screened.head.grid().into(), &grids);
            }
            let findings = [&subject.findings[..], &screened.findings].concat();
            let (signature, was_fitted_on) = (screened.signature.into(), subject.was_fitted_on());
            Ok((
                Member {
                    index,
                    lab,
                    person: 0,
                    was_fitted_on,
                    subject,
                    findings,
                    signature,
                    held: None,
                },
                outcome,
            ))
        })?;

        let (mut labs, mut members, mut done) = (labs.to_vec(), Vec::new(), BTreeMap::new());
        labs.iter_mut().for_each(|lab| lab.subjects.clear());
        for ((index, (lab, subject)), outcome) in subjects.into_iter().zip(outcomes) {
            match outcome {
                Ok((member, outcome)) => {
                    labs[lab].subjects.push(member.subject.clone());
                    members.push(member);
                    done.insert(index, outcome);
                }
                Err(flaw) => labs[lab].bad_files.push(subject.with_flaw(flaw)),
            }
        }
        duplicates::drop_copies(&mut labs, &mut members);
        let outliers = outliers::screen(&mut labs, &members);
        let mut cohort = Self { labs, members };
        cohort.set_aside(outliers);
        duplicates::number_people(&cohort.labs, &mut cohort.members);
        Ok((cohort, done))
    }

    /// Deals with the labs' bad files and some more: leaves them out with a note, or else names
    /// them all in the error. It also refuses a lab that has nobody left.
    pub fn without(mut self, bad_files: Vec<BadFile>, skip_bad_files: bool) -> Result<Self, Error> {
        self.set_aside(bad_files);
        let bad_files = Vec::from_iter(self.labs.iter().flat_map(|lab| lab.bad_files.clone()));
        if !skip_bad_files && !bad_files.is_empty() {
            return Err(Error::BadFiles(bad_files));
        }
        self.labs.iter_mut().for_each(Lab::leave_out_bad_files);
        Lab::check_all(&self.labs).map(|()| self)
    }

    fn set_aside(&mut self, bad_files: Vec<BadFile>) {
        for file in bad_files {
            for member in self.members.extract_if(.., |member| member.subject.path == file.path) {
                self.labs[member.lab].subjects.retain(|subject| subject.path != file.path);
                self.labs[member.lab].bad_files.push(file.clone());
            }
        }
    }

    /// Does `work` on each member's head, in parallel. The error names all who have a flaw.
    pub fn each_head<T: Send>(
        &self,
        stage: &str,
        progress: &dyn Progress,
        work: impl Fn(&Member, &Head) -> Result<T, Flaw> + Sync,
    ) -> Result<Vec<T>, Error> {
        self.each_member(stage, progress, |member| work(member, &*member.head()?))
    }

    /// The same for work that needs no head.
    pub fn each_member<T: Send>(
        &self,
        stage: &str,
        progress: &dyn Progress,
        work: impl Fn(&Member) -> Result<T, Flaw> + Sync,
    ) -> Result<Vec<T>, Error> {
        let outcomes = progress.each(stage, &self.members, |member| {
            work(member).map_err(|flaw| member.subject.with_flaw(flaw))
        })?;
        match Vec::from_iter(outcomes.iter().filter_map(|outcome| outcome.as_ref().err().cloned()))
        {
            bad_files if bad_files.is_empty() => Ok(outcomes.into_iter().flatten().collect()),
            bad_files => Err(Error::BadFiles(bad_files)),
        }
    }

    /// The same people with their heads changed, and held in memory.
    pub fn map_heads(
        &self,
        change: impl Fn(&Member, &Head) -> Result<Head, Flaw> + Sync,
    ) -> Result<Self, Error> {
        let members = self.each_head("", &(), |member, head| {
            Ok(Member { held: Some(change(member, head)?.into()), ..member.clone() })
        })?;
        Ok(Self { labs: self.labs.clone(), members })
    }

    /// The same, with these people marked as fitted on too.
    pub fn marking_fitted(&self, people: &HashSet<usize>) -> Self {
        let mut marked = self.clone();
        marked
            .members
            .iter_mut()
            .for_each(|member| member.was_fitted_on |= people.contains(&member.person));
        marked
    }

    /// The labs, with all their usable files, whether chosen here or not.
    pub fn labs(&self) -> &[Lab] {
        &self.labs
    }

    /// The subjects, lab after lab.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// Those of one lab.
    pub fn members_of(&self, lab: usize) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.lab == lab)
    }

    /// The first file of each person in a lab.
    pub fn people_of(&self, lab: usize) -> Vec<&Member> {
        let mut seen = HashSet::new();
        self.members_of(lab).filter(|member| seen.insert(member.person)).collect()
    }

    /// A note for each of a lab's files that was left out or corrected.
    pub fn notes(&self, lab: usize) -> Vec<Note> {
        let corrected = self.members_of(lab).flat_map(|member| {
            let file = &member.subject.name;
            member.findings.iter().map(|found| Note { file: file.clone(), text: found.to_string() })
        });
        self.labs
            .get(lab)
            .into_iter()
            .flat_map(|lab| lab.left_out.clone())
            .chain(corrected)
            .collect()
    }

    /// A lab's typical head.
    pub fn signature_of(&self, lab: usize) -> Signature {
        outliers::typical(self.members_of(lab))
    }

    /// Refuses the labs that have a fault for which `is_grave` holds.
    pub fn refuse_faults(&self, is_grave: impl Fn(Fault) -> bool) -> Result<(), Error> {
        let faults = self.labs.iter().filter_map(|lab| Some((lab.name.clone(), lab.fault?)));
        let faults = Vec::from_iter(faults.filter(|lab| is_grave(lab.1)));
        if faults.is_empty() { Ok(()) } else { Err(Error::FaultyLabs(faults)) }
    }
}
