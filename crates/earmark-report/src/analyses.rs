//! The results that go beyond the paper: is the difference real, what is it, and does it matter?

use serde::{Deserialize, Serialize};

use crate::{Direction, Estimate, Experiment, Scaling, Verdict};

/// The permutation test on which the verdict rests. It shuffles people between labs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Significance {
    /// Whether `p_value` is at most `level`; `None` where no verdict can be given, as
    /// [`Verdict::doubt`] says.
    pub distinguishable: Option<bool>,
    /// The share of shuffles that set the labs apart as much as the true labels do, on whichever
    /// of the `statistics` shows most. The true labels count as one shuffle. `None` if there are
    /// too few people for a test.
    pub p_value: Option<f64>,
    /// The risk accepted of calling equal labs different.
    pub level: f64,
    /// How many random shuffles were made.
    pub shuffles: usize,
    /// How many directions were compared: all that the labs share, elevated ones too.
    pub directions: usize,
    /// How many people of each lab took part.
    pub people_per_lab: usize,
    /// The statistics, all fixed beforehand; none without a `p_value`.
    pub statistics: Vec<Statistic>,
}

/// One measure of how far the labs lie apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statistic {
    /// What it looks at.
    pub name: String,
    /// Its value with the true labels.
    pub observed: f64,
    /// Its values with shuffled labels, at 0, 1, ... 100 % of their range in rank.
    pub shuffled_percentiles: Vec<f64>,
}

/// How one lab differs from the middle of the other labs. Only differences that survive a
/// correction for all the labs, directions and frequencies tested are marked as significant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// The lab's name.
    pub setup: String,
    /// The band that sets the lab apart most, or `None` if none was shown to.
    pub strongest_band_hz: Option<[f64; 2]>,
    /// The lab's largest mean difference in that band.
    pub strongest_difference_db: Option<f64>,
    /// Which part of the difference that band belongs to.
    pub strongest_part: Option<Part>,
    /// A classifier for this lab against all others, on whole ears. Guessing scores 0.5.
    pub against_rest: Estimate,
    /// The same within single bands.
    pub by_band: Vec<BandScore>,
    /// The same on single directions.
    pub by_direction: Vec<DirectionScore>,
    /// The frequencies of the curves and maps below.
    pub frequency_hz: Vec<f64>,
    /// The part that is common to all directions: loudspeaker, microphone, equalisation.
    pub common: Difference,
    /// The RMS over directions of what is left: room, pose. A frequency is significant if that
    /// rest is in any direction.
    pub directional: Difference,
    /// The whole difference, for each ear and direction. Of many directions, only the most telling
    /// of each run of neighbours is kept.
    pub map: Vec<MapRow>,
    /// Sentences on what the files suggest as the cause.
    pub likely_causes: Vec<String>,
}

/// A part of a lab's difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    /// The mean level, in all directions alike.
    Common,
    /// The mean level, in some directions more than in others.
    Directional,
    /// How much the lab's people differ from each other.
    Spread,
}

/// A score within one band.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BandScore {
    /// The band's edges.
    pub band_hz: [f64; 2],
    /// The score.
    pub score: Estimate,
}

/// A score on one direction, as the left and the mirrored right ear have it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DirectionScore {
    /// The direction.
    pub direction: Direction,
    /// The score.
    pub score: Estimate,
}

/// A difference at each of [`Fingerprint::frequency_hz`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The lab less the middle of the others.
    pub db: Vec<f64>,
    /// The indices at which it is significant.
    pub significant: Vec<usize>,
}

/// One ear and one direction of a lab's map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MapRow {
    /// `left` or `right`.
    pub side: String,
    /// Where the source stands, not mirrored.
    pub direction: Direction,
    /// The difference in the mean over people.
    pub mean: Difference,
    /// The difference in people's mean distance from their lab's median.
    pub spread: Difference,
}

/// The audit of one cue that the magnitudes leave out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimingAudit {
    /// The cue.
    pub cue: Cue,
    /// Classifiers that name the lab from a whole ear's values of this cue.
    pub scores: Vec<ClassifierScore>,
    /// The permutation test's p-value, corrected for the number of cues; `None` if there are too
    /// few people for one.
    pub p_value: Option<f64>,
    /// Whether that is at most [`Significance::level`]; `None` where no verdict can be given.
    pub distinguishable: Option<bool>,
    /// The labs that stand out on this cue.
    pub standing_out: Vec<StandingOut>,
}

impl TimingAudit {
    /// Whether the labs were shown to differ in this cue.
    pub fn differs(&self) -> bool {
        self.distinguishable == Some(true)
    }
}

/// What harmonising removes from a response.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cue {
    /// The interaural time difference.
    Itd,
    /// When the response begins.
    Onset,
    /// The group delay beyond that of the minimum phase and the onset.
    ExcessGroupDelay,
    /// The samples themselves, at the common rate and length.
    Waveform,
}

/// A classifier and its score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassifierScore {
    /// As [`Experiment::classifier`].
    pub classifier: String,
    /// The score.
    pub score: Estimate,
}

/// A lab that differs significantly from the middle of the others on a cue.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandingOut {
    /// The lab's name.
    pub setup: String,
    /// Its most significant difference, for the cues that are times.
    pub difference_us: Option<f64>,
}

/// Which labs are alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Similarity {
    /// The band in which a linear SVM tells each pair apart from single directions.
    pub band_hz: [f64; 2],
    /// Each pair once. Guessing scores 0.5.
    pub pairs: Vec<Pair>,
    /// Every lab once, ordered so that alike labs are neighbours. A group may be a single lab.
    /// There are none where the audit cannot show that labs are alike.
    pub groups: Vec<Group>,
}

/// How well two labs are told apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    /// The two labs' names.
    pub setups: [String; 2],
    /// The score.
    pub score: Estimate,
}

/// Labs that are more like each other than like the rest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// Their names.
    pub setups: Vec<String>,
    /// What their files have in common that no other lab's have, as a sentence.
    pub likely_cause: Option<String>,
}

/// A real task: logistic regression tells the direction from one ear's spectrum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transfer {
    /// How many directions there are to choose from.
    pub directions: usize,
    /// How many people the `seen` and the `unseen` models each learn from.
    pub training_people: usize,
    /// Over all labs, on new people of labs that the model has seen.
    pub seen: Estimate,
    /// Over all labs, when the model has not seen the lab that it is tested on.
    pub unseen: Estimate,
    /// The same for each lab.
    pub labs: Vec<LabTransfer>,
}

/// The direction task on one lab's people.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabTransfer {
    /// The lab's name.
    pub setup: String,
    /// Trained on all labs, this one among them.
    pub seen: Estimate,
    /// Trained on as many people of the other labs alone.
    pub unseen: Estimate,
    /// Trained on this lab alone.
    pub alone: Estimate,
    /// Trained on those same people, and the other labs' too.
    pub with_others: Estimate,
}

/// One lab dealt at random into parts, which no sound method can tell apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    /// The lab's name.
    pub setup: String,
    /// How many parts it was dealt into. Guessing scores one over this.
    pub parts: usize,
    /// How many people each part has.
    pub people_per_part: usize,
    /// The outcome under each scaling.
    pub runs: Vec<ControlRun>,
}

/// The control under one scaling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ControlRun {
    /// The scaling.
    pub scaling: Scaling,
    /// Every classifier on both units, in the paper's band.
    pub experiments: Vec<Experiment>,
    /// Whether they tell the parts apart, by Hoeffding's bound. Format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
}
