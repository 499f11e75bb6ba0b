//! Whether a model for one lab gains by the other labs' people, and by equalising them.

use serde::{Deserialize, Serialize};

/// The scores of models that are tested on one lab's people as measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Merging {
    /// For each task and way of training, the mean over the labs.
    pub scores: Vec<MergingScore>,
    /// Each lab's own.
    pub labs: Vec<LabMerging>,
}

/// `merging` holds the four ways in which a lab has people of its own.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    merging: Vec<MergingScore>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    merging_without_own_people: Vec<MergingScore>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    merging_by_lab: Vec<LabMerging>,
}

impl From<Merging> for Stored {
    fn from(Merging { scores, labs }: Merging) -> Self {
        let (merging, merging_without_own_people) =
            scores.into_iter().partition(|score| score.training != Training::OthersAlone);
        Self { merging, merging_without_own_people, merging_by_lab: labs }
    }
}

impl From<Stored> for Merging {
    fn from(stored: Stored) -> Self {
        let mut scores = [stored.merging, stored.merging_without_own_people].concat();
        scores.sort_by_key(|score| (score.task, score.training));
        Self { scores, labs: stored.merging_by_lab }
    }
}

impl Merging {
    /// One task's score with one way of training.
    pub fn score(&self, task: Task, training: Training) -> Option<&MergingScore> {
        self.scores.iter().find(|score| (score.task, score.training) == (task, training))
    }

    /// By how much one way of training beats another.
    pub fn gain(&self, task: Task, of: Training, over: Training) -> Option<Gain> {
        self.score(task, of)?.gains.iter().copied().find(|gain| gain.over == over)
    }
}

/// What a model is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Task {
    /// The direction of one spectrum. The score is an accuracy from 0 to 1.
    #[serde(rename = "direction")]
    Direction,
    /// All directions from five. The score is a log-spectral distance in dB.
    #[serde(rename = "upsampling-5")]
    Upsampling5,
    /// The same from 19.
    #[serde(rename = "upsampling-19")]
    Upsampling19,
}

impl Task {
    /// Every task.
    pub const ALL: [Self; 3] = [Self::Direction, Self::Upsampling5, Self::Upsampling19];

    /// A rise in its score, signed so that more is better.
    pub fn gain(self, rise: f64) -> f64 {
        if self == Self::Direction { rise } else { -rise }
    }
}

/// What a model learns from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Training {
    /// The lab's own training people.
    Own,
    /// Those and the other labs', as measured.
    Merged,
    /// The same, with each lab's mean exchanged for this lab's.
    LabMeans,
    /// The same, carried into this lab by an equaliser.
    Equalised,
    /// The other labs' people as measured, and none of its own.
    OthersAlone,
}

impl Training {
    /// Every way.
    pub const ALL: [Self; 5] =
        [Self::Own, Self::Merged, Self::LabMeans, Self::Equalised, Self::OthersAlone];
}

/// One task with one way of training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MergingScore {
    /// The task.
    pub task: Task,
    /// The way.
    pub training: Training,
    /// The mean over the labs that took a turn.
    pub score: f64,
    /// How it compares with each other way.
    pub gains: Vec<Gain>,
    /// How many directions are told apart or predicted.
    pub directions: usize,
    /// How many people a lab has to train on.
    pub own_people: usize,
}

/// By how much one way of training is better than another, on the same people.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    /// The other way.
    pub over: Training,
    /// In the unit of the score, and positive if it is better.
    pub mean: f64,
    /// The paired 95 % interval over the tested people.
    pub interval: [f64; 2],
    /// Whether all of that lies above zero.
    pub is_clear: bool,
}

/// One lab's score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabMerging {
    /// The lab that stands for the user's own.
    pub setup: String,
    /// The task.
    pub task: Task,
    /// The way.
    pub training: Training,
    /// The mean over its tested people.
    pub score: f64,
    /// How many those are.
    pub tested_people: usize,
}
