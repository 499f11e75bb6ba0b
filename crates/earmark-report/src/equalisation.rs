//! What equalising did, as plain data. Its `results.json` is [`Equalisation`] serialised.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Caveat, Estimate, Lab, Merging, Unit};

/// The version of `results.json` that new equalisations have. Earlier ones are read too.
pub const EQUALISATION_FORMAT: u32 = 2;

/// Some labs before and after equalising. Where a part is missing, `caveats` says why.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Equalisation {
    /// The version of this layout: [`EQUALISATION_FORMAT`].
    pub format: u32,
    /// The version of earmark that equalised.
    pub earmark_version: String,
    /// The labs' names, in the order of `labs`.
    pub setups: Vec<String>,
    /// The accuracy of guessing, from 0 to 1.
    pub chance: f64,
    /// The method's name.
    pub method: String,
    /// The lab that is the target, if one is.
    pub target: Option<String>,
    /// The seed of every random draw.
    pub seed: u64,
    /// The rate of the equalised files.
    pub rate_hz: f64,
    /// The length of their responses.
    pub taps: usize,
    /// The equaliser is refitted in each fold. Classifiers learn from the people that it was fitted
    /// on, and are scored on the others.
    pub held_out: Option<Protocol>,
    /// Classifiers both learn and are scored among people that the equaliser was not fitted on.
    pub fresh_people: Option<Protocol>,
    /// One less the squared change in how held-out people differ from their lab's mean, as a share
    /// of that difference before. 1 is no change.
    pub personal_cues_kept: Option<f64>,
    /// Whether a model gains by the other labs.
    #[serde(flatten)]
    pub merging: Merging,
    /// The command that gave these results, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// What each lab's listeners would hear of the change.
    pub hearing: Vec<LabHearing>,
    /// What is taken away from each lab; none if the method learns nothing.
    pub corrections: Vec<Correction>,
    /// What each lab's fingerprint alone would do to a listener.
    pub disturbance: Option<Disturbance>,
    /// Sentences on what the equalised files still give away, and what they have lost.
    pub remains: Vec<String>,
    /// Sentences on each analysis that was left out or bounded, and why.
    pub caveats: Vec<String>,
    /// The same, each with its kind. Format 1 has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub typed_caveats: Vec<Caveat>,
    /// The labs as they were given, with all their people. Those who were scored have a fold.
    pub labs: Vec<Lab>,
    /// The keys that only an earlier format has, which are written back but never drawn. Format 1
    /// has `transfer`, a direction task that is no evidence: the correction gives directions away.
    #[serde(flatten)]
    pub retired: BTreeMap<String, serde_json::Value>,
}

/// One measure, on the same people before and after equalising.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change<T> {
    /// On the original files.
    pub before: T,
    /// On the equalised files.
    pub after: T,
}

/// One way of keeping the scored people from the equaliser, and its outcome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Protocol {
    /// The fewest people of any lab that an equaliser was fitted on.
    pub fitted_people: usize,
    /// How many people of each lab were scored.
    pub scored_people: usize,
    /// The number of cross-validation folds.
    pub folds: usize,
    /// Each classifier's scores.
    pub judges: Vec<Judgement>,
    /// What those scores show. Format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Remainder>,
}

impl Protocol {
    /// The classifier that scores highest after equalising, in one view or in any.
    pub fn strongest(&self, view: Option<View>) -> Option<&Judgement> {
        let judges = self.judges.iter().filter(|one| view.is_none_or(|view| one.view == view));
        judges.max_by(|a, b| a.after.accuracy.total_cmp(&b.after.accuracy))
    }

    /// The highest scores before and after, in one view or in any. They may be two classifiers'.
    pub fn best(&self, view: Option<View>) -> Option<Change<Estimate>> {
        let highest = |score: fn(&Judgement) -> Estimate| {
            let judges = self.judges.iter().filter(|one| view.is_none_or(|view| one.view == view));
            judges.map(score).max_by(|a, b| a.accuracy.total_cmp(&b.accuracy))
        };
        Some(Change { before: highest(|one| one.before)?, after: highest(|one| one.after)? })
    }
}

/// What is left of the fingerprint after equalising.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remainder {
    /// Whether the best score's interval lies above chance.
    pub distinguishable: bool,
    /// The views whose best score does, and stays nearer to its old value than to chance.
    pub mostly_in: Vec<View>,
}

/// How often one classifier names the lab.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    /// What it sees of a response.
    pub view: View,
    /// What one row holds.
    pub unit: Unit,
    /// As [`Experiment::classifier`](crate::Experiment::classifier).
    pub classifier: String,
    /// On the original files.
    pub before: Estimate,
    /// On the equalised files.
    pub after: Estimate,
}

/// What a classifier sees of the files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    /// Magnitudes on the horizontal plane, in the paper's band.
    Spectrum,
    /// The same in every bin.
    FullBand,
    /// Magnitudes above and below that plane, in the paper's band.
    OffPlane,
    /// The responses sample by sample: on the horizontal plane, or all over a grid.
    Waveform,
    /// Magnitudes all over a grid, in the paper's band.
    Sphere,
    /// How rough those are, across directions and across frequency.
    Texture,
}

impl View {
    /// Every view.
    pub const ALL: [Self; 6] = [
        Self::Sphere,
        Self::Texture,
        Self::Spectrum,
        Self::FullBand,
        Self::OffPlane,
        Self::Waveform,
    ];
}

/// How far equalising moves one lab's people, as a mean over some of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabHearing {
    /// The lab's name.
    pub setup: String,
    /// How many people the means are over.
    pub listeners: usize,
    /// The RMS change of the levels in auditory bands, apart from one overall gain.
    pub spectral_db: f64,
    /// The same, apart from what all directions share.
    pub directional_spectral_db: f64,
    /// The RMS change of the interaural time difference.
    pub itd_us: f64,
    /// The RMS change of the interaural level difference.
    pub ild_db: f64,
    /// `None` if the grid is too sparse for a model listener, or there is no other person.
    pub localisation: Option<Localisation>,
}

/// A model listener's three errors, through three sets of ears.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Localisation {
    /// The left-right error.
    pub lateral_rms_deg: Harm,
    /// The error around the interaural axis, quadrant errors aside.
    pub polar_rms_deg: Harm,
    /// The share of answers that confuse front and back, or up and down.
    pub quadrant_errors_percent: Harm,
}

/// One error of a model listener.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Harm {
    /// Through the listener's own ears.
    pub own: f64,
    /// Through those ears after processing.
    pub processed: f64,
    /// Through the ears of another person of the same lab.
    pub other: f64,
    /// The rise with processing as a share of the rise with another's ears, if the latter rises.
    pub harm: Option<f64>,
}

/// How a lab differs from the target, which is what the equaliser takes away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    /// The lab's name.
    pub setup: String,
    /// The frequencies, rising.
    pub frequency_hz: Vec<f64>,
    /// The colouring of all directions, less the labs' mean of it and an overall gain.
    pub common_db: Vec<f64>,
    /// The standard deviation of that colouring over auditory bands, if the rate is high enough.
    pub common_size_db: Option<f64>,
    /// Directions on the horizontal plane, as the left ear has them.
    pub azimuth_deg: Vec<f64>,
    /// The rest of the difference, `[azimuth][frequency]`.
    pub directional_db: Vec<Vec<f64>>,
    /// At each azimuth, how much further the near ear leads than in the target.
    pub itd_us: Vec<f64>,
}

/// The errors of listeners on whose ears a lab's directional offset and ITD were imposed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Disturbance {
    /// The lab of each listener.
    pub listeners_from: Vec<String>,
    /// One for each of [`Equalisation::corrections`].
    pub labs: Vec<LabDisturbance>,
}

/// What one lab's fingerprint does to the listeners of a [`Disturbance`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabDisturbance {
    /// The lab's name.
    pub setup: String,
    /// `processed` is with the fingerprint imposed.
    pub localisation: Localisation,
}
