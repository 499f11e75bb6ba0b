//! What went into a job, in the report's terms: the labs, their files and their common ground.

use earmark_classify::Folds;
use earmark_cohort::Cohort;
use earmark_datasets::{Dataset, Registry};
use earmark_features::{Band, CommonGround, Features, Lab, Member, Subject};
use earmark_report as report;
use earmark_simulate::SIMULATED_MARK;
use ndarray::Axis;
use rayon::prelude::*;

use crate::Error;

/// Two decimals are plenty for a level or a time, and keep `results.json` small.
pub(crate) fn rounded(value: impl Into<f64>) -> f64 {
    report::rounded(value.into(), 2)
}

pub(crate) fn common_ground(ground: &CommonGround) -> report::CommonGround {
    report::CommonGround {
        rate_hz: ground.rate_hz,
        taps: ground.taps,
        directions: ground.directions.clone(),
        is_interpolated: ground.is_interpolated,
        tolerance_deg: ground.tolerance_deg,
        limits: ground.limits.clone(),
    }
}

/// Each lab as `all` its files show it, with the files of the `listed` people. Of those, the ones
/// who were `chosen` for scoring get their fold.
pub(crate) fn labs(
    all: &Cohort,
    listed: &Cohort,
    chosen: &Features,
    folds: Option<&Folds>,
    registry: &Registry,
) -> Result<Vec<report::Lab>, Error> {
    let ears = chosen.magnitude_db(Band::ALL);
    let describe = |(index, lab): (usize, &Lab)| {
        let own = Vec::from_iter((0..ears.labs.len()).filter(|&ear| ears.labs[ear] == index));
        let spectra = ears.values.select(Axis(0), &own).mapv(f64::from);
        let mean = spectra.mean_axis(Axis(0)).and_then(|mean| mean.mean_axis(Axis(0)));
        let scored = chosen.people_of(index);
        // Someone who visited two labs may be scored in only one.
        let fold = |person: usize| {
            folds?.fold_of(person).filter(|_| scored.iter().any(|one| one.person == person))
        };
        Ok(report::Lab {
            name: lab.name.clone(),
            simulated: lab.subjects.iter().any(|subject| is_simulated(subject)),
            people_found: all.people_of(index).len(),
            rates_hz: distinct(lab, |subject| subject.rate_hz),
            durations_ms: distinct(lab, |subject| 1e3 * subject.duration_s()),
            radii_m: distinct(lab, |subject| subject.radius_m),
            direction_counts: distinct(lab, |subject| subject.grid.len()),
            datasets: registry
                .datasets()
                .iter()
                .filter(|set| holds(lab, set))
                .map(credit)
                .collect(),
            mean_spectrum: report::Spectrum {
                frequency_hz: chosen.frequencies_hz(Band::ALL),
                magnitude_db: mean.unwrap_or_default().to_vec(),
            },
            subjects: (listed.people_of(index).into_par_iter())
                .map(|member| subject(member, fold(member.person)))
                .collect::<Result<_, _>>()?,
            notes: all.notes(index),
            faults: Vec::from_iter(lab.fault.map(|fault| sentence(&fault.to_string()))),
        })
    };
    all.labs().iter().enumerate().map(describe).collect()
}

/// The labs that hold equalised files of people that the equaliser was fitted on.
pub(crate) fn fitted_on(features: &Features) -> Vec<report::FittedOn> {
    let count = |lab: &Lab| {
        let files = lab.subjects.iter().filter(|subject| subject.was_fitted_on()).count();
        (files > 0).then(|| report::FittedOn { setup: lab.name.clone(), files })
    };
    features.labs().iter().filter_map(count).collect()
}

pub(crate) fn is_simulated(subject: &Subject) -> bool {
    subject.attribute("DatabaseName").starts_with(SIMULATED_MARK)
}

/// Whether any of a lab's files is recognised as the dataset's.
pub(crate) fn holds(lab: &Lab, dataset: &Dataset) -> bool {
    lab.subjects
        .iter()
        .filter_map(|subject| subject.origin.as_ref())
        .any(|from| from.dataset == dataset.id)
}

fn sentence(clause: &str) -> String {
    let (first, rest) = clause.split_at(clause.ceil_char_boundary(1));
    format!("{}{rest}.", first.to_uppercase())
}

fn distinct<T: PartialEq>(lab: &Lab, value: impl Fn(&Subject) -> T) -> Vec<T> {
    let mut values = Vec::new();
    for found in lab.subjects.iter().map(|subject| value(subject)) {
        if !values.contains(&found) {
            values.push(found);
        }
    }
    values
}

fn credit(dataset: &Dataset) -> report::Dataset {
    report::Dataset {
        name: dataset.name.clone(),
        licence: dataset.licence.clone().unwrap_or_default(),
        citation: dataset.citation.clone().unwrap_or_default(),
        home_page: dataset.home_page.clone().unwrap_or_default(),
        simulated: dataset.paper.is_some_and(|row| row.simulated),
    }
}

fn subject(member: &Member, fold: Option<usize>) -> Result<report::Subject, Error> {
    let name = &member.subject.name;
    Ok(report::Subject {
        name: name.rsplit_once('.').map_or(&name[..], |(stem, _)| stem).to_owned(),
        file: name.clone(),
        sha256: member.subject.sha256()?,
        fold,
    })
}
