//! From labs' files to harmonised features: minimum phase at the common rate and length.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use earmark_dsp::{Fft, MinimumPhase, Resampler, rms};
use ndarray::Array3;

use crate::features::Harmonised;
use crate::shared_directions::lacking;
use crate::{
    BadFile, CommonGround, Error, Features, Finding, Flaw, Head, Lab, Member, Progress, Screened,
    Side, Subject, Wishes, check_holes, lab, lookalikes, outliers,
};

/// Beyond these, measurements are of other directions, and do not merely scatter.
const WIDER_TOLERANCES_DEG: [f64; 6] = [3.0, 4.0, 5.0, 6.0, 7.0, 8.0];

/// What to keep of each ear beside its magnitudes. Memory follows this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keep {
    /// The harmonised responses.
    pub responses: bool,
    /// Both ears' harmonised responses to each direction, not mirrored, and their ITD.
    pub pairs: bool,
}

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
    /// Finds the labs' common ground and harmonises every subject on it, in parallel.
    pub fn run(&self, labs: Vec<Lab>, progress: &dyn Progress) -> Result<Features, Error> {
        Lab::working_on(labs, self.skip_bad_files, |labs| self.attempt(labs, progress))
    }

    fn attempt(&self, labs: &[Lab], progress: &dyn Progress) -> Result<Features, Error> {
        // A lab of nothing but bad files must not hide the other labs' bad files.
        let has_people = |lab: &&Lab| !lab.subjects.is_empty() || lab.bad_files.is_empty();
        let peopled: Vec<_> = labs.iter().filter(has_people).cloned().collect();
        match (CommonGround::of(&peopled, &self.wishes), refused(labs)) {
            (Ok(ground), _) => {
                let (screened, outcome) = ground.screen(labs, self.keep, progress);
                // Screening takes away copies and failed directions, which may change the ground.
                let lacks_only_directions = |file: &BadFile| file.flaw.is_lack_of_directions();
                let may_change = match &outcome {
                    Err(Error::BadFiles(files)) => files.iter().all(lacks_only_directions),
                    outcome => outcome.is_ok(),
                };
                if may_change && CommonGround::of(&screened, &self.wishes)? != ground {
                    return self.attempt(&screened, progress);
                }
                outcome
            }
            (Err(error), files) if files.is_empty() => Err(error),
            (Err(_), files) => Err(Error::BadFiles(files)),
        }
    }
}

fn refused(labs: &[Lab]) -> Vec<BadFile> {
    labs.iter().flat_map(|lab| lab.bad_files.clone()).collect()
}

impl CommonGround {
    /// Harmonises every subject on this ground, in parallel. If any file cannot be used, the
    /// error names all such files.
    pub fn harmonise(
        &self,
        labs: &[Lab],
        keep: Keep,
        progress: &dyn Progress,
    ) -> Result<Features, Error> {
        self.check(labs)?;
        self.screen(labs, keep, progress).1
    }

    /// The labs as screening has found them, and their features. Each file is read once for both.
    fn screen(
        &self,
        labs: &[Lab],
        keep: Keep,
        progress: &dyn Progress,
    ) -> (Vec<Lab>, Result<Features, Error>) {
        let subjects = labs
            .iter()
            .enumerate()
            .flat_map(|(index, lab)| lab.subjects.iter().map(move |subject| (index, subject)));
        let (subjects, grids) = (Vec::from_iter(subjects), Mutex::new(Vec::new()));
        let outcomes = progress.each("Harmonising", &subjects, |&(lab, subject)| {
            let Screened { head, findings, signature, .. } = match subject.load() {
                Ok(screened) => screened,
                Err(flaw) => return (subject.clone(), Err(self.with_lack(flaw, subject))),
            };
            let is_as_stated =
                |found: &Finding| !matches!(found, Finding::Mirrored | Finding::NotMeasured(..));
            let subject = match findings.iter().all(is_as_stated) {
                true => subject.clone(),
                false => Arc::new(Subject {
                    grid: lab::shared(Arc::new(head.grid()), &grids),
                    ..Subject::clone(subject)
                }),
            };
            let harmonised = check_holes(&findings, &self.directions, self.tolerance_deg)
                .and_then(|()| self.harmonise_head(&head, keep));
            let member = harmonised.map(|harmonised| Member {
                lab,
                person: 0,
                was_fitted_on: subject.was_fitted_on(),
                findings: [&subject.findings[..], &findings].concat(),
                subject: subject.clone(),
                signature: Arc::new(signature),
                harmonised: Arc::new(harmonised),
            });
            (subject, member)
        });

        let (mut members, mut bad_files, mut labs) = (Vec::new(), refused(labs), labs.to_vec());
        labs.iter_mut().for_each(|lab| lab.subjects.clear());
        for ((lab, _), (subject, outcome)) in subjects.into_iter().zip(outcomes) {
            match outcome {
                Ok(member) => members.push(member),
                Err(flaw) => bad_files.push(subject.with_flaw(flaw)),
            }
            labs[lab].subjects.push(subject);
        }
        lookalikes::drop_copies(&mut labs, &mut members);
        bad_files.extend(outliers::screen(&mut labs, &members));
        if !bad_files.is_empty() {
            self.name_wider_tolerance(&labs, &mut bad_files);
            return (labs, Err(Error::BadFiles(bad_files)));
        }
        lookalikes::number_people(&labs, &mut members);
        (labs.clone(), Ok(Features::new(self.clone(), labs, members)))
    }

    /// Adds to a flaw the directions that the file would lack even without it.
    fn with_lack(&self, flaw: Flaw, subject: &Subject) -> Flaw {
        match lacking(&subject.grid, &self.usual_directions, self.tolerance_deg) {
            missing if missing.is_empty() => flaw,
            missing => Flaw::Both(flaw.into(), Flaw::MissingDirections(missing).into()),
        }
    }

    /// Where a lab's angles merely scatter, as with a head tracker, says which tolerance would do.
    fn name_wider_tolerance(&self, labs: &[Lab], bad_files: &mut [BadFile]) {
        for lab in labs {
            let will_do = |&tolerance_deg: &f64| {
                let has_all = |subject: &Arc<Subject>| {
                    lacking(&subject.grid, &self.directions, tolerance_deg).is_empty()
                };
                tolerance_deg > self.tolerance_deg && lab.subjects.iter().all(has_all)
            };
            let Some(wider_deg) = WIDER_TOLERANCES_DEG.into_iter().find(will_do) else { continue };
            for file in bad_files.iter_mut().filter(|file| file.path.starts_with(&lab.folder)) {
                if let Flaw::MissingDirections(missing) = &file.flaw {
                    file.flaw = Flaw::Scattered(missing.clone(), wider_deg);
                }
            }
        }
    }

    /// For each ear, a head's rows at this ground's directions; the right ear takes mirror images.
    pub(crate) fn rows_of(&self, head: &Head) -> Result<[Vec<usize>; 2], Flaw> {
        let grid = head.grid();
        let rows = Side::BOTH.map(|side| {
            let wanted = self
                .directions
                .iter()
                .map(|&at| if side == Side::Left { at } else { at.mirrored() });
            wanted.map(|at| Some(grid.nearest(at, self.tolerance_deg)?.0)).collect::<Option<_>>()
        });
        match rows {
            [Some(left), Some(right)] => Ok([left, right]),
            _ => Err(Flaw::MissingDirections(lacking(&grid, &self.directions, self.tolerance_deg))),
        }
    }

    pub(crate) fn harmonise_head(&self, head: &Head, keep: Keep) -> Result<Harmonised, Flaw> {
        let rows = self.rows_of(head)?;
        let mut minimum_phase = MinimumPhase::new(self.taps);
        let mut resampler =
            Resampler::new(head.taps(), head.rate_hz(), self.rate_hz, minimum_phase.size())?;
        let count = self.directions.len();

        // One ear's responses to the directions as `seen_by` has them. The pairs need the right
        // ear's again, mostly at the same rows.
        let mut done = HashMap::new();
        let mut harmonise = |ear: Side, seen_by: Side| {
            let mut responses = Vec::with_capacity(count * self.taps);
            for &row in &rows[seen_by as usize] {
                responses.extend_from_slice(done.entry((row, ear as usize)).or_insert_with(|| {
                    let measured = head.response(row, ear as usize);
                    minimum_phase.of_spectrum(resampler.spectrum(measured)).to_vec()
                }));
            }
            responses
        };
        let [left, right] = Side::BOTH.map(|side| harmonise(side, side));
        let loudest_rms =
            [&left, &right].map(|ear| ear.chunks(self.taps).map(rms).fold(0.0, f64::max));
        // Kept at the level of the subject's own scaling, where single precision loses nothing.
        let loudest = loudest_rms[0].max(loudest_rms[1]);
        let scaled =
            |right: &[f64]| Vec::from_iter(left.iter().chain(right).map(|tap| tap / loudest));
        let responses = scaled(&right);
        let pairs = keep.pairs.then(|| {
            let itd_s = head.itd_s(rows[0].iter().copied());
            itd_s.map(|itd_s| (by_side(&scaled(&harmonise(Side::Right, Side::Left)), count), itd_s))
        });

        let mut fft = Fft::new(self.taps);
        let mut magnitude_db = Vec::with_capacity(2 * count * (self.taps / 2 + 1));
        for response in responses.chunks(self.taps) {
            magnitude_db.extend(fft.magnitude_db(response));
        }
        Ok(Harmonised {
            magnitude_db: by_side(&magnitude_db, count),
            responses: keep.responses.then(|| by_side(&responses, count)),
            pairs: pairs.transpose()?,
            loudest_rms,
        })
    }
}

/// `[side, direction, value]` in single precision.
pub(crate) fn by_side(values: &[f64], directions: usize) -> Array3<f32> {
    let shape = (2, directions, values.len() / (2 * directions));
    let mut values = values.iter();
    Array3::from_shape_simple_fn(shape, || values.next().copied().unwrap_or_default() as f32)
}
