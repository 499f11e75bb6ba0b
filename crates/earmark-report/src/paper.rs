//! What Pauwels and Picinali (2023) print, to stand beside a reproduction.

use serde::{Deserialize, Serialize};

use crate::Unit;
use crate::results::whole_where_possible;

/// What the paper reports, to stand beside a reproduction.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Paper {
    /// The accuracies that it states. Experiments for which it gives none are left out.
    pub accuracies: Vec<PaperAccuracy>,
    /// The rows of its Table 1.
    pub datasets: Vec<PaperDataset>,
}

/// The paper's accuracy for the experiment of the same unit, classifier and band.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PaperAccuracy {
    /// As [`Experiment::unit`](crate::Experiment::unit).
    pub unit: Unit,
    /// As [`Experiment::classifier`](crate::Experiment::classifier).
    pub classifier: String,
    /// As [`Experiment::band_hz`](crate::Experiment::band_hz).
    #[serde(serialize_with = "whole_where_possible")]
    pub band_hz: [f64; 2],
    /// The accuracy in per cent as printed, without the sign: "81", "over 95", "higher".
    pub printed: String,
}

/// A row of the paper's Table 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PaperDataset {
    /// The dataset's name.
    pub name: String,
    /// Its number of human subjects.
    pub people: usize,
    /// Its sample rate.
    pub rate_hz: f64,
    /// The duration of its responses.
    pub duration_ms: f64,
    /// Its source distance.
    pub radius_m: f64,
    /// Its number of directions.
    pub directions: usize,
    /// Whether it was computed from meshes rather than measured.
    pub simulated: bool,
    /// The lab that holds it in this audit, or `None` if it was absent.
    pub present_as: Option<String>,
}
