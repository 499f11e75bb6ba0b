//! From labs' files to harmonised features: minimum phase at the common rate and length.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use earmark_dsp::{Fft, MinimumPhase, Resampler, rms};
use ndarray::Array3;

use crate::features::Harmonised;
use crate::shared_directions::lacking;
use crate::{
    BadFile, CommonGround, Error, Features, Flaw, Lab, Member, Progress, Recording, Side, Subject,
    Wishes, lookalikes,
};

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
                let features = ground.harmonise(labs, self.keep, progress)?;
                // A copy that was left out may have been what limited the ground.
                let files = |labs: &[Lab]| labs.iter().map(|lab| lab.subjects.len()).sum::<usize>();
                let kept = features.labs();
                if files(kept) < files(labs) && CommonGround::of(kept, &self.wishes)? != ground {
                    return self.attempt(kept, progress);
                }
                Ok(features)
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
        let subjects = labs
            .iter()
            .enumerate()
            .flat_map(|(index, lab)| lab.subjects.iter().map(move |subject| (index, subject)));
        let subjects = Vec::from_iter(subjects);
        let outcomes = progress
            .each("Harmonising", &subjects, |(_, subject)| self.harmonise_subject(subject, keep));

        let (mut members, mut bad_files) = (Vec::new(), refused(labs));
        for ((lab, subject), outcome) in subjects.into_iter().zip(outcomes) {
            match outcome {
                Ok(harmonised) => {
                    members.push(Member::new(lab, subject.clone(), Arc::new(harmonised)))
                }
                Err(flaw) => bad_files.push(subject.with_flaw(flaw)),
            }
        }
        if !bad_files.is_empty() {
            return Err(Error::BadFiles(bad_files));
        }
        let mut labs = labs.to_vec();
        lookalikes::drop_copies(&mut labs, &mut members);
        lookalikes::number_people(&labs, &mut members, &self.frequencies_hz());
        Ok(Features::new(self.clone(), labs, members))
    }

    /// Reads a subject at this ground's directions and their mirror images.
    pub(crate) fn load(&self, subject: &Subject) -> Result<OnGround, Flaw> {
        let lacks = |wanted| {
            let missing = lacking(&subject.grid, wanted, self.tolerance_deg);
            (!missing.is_empty()).then_some(Flaw::MissingDirections(missing))
        };
        let wanted =
            self.directions.iter().flat_map(|&direction| [direction, direction.mirrored()]);
        let points: Vec<_> =
            wanted.filter_map(|wanted| subject.grid.nearest(wanted, self.tolerance_deg)).collect();
        match subject.load(&points) {
            Ok(recording) => lacks(&self.directions).map_or(Ok(OnGround(recording)), Err),
            Err(flaw) => Err(match lacks(&self.usual_directions) {
                Some(missing) => Flaw::Both(flaw.into(), missing.into()),
                None => flaw,
            }),
        }
    }

    pub(crate) fn harmonise_subject(
        &self,
        subject: &Subject,
        keep: Keep,
    ) -> Result<Harmonised, Flaw> {
        let loaded = self.load(subject)?;
        let mut minimum_phase = MinimumPhase::new(self.taps);
        let mut resampler =
            Resampler::new(subject.taps, subject.rate_hz, self.rate_hz, minimum_phase.size())?;
        let count = self.directions.len();

        // One ear's responses to the directions as `seen_by` has them.
        let mut harmonise = |ear: Side, seen_by: Side| {
            let mut responses = Vec::with_capacity(count * self.taps);
            for direction in 0..count {
                let measured = loaded.0.response(loaded.row(seen_by, direction), ear as usize);
                responses.extend(minimum_phase.of_spectrum(resampler.spectrum(measured)));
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
            let itd_s =
                loaded.0.itd_s((0..count).map(|direction| loaded.row(Side::Left, direction)));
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
            samples_digest: loaded.digest(),
            findings: loaded.0.findings(),
        })
    }
}

/// `[side, direction, value]` in single precision.
pub(crate) fn by_side(values: &[f64], directions: usize) -> Array3<f32> {
    let shape = (2, directions, values.len() / (2 * directions));
    let mut values = values.iter();
    Array3::from_shape_simple_fn(shape, || values.next().copied().unwrap_or_default() as f32)
}

/// A recording of each of the ground's directions, followed by its mirror image.
pub(crate) struct OnGround(pub Recording);

impl OnGround {
    /// The row that gives one ear a direction of the ground: the right ear takes the mirror image,
    /// and a mirrored file has the two the other way round.
    pub fn row(&self, side: Side, direction: usize) -> usize {
        2 * direction + usize::from((side == Side::Right) != self.0.is_mirrored())
    }

    /// Equal for files whose samples are equal on the ground.
    fn digest(&self) -> u64 {
        let mut digest = DefaultHasher::new();
        for row in 0..self.0.rows() {
            self.0.response(row, row % 2).iter().for_each(|tap| digest.write_u64(tap.to_bits()));
        }
        digest.finish()
    }
}
