//! A fitted equaliser: an analysis grid, a target, and each lab's correction.

use earmark_sofa::Direction;
use serde::{Deserialize, Serialize};

use crate::analysis_grid::AnalysisGrid;
use crate::correction::Correction;
use crate::sphere::SphereModel;
use crate::store::short_digest;
use crate::target::Target;
use crate::{Method, Setup};

/// Carries the people of the labs that it knows to one common target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Equaliser {
    pub(crate) analysis: AnalysisGrid,
    /// `None` if the method learns nothing.
    pub(crate) target: Option<Target>,
    pub(crate) labs: Vec<Correction>,
    /// In place of those two, if it was fitted on a grid.
    pub(crate) sphere: Option<SphereModel>,
    /// One for each lab of either.
    pub(crate) setups: Vec<Setup>,
    pub(crate) target_id: String,
}

impl Equaliser {
    pub(crate) fn new(
        analysis: AnalysisGrid,
        target: Option<Target>,
        labs: Vec<Correction>,
        sphere: Option<SphereModel>,
        setups: Vec<Setup>,
    ) -> Self {
        let on_grid = sphere
            .as_ref()
            .map(|model| (&model.layout, &model.target_db, &model.references, model.leader));
        Self {
            target_id: short_digest(&(&analysis, &target, on_grid)),
            analysis,
            target,
            labs,
            sphere,
            setups,
        }
    }

    /// The directions of all that it writes, if it was fitted on a grid.
    pub fn grid(&self) -> Option<Vec<Direction>> {
        Some(self.sphere.as_ref()?.layout.directions())
    }

    /// What it knows of each lab.
    pub fn setups(&self) -> &[Setup] {
        &self.setups
    }

    /// Equal for the equalisers whose files go together: one, and those that labs were added to.
    pub fn target_id(&self) -> &str {
        &self.target_id
    }

    /// The directions over which a head's CTF is taken.
    pub fn anchors(&self) -> Vec<Direction> {
        let on_grid =
            self.sphere.as_ref().map(|model| (model.layout.directions(), &model.layout.anchors));
        on_grid.map_or_else(
            || self.analysis.anchors(),
            |(all, anchors)| anchors.iter().map(|&at| all[at]).collect(),
        )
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
        let leader =
            self.sphere.as_ref().and_then(|model| Some(&self.setups[model.leader?].name[..]));
        leader.or_else(|| self.target.as_ref()?.lab.as_deref())
    }

    /// The labs that it has corrections for. A method that learns nothing has none, and takes any.
    pub fn labs(&self) -> impl Iterator<Item = &str> {
        self.setups.iter().map(|lab| &lab.name[..])
    }
}
