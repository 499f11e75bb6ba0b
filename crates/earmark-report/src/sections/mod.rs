//! The audit's page. Each section is one function from an [`Audit`] to a [`Section`].

mod accuracy;
mod confusion;
mod control;
mod fingerprint_figures;
mod fingerprints;
mod importance;
mod labs;
pub mod names;
pub mod provenance;
mod significance;
mod similarity;
mod spectra;
mod timing;
mod transfer;
pub mod verdict;

pub use accuracy::short_accuracy_table;
pub use fingerprints::short_fingerprint_table;

use crate::page::{Page, Section};
use crate::text::{list, number};
use crate::{Audit, Doubt, Lab, Scaling};

pub fn page(audit: &Audit) -> Page {
    let terms = "Each classifier sees the head-related transfer function (HRTF) of a person that it \
                 has not met, and must name the lab that measured it. “The paper” is Pauwels and \
                 Picinali (2023), who first showed that this can be done. The ITD is the \
                 time difference between the ears.";
    let lead = [
        verdict::timing_only(audit),
        Some(terms.into()),
        verdict::grounds(audit),
        labs::paper_coverage(audit),
    ];
    // The caveats say how many people are too few.
    let untested = !audit.settings.paper && audit.doubt() == Some(Doubt::TooFewPeople);
    let (lead_caveats, caveats) =
        audit.caveats.split_at(if untested { audit.caveats.len() } else { 0 });
    let mut sections =
        if audit.settings.paper { papers_sections(audit) } else { full_sections(audit) };
    sections.extend([
        Section::new("Limits of this audit").list(caveats),
        provenance::notes(&audit.labs),
        provenance::citing(methods(audit), audit.command.as_deref()),
        provenance::credit(&audit.labs),
        provenance::settings_and_inputs(provenance::settings(audit), &audit.labs),
    ]);
    Page {
        title: if audit.paper.is_some() { "earmark reproduction" } else { "earmark audit" },
        headline: verdict::headline(audit),
        alarm: verdict::leak(audit),
        lead: lead.into_iter().flatten().chain(lead_caveats.iter().cloned()).collect(),
        cautions: cautions(audit),
        stamp: names::stamp(&audit.labs),
        sections,
        footer: format!(
            "Made by earmark {}. The experiment, and the numbering of Table 1 and Figures 1 and 2, \
             follow Johan Pauwels and Lorenzo Picinali, “On the Relevance of the Differences \
             between HRTF Measurement Setups for Machine Learning”, ICASSP 2023.",
            audit.earmark_version
        ),
    }
}

fn methods(audit: &Audit) -> String {
    let (settings, ground) = (&audit.settings, &audit.common_ground);
    let test = audit.significance.as_ref().map(|test| {
        format!(
            " Whether the labs differ was tested by shuffling people between them {} times.",
            test.shuffles
        )
    });
    format!(
        "We audited {} ({}) with earmark {}, following Pauwels and Picinali (ICASSP 2023). The HRTFs \
         of {} people of each were reduced to magnitude spectra of {} samples at {}\u{A0}Hz and {} {} \
         directions, with {}. Classifiers were trained to name the lab, in {} folds split by person \
         (seed {}).{}",
        names::counted(&audit.labs).trim_end_matches(','),
        list(&audit.setups),
        audit.earmark_version,
        settings.people_per_lab,
        ground.taps,
        number(ground.rate_hz, 3),
        ground.directions.len(),
        if ground.is_interpolated { "interpolated" } else { "measured" },
        names::scaling(settings.scaling),
        settings.folds,
        settings.seed,
        test.unwrap_or_default(),
    )
}

fn papers_sections(audit: &Audit) -> Vec<Section> {
    vec![
        labs::section(audit),
        spectra::section(audit),
        accuracy::section(audit),
        importance::section(audit),
        confusion::section(audit),
        control::section(audit),
    ]
}

fn full_sections(audit: &Audit) -> Vec<Section> {
    let papers = [accuracy::section, importance::section, confusion::section, control::section];
    let papers = papers.into_iter().map(|section| section(audit));
    vec![
        fingerprints::section(audit),
        significance::section(audit),
        timing::section(audit),
        similarity::section(audit),
        transfer::section(audit),
        papers.fold(Section::new("The paper’s experiments"), Section::folded),
        labs::section(audit).folded(spectra::section(audit)),
    ]
}

/// What a reader must know before trusting the verdict.
pub fn cautions(audit: &Audit) -> Vec<String> {
    let simulated = simulator_caution(&audit.labs);
    let gain_per_lab = (audit.settings.scaling == Scaling::PerLab).then_some(
        "Each lab was scaled by one gain, as in the paper. That gain can itself give a lab away, \
         so judge your own data by the default audit, which scales each person alone.",
    );
    simulated.into_iter().chain(gain_per_lab).map(String::from).collect()
}

pub fn simulator_caution(labs: &[Lab]) -> Option<&'static str> {
    labs.iter().any(|lab| lab.simulated).then_some(
        "The simulated labs and their people come from earmark’s own model. Their scores show \
         how the method works, and say nothing about any real lab.",
    )
}
