//! What labs, classifiers and experiments are called on the page.

use std::collections::{HashMap, HashSet};

use crate::text::{band_khz, count, number, printable, shorten};
use crate::{Audit, Cue, Direction, Doubt, Experiment, Lab, Scaling, Unit};

pub const FREQUENCY_LABEL: &str = "Frequency (kHz)";
pub const INTERVALS: &str =
    "Lines are 95\u{A0}% confidence intervals, which count people and not rows.";
const FIGURE_NAME_COLUMNS: usize = 20;

/// Whether earmark's simulator or a dataset's authors computed any of the lab's HRTFs.
pub fn is_simulated(lab: &Lab) -> bool {
    lab.simulated || lab.datasets.iter().any(|dataset| dataset.simulated)
}

pub fn simulated_labs(labs: &[Lab]) -> usize {
    labs.iter().filter(|lab| is_simulated(lab)).count()
}

/// The mark of a page that shows simulated labs, and of its tables and figures.
pub fn stamp(labs: &[Lab]) -> Option<&'static str> {
    match simulated_labs(labs) {
        0 => None,
        simulated if simulated == labs.len() => Some("Simulated data"),
        _ => Some("Includes simulated data"),
    }
}

/// "8 labs", with how many of them are simulated.
pub fn counted(labs: &[Lab]) -> String {
    match (labs.len(), simulated_labs(labs)) {
        (all, 0) => count(all, "lab", "labs"),
        (all, simulated) if simulated == all => count(all, "simulated lab", "simulated labs"),
        (all, simulated) => format!("{all} labs, {simulated} of them simulated,"),
    }
}

/// The labs' names for a figure: short, distinct, and marked where only some are simulated.
pub fn figure_names(labs: &[Lab]) -> Vec<String> {
    let mixed = simulated_labs(labs) < labs.len();
    let name = |lab: &Lab| match mixed && is_simulated(lab) {
        true => shorten(&printable(&lab.name), FIGURE_NAME_COLUMNS / 2) + " (simulated)",
        false => shorten(&printable(&lab.name), FIGURE_NAME_COLUMNS),
    };
    let names: Vec<_> = labs.iter().map(name).collect();
    if names.iter().collect::<HashSet<_>>().len() == names.len() {
        return names;
    }
    // The number is the lab's row in Table 1.
    names.iter().zip(1..).map(|(name, row)| format!("{row}. {name}")).collect()
}

/// The entry of [`figure_names`] for each lab's name.
pub fn figure_name_of(labs: &[Lab]) -> impl Fn(&String) -> String {
    let names: HashMap<_, _> = labs.iter().map(|lab| &lab.name).zip(figure_names(labs)).collect();
    move |setup| names.get(setup).unwrap_or(setup).clone()
}

/// A clause to follow "no verdict:".
pub fn reason(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::FittedOn => {
            "the equaliser was fitted on people in these files, so a low score proves nothing"
        }
        Doubt::FarBelowChance => "a classifier scores far below chance, which points to a leak",
        Doubt::TooFewPeople => "there are too few people for a test",
    }
}

/// What stands in place of a finding that labs are alike, if the audit is in doubt.
pub fn no_verdict_on(what: &str, audit: &Audit) -> Option<String> {
    Some(format!("There is no verdict on {what}: {}.", reason(audit.doubt()?)))
}

pub fn cue(cue: Cue) -> &'static str {
    match cue {
        Cue::Itd => "ITD",
        Cue::Onset => "onset delay",
        Cue::ExcessGroupDelay => "excess group delay",
        Cue::Waveform => "raw waveform",
    }
}

/// "30°" on the horizontal plane, else "30°, −45°".
pub fn direction(direction: Direction) -> String {
    let azimuth = number(direction.azimuth_deg(), 0);
    match number(direction.elevation_deg(), 0).replace('-', "−").as_str() {
        "0" => format!("{azimuth}°"),
        elevation => format!("{azimuth}°, {elevation}°"),
    }
}

pub fn classifier(experiment: &Experiment) -> &str {
    model(&experiment.classifier)
}

pub fn model(key: &str) -> &str {
    match key {
        "tree" => "Decision tree",
        "linear-svm" => "Linear SVM",
        "rbf-svm" => "RBF SVM",
        "logistic" => "Logistic regression",
        "boosted-trees" => "Boosted trees",
        other => other,
    }
}

pub fn unit(unit: Unit) -> &'static str {
    match unit {
        Unit::Ear => "Whole ear",
        Unit::Direction => "One direction",
    }
}

pub fn band(experiment: &Experiment) -> String {
    format!("{}\u{A0}kHz", band_khz(experiment.band_hz))
}

/// "Linear SVM (whole ear, 0.187–18 kHz)".
pub fn describe(experiment: &Experiment) -> String {
    let unit = unit(experiment.unit).to_lowercase();
    format!("{} ({unit}, {})", classifier(experiment), band(experiment))
}

pub fn scaling(scaling: Scaling) -> &'static str {
    match scaling {
        Scaling::PerSubject => "one gain for each person",
        Scaling::PerLab => "one gain for each lab",
    }
}
