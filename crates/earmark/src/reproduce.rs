//! The study of Pauwels and Picinali (2023), with the paper's own figures beside ours.

use std::path::PathBuf;

use earmark_classify::Classifier;
use earmark_datasets::{Dataset, PAPER_PEOPLE};
use earmark_features::{Band, Draw, Features, Harmonising, Intake, Lab, Progress, Scaling};
use earmark_report::{Audit, Control, ControlRun, Paper, PaperAccuracy, PaperDataset, Unit};
use earmark_simulate::{SimulatedLab, write_labs};

use crate::{Auditing, Design, Error, experiment, folds_in_turn, inventory};

/// The accuracies that the paper states, in per cent or in its words.
const PRINTED: [(Unit, Classifier, Band, &str); 11] = {
    use Classifier::{BoostedTrees, LinearSvm, RbfSvm, Tree};
    use Unit::{Direction, Ear};
    [
        (Ear, Tree, Band::PAPER, "over 95"),
        (Ear, LinearSvm, Band::PAPER, "over 95"),
        (Direction, Tree, Band::PAPER, "81"),
        (Direction, LinearSvm, Band::PAPER, "83"),
        (Direction, RbfSvm, Band::PAPER, "over 86"),
        (Direction, BoostedTrees, Band::PAPER, "over 92"),
        (Direction, BoostedTrees, Band::new(0.0, 22_050.0), "higher"),
        (Direction, BoostedTrees, Band::new(187.0, 15_000.0), "about equal"),
        (Direction, BoostedTrees, Band::new(5_000.0, 22_050.0), "no significant drop"),
        (Direction, BoostedTrees, Band::new(5_000.0, 18_000.0), "no significant drop"),
        (Direction, BoostedTrees, Band::new(5_000.0, 15_000.0), "42"),
    ]
};

/// Runs the paper's experiments on one folder for each lab, with `auditing.paper` switched on.
pub fn reproduce(
    folders: &[PathBuf],
    auditing: &Auditing,
    harmonising: &Harmonising,
    progress: &dyn Progress,
) -> Result<Audit, Error> {
    let registry = auditing.registry;
    let labs = Lab::open_all(folders, &Intake { registry, ..Intake::default() })?;
    let features = harmonising.run(labs, progress)?;
    let mut audit = Auditing { paper: true, ..auditing.clone() }.run(&features, progress)?;
    audit.control = control(&features, auditing, progress)?;
    audit.paper = Some(Paper {
        accuracies: PRINTED.map(printed_accuracy).into(),
        datasets: registry
            .datasets()
            .iter()
            .filter_map(|set| printed_row(set, features.labs()))
            .collect(),
    });
    Ok(audit)
}

/// Deals the largest lab at random into parts, and tries to tell those apart under both scalings.
/// `None` if no lab has people enough.
pub fn control(
    features: &Features,
    auditing: &Auditing,
    progress: &dyn Progress,
) -> Result<Option<Control>, Error> {
    let sizes = (0..features.labs().len()).map(|lab| (features.people_of(lab).len(), lab));
    let (people, lab) = sizes.rev().max_by_key(|size| size.0).unwrap_or_default();
    let parts = (people / PAPER_PEOPLE).clamp(2, 4);
    if people < parts * auditing.folds {
        return Ok(None);
    }
    let dealt = features.dealt(lab, parts, auditing.seed).at_most(PAPER_PEOPLE, Draw::First);
    let (folds, designs) = (folds_in_turn(&dealt, auditing.folds)?, Design::all_in(Band::PAPER));
    let run = |scaling| {
        let experiments =
            auditing.experiments(&designs, &dealt.clone().scaled(scaling), &folds, progress)?;
        let verdict = Some(experiment::verdict(&experiments, &dealt));
        Ok::<_, Error>(ControlRun { scaling, experiments, verdict })
    };
    Ok(Some(Control {
        setup: features.labs()[lab].name.clone(),
        parts,
        people_per_part: dealt.smallest_lab().1,
        runs: vec![run(Scaling::PerLab)?, run(Scaling::PerSubject)?],
    }))
}

/// Runs them on ten simulated labs, which go through real SOFA files in a temporary folder.
pub fn reproduce_simulated(auditing: &Auditing, progress: &dyn Progress) -> Result<Audit, Error> {
    let scratch = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
    progress.begin("Simulating", 1);
    let folders =
        write_labs(&SimulatedLab::paper_ten(), PAPER_PEOPLE, auditing.seed, scratch.path())?;
    reproduce(&folders, auditing, &Harmonising::default(), progress)
}

fn printed_accuracy(
    (unit, classifier, band, printed): (Unit, Classifier, Band, &str),
) -> PaperAccuracy {
    let (classifier, band_hz) = (classifier.name().to_owned(), [band.low_hz, band.high_hz]);
    PaperAccuracy { unit, classifier, band_hz, printed: printed.to_owned() }
}

fn printed_row(dataset: &Dataset, labs: &[Lab]) -> Option<PaperDataset> {
    let row = dataset.paper?;
    Some(PaperDataset {
        name: dataset.name.clone(),
        people: row.people,
        rate_hz: row.rate_hz,
        duration_ms: row.length_ms,
        radius_m: row.radius_m,
        directions: row.directions,
        simulated: row.simulated,
        present_as: labs
            .iter()
            .find(|lab| inventory::holds(lab, dataset))
            .map(|lab| lab.name.clone()),
    })
}
