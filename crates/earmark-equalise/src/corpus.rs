//! The people that an equaliser can be fitted on, measured once.

use std::sync::Arc;

use earmark_cohort::{BadFile, Cohort, Draw, Flaw, Lab, Member, Progress};
use earmark_head::Head;
use earmark_sofa::Direction;

use crate::analysis_grid::AnalysisGrid;
use crate::anchors::anchors;
use crate::coverage::{check_covers, check_within};
use crate::setup::Fitted;
use crate::spectra::{Analysed, Spectra, digest};
use crate::{Equaliser, Error, LEAST_PEOPLE, Method, Tuning};

/// More people than this add nothing to a lab's mean that matters...
const MOST_PEOPLE: usize = 200;
/// ...and fewer are taken where their levels would pass this many values, about 1 GB.
const MOST_VALUES: usize = 250_000_000;

/// How labs become a [`Corpus`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Measuring<'a> {
    /// The method to be fitted.
    pub method: Method,
    /// Its constants.
    pub tuning: Tuning,
    /// An equaliser that these labs are to be added to. Its method and rate then hold.
    pub frozen: Option<&'a Equaliser>,
    /// Whether to go on without files that cannot be used, instead of stopping to name them.
    pub skip_bad_files: bool,
}

/// A cohort's people, analysed. Equalisers can be fitted on any part of it.
#[derive(Debug)]
pub struct Corpus {
    pub(crate) analysis: AnalysisGrid,
    pub(crate) tuning: Tuning,
    cohort: Cohort,
    pub(crate) people: Vec<Person>,
}

#[derive(Debug)]
pub(crate) struct Person {
    pub member: Member,
    /// Each of their files, of which only the first is learnt from.
    pub files: Vec<Fitted>,
    pub directions: Arc<[Direction]>,
    pub analysed: Analysed,
    pub ctf_db: Vec<f64>,
}

impl Measuring<'_> {
    /// Screens the labs, and analyses one file of each person, in parallel.
    pub fn run(&self, labs: Vec<Lab>, progress: &dyn Progress) -> Result<Corpus, Error> {
        self.on(Cohort::screen_with(&labs, "Screening", progress, |_| Ok(()))?.0, progress)
    }

    /// The same for a cohort that is screened already.
    pub fn on(&self, cohort: Cohort, progress: &dyn Progress) -> Result<Corpus, Error> {
        self.tuning.check()?;
        let unfit = self.unfit(&cohort);
        let cohort = cohort.without(unfit, self.skip_bad_files)?;
        cohort.refuse_faults(|_| true)?;
        let analysis = match self.frozen {
            Some(frozen) => frozen.check_newcomers(&cohort).map(|()| frozen.analysis.clone())?,
            None => {
                let rates_hz = cohort.members().iter().map(|member| member.subject.rate_hz);
                AnalysisGrid::new(
                    self.method,
                    rates_hz.fold(f64::INFINITY, f64::min),
                    &anchors(cohort.labs()),
                )
            }
        };
        let learnt_from = drawn(&cohort, &analysis).select(|_| analysis.method.learns());
        let people = learnt_from.each_head("Measuring", progress, |member, head| {
            Person::measure(&analysis, member, head, cohort.members())
        })?;
        Ok(Corpus { analysis, tuning: self.tuning, cohort, people })
    }

    /// The files that cannot be equalised. A grid far sparser or wider than that of most of its lab
    /// would move the anchors, or take a correction from far away.
    fn unfit(&self, cohort: &Cohort) -> Vec<BadFile> {
        let method = self.frozen.map_or(self.method, Equaliser::method);
        let least_hz = self.frozen.map_or(0.0, Equaliser::rate_hz);
        let usual_grids = Vec::from_iter(cohort.labs().iter().map(Lab::usual_grid));
        let check = |Member { subject, lab, .. }: &Member| match usual_grids[*lab] {
            _ if subject.equalised().is_some() => Err(Flaw::Equalised),
            _ if subject.rate_hz < least_hz => Err(Flaw::RateTooLow(subject.rate_hz, least_hz)),
            Some(usual) if method != Method::Format && *usual != *subject.grid => {
                check_covers(&subject.grid, &usual.directions())?;
                check_within(&subject.grid, usual)
            }
            _ => Ok(()),
        };
        let members = cohort.members().iter();
        members.filter_map(|member| Some(member.subject.with_flaw(check(member).err()?))).collect()
    }
}

/// One file of as many people as are worth their memory.
fn drawn(cohort: &Cohort, analysis: &AnalysisGrid) -> Cohort {
    let densest =
        |lab: &Lab| lab.subjects.iter().map(|subject| subject.grid.len()).max().unwrap_or(0);
    let values_for_one_each =
        2 * analysis.knots() * cohort.labs().iter().map(densest).sum::<usize>();
    let most = (MOST_VALUES / values_for_one_each).clamp(2 * LEAST_PEOPLE, MOST_PEOPLE);
    let is_too_many = (0..cohort.labs().len()).any(|lab| cohort.people_of(lab).len() > most);
    cohort.at_most(most, if is_too_many { Draw::Seeded(0) } else { Draw::First })
}

impl Person {
    fn measure(
        analysis: &AnalysisGrid,
        member: &Member,
        head: &Head,
        everyone: &[Member],
    ) -> Result<Self, Flaw> {
        let (rows, directions): (Vec<_>, Vec<_>) = head.grid().points().iter().copied().unzip();
        check_covers(&head.grid(), &analysis.anchors())?;
        let mut spectra = Spectra::new(analysis, head)?;
        let variants = everyone
            .iter()
            .filter(|other| other.person == member.person && other.index != member.index);
        // A file that cannot be read is never written either.
        let variants = variants.filter_map(|other| {
            Some(Fitted::new(&other.subject, digest(analysis, &*other.head().ok()?)))
        });
        let first = Fitted::new(&member.subject, digest(analysis, head));
        Ok(Self {
            member: member.clone(),
            files: std::iter::once(first).chain(variants).collect(),
            directions: directions.into(),
            analysed: spectra.analyse(&rows, false)?,
            ctf_db: spectra.ctf_db(),
        })
    }
}

impl Corpus {
    /// The labs and their people as they were found, with the notes on their files.
    pub fn cohort(&self) -> &Cohort {
        &self.cohort
    }
}
