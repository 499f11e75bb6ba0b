//! Is it in the phase too? The same audit on the cues that harmonising removes.

use earmark_classify::{Classifier, Family, Folds, Null, Scan};
use earmark_features::{Ears, Timing};
use earmark_report::{ClassifierScore, Cue, StandingOut, TimingAudit, Unit};
use rayon::prelude::*;

use super::LEVEL;
use super::differences::{by_subject, flat};
use super::fingerprint::largest;
use crate::permutation::PermutationTest;
use crate::{Error, samples};

/// A fifth of a sample, and about the least time difference that anyone hears.
const LEAST_DEVIATION_US: f32 = 5.0;
/// Against an RMS of 1, this is noise.
const LEAST_WAVEFORM_DEVIATION: f32 = 0.01;
const CLASSIFIERS: [Classifier; 2] = [Classifier::Tree, Classifier::LinearSvm];

/// Audits the ITD, the onset, the excess group delay and the waveform of the labs named `setups`.
pub fn timing_audits(
    timing: &Timing,
    setups: &[String],
    folds: &Folds,
    seed: u64,
) -> Result<Vec<TimingAudit>, Error> {
    let cues = [
        (Cue::Itd, &timing.itd_us),
        (Cue::Onset, &timing.onset_us),
        (Cue::ExcessGroupDelay, &timing.excess_group_delay_us),
        (Cue::Waveform, &timing.waveform),
    ];
    let test = PermutationTest::new(&by_subject(timing.itd_us.clone()).1, LEVEL, seed)?;
    let tested: Vec<_> = (cues.into_par_iter().filter(|(_, ears)| !ears.values.is_empty()))
        .map(|(cue, ears)| Tested::new(cue, ears, &test, folds))
        .collect::<Result<_, Error>>()?;
    let family = Family::of(tested.iter().flat_map(|cue| &cue.statistics));
    let marks = Family::of(tested.iter().map(|cue| &cue.scan.null));

    let conclude = |Tested { cue, scores, statistics, scan }| {
        let (p_value, distinguishable) = test.outcome(&statistics, &family);
        let threshold = marks.threshold(&scan.null, LEVEL) as f32;
        let standing_out =
            setups.iter().zip(scan.t.outer_iter()).enumerate().filter_map(|(lab, (setup, t))| {
                let (index, size) = largest(t);
                let difference_us =
                    (cue != Cue::Waveform).then(|| scan.difference[[lab, index]].round().into());
                (distinguishable == Some(true) && size > threshold)
                    .then(|| StandingOut { setup: setup.clone(), difference_us })
            });
        TimingAudit { cue, scores, p_value, distinguishable, standing_out: standing_out.collect() }
    };
    Ok(tested.into_iter().map(conclude).collect())
}

struct Tested {
    cue: Cue,
    scores: Vec<ClassifierScore>,
    statistics: [Null; 2],
    /// For marking the labs that stand out.
    scan: Scan,
}

impl Tested {
    fn new(cue: Cue, ears: &Ears, test: &PermutationTest, folds: &Folds) -> Result<Self, Error> {
        let samples = samples(ears, Unit::Ear)?;
        let validate = |classifier: &Classifier| {
            let score = classifier.cross_validate(&samples, folds)?.estimate;
            Ok(ClassifierScore { classifier: classifier.name().to_owned(), score })
        };
        let (values, _) = by_subject(ears.clone());
        let least =
            if cue == Cue::Waveform { LEAST_WAVEFORM_DEVIATION } else { LEAST_DEVIATION_US };
        Ok(Self {
            cue,
            scores: CLASSIFIERS.iter().map(validate).collect::<Result<_, Error>>()?,
            statistics: test.statistics(flat(&values), least)?,
            scan: test.shuffles.scan_residuals(flat(&values), least)?,
        })
    }
}
