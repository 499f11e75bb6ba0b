//! What the paper leaves open: whether the labs' difference is real, what it is, and what it costs.

mod against_rest;
mod causes;
mod differences;
mod fingerprint;
mod similarity;
mod timing;
mod transfer;

use earmark_classify::Folds;
use earmark_features::{Band, Draw, Features, Member, Progress};
use earmark_report::Audit;

pub use causes::diffuse_field_equalised;
pub use differences::Differences;
pub use similarity::similarity;
pub use timing::timing_audits;
pub use transfer::transfer;

use crate::Error;
use crate::draws::spaced;

/// The risk of a false alarm, once on the magnitudes and once on the timing: 5 % in all.
pub const LEVEL: f64 = 0.025;
const SHUFFLES: usize = 1_999;

/// The kernel test is quadratic in people, so each lab gives it at most this many...
const TESTED_PEOPLE: usize = 200;
/// ...and fewer where people times directions would pass this, which bounds the memory...
const TESTED_SPECTRA: usize = 250_000;
/// ...but never fewer than this. The many small classifiers get at most this many, too...
const FEW_PEOPLE: usize = 36;
/// ...and, as there are some for each pair of labs, about this many in all, but ten of each lab.
const FEW_PEOPLE_IN_ALL: usize = 360;
/// The small classifiers see at most this many directions.
const FEW_DIRECTIONS: usize = 24;

/// Adds every analysis to an audit of the balanced `features`.
pub(crate) fn explain(
    audit: &mut Audit,
    features: &Features,
    band: Band,
    folds: &Folds,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let (seed, people) = (audit.settings.seed, audit.settings.people_per_lab);
    let shared = features.shared_directions()?;
    let affordable = TESTED_SPECTRA / (shared.len() * audit.setups.len());
    let tested_people = affordable.clamp(FEW_PEOPLE, TESTED_PEOPLE);
    let tested = features.at_most(tested_people, Draw::First).at_directions(shared, progress)?;
    let few_people =
        (FEW_PEOPLE_IN_ALL / audit.setups.len()).clamp(10, FEW_PEOPLE).max(folds.count());
    let few = features.at_most(few_people, Draw::First);
    let few = few.at_directions(spaced(&few.ground().directions, FEW_DIRECTIONS), progress)?;

    let mut caveat = |applies: bool, text: String| audit.caveats.extend(applies.then_some(text));
    caveat(
        !few.members().iter().all(Member::has_itd),
        "Some files have no ITD, so the timing audit leaves that cue out.".into(),
    );
    caveat(
        people > tested_people,
        format!("The test and the maps rest on {tested_people} people of each lab."),
    );
    let smaller =
        "The timing audit, the pairs, the direction task and each lab’s own classifiers use";
    caveat(people > few_people, format!("{smaller} {few_people} people of each lab."));
    let directions = features.ground().directions.len();
    caveat(
        directions > FEW_DIRECTIONS,
        format!("{smaller} {FEW_DIRECTIONS} of the {directions} directions."),
    );

    let timing = few.timing(progress)?;
    progress.begin("Explaining", 5);
    let stepped = |_: &_| progress.step();
    let differences = Differences::find(&tested, band, seed).inspect(stepped)?;
    audit.significance = Some(differences.significance().clone());
    caveat(
        differences.significance().p_value.is_none(),
        format!(
            "{people} people in each of {} labs are too few to test whether they differ. Give \
             each lab five or more.",
            audit.setups.len()
        ),
    );
    let is_equalised = diffuse_field_equalised(&few);
    audit.fingerprints = differences.fingerprints(&few, folds, &is_equalised)?;
    progress.step();
    audit.timing = timing_audits(&timing, &audit.setups, folds, seed)?;
    progress.step();
    audit.similarity = Some(similarity(&few, band, folds, &is_equalised)?);
    progress.step();
    if few.labs().iter().flat_map(|lab| &lab.subjects).any(|file| file.equalised().is_some()) {
        audit.leave_out_direction_task();
    } else {
        audit.transfer = transfer(&few.magnitude_db(band), &audit.setups, folds)?;
        caveat(
            audit.transfer.is_none(),
            "The direction task needs two directions, and people who are not in every lab.".into(),
        );
    }
    Ok(())
}
