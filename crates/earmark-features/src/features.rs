//! A cohort's harmonised subjects.

use std::collections::{BTreeMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;

use earmark_cohort::{Cohort, Member};
use earmark_head::Levels;
use ndarray::{Array2, Array3};

use crate::{Band, CommonGround, Draw, Error, Flaw, Progress, Scaling, Side};

/// One subject after harmonising, at the level of [`Scaling::PerSubject`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Harmonised {
    /// In every bin.
    pub levels: Levels,
    /// What an equaliser took out of them.
    pub removed: Option<Removed>,
    /// `[side, direction, tap]`.
    pub(crate) responses: Option<Array3<f32>>,
    /// `[ear, direction, tap]` with neither ear mirrored.
    pub(crate) pairs: Option<Array3<f32>>,
    /// The RMS of each ear's loudest direction, before any scaling.
    pub(crate) loudest_rms: [f64; 2],
}

/// What an equaliser takes out of some ears, and needs back to restore them exactly.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Removed {
    /// The id of that equaliser's target.
    pub target_id: String,
    /// `[ear, bin]`: the common transfer function.
    pub ctf_db: Array2<f32>,
    /// `[ear, direction, bin]`: fine structure, the bass and the top of the spectrum, and guesses.
    pub remainder_db: Array3<f32>,
}

/// A [`Cohort`], as which it also serves, with its subjects harmonised. Choosing among them copies
/// no spectra.
#[derive(Clone, Debug)]
pub struct Features {
    cohort: Cohort,
    pub(crate) ground: CommonGround,
    /// By [`Member::index`].
    harmonised: BTreeMap<usize, Arc<Harmonised>>,
    pub(crate) sides: Vec<Side>,
    pub(crate) scaling: Scaling,
}

impl Features {
    pub(crate) fn new(
        cohort: Cohort,
        ground: CommonGround,
        harmonised: BTreeMap<usize, Harmonised>,
    ) -> Self {
        let (harmonised, sides) = (
            harmonised.into_iter().map(|(index, one)| (index, one.into())).collect(),
            Side::BOTH.into(),
        );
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

    /// The same people, ears and scaling with other values.
    pub(crate) fn like(&self, ground: CommonGround, harmonised: Vec<(usize, Harmonised)>) -> Self {
        let new = Self::new(self.cohort.clone(), ground, harmonised.into_iter().collect());
        Self { sides: self.sides.clone(), scaling: self.scaling, ..new }
    }

    /// Only the people of a cohort that was chosen from its own.
    pub(crate) fn among(&self, cohort: Cohort) -> Self {
        let harmonised = cohort
            .members()
            .iter()
            .map(|one| (one.index, self.harmonised[&one.index].clone()))
            .collect();
        Self { cohort, ground: self.ground.clone(), harmonised, sides: self.sides.clone(), ..*self }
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

    /// See [`Cohort::select`].
    pub fn select(&self, chosen: impl Fn(&Member) -> bool) -> Self {
        self.among(self.cohort.select(chosen))
    }

    /// See [`Cohort::without_empty_labs`].
    pub fn without_empty_labs(&self) -> Self {
        self.among(self.cohort.without_empty_labs())
    }

    /// See [`Cohort::marking_fitted`].
    pub fn marking_fitted(&self, people: &HashSet<usize>) -> Self {
        self.among(self.cohort.marking_fitted(people))
    }

    /// The same subjects with other levels, in parallel. The error names all who have a flaw.
    pub fn map_levels(
        &self,
        stage: &str,
        progress: &dyn Progress,
        change: impl Fn(&Member, &Harmonised) -> Result<(Levels, Option<Removed>), Flaw> + Sync,
    ) -> Result<Self, Error> {
        let changed = self.each_member(stage, progress, |member| {
            let own = self.harmonised(member);
            let (levels, removed) = change(member, own)?;
            Ok((
                member.index,
                Harmonised { levels, removed, responses: None, pairs: None, ..*own }.into(),
            ))
        })?;
        Ok(Self { harmonised: changed.into_iter().collect(), ..self.clone() })
    }

    /// One of its members' values. Like indexing, it panics on anyone else.
    pub fn harmonised(&self, member: &Member) -> &Harmonised {
        &self.harmonised[&member.index]
    }
}

impl Deref for Features {
    type Target = Cohort;

    fn deref(&self) -> &Cohort {
        &self.cohort
    }
}
