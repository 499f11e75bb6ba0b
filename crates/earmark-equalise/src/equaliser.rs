//! A fitted equaliser: a frame, a target, and each lab's correction.

use serde::{Deserialize, Serialize};

use crate::Method;
use crate::correction::Correction;
use crate::frame::Frame;
use crate::target::Target;

/// Carries the people of the labs that it knows to one common target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Equaliser {
    pub(crate) frame: Frame,
    /// `None` if the method learns nothing.
    pub(crate) target: Option<Target>,
    pub(crate) labs: Vec<Correction>,
}

impl Equaliser {
    /// The method.
    pub fn method(&self) -> Method {
        self.frame.method
    }

    /// The rate of the written files.
    pub fn rate_hz(&self) -> f64 {
        self.frame.rate_hz
    }

    /// The length of their responses.
    pub fn taps(&self) -> usize {
        self.frame.taps
    }

    /// The lab that is the target, if it is not the middle of all.
    pub fn target_lab(&self) -> Option<&str> {
        self.target.as_ref()?.lab.as_deref()
    }

    /// The labs that it has corrections for. A method that learns nothing has none, and takes any.
    pub fn labs(&self) -> impl Iterator<Item = &str> {
        self.labs.iter().map(|lab| &lab.name[..])
    }
}
