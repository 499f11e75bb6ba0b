//! What an audit found, as plain data. `results.json` is [`Audit`] serialised.

use serde::{Deserialize, Serialize, Serializer};

use crate::{
    Caveat, Control, Direction, Estimate, Fingerprint, FoldScore, Lab, Paper, Scaling,
    Significance, Similarity, TimingAudit, Transfer, Verdict,
};

/// The version of `results.json` that new audits have. Earlier ones are read too.
pub const FORMAT: u32 = 2;

/// Everything that one audit found, and what it was run on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Audit {
    /// The version of this layout: [`FORMAT`].
    pub format: u32,
    /// The version of earmark that ran the audit.
    pub earmark_version: String,
    /// The labs' names, in the order of `labs` and of each confusion matrix.
    pub setups: Vec<String>,
    /// The accuracy of guessing, from 0 to 1.
    pub chance: f64,
    /// Whether the labs' magnitudes differ. For format 1, see [`Audit::with_verdicts`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// The labs with equalised files of people that the equaliser was fitted on. Where there are
    /// any, a low score proves nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fitted_on: Vec<FittedOn>,
    /// The classifiers' scores, for any choice of units, classifiers and bands.
    pub experiments: Vec<Experiment>,
    /// The test behind the verdict. There is none with `--paper`, nor in format 1 with too few
    /// people.
    pub significance: Option<Significance>,
    /// One for each of `setups`; none with `--paper`.
    pub fingerprints: Vec<Fingerprint>,
    /// The audit of each timing cue; none with `--paper`.
    pub timing: Vec<TimingAudit>,
    /// Which labs are alike.
    pub similarity: Option<Similarity>,
    /// What the labs' differences cost in a real task; none on equalised files.
    pub transfer: Option<Transfer>,
    /// The check of the paper's scaling, when the audit is a reproduction.
    pub control: Option<Control>,
    /// Sentences on each analysis that was left out or bounded, and why.
    pub caveats: Vec<String>,
    /// The same, each with its kind. Format 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub typed_caveats: Vec<Caveat>,
    /// The command that gave these results, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// How the audit was run.
    pub settings: Settings,
    /// What every lab was reduced to.
    pub common_ground: CommonGround,
    /// One entry for each of `setups`.
    pub labs: Vec<Lab>,
    /// The paper's own figures, when the audit is a reproduction.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paper: Option<Paper>,
}

/// A lab's files that an equaliser wrote of people that it was fitted on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FittedOn {
    /// The lab's name.
    pub setup: String,
    /// How many such files it has.
    pub files: usize,
}

/// One classifier, cross-validated on one kind of row in one band.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    /// What one row holds.
    pub unit: Unit,
    /// `tree`, `linear-svm`, `rbf-svm`, `logistic`, `boosted-trees`, or the name of another model.
    pub classifier: String,
    /// The lowest and highest frequency, as asked for.
    #[serde(serialize_with = "whole_where_possible")]
    pub band_hz: [f64; 2],
    /// The mean over folds of the share of test rows named rightly, from 0 to 1.
    pub test_accuracy: f64,
    /// The 95 % confidence interval of `test_accuracy`, which counts people and not rows.
    pub interval: [f64; 2],
    /// The mean accuracy on the training rows.
    pub train_accuracy: f64,
    /// Each fold's accuracies.
    pub folds: Vec<FoldScore>,
    /// Counts of test rows over all folds, as `[true lab][predicted lab]`.
    pub confusion: Vec<Vec<usize>>,
    /// How much each frequency counted, for classifiers that can say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub importance: Option<Importance>,
    /// The bound on each fold's training rows, or on each round's in boosting, if one applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_training_rows: Option<usize>,
}

impl Experiment {
    pub(crate) fn score(&self) -> Estimate {
        Estimate { accuracy: self.test_accuracy, interval: self.interval }
    }

    /// The one with the highest test accuracy.
    pub fn best(of: &[Self]) -> Option<&Self> {
        of.iter().max_by(|a, b| a.test_accuracy.total_cmp(&b.test_accuracy))
    }
}

/// What a classifier sees in one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    /// All directions of one ear.
    Ear,
    /// One direction of one ear, with its angle withheld.
    Direction,
}

/// Each frequency's part in a classifier's decisions.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Importance {
    /// The frequencies, rising.
    pub frequency_hz: Vec<f64>,
    /// Each frequency's share of the total gain. The shares add up to 1.
    pub share: Vec<f64>,
}

/// The choices that shaped an audit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The seed of every random draw.
    pub seed: u64,
    /// The number of cross-validation folds.
    pub folds: usize,
    /// How levels were aligned.
    pub scaling: Scaling,
    /// Whether the audit followed the paper to the letter (`--paper`).
    pub paper: bool,
    /// How many people each lab gave.
    pub people_per_lab: usize,
    /// The ears used: `left`, `right` or both.
    pub sides: Vec<String>,
    /// Whether the experiments saw linear magnitudes instead of decibels.
    pub linear: bool,
}

/// The rate, length and directions that all labs share.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CommonGround {
    /// The common sample rate.
    pub rate_hz: f64,
    /// The common length of a response, in samples.
    pub taps: usize,
    /// The shared directions.
    pub directions: Vec<Direction>,
    /// Whether they are a grid that every subject was interpolated to.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_interpolated: bool,
    /// How far apart two directions may lie and still count as one.
    pub tolerance_deg: f64,
    /// Whole sentences on which lab limits what.
    pub limits: Vec<String>,
}

/// Writes 187.0 as `187`, so that a band reads as it was asked for.
pub(crate) fn whole_where_possible<S: Serializer>(
    band_hz: &[f64; 2],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let edge = |hz: f64| if hz == hz as u64 as f64 { (hz as u64).into() } else { hz.into() };
    let edges: [serde_json::Value; 2] = band_hz.map(edge);
    edges.serialize(serializer)
}
