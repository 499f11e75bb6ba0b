//! The people that an equaliser can be fitted on, measured once.

use std::sync::Arc;

use earmark_features::{
    CommonGround, Directions, Draw, Error as FeaturesError, Features, Flaw, Harmonising, Lab,
    Member, Progress, Wishes,
};
use earmark_sofa::Direction;
use ndarray::Array3;

use crate::analysis::Analysis;
use crate::anchors::anchors;
use crate::correction::Fitted;
use crate::coverage::{check_covers, check_within};
use crate::frame::Frame;
use crate::{Equaliser, Error, LEAST_PEOPLE, Method};

/// More people than this add nothing to a lab's mean that matters...
const MOST_PEOPLE: usize = 200;
/// ...and fewer are taken where their channels would pass this many values, about 1 GB.
const MOST_VALUES: usize = 250_000_000;
/// The files are first checked and compared at measurements this near to the anchors.
const ANCHOR_REACH_DEG: f64 = 30.0;

/// How labs become a [`Corpus`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Measuring<'a> {
    /// The method to be fitted.
    pub method: Method,
    /// An equaliser that these labs are to be added to. Its method and rate then hold.
    pub frozen: Option<&'a Equaliser>,
    /// Whether to go on without files that cannot be used, instead of stopping to name them.
    pub skip_bad_files: bool,
}

/// Some labs' people, read and analysed. Equalisers can be fitted on any part of it.
#[derive(Debug)]
pub struct Corpus {
    pub(crate) frame: Frame,
    features: Features,
    pub(crate) people: Vec<Person>,
}

#[derive(Debug)]
pub(crate) struct Person {
    pub member: Member,
    /// Each of their files, of which only the first is learnt from.
    pub files: Vec<Fitted>,
    /// The true directions; one allocation for all who have the same.
    pub directions: Arc<[Direction]>,
    /// `[ear, direction, channel]`.
    pub channels: Array3<f32>,
    pub common_db: Vec<f64>,
}

impl Measuring<'_> {
    /// Checks every file of the labs, and analyses one for each person, in parallel.
    pub fn run(&self, labs: Vec<Lab>, progress: &dyn Progress) -> Result<Corpus, Error> {
        Ok(Lab::working_on(labs, self.skip_bad_files, |labs| self.attempt(labs, progress))?)
    }

    fn method(&self) -> Method {
        self.frozen.map_or(self.method, Equaliser::method)
    }

    fn attempt(&self, labs: &[Lab], progress: &dyn Progress) -> Result<Corpus, FeaturesError> {
        let anchors = anchors(labs);
        let directions = Directions::Listed(anchors.clone());
        let wishes = Wishes { directions, tolerance_deg: ANCHOR_REACH_DEG, ..Wishes::default() };
        // This names the bad files, and finds the copies and repeats of one person.
        let features =
            Harmonising { wishes, ..Harmonising::default() }.run(labs.to_vec(), progress)?;
        if self.method() != Method::Format {
            check_grids(features.labs())?;
        }
        let CommonGround { rate_hz, .. } = *features.ground();
        let frame = self
            .frozen
            .map_or_else(|| Frame::new(self.method, rate_hz, &anchors), |old| old.frame.clone());
        features.refuse_faults(|_| true)?;
        if !frame.method.learns() {
            return Ok(Corpus { frame, features, people: Vec::new() });
        }
        if let Some(frozen) = self.frozen {
            frozen.check_newcomers(&features)?;
        }

        let densest =
            |lab: &Lab| lab.subjects.iter().map(|subject| subject.grid.len()).max().unwrap_or(0);
        let values_for_one_each =
            2 * frame.channels() * features.labs().iter().map(densest).sum::<usize>();
        let most = (MOST_VALUES / values_for_one_each).clamp(2 * LEAST_PEOPLE, MOST_PEOPLE);
        let is_too_many =
            (0..features.labs().len()).any(|lab| features.people_of(lab).len() > most);
        let drawn = features.at_most(most, if is_too_many { Draw::Seeded(0) } else { Draw::First });
        let measure = |member: &Member| Person::measure(&frame, member, features.members());
        let outcomes = progress.each("Measuring", drawn.members(), measure);

        let (mut people, mut bad_files) = (Vec::<Person>::new(), Vec::new());
        for (member, outcome) in drawn.members().iter().zip(outcomes) {
            match outcome {
                Ok(mut person) => {
                    if let Some(last) =
                        people.last().filter(|last| last.directions == person.directions)
                    {
                        person.directions = last.directions.clone();
                    }
                    people.push(person);
                }
                Err(flaw) => bad_files.push(member.subject.with_flaw(flaw)),
            }
        }
        if !bad_files.is_empty() {
            return Err(FeaturesError::BadFiles(bad_files));
        }
        Ok(Corpus { frame, features, people })
    }
}

/// Refuses the files whose grid is far sparser or wider than that of most of their lab. They would
/// move the anchors, or take a correction from far away.
fn check_grids(labs: &[Lab]) -> Result<(), FeaturesError> {
    let mut bad_files = Vec::new();
    for lab in labs {
        let Some(usual) = lab.usual_grid() else { continue };
        let directions = Vec::from_iter(usual.points().iter().map(|point| point.1));
        for subject in lab.subjects.iter().filter(|subject| *subject.grid != *usual) {
            let outcome = check_covers(&subject.grid, &directions);
            let outcome = outcome.and_then(|()| check_within(&subject.grid, usual));
            bad_files.extend(outcome.err().map(|flaw| subject.with_flaw(flaw)));
        }
    }
    if bad_files.is_empty() { Ok(()) } else { Err(FeaturesError::BadFiles(bad_files)) }
}

impl Person {
    fn measure(frame: &Frame, member: &Member, everyone: &[Member]) -> Result<Self, Flaw> {
        let head = member.subject.load()?.head;
        let rows = Vec::from_iter(head.grid().points().iter().map(|point| point.0));
        let mut analysis = Analysis::new(frame, &member.subject, &head, &rows)?;
        let variants = everyone.iter().filter(|other| {
            other.person == member.person && other.subject.path != member.subject.path
        });
        // A file that cannot be analysed is never written either.
        let variants = variants.filter_map(|Member { subject, .. }| {
            let head = subject.load().ok()?.head;
            Some(Fitted::new(subject, Analysis::new(frame, subject, &head, &[]).ok()?.digest()))
        });
        let first = Fitted::new(&member.subject, analysis.digest());
        Ok(Self {
            member: member.clone(),
            files: std::iter::once(first).chain(variants).collect(),
            directions: analysis.directions().into(),
            channels: analysis.channels(),
            common_db: analysis.common_db(),
        })
    }
}

impl Corpus {
    /// The labs and their people as they were found, with the notes on their files.
    pub fn features(&self) -> &Features {
        &self.features
    }
}
