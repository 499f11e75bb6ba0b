//! Made-up results of the analyses that go beyond the paper.

use earmark_report::*;

use super::{audit, frequencies_hz, score};

/// A default audit whose test is significant. Only the first lab has a fingerprint, and a late onset.
pub fn full_audit(names: &[impl AsRef<str>], best: f64) -> Audit {
    let mut audit = audit(names, best);
    let setups = audit.setups.clone();
    audit.settings.paper = false;
    audit.significance = Some(Significance {
        distinguishable: Some(true),
        p_value: Some(0.001),
        level: 0.05,
        shuffles: 999,
        directions: 32,
        people_per_lab: 18,
        statistics: vec![Statistic {
            name: "kernel distance".into(),
            observed: 0.4,
            shuffled_percentiles: (0..=100).map(|rank| f64::from(rank) / 1000.0).collect(),
        }],
    });
    audit.fingerprints =
        setups.iter().enumerate().map(|(index, name)| fingerprint(name, index == 0)).collect();
    let timing = |cue, differs: bool| TimingAudit {
        cue,
        scores: vec![ClassifierScore { classifier: "logistic".into(), score: score(0.7) }],
        p_value: Some(if differs { 0.004 } else { 0.6 }),
        distinguishable: Some(differs),
        standing_out: Vec::from_iter(
            differs.then(|| StandingOut { setup: setups[0].clone(), difference_us: Some(250.0) }),
        ),
    };
    audit.timing = vec![timing(Cue::Itd, false), timing(Cue::Onset, true)];
    let pairs = (0..setups.len()).flat_map(|a| (0..a).map(move |b| [b, a])).map(|labs| Pair {
        setups: labs.map(|lab| setups[lab].clone()),
        score: score(if labs == [0, 1] { 0.61 } else { 0.95 }),
    });
    let group = |labs: &[String]| Group {
        setups: labs.into(),
        likely_cause: Some("A made-up cause.".into()),
    };
    let groups = setups.chunks(2).rev().map(group).collect();
    audit.similarity =
        Some(Similarity { band_hz: [1000.0, 18000.0], pairs: pairs.collect(), groups });
    let [seen, unseen, alone, with_others] = [0.86, 0.72, 0.8, 0.83].map(score);
    let labs =
        setups.into_iter().map(|setup| LabTransfer { setup, seen, unseen, alone, with_others });
    audit.transfer =
        Some(Transfer { directions: 12, training_people: 28, seen, unseen, labs: labs.collect() });
    audit
}

/// A lab in four parts, with the best accuracy under each scaling.
pub fn control(per_lab: f64, per_subject: f64) -> Control {
    let run = |scaling, best| ControlRun {
        scaling,
        experiments: audit(&["1", "2", "3", "4"], best).experiments,
        verdict: None,
    };
    let runs = vec![run(Scaling::PerLab, per_lab), run(Scaling::PerSubject, per_subject)];
    Control { setup: "a".into(), parts: 4, people_per_part: 18, runs }
}

fn fingerprint(name: &str, stands_out: bool) -> Fingerprint {
    let frequency_hz: Vec<_> = frequencies_hz().skip(1).take(95).collect();
    let difference = |phase: f64| {
        let db: Vec<_> = frequency_hz.iter().map(|hz| 4.0 * (hz / 600.0 + phase).sin()).collect();
        let significant = (0..db.len()).filter(|&bin| stands_out && db[bin] > 3.0).collect();
        Difference { db, significant }
    };
    let direction = |step: u32| Direction::from_degrees(11.25 * f64::from(step), 0.0);
    let row = |row: u32| MapRow {
        side: if row < 32 { "left" } else { "right" }.into(),
        direction: direction(row % 32),
        mean: difference(f64::from(row) / 9.0),
        spread: difference(f64::from(row)),
    };
    Fingerprint {
        setup: name.into(),
        strongest_band_hz: stands_out.then_some([4030.0, 5160.0]),
        strongest_difference_db: stands_out.then_some(-4.21),
        strongest_part: stands_out.then_some(Part::Common),
        against_rest: score(0.9),
        by_band: vec![BandScore { band_hz: [187.0, 1000.0], score: score(0.8) }],
        by_direction: (0..32)
            .map(|step| DirectionScore { direction: direction(step), score: score(0.7) })
            .collect(),
        common: difference(0.0),
        directional: difference(1.0),
        map: (0..64).map(row).collect(),
        likely_causes: Vec::from_iter(stands_out.then(|| format!("{name} looks equalised."))),
        frequency_hz,
    }
}
