//! Planted faults are found in the right lab, band, directions and cue, and nothing else is.

use std::f64::consts::TAU;
use std::path::Path;

use earmark::Auditing;
use earmark::explain::Differences;
use earmark::features::{Band, Features};
use earmark::report::{Audit, CaveatKind, Cue, Fingerprint, Part};
use earmark::simulate::{Artefacts, Reflection, Resonance, Side, SimulatedLab};
use earmark::sofa::{Data, Sofa, SofaFile};

use crate::support::{Sandbox, assert_mentions, harmonised, real_labs, shared};

/// Three groups of 24 people, of which the second is measured with `artefacts`.
fn audit_with(artefacts: Artefacts) -> Audit {
    let sandbox = Sandbox::new();
    let odd = SimulatedLab { artefacts, ..SimulatedLab::ideal("odd") };
    let folders =
        sandbox.labs(&[SimulatedLab::ideal("first"), odd, SimulatedLab::ideal("last")], 24);
    Auditing { designs: Vec::new(), ..Auditing::default() }.run(&harmonised(&folders), &()).unwrap()
}

/// The odd lab's fingerprint, once it is sure that the others have none.
fn only_fingerprint(audit: &Audit) -> (&Fingerprint, [f64; 2]) {
    assert_eq!(audit.significance.as_ref().unwrap().distinguishable, Some(true));
    let bands = Vec::from_iter(audit.fingerprints.iter().map(|found| found.strongest_band_hz));
    let [None, Some(band), None] = bands[..] else { panic!("the bands are {bands:?}") };
    (&audit.fingerprints[1], band)
}

fn cues_that_differ(audit: &Audit) -> Vec<Cue> {
    audit.timing.iter().filter(|cue| cue.differs()).map(|cue| cue.cue).collect()
}

#[track_caller]
fn assert_locates([low_hz, high_hz]: [f64; 2], frequency_hz: f64) {
    let is_located = (low_hz..=high_hz).contains(&frequency_hz) && high_hz - low_hz <= 2_000.0;
    assert!(is_located, "{low_hz}-{high_hz} Hz for {frequency_hz} Hz");
}

#[test]
fn a_resonance_is_located() {
    for frequency_hz in [2_500.0, 7_000.0, 12_300.0] {
        let resonances = vec![Resonance { frequency_hz, width_hz: 500.0, gain_db: 4.0 }];
        let audit = audit_with(Artefacts { resonances, ..Artefacts::default() });
        let (fingerprint, band) = only_fingerprint(&audit);
        assert_locates(band, frequency_hz);
        assert_eq!(fingerprint.strongest_part, Some(Part::Common));
        assert!((2.0..5.5).contains(&fingerprint.strongest_difference_db.unwrap()));
        assert!(fingerprint.directional.significant.is_empty());
        assert!(cues_that_differ(&audit).iter().all(|&cue| cue == Cue::Waveform));
    }
}

#[test]
fn a_roll_off_is_found_in_the_bass() {
    let audit = audit_with(Artefacts { bass_roll_off_hz: Some(400.0), ..Artefacts::default() });
    let (fingerprint, [low_hz, high_hz]) = only_fingerprint(&audit);
    assert!(low_hz < 300.0 && high_hz < 1_200.0, "{low_hz}-{high_hz} Hz");
    assert_mentions(&fingerprint.likely_causes.concat(), &["bass rolls off"]);
    let accuracies = Vec::from_iter(fingerprint.by_band.iter().map(|band| band.score.accuracy));
    let (bass, rest) = accuracies.split_at(2);
    assert!(bass.iter().all(|&a| a > 0.8) && rest.iter().all(|&a| a < 0.7), "{accuracies:?}");
}

#[test]
fn a_reflection_is_found_on_its_side() {
    let reflection = Reflection { delay_s: 0.0015, gain_db: -12.0, only_from: Some(Side::Left) };
    let audit = audit_with(Artefacts { reflection: Some(reflection), ..Artefacts::default() });
    let (fingerprint, _) = only_fingerprint(&audit);
    let marked = fingerprint.map.iter().filter(|row| !row.mean.significant.is_empty());
    let azimuths = Vec::from_iter(marked.map(|row| row.direction.azimuth_deg()));
    assert!(azimuths.len() >= 10, "{azimuths:?}");
    assert!(azimuths.iter().all(|azimuth| (1.0..180.0).contains(azimuth)), "{azimuths:?}");
    assert!(!fingerprint.directional.significant.is_empty());
    assert_mentions(&fingerprint.likely_causes.concat(), &["on the left"]);
}

#[test]
fn an_onset_shift_is_found_in_the_onset_and_not_in_the_magnitudes() {
    let audit = audit_with(Artefacts { onset_delay_s: 200e-6, ..Artefacts::default() });
    assert_eq!(audit.significance.as_ref().unwrap().distinguishable, Some(false));
    assert!(audit.fingerprints.iter().all(|found| found.strongest_band_hz.is_none()));
    assert_eq!(cues_that_differ(&audit), [Cue::Onset, Cue::Waveform]);
    let [late] = &audit.timing[1].standing_out[..] else { panic!("{:?}", audit.timing[1]) };
    assert!(late.setup == "odd" && (late.difference_us.unwrap() - 200.0).abs() < 30.0, "{late:?}");
}

#[test]
fn a_difference_off_the_horizontal_plane_alone_decides_the_verdict() {
    let sandbox = Sandbox::new();
    let folders = sandbox.ideal_labs(&["plain", "odd"], 12);
    for file in std::fs::read_dir(&folders[1]).unwrap() {
        let path = file.unwrap().path();
        with_resonance(&path, 3_000.0, |elevation_deg| elevation_deg > 20.0).write(path).unwrap();
    }
    sandbox.run("audit plain odd --out out --classifiers tree");
    assert!(Audit::read(sandbox.path("out/results.json")).unwrap().tells_labs_apart());
    sandbox.run("audit plain odd --out out --classifiers tree --directions 0,90,180,270");
    assert!(!Audit::read(sandbox.path("out/results.json")).unwrap().tells_labs_apart());
}

#[test]
fn too_few_people_get_a_sentence_and_no_test() {
    let sandbox = Sandbox::new();
    sandbox.run_on("audit --out out --folds 3", sandbox.labs(&SimulatedLab::paper_ten()[..2], 3));
    let audit = Audit::read(sandbox.path("out/results.json")).unwrap();
    assert_eq!(audit.significance.unwrap().p_value, None);
    assert!(audit.timing.iter().all(|cue| cue.p_value.is_none()));
    assert_mentions(&audit.caveats.concat(), &["too few"]);
    assert_eq!(audit.typed_caveats[0].kind, CaveatKind::TooFewPeople);
}

/// Of 100 random splits of one lab, how many are told apart. No other gets a fingerprint.
fn false_alarms(lab: &Features, parts: usize) -> usize {
    let find = |seed| Differences::find(&lab.dealt(0, parts, seed), Band::PAPER, seed).unwrap();
    (0..100).map(find).filter(|found| found.significance().distinguishable.unwrap()).count()
}

#[test]
fn random_splits_of_a_simulated_lab_seldom_raise_an_alarm() {
    let sandbox = Sandbox::new();
    let verdicts = false_alarms(&harmonised(&sandbox.ideal_labs(&["lab"], 36)), 3);
    assert!(verdicts <= 5, "{verdicts} of 100");
}

#[test]
#[ignore = "needs ../shared/data"]
fn random_splits_of_real_labs_seldom_raise_an_alarm() {
    let alarms = real_labs().into_iter().map(|lab| false_alarms(&harmonised(&[lab]), 2));
    let verdicts = Vec::from_iter(alarms);
    assert!(verdicts.iter().sum::<usize>() <= 5 * verdicts.len(), "{verdicts:?} of 100");
}

#[test]
#[ignore = "needs ../shared/data"]
fn a_resonance_in_half_of_a_real_lab_is_located() {
    let cases = [
        ("hutubs", 8e3),
        ("ita", 1e3),
        ("ita", 13e3),
        ("riec", 2e3),
        ("sadie1", 4.5e3),
        ("sadie2", 16e3),
    ];
    for (lab, frequency_hz) in cases {
        let sandbox = Sandbox::new();
        let folders = ["plain", "odd"].map(|half| sandbox.path(half));
        folders.iter().for_each(|folder| std::fs::create_dir(folder).unwrap());
        let lab = harmonised(&[shared(&format!("data/labs/{lab}"))]);
        for (index, member) in lab.members().iter().enumerate() {
            let file = with_resonance(&member.subject.path, frequency_hz, |_| index % 2 == 1);
            file.write(folders[index % 2].join(&member.subject.name)).unwrap();
        }
        let halves = harmonised(&folders);
        let halves = halves.at_directions(halves.shared_directions().unwrap(), &()).unwrap();
        let found = Differences::find(&halves, Band::PAPER, 0).unwrap();
        assert_locates(found.strongest_band_hz(1).unwrap(), frequency_hz);
    }
}

/// A copy of a file with a 4 dB peak, 500 Hz wide, at the elevations chosen.
fn with_resonance(path: &Path, frequency_hz: f64, is_chosen: impl Fn(f64) -> bool) -> Sofa {
    let file = SofaFile::open(path).unwrap();
    let Data::Responses(mut responses) = file.read_all().unwrap() else { panic!("not responses") };
    let rate_hz = file.header().rate_hz.unwrap();
    let sources = Vec::from_iter(file.header().sources.iter().flatten().copied());
    let (gain, width) = (10_f64.powf(4.0 / 40.0), (TAU * 250.0 / rate_hz).tan());
    let turn = -2.0 * (TAU * frequency_hz / rate_hz).cos();
    for (mut ears, source) in responses.outer_iter_mut().zip(&sources) {
        for mut ear in ears.outer_iter_mut().filter(|_| is_chosen(source.direction.elevation_deg()))
        {
            let (mut x, mut y) = ([0.0; 2], [0.0; 2]);
            for sample in &mut ear {
                let fed =
                    (1.0 + width * gain) * *sample + turn * x[0] + (1.0 - width * gain) * x[1];
                let output =
                    (fed - turn * y[0] - (1.0 - width / gain) * y[1]) / (1.0 + width / gain);
                (x, y, *sample) = ([*sample, x[0]], [output, y[0]], output);
            }
        }
    }
    Sofa::from_responses(responses, rate_hz, &sources)
}
