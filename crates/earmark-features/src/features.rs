//! A cohort's harmonised subjects.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use earmark_cohort::{Cohort, Member};
use ndarray::Array3;

use crate::{Band, CommonGround, Draw, Error, Scaling, Side};

/// One subject after harmonising, at the level of [`Scaling::PerSubject`].
#[derive(Debug)]
pub(crate) struct Harmonised {
    /// `[side, direction, bin]`.
    pub magnitude_db: Array3<f32>,
    /// `[side, direction, tap]`.
    pub responses: Option<Array3<f32>>,
    /// `[ear, direction, tap]` with neither ear mirrored, and each direction's ITD in seconds.
    pub pairs: Option<(Array3<f32>, Vec<f64>)>,
    /// The RMS of each ear's loudest direction, before any scaling.
    pub loudest_rms: [f64; 2],
}

/// A [`Cohort`], as which it also serves, with its subjects harmonised. Choosing among them copies
/// no spectra.
#[derive(Clone, Debug)]
pub struct Features {
    cohort: Cohort,
    pub(crate) ground: CommonGround,
    /// By [`Member::index`].
    harmonised: Arc<BTreeMap<usize, Harmonised>>,
    pub(crate) sides: Vec<Side>,
    pub(crate) scaling: Scaling,
}

impl Features {
    pub(crate) fn new(
        cohort: Cohort,
        ground: CommonGround,
        harmonised: BTreeMap<usize, Harmonised>,
    ) -> Self {
        let (harmonised, sides) = (harmonised.into(), Side::BOTH.into());
        Self { cohort, ground, harmonised, sides, scaling: Scaling::default() }
    }

    /// What the labs were reduced to.
    pub fn ground(&self) -> &CommonGround {
        &self.ground
    }

    /// The ears in use.
    pub fn sides(&self) -> &[Side] {
        &self.sides
    }

    /// How levels are aligned.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// The same with another scaling. A lab's gain follows the subjects chosen when it is used.
    pub fn scaled(self, scaling: Scaling) -> Self {
        Self { scaling, ..self }
    }

    /// The same with one ear of each subject.
    pub fn one_side(self, side: Side) -> Self {
        Self { sides: vec![side], ..self }
    }

    /// The frequencies of the bins in a band.
    pub fn frequencies_hz(&self, band: Band) -> Vec<f64> {
        let all = self.ground.frequencies_hz();
        all[band.bins(&all)].to_vec()
    }

    /// Refuses a band that holds no bin.
    pub fn require_bins(&self, band: Band) -> Result<(), Error> {
        let CommonGround { rate_hz, taps, .. } = self.ground;
        let (step_hz, top_hz) = (rate_hz / taps as f64, rate_hz / 2.0);
        let expected =
            format!("wide enough for a bin; these lie {step_hz:.0} Hz apart up to {top_hz} Hz");
        let is_empty = self.frequencies_hz(band).is_empty();
        if is_empty { Err(Error::setting("band", band, expected)) } else { Ok(()) }
    }

    /// Each ear in use, in the order of all arrays: subject after subject, the left ear first.
    pub fn each_ear(&self) -> impl Iterator<Item = (&Member, Side)> + Clone {
        self.members().iter().flat_map(|member| self.sides.iter().map(move |&side| (member, side)))
    }

    /// Only the people of a cohort that was chosen from its own.
    fn among(&self, cohort: Cohort) -> Self {
        Self { cohort, ..self.clone() }
    }

    /// See [`Cohort::balanced`].
    pub fn balanced(&self, draw: Draw) -> Self {
        self.among(self.cohort.balanced(draw))
    }

    /// See [`Cohort::at_most`].
    pub fn at_most(&self, people: usize, draw: Draw) -> Self {
        self.among(self.cohort.at_most(people, draw))
    }

    /// See [`Cohort::dealt`].
    pub fn dealt(&self, lab: usize, parts: usize, seed: u64) -> Self {
        self.among(self.cohort.dealt(lab, parts, seed))
    }

    pub(crate) fn harmonised(&self, member: &Member) -> &Harmonised {
        &self.harmonised[&member.index]
    }
}

impl Deref for Features {
    type Target = Cohort;

    fn deref(&self) -> &Cohort {
        &self.cohort
    }
}
