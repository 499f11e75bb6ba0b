//! Heads that are unlike their lab, and labs that are unlike the others.

use earmark_datasets::Rule;
use rayon::prelude::*;

use crate::{BadFile, Flaw, Lab, Member, Signature};

/// Fewer files than this have no typical head that an odd one would not sway.
const LEAST_FILES: usize = 3;
/// So many of a lab's files give its typical head.
const MOST_FILES: usize = 48;
/// People lie 3 to 7 dB from their lab, and a dummy head with its own ear canal up to 9.
const OUTLIER_DB: f64 = 12.0;

/// Gives each lab its fault, if it has one, and returns the files that do not fit their lab.
pub(crate) fn screen(labs: &mut [Lab], members: &[Member]) -> Vec<BadFile> {
    let by_lab = Vec::from_iter(members.chunk_by(|a, b| a.lab == b.lab));
    let typical = Vec::from_iter(by_lab.iter().map(|own| typical(own.iter())));
    let is_held = |own: &[Member]| own.iter().any(|member| member.subject.is_held_to(Rule::Axes));
    for (own, signature) in by_lab.iter().zip(&typical).filter(|lab| is_held(lab.0)) {
        let mut others = by_lab.iter().zip(&typical).filter(|other| is_held(other.0));
        labs[own[0].lab].fault = (signature.fault_alone(own.len() >= LEAST_FILES))
            .or_else(|| others.find_map(|other| signature.fault_beside(other.1)));
    }

    let flaw = |member: &Member, lab: &Signature| {
        let fault =
            member.signature.fault_beside(lab).filter(|_| member.subject.is_held_to(Rule::Axes));
        let distance_db = member.signature.distance_db(lab);
        let is_outlier = distance_db > OUTLIER_DB && member.subject.is_held_to(Rule::LabDistance);
        let flaw = fault.map(Flaw::Fault).or(is_outlier.then_some(Flaw::Outlier(distance_db)));
        flaw.map(|flaw| member.subject.with_flaw(flaw))
    };
    // The files of a faulty lab are named as one.
    let is_judged = |own: &[Member]| own.len() >= LEAST_FILES && labs[own[0].lab].fault.is_none();
    let judged = by_lab.par_iter().zip(&typical).filter(|lab| is_judged(lab.0));
    judged.flat_map(|(own, lab)| own.par_iter().filter_map(|member| flaw(member, lab))).collect()
}

pub(crate) fn typical<'a>(members: impl Iterator<Item = &'a Member>) -> Signature {
    let members = Vec::from_iter(members);
    let spaced = members.iter().step_by(members.len().div_ceil(MOST_FILES).max(1));
    Signature::typical(spaced.map(|member| &*member.signature))
}
