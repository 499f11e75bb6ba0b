//! From labs to their features.

use std::borrow::Cow;

use earmark_cohort::{BadFile, Cohort, Member, Screened, check_holes, lacking};
use earmark_head::Head;
use earmark_sofa::{Direction, Grid};

use crate::{CommonGround, Directions, Error, Features, Flaw, Keep, Lab, Progress, Wishes};

/// Beyond these, measurements are of other directions, and do not merely scatter.
const WIDER_TOLERANCES_DEG: [f64; 6] = [3.0, 4.0, 5.0, 6.0, 7.0, 8.0];

/// How labs become features.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Harmonising {
    /// What to fix of the common ground.
    pub wishes: Wishes,
    /// What to keep.
    pub keep: Keep,
    /// Whether to go on without files that cannot be used, instead of stopping to name them.
    pub skip_bad_files: bool,
}

impl Harmonising {
    /// Screens the labs, finds their common ground and harmonises every subject on it, in parallel.
    pub fn run(&self, labs: Vec<Lab>, progress: &dyn Progress) -> Result<Features, Error> {
        // The headers nearly always give the right ground, and then each file is read once.
        let expected = match self.ground_of(&labs) {
            Err(error) if labs.iter().all(|lab| lab.bad_files.is_empty()) => return Err(error),
            outcome => outcome.ok(),
        };
        let harmoniser = expected.as_ref().map(|ground| (ground, ground.harmoniser(self.keep)));
        let (cohort, done) = Cohort::screen_with(&labs, "Harmonising", progress, |screened| {
            let Some((ground, harmonise)) = &harmoniser else { return Ok(None) };
            check_holes(&screened.findings, ground.needed(), ground.tolerance_deg)?;
            Ok(harmonise(&screened.head).ok())
        })?;
        drop(harmoniser);
        let (cohort, ground) = self.settle(cohort).map_err(|error| match (error, &expected) {
            (Error::BadFiles(files), Some(ground)) => {
                Error::BadFiles(ground.with_lacks(files, &labs))
            }
            (error, _) => error,
        })?;
        let is_done = cohort.members().iter().all(|member| done[&member.index].is_some());
        if is_done && expected.as_ref() == Some(&ground) {
            let done = done.into_iter().filter_map(|(index, one)| Some((index, one?)));
            return Ok(Features::new(cohort, ground, done.collect()));
        }
        drop(done);
        ground.features_of(&cohort, self.keep, progress)
    }

    /// The same for a cohort that is screened already.
    pub fn on(&self, cohort: &Cohort, progress: &dyn Progress) -> Result<Features, Error> {
        let (cohort, ground) = self.settle(cohort.clone())?;
        ground.features_of(&cohort, self.keep, progress)
    }

    /// A lab of nothing but bad files must not hide the other labs' bad files.
    fn ground_of(&self, labs: &[Lab]) -> Result<CommonGround, Error> {
        let has_people = |lab: &&Lab| !lab.subjects.is_empty() || lab.bad_files.is_empty();
        CommonGround::of(&Vec::from_iter(labs.iter().filter(has_people).cloned()), &self.wishes)
    }

    /// The cohort without the files that cannot be used, and the ground of the rest.
    fn settle(&self, mut cohort: Cohort) -> Result<(Cohort, CommonGround), Error> {
        loop {
            let ground = self.ground_of(cohort.labs());
            let unfit =
                Vec::from_iter(ground.iter().flat_map(|ground| ground.unfit(cohort.labs())));
            let is_settled = unfit.is_empty();
            cohort = cohort.without(unfit, self.skip_bad_files)?;
            if is_settled {
                return Ok((cohort, ground?));
            }
        }
    }
}

impl CommonGround {
    /// Screens every subject and harmonises it on this ground, in parallel. If any file cannot be
    /// used, the error names all such files.
    pub fn harmonise(
        &self,
        labs: &[Lab],
        keep: Keep,
        progress: &dyn Progress,
    ) -> Result<Features, Error> {
        self.check(labs)?;
        let harmonise = self.harmoniser(keep);
        let work = |screened: &Screened| harmonise(&screened.head);
        let (cohort, done) = Cohort::screen_with(labs, "Harmonising", progress, work)?;
        Ok(Features::new(cohort.without(Vec::new(), false)?, self.clone(), done))
    }

    /// The same for a cohort that is screened already.
    pub fn features_of(
        &self,
        cohort: &Cohort,
        keep: Keep,
        progress: &dyn Progress,
    ) -> Result<Features, Error> {
        self.features_through(cohort, keep, progress, |_, head| Ok(Cow::Borrowed(head)))
    }

    /// The same, with each head changed on the way. None is kept.
    pub fn features_through(
        &self,
        cohort: &Cohort,
        keep: Keep,
        progress: &dyn Progress,
        change: impl for<'h> Fn(&Member, &'h Head) -> Result<Cow<'h, Head>, Flaw> + Sync,
    ) -> Result<Features, Error> {
        self.check(cohort.labs())?;
        let harmonise = self.harmoniser(keep);
        let done = cohort.each_head("Harmonising", progress, |member, head| {
            Ok((member.index, harmonise(&*change(member, head)?)?))
        })?;
        Ok(Features::new(cohort.clone(), self.clone(), done.into_iter().collect()))
    }

    /// The directions that every file must hold.
    fn needed(&self) -> &[Direction] {
        if self.is_interpolated { &[] } else { &self.directions }
    }

    /// The files that lack some of its directions. Where a lab's angles merely scatter, as with a
    /// head tracker, they name the tolerance that would do.
    fn unfit(&self, labs: &[Lab]) -> Vec<BadFile> {
        let mut bad_files = Vec::new();
        for lab in labs {
            let lacks = |tolerance_deg| {
                let all = lab
                    .subjects
                    .iter()
                    .map(move |one| (one, lacking(&one.grid, self.needed(), tolerance_deg)));
                all.filter(|file| !file.1.is_empty())
            };
            let unfit = Vec::from_iter(lacks(self.tolerance_deg));
            let will_do = |&wider_deg: &f64| !unfit.is_empty() && lacks(wider_deg).next().is_none();
            let wider_deg = WIDER_TOLERANCES_DEG.into_iter().find(will_do);
            bad_files.extend(unfit.into_iter().map(|(subject, missing)| match wider_deg {
                Some(wider_deg) => subject.with_flaw(Flaw::Scattered(missing, wider_deg)),
                None => subject.with_flaw(Flaw::MissingDirections(missing)),
            }));
        }
        bad_files
    }

    /// Adds to each file's flaw the directions that it would lack even without it.
    fn with_lacks(&self, files: Vec<BadFile>, labs: &[Lab]) -> Vec<BadFile> {
        let with_lack = |BadFile { path, flaw }| {
            let subject = labs.iter().flat_map(|lab| &lab.subjects).find(|one| one.path == path);
            let missing =
                subject.map(|one| lacking(&one.grid, &self.usual_directions, self.tolerance_deg));
            let flaw = match (flaw, missing.filter(|missing| !missing.is_empty())) {
                (flaw @ (Flaw::MissingDirections(_) | Flaw::Scattered(..)), _) | (flaw, None) => {
                    flaw
                }
                (flaw, Some(missing)) => {
                    Flaw::Both(flaw.into(), Flaw::MissingDirections(missing).into())
                }
            };
            BadFile { path, flaw }
        };
        files.into_iter().map(with_lack).collect()
    }
}

impl Features {
    /// Every direction that the labs share, elevated ones too; or the ground's own directions, if
    /// those were listed by the caller or are a grid.
    pub fn shared_directions(&self) -> Result<Vec<Direction>, Error> {
        let CommonGround { is_horizontal, tolerance_deg, ref directions, .. } = *self.ground();
        let wishes = Wishes { directions: Directions::Shared, tolerance_deg, ..Wishes::default() };
        Ok(if is_horizontal {
            CommonGround::of(self.labs(), &wishes)?.directions
        } else {
            directions.clone()
        })
    }

    /// The same subjects at `directions`. Their files are read again unless it has them all.
    pub fn at_directions(
        &self,
        directions: Vec<Direction>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let own = &self.ground().directions;
        let grid = Grid::of(own);
        let places = directions.iter().map(|&wanted| Some(grid.nearest(wanted, 1e-3)?.0));
        if let Some(kept) = places.collect::<Option<Vec<_>>>().filter(|kept| {
            self.ground().is_interpolated && !kept.is_empty() || kept.len() == own.len()
        }) {
            return Ok(self.only_directions(&kept));
        }
        self.on(CommonGround { directions, ..self.ground().clone() }, progress)
    }

    /// The same subjects on another ground, read again.
    pub fn on(&self, ground: CommonGround, progress: &dyn Progress) -> Result<Self, Error> {
        let mut features =
            ground.features_of(self, Keep::default(), progress)?.scaled(self.scaling);
        features.sides.clone_from(&self.sides);
        Ok(features)
    }
}
