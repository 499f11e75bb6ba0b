//! The harmonised subjects of some labs, and who they are.

use std::collections::HashSet;
use std::sync::Arc;

use ndarray::Array3;

use crate::{
    Band, CommonGround, Error, Fault, Finding, Lab, Note, Scaling, Side, Signature, Subject,
};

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

/// One harmonised subject.
#[derive(Clone, Debug)]
pub struct Member {
    /// The index of its lab.
    pub lab: usize,
    /// A number that all files of this person share, in whichever lab.
    pub person: usize,
    /// Whether an equaliser was fitted on this person, as any of their files says. No split that
    /// is exported tests on them.
    pub was_fitted_on: bool,
    /// Its file.
    pub subject: Arc<Subject>,
    /// All that is odd about the file.
    pub findings: Vec<Finding>,
    pub(crate) signature: Arc<Signature>,
    pub(crate) harmonised: Arc<Harmonised>,
}

impl Member {
    /// Whether its file holds the time difference between the ears.
    pub fn has_itd(&self) -> bool {
        !self.findings.contains(&Finding::NoItd)
    }
}

/// The harmonised subjects of some labs. Choosing among them copies no spectra.
#[derive(Clone, Debug)]
pub struct Features {
    pub(crate) ground: CommonGround,
    pub(crate) labs: Vec<Lab>,
    pub(crate) members: Vec<Member>,
    pub(crate) sides: Vec<Side>,
    pub(crate) scaling: Scaling,
}

impl Features {
    pub(crate) fn new(ground: CommonGround, labs: Vec<Lab>, members: Vec<Member>) -> Self {
        Self { ground, labs, members, sides: Side::BOTH.into(), scaling: Scaling::default() }
    }

    /// What the labs were reduced to.
    pub fn ground(&self) -> &CommonGround {
        &self.ground
    }

    /// The labs, with all their usable files, whether chosen here or not.
    pub fn labs(&self) -> &[Lab] {
        &self.labs
    }

    /// The subjects, lab after lab.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The ears in use.
    pub fn sides(&self) -> &[Side] {
        &self.sides
    }

    /// How levels are aligned.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// A note for each of a lab's files that was left out or corrected.
    pub fn notes(&self, lab: usize) -> Vec<Note> {
        let corrected = self.members_of(lab).flat_map(|member| {
            let file = &member.subject.name;
            member.findings.iter().map(|found| Note { file: file.clone(), text: found.to_string() })
        });
        self.labs
            .get(lab)
            .into_iter()
            .flat_map(|lab| lab.left_out.clone())
            .chain(corrected)
            .collect()
    }

    /// A lab's typical head.
    pub fn signature_of(&self, lab: usize) -> Signature {
        crate::outliers::typical(self.members_of(lab))
    }

    /// Refuses the labs that have a fault for which `is_grave` holds.
    pub fn refuse_faults(&self, is_grave: impl Fn(Fault) -> bool) -> Result<(), Error> {
        let faults = self.labs.iter().filter_map(|lab| Some((lab.name.clone(), lab.fault?)));
        let faults = Vec::from_iter(faults.filter(|lab| is_grave(lab.1)));
        if faults.is_empty() { Ok(()) } else { Err(Error::FaultyLabs(faults)) }
    }

    /// The same with another scaling. A lab's gain follows the subjects chosen when it is used.
    pub fn scaled(self, scaling: Scaling) -> Self {
        Self { scaling, ..self }
    }

    /// The same with one ear of each subject.
    pub fn one_side(self, side: Side) -> Self {
        Self { sides: vec![side], ..self }
    }

    /// The first file of each person in a lab.
    pub fn people_of(&self, lab: usize) -> Vec<&Member> {
        let mut seen = HashSet::new();
        self.members_of(lab).filter(|member| seen.insert(member.person)).collect()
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
        self.members.iter().flat_map(|member| self.sides.iter().map(move |&side| (member, side)))
    }

    pub(crate) fn members_of(&self, lab: usize) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.lab == lab)
    }
}
