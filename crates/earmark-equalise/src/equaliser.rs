//! A fitted equaliser: an analysis grid, a target, and each lab's correction.

use earmark_sofa::Direction;
use serde::{Deserialize, Serialize};

use crate::Method;
use crate::analysis_grid::AnalysisGrid;
use crate::correction::Correction;
use crate::store::short_digest;
use crate::target::Target;

/// Carries the people of the labs that it knows to one common target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Equaliser {
    pub(crate) analysis: AnalysisGrid,
    /// `None` if the method learns nothing.
    pub(crate) target: Option<Target>,
    pub(crate) labs: Vec<Correction>,
    pub(crate) target_id: String,
}

impl Equaliser {
    pub(crate) fn new(
        analysis: AnalysisGrid,
        target: Option<Target>,
        labs: Vec<Correction>,
    ) -> Self {
        Self { target_id: short_digest(&(&analysis, &target)), analysis, target, labs }
    }

    /// Equal for the equalisers whose files go together: one, and those that labs were added to.
    pub fn target_id(&self) -> &str {
        &self.target_id
    }

    /// The directions over which a head's CTF is taken.
    pub fn anchors(&self) -> Vec<Direction> {
        self.analysis.anchors()
    }

    /// The method.
    pub fn method(&self) -> Method {
        self.analysis.method
    }

    /// The rate of the written files.
    pub fn rate_hz(&self) -> f64 {
        self.analysis.rate_hz
    }

    /// The length of their responses.
    pub fn taps(&self) -> usize {
        self.analysis.taps
    }

    /// The lab that is the target, if it is not the barycentre of all.
    pub fn target_lab(&self) -> Option<&str> {
        self.target.as_ref()?.lab.as_deref()
    }

    /// The labs that it has corrections for. A method that learns nothing has none, and takes any.
    pub fn labs(&self) -> impl Iterator<Item = &str> {
        self.labs.iter().map(|lab| &lab.name[..])
    }
}
