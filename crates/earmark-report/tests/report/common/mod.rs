//! Made-up results in the shape of a real audit.

mod analyses;

pub use analyses::{control, full_audit};
use earmark_report::*;

const CLASSIFIERS: [&str; 5] = ["tree", "linear-svm", "rbf-svm", "logistic", "boosted-trees"];
const PAPER_BAND_HZ: [f64; 2] = [187.0, 18000.0];

/// The paper's 17 experiments on labs of 18 people, of which the first scores `best` and the rest less.
pub fn audit(names: &[impl AsRef<str>], best: f64) -> Audit {
    let setups: Vec<String> = names.iter().map(|name| name.as_ref().into()).collect();
    let mut plan = Vec::new();
    for unit in [Unit::Ear, Unit::Direction] {
        plan.extend(CLASSIFIERS.map(|classifier| (unit, classifier, PAPER_BAND_HZ)));
    }
    let bands =
        [[0, 22050], [187, 15000], [5000, 22050], [5000, 18000], [5000, 15000], [1000, 18000]];
    plan.extend(bands.map(|band| (Unit::Direction, "boosted-trees", band.map(f64::from))));
    plan.push((Unit::Direction, "rbf-svm", [1000.0, 18000.0]));
    let experiments = plan.into_iter().zip(0..).map(|(plan, index)| {
        experiment(plan, best * (1.0 - 0.013 * f64::from(index)), setups.len())
    });
    Audit {
        verdict: None,
        fitted_on: Vec::new(),
        format: FORMAT,
        earmark_version: "0.1.0".into(),
        chance: 1.0 / setups.len() as f64,
        experiments: experiments.collect(),
        significance: None,
        fingerprints: Vec::new(),
        timing: Vec::new(),
        similarity: None,
        transfer: None,
        control: None,
        caveats: Vec::new(),
        typed_caveats: Vec::new(),
        settings: Settings {
            seed: 7,
            folds: 5,
            scaling: Scaling::PerSubject,
            paper: true,
            people_per_lab: 18,
            sides: vec!["left".into(), "right".into()],
            linear: false,
        },
        common_ground: CommonGround {
            rate_hz: 44100.0,
            taps: 235,
            directions: (0..12)
                .map(|step| Direction::from_degrees(30.0 * f64::from(step), 0.0))
                .collect(),
            is_interpolated: false,
            tolerance_deg: 2.0,
            limits: vec![format!("{} has the shortest responses.", setups[0])],
        },
        labs: setups.iter().enumerate().map(|(index, name)| lab(index, name)).collect(),
        setups,
        paper: None,
        command: None,
    }
}

/// A paper of two datasets, of which `present_as` holds one.
pub fn paper(present_as: &str) -> Paper {
    let dataset = |name: &str, present_as| PaperDataset {
        name: name.into(),
        people: 46,
        rate_hz: 44100.0,
        duration_ms: 5.805,
        radius_m: 1.2,
        directions: 2304,
        simulated: false,
        present_as,
    };
    Paper {
        accuracies: vec![PaperAccuracy {
            unit: Unit::Ear,
            classifier: "linear-svm".into(),
            band_hz: PAPER_BAND_HZ,
            printed: "over 95".into(),
        }],
        datasets: vec![dataset("Set A", Some(present_as.into())), dataset("Set B", None)],
    }
}

pub fn score(accuracy: f64) -> Estimate {
    Estimate { accuracy, interval: [(accuracy - 0.06).max(0.0), (accuracy + 0.04).min(1.0)] }
}

fn frequencies_hz() -> impl Iterator<Item = f64> {
    (0..118).map(|bin| f64::from(bin) * 44100.0 / 235.0)
}

fn experiment(
    (unit, classifier, band_hz): (Unit, &str, [f64; 2]),
    accuracy: f64,
    labs: usize,
) -> Experiment {
    let frequency_hz: Vec<_> =
        frequencies_hz().filter(|hz| (band_hz[0]..=band_hz[1]).contains(hz)).collect();
    let gain =
        |hz: &f64| 30.0 * (-hz / 400.0).exp() + (hz / 700.0).sin().powi(2) + (hz / 2e4).powi(8);
    let total: f64 = frequency_hz.iter().map(gain).sum();
    let share = frequency_hz.iter().map(|hz| gain(hz) / total).collect();
    let right = (432.0 * accuracy) as usize;
    let counts = |truth: usize| {
        let mut counts = vec![0; labs];
        counts[truth] += right;
        counts[(truth + 1) % labs] += 432 - right;
        counts
    };
    let fold = |offset: f64| FoldScore { train_accuracy: 1.0, test_accuracy: accuracy + offset };
    Experiment {
        unit,
        classifier: classifier.into(),
        band_hz,
        test_accuracy: accuracy,
        interval: score(accuracy).interval,
        train_accuracy: 1.0,
        folds: [-0.04, -0.01, 0.0, 0.02, 0.03].map(fold).into(),
        confusion: (0..labs).map(counts).collect(),
        importance: classifier.contains("tree").then_some(Importance { frequency_hz, share }),
        max_training_rows: None,
    }
}

fn lab(index: usize, name: &str) -> Lab {
    let phase = index as f64;
    let level_db = |hz: f64| {
        8.0 * (hz / 2500.0).sin() - hz / 1500.0 + 3.0 * (hz / (900.0 + 170.0 * phase) + phase).sin()
    };
    let file = |person: usize| format!("{name}_{person}.sofa");
    let subject = |person| Subject {
        name: format!("P{person}"),
        file: file(person),
        sha256: "0f".repeat(32),
        fold: Some(person % 5),
    };
    let note =
        |person| Note { file: file(person), text: "Read at 44.1 kHz, its true rate.".into() };
    let dataset = Dataset {
        name: format!("Set {name}"),
        licence: "CC BY 4.0".into(),
        citation: "A made-up set of head-related transfer functions, for tests of the report."
            .into(),
        home_page: "https://example.org/hrtf".into(),
        simulated: false,
    };
    Lab {
        name: name.into(),
        simulated: false,
        people_found: 18 + 7 * index,
        rates_hz: [48000.0, 44100.0][..1 + index % 2].into(),
        durations_ms: vec![5.3333],
        radii_m: vec![1.2],
        direction_counts: vec![440],
        datasets: (index < 3).then_some(dataset).into_iter().collect(),
        mean_spectrum: Spectrum {
            frequency_hz: frequencies_hz().collect(),
            magnitude_db: frequencies_hz().map(level_db).collect(),
        },
        subjects: (0..18).map(subject).collect(),
        notes: (0..18).filter(|_| index == 0).map(note).collect(),
        faults: Vec::new(),
    }
}
