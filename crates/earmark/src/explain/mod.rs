//! What the paper leaves open: whether the labs' difference is real, what it is, and what it costs.

mod against_rest;
mod causes;
mod differences;
mod fingerprint;
mod similarity;
mod timing;
mod transfer;

use earmark_classify::{Folds, Verdict};
use earmark_cohort::lacking;
use earmark_features::{Band, CommonGround, Directions, Draw, Features, Member, Progress, Wishes};
use earmark_report::CaveatKind::{LeftOut, Sampled, TooFewPeople};
use earmark_report::{Caveat, Fingerprint, Significance, Similarity, TimingAudit, Transfer};

pub use causes::diffuse_field_equalised;
pub use differences::Differences;
pub use similarity::similarity;
pub use timing::timing_audits;
pub use transfer::transfer;

use crate::Error;
use crate::budget::{self, FEW_DIRECTIONS, TASK_DIRECTIONS};
use crate::draws::spaced;

/// The risk of a false alarm, once on the magnitudes and once on the timing: 5 % in all.
pub const LEVEL: f64 = 0.025;

/// The outcome of every analysis.
#[derive(Default)]
pub(crate) struct Explanation {
    pub significance: Option<Significance>,
    pub fingerprints: Vec<Fingerprint>,
    pub timing: Vec<TimingAudit>,
    pub similarity: Option<Similarity>,
    pub transfer: Option<Transfer>,
    pub caveats: Vec<Caveat>,
}

impl Explanation {
    /// Without any finding that labs are alike, if the verdict is in doubt.
    pub fn admitted_by(mut self, verdict: Verdict) -> Self {
        let cues = self.timing.iter_mut().map(|cue| &mut cue.distinguishable);
        for found in cues.chain(self.significance.as_mut().map(|test| &mut test.distinguishable)) {
            *found = verdict.admits(*found);
        }
        if let Some(similarity) = self.similarity.as_mut().filter(|_| verdict.doubt.is_some()) {
            similarity.groups.clear();
        }
        self
    }
}

/// Runs every analysis on the balanced `features`.
pub(crate) fn explain(
    features: &Features,
    band: Band,
    folds: &Folds,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Explanation, Error> {
    let setups = Vec::from_iter(features.labs().iter().map(|lab| lab.name.clone()));
    let (labs, shared) = (setups.len(), features.shared_directions()?);
    let tested_people = budget::tested_people(labs, shared.len());
    let tested = features.at_most(tested_people, Draw::First).at_directions(shared, progress)?;
    let few_people = budget::few_people(labs).max(folds.count());
    let few = features.at_most(few_people, Draw::First);
    let few = few.at_directions(spaced(&few.ground().directions, FEW_DIRECTIONS), progress)?;
    let cues = as_measured(&few, progress)?.map(|few| few.timing(progress)).transpose()?;

    progress.begin("Explaining", 5);
    let differences =
        Differences::find(&tested, band, seed).and_then(|it| stepped(it, progress))?;
    let is_flat = diffuse_field_equalised(&few);
    let fingerprints =
        differences.fingerprints(&few, folds, &is_flat).and_then(|it| stepped(it, progress))?;
    let timing = cues.as_ref().map(|cues| timing_audits(cues, &setups, folds, seed)).transpose()?;
    let timing = stepped(timing.unwrap_or_default(), progress)?;
    let similarity =
        Some(similarity(&few, band, folds, &is_flat).and_then(|it| stepped(it, progress))?);
    let is_raw = few.labs().iter().flat_map(|lab| &lab.subjects).all(|it| it.equalised().is_none());
    let is_thinned = features.ground().directions.len() > FEW_DIRECTIONS;
    let all = Vec::from_iter(0..few.ground().directions.len());
    let task =
        few.only_directions(&spaced(&all, if is_thinned { TASK_DIRECTIONS } else { all.len() }));
    let transfer = if is_raw { transfer(&task.magnitude_db(band), &setups, folds)? } else { None };

    let (people, directions) = (features.smallest_lab().1, features.ground().directions.len());
    let small =
        "The timing audit, the pairs, the direction task and each lab’s own classifiers use";
    let no_itd = "Some files have no ITD, so the timing audit leaves that cue out.";
    let no_timing = "The labs share no measured direction, so the timing audit is left out.";
    let own_timing = "The timing audit uses directions that every lab measured, and not the grid.";
    let no_task = "The direction task needs two directions, and people who are not in every lab.";
    let too_few = format!(
        "{people} people in each of {labs} labs are too few to test whether they differ. Give \
         each lab five or more."
    );
    let in_test = format!("The test and the maps rest on {tested_people} people of each lab.");
    let thinned = format!("{small} at most {FEW_DIRECTIONS} of the {directions} directions.");
    let caveats = [
        (!few.members().iter().all(Member::has_itd), LeftOut.says(no_itd)),
        (cues.is_none(), LeftOut.says(no_timing)),
        (cues.is_some() && few.ground().is_interpolated, Sampled.says(own_timing)),
        (people > tested_people, Sampled.says(in_test)),
        (people > few_people, Sampled.says(format!("{small} {few_people} people of each lab."))),
        (is_thinned, Sampled.says(thinned)),
        (differences.significance.p_value.is_none(), TooFewPeople.says(too_few)),
        (!is_raw, Caveat::no_direction_task()),
        (is_raw && transfer.is_none(), LeftOut.says(no_task)),
    ];
    let caveats = caveats.into_iter().filter_map(|(applies, it)| applies.then_some(it)).collect();
    let significance = Some(differences.significance);
    Ok(Explanation { significance, fingerprints, timing, similarity, transfer, caveats })
}

/// Waveforms are not interpolated, so on a grid their cues come from directions that the labs share.
fn as_measured(features: &Features, progress: &dyn Progress) -> Result<Option<Features>, Error> {
    let CommonGround { rate_hz, taps, tolerance_deg, is_interpolated, .. } = *features.ground();
    if !is_interpolated {
        return Ok(Some(features.clone()));
    }
    let wishes = Wishes {
        rate_hz: Some(rate_hz),
        taps: Some(taps),
        directions: Directions::Shared,
        tolerance_deg,
    };
    let Ok(mut ground) = CommonGround::of(features.labs(), &wishes) else { return Ok(None) };
    let is_held = |at: &_| {
        features
            .members()
            .iter()
            .all(|one| lacking(&one.subject.grid, &[*at], tolerance_deg).is_empty())
    };
    ground.directions = spaced(&ground.directions, FEW_DIRECTIONS);
    ground.directions.retain(is_held);
    Ok((!ground.directions.is_empty()).then(|| features.on(ground, progress)).transpose()?)
}

fn stepped<T>(outcome: T, progress: &dyn Progress) -> Result<T, Error> {
    progress.step();
    Ok(progress.check().map(|()| outcome)?)
}
