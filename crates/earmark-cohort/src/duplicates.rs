//! Finding the files that are one person, whatever they are called.

use std::collections::{HashMap, HashSet};

use earmark_datasets::Rule;
use ndarray::s;
use rayon::prelude::*;

use crate::{Equalised, Finding, Lab, Member, Signature};

/// Directional patterns this close (RMS) are one measurement, perhaps resampled, rescaled,
/// windowed or equalised. Different people lie several dB apart.
const SAME_PATTERN_DB: f32 = 0.75;
/// A pattern must stand this far out of a flat one, or there is nothing to recognise.
const LEAST_CONTRAST_DB: f32 = 2.0;
/// Below the 7 kHz that these bands reach, people are too alike.
const LEAST_BANDS: usize = 8;
/// Two files' measurements this close may be one, with its angles stated otherwise.
const SAME_DIRECTION_DEG: f64 = 6.0;

/// Leaves out files that repeat, sample for sample, another file of their lab. The original is
/// the one that the registry knows, or else the one with the shortest name.
pub(crate) fn drop_copies(labs: &mut [Lab], members: &mut Vec<Member>) {
    let key = |member: &Member| (member.lab, member.signature.digest);
    let mut by_claim = Vec::from_iter(members.iter());
    by_claim.sort_by_key(|member| (member.subject.origin.is_none(), member.subject.name.len()));
    let mut originals = HashMap::new();
    for member in by_claim {
        originals.entry(key(member)).or_insert_with(|| member.subject.clone());
    }
    members.retain(|member| {
        let original = &originals[&key(member)];
        let is_original = original.path == member.subject.path;
        if !is_original {
            let lab = &mut labs[member.lab];
            lab.subjects.retain(|subject| subject.path != member.subject.path);
            lab.note(member.subject.name.clone(), &format!("it is a copy of {}", original.name));
        }
        is_original
    });
}

/// Gives one number to all files of a person, in any lab: those that the registry knows as one,
/// and those of one directional pattern.
pub(crate) fn number_people(labs: &[Lab], members: &mut [Member]) {
    let is_compared = |member: &Member| member.subject.is_held_to(Rule::Duplicates);
    let have_pattern = Vec::from_iter(members.iter().map(|member| has_pattern(&member.signature)));
    // An equalised file stands for the measurement that it was made from.
    let measurement = |member: &Member| {
        let original = member.subject.attributes.get(Equalised::ORIGINAL_ATTRIBUTE);
        original.cloned().unwrap_or_else(|| member.signature.id())
    };
    let measurements = Vec::from_iter(members.iter().map(measurement));
    let is_same = |a: usize, b: usize| {
        let (first, second) = (&members[a], &members[b]);
        measurements[a] == measurements[b]
            || first
                .subject
                .origin
                .as_ref()
                .zip(second.subject.origin.as_ref())
                .is_some_and(|(a, b)| a.who() == b.who())
            || (have_pattern[a]
                && have_pattern[b]
                && is_compared(first)
                && is_compared(second)
                && are_close(&first.signature, &second.signature))
    };
    let earlier_selves: Vec<Vec<_>> = (0..members.len())
        .into_par_iter()
        .map(|later| (0..later).filter(|&earlier| is_same(earlier, later)).collect())
        .collect();

    let mut first_file = Vec::from_iter(0..members.len());
    for (later, selves) in earlier_selves.iter().enumerate() {
        for &earlier in selves {
            let (a, b) = (first_file[earlier], first_file[later]);
            if a != b {
                first_file
                    .iter_mut()
                    .filter(|first| **first == a.max(b))
                    .for_each(|first| *first = a.min(b));
            }
        }
    }
    let mut people = 0..;
    for (index, &first) in first_file.iter().enumerate() {
        members[index].person = if first == index {
            people.next().unwrap_or_default()
        } else {
            let Member { lab, subject, person, .. } = members[first].clone();
            let name = format!("{}/{}", labs[lab].name, subject.name);
            members[index].findings.push(Finding::SamePersonAs(name));
            person
        };
    }
    let fitted = members.iter().filter(|member| member.was_fitted_on);
    let fitted = HashSet::<_>::from_iter(fitted.map(|member| member.person));
    members.iter_mut().for_each(|member| member.was_fitted_on = fitted.contains(&member.person));
    if members.len() > 1 {
        for (member, _) in members.iter_mut().zip(have_pattern).filter(|member| !member.1) {
            member.findings.push(Finding::Unrecognisable);
        }
    }
}

fn has_pattern(signature: &Signature) -> bool {
    let probes = Vec::from_iter(
        (0..signature.directions.len()).filter(|&at| signature.directions[at].is_some()),
    );
    let rows = signature.levels_db.rows().into_iter();
    let power = rows.map(|levels| variance(probes.iter().map(|&probe| levels[probe]))).sum::<f32>();
    let bands = signature.levels_db.dim().0;
    bands >= LEAST_BANDS && power > 2.0 * bands as f32 * LEAST_CONTRAST_DB.powi(2)
}

/// Whether the levels differ only by a filter for each ear, at the directions that both have.
fn are_close(a: &Signature, b: &Signature) -> bool {
    let least_cosine = SAME_DIRECTION_DEG.to_radians().cos();
    let shared = a.directions.iter().zip(&b.directions).enumerate();
    let shared =
        Vec::from_iter(shared.filter_map(|(probe, (a, b))| {
            ((*a)?.cosine_to((*b)?) > least_cosine).then_some(probe)
        }));
    let bands = a.levels_db.dim().0.min(b.levels_db.dim().0);
    let mut allowance = 2.0 * bands as f32 * SAME_PATTERN_DB.powi(2);
    // The highest bands first: people differ most there, so a comparison ends soonest.
    (0..bands).rev().flat_map(|band| [(band, 0), (band, 1)]).all(|(band, ear)| {
        let [a, b] = [a, b].map(|one| one.levels_db.slice(s![band, ear, ..]));
        allowance -= variance(shared.iter().map(|&probe| a[probe] - b[probe]));
        allowance > 0.0
    })
}

/// NaN for fewer than two values.
fn variance(values: impl ExactSizeIterator<Item = f32> + Clone) -> f32 {
    let count = values.len() as f32;
    let mean = values.clone().sum::<f32>() / count;
    values.map(|value| (value - mean).powi(2)).sum::<f32>() / (count - 1.0).max(0.0)
}
