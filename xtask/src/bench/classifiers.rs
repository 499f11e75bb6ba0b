//! Each classifier's CPU time and accuracy, on the rows and folds of the peer's `audit.py`.

use std::path::PathBuf;

use cpu_time::ProcessTime;
use earmark::classify::{Classifier, Samples};
use earmark::features::{Band, Draw, Harmonising, Intake, Lab, Scaling};
use earmark::report::Unit;
use earmark::{Design, samples};
use ndarray::Axis;
use serde::{Deserialize, Serialize};

use super::commands::sofa_files;
use super::process::{against, median};

const FOLDS: usize = 5;

/// What `audit.py` prints, and the same for ours.
#[derive(Deserialize, Serialize)]
pub struct Timings {
    experiments: Vec<Timing>,
}

#[derive(Deserialize, Serialize)]
struct Timing {
    unit: Unit,
    classifier: String,
    band_hz: [f64; 2],
    test_accuracy: f64,
    cpu_s: f64,
}

/// Runs the paper's experiments one after the other, each on one thread, and then XGBoost if this
/// build has it.
pub fn time(folders: &[PathBuf]) -> anyhow::Result<Timings> {
    let features = Harmonising::default().run(Lab::open_all(folders, &Intake::default())?, &())?;
    let people = features.smallest_lab().1;
    let files = folders.iter().map(|lab| sofa_files(lab)).collect::<Result<Vec<_>, _>>()?;
    anyhow::ensure!(
        files.iter().map(Vec::len).min() == Some(people),
        "the peer takes every file for a person, so leave dummy heads and repeats out of the labs"
    );
    let features = features.at_most(people, Draw::First).scaled(Scaling::PerLab);
    let mut designs = Design::paper();
    if Classifier::XgBoost.is_available() {
        let (classifier, band) = (Classifier::XgBoost, Band::PAPER);
        designs.extend([Unit::Ear, Unit::Direction].map(|unit| Design { unit, classifier, band }));
    }
    let experiments = designs.into_iter().map(|Design { unit, classifier, band }| {
        let samples = samples(&features.magnitude_db(band), unit)?;
        let start = ProcessTime::try_now()?;
        let folds = (0..FOLDS).map(|fold| accuracy(classifier, &samples, people, fold));
        Ok(Timing {
            unit,
            classifier: classifier.name().to_owned(),
            band_hz: [band.low_hz, band.high_hz],
            test_accuracy: folds.sum::<anyhow::Result<f64>>()? / FOLDS as f64,
            cpu_s: start.try_elapsed()?.as_secs_f64(),
        })
    });
    Ok(Timings { experiments: experiments.collect::<anyhow::Result<_>>()? })
}

/// Fits and tests as the peer does, which does not score the training rows. The rows run lab after
/// lab and person after person.
fn accuracy(
    classifier: Classifier,
    samples: &Samples,
    people_per_lab: usize,
    fold: usize,
) -> anyhow::Result<f64> {
    let labs = samples.classes();
    let rows_per_person = labs.len() / samples.class_count() / people_per_lab;
    let fold_of = |row: usize| (row / rows_per_person % people_per_lab + 3 * labs[row]) % FOLDS;
    let (test, train): (Vec<_>, Vec<_>) = (0..labs.len()).partition(|&row| fold_of(row) == fold);
    let records = |rows| samples.records().select(Axis(0), rows);
    let classes = Vec::from_iter(train.iter().map(|&row| labs[row]));
    let model = classifier.fit_rows(records(&train).view(), &classes)?;
    let guesses = model.predict_rows(records(&test).view())?;
    let right = guesses.iter().zip(&test).filter(|&(&guess, &row)| guess == labs[row]).count();
    Ok(right as f64 / test.len() as f64)
}

/// The median CPU seconds and accuracy of one experiment in the paper's band, if it was run.
fn medians(rounds: &[Timings], unit: Unit, classifier: Classifier) -> Option<(f64, f64)> {
    let key = (unit, classifier.name(), [Band::PAPER.low_hz, Band::PAPER.high_hz]);
    let all = rounds.iter().flat_map(|round| &round.experiments);
    let runs = Vec::from_iter(all.filter(|run| (run.unit, &*run.classifier, run.band_hz) == key));
    let of = |value: fn(&&Timing) -> f64| median(runs.iter().map(value));
    (!runs.is_empty()).then(|| (of(|run| run.cpu_s), of(|run| run.test_accuracy)))
}

/// A classifier's share of the CPU time of the paper's 17 experiments, on one unit in all bands.
fn share(rounds: &[Timings], unit: Unit, classifier: Classifier) -> f64 {
    median(rounds.iter().map(|round| {
        let cpu_s = |unit, classifier: Classifier| -> f64 {
            let runs = round.experiments.iter();
            let runs = runs.filter(|run| run.unit == unit && run.classifier == classifier.name());
            runs.map(|run| run.cpu_s).sum()
        };
        let all = Classifier::ALL.map(|one| cpu_s(Unit::Ear, one) + cpu_s(Unit::Direction, one));
        cpu_s(unit, classifier) / all.iter().sum::<f64>()
    }))
}

/// A row for each classifier, unit and rival, under a header.
pub fn table(ours: &[Timings], peers: &[Timings]) -> Vec<Vec<String>> {
    let header = "Classifier|Rows|Beside|CPU s|Its CPU s|Times as fast|Target|Accuracy %|\
                  Its accuracy %|Share of the 17 %";
    let mut table = vec![header.split('|').map(String::from).collect()];
    for Design { unit, classifier, .. } in Design::all_in(Band::PAPER) {
        let (rivals, target) = match classifier {
            Classifier::BoostedTrees => {
                let in_process = ("XGBoost in process", ours, Classifier::XgBoost);
                (vec![("XGBoost in Python", peers, classifier), in_process], Some(6.0))
            }
            Classifier::Tree | Classifier::LinearSvm | Classifier::Logistic => {
                (vec![("scikit-learn", peers, classifier)], Some(2.0))
            }
            _ => (vec![("scikit-learn", peers, classifier)], Some(1.0)),
        };
        table.extend(rivals.into_iter().filter_map(|(name, rounds, rival)| {
            let (cpu_s, accuracy) = medians(ours, unit, classifier)?;
            let (rival_s, rival_accuracy) = medians(rounds, unit, rival)?;
            let [ratio, target] = against(rival_s / cpu_s, target);
            Some(vec![
                classifier.to_string(),
                format!("{unit:?}s").to_lowercase(),
                name.to_owned(),
                format!("{cpu_s:.3}"),
                format!("{rival_s:.2}"),
                ratio,
                target,
                format!("{:.1}", 100.0 * accuracy),
                format!("{:.1}", 100.0 * rival_accuracy),
                format!("{:.1}", 100.0 * share(ours, unit, classifier)),
            ])
        }));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timings(runs: &[(&str, u32, f64)]) -> [Timings; 1] {
        let runs = runs.iter().map(|(classifier, low_hz, cpu_s)| {
            serde_json::json!({ "unit": "ear", "classifier": classifier, "cpu_s": cpu_s,
                                "band_hz": [low_hz, 18_000], "test_accuracy": 0.5 })
        });
        let printed = serde_json::json!({ "experiments": Vec::from_iter(runs) });
        [serde_json::from_value(printed).unwrap()]
    }

    #[test]
    fn ratios_take_the_papers_band_and_shares_take_all() {
        let ours = timings(&[("tree", 187, 1.0), ("tree", 5_000, 2.0), ("logistic", 187, 1.0)]);
        let table = table(&ours, &timings(&[("tree", 5_000, 9.0), ("tree", 187, 1.5)]));
        assert_eq!(table.len(), 2);
        assert_eq!(table[1][3..], ["1.000", "1.50", "1.50", "2, missed", "50.0", "50.0", "75.0"]);
    }
}
