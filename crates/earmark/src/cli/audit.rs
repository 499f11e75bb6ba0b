//! `earmark audit`.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use earmark_classify::Classifier;
use earmark_features::{Band, Keep};

use super::inputs::Inputs;
use super::learning::{Boosting, Split};
use super::outputs::check_folder;
use super::report::command_line;
use super::values::band;
use super::{Failure, Terminal};
use crate::{Auditing, Design};

/// Find out whether classifiers can tell the labs apart
#[derive(Args)]
#[command(after_help = "Example:\n  earmark audit labs/* --out audit")]
pub struct Audit {
    /// The folder for report.html, results.json, the tables and the figures
    #[arg(long)]
    out: PathBuf,
    /// Follow the paper to the letter: one gain for each lab, each lab's first people, and its 17 experiments alone
    #[arg(long)]
    paper: bool,
    /// Run every classifier in this band, instead of the paper's 17 experiments
    #[arg(long, value_name = "LOW-HIGH", value_parser = band)]
    band: Option<Band>,
    /// Run only these classifiers
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = classifier())]
    classifiers: Vec<Classifier>,
    /// Let the experiments see linear magnitudes instead of decibels
    #[arg(long)]
    linear: bool,
    /// How many people each lab gives [default: as many as the smallest has]
    #[arg(long, value_name = "N")]
    subjects: Option<usize>,
    #[command(flatten)]
    boosting: Boosting,
    #[command(flatten)]
    split: Split,
    #[command(flatten)]
    inputs: Inputs,
}

fn classifier() -> impl TypedValueParser<Value = Classifier> {
    PossibleValuesParser::new(Classifier::ALL.map(Classifier::name)).try_map(|name| name.parse())
}

impl Audit {
    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        check_folder(&self.out)?;
        earmark_report::Audit::check_way(&self.out)?;
        let registry = &self.inputs.reading.recognising.registry()?;
        let mut designs = self.band.map_or_else(Design::paper, Design::all_in);
        designs.retain(|design| {
            self.classifiers.is_empty() || self.classifiers.contains(&design.classifier)
        });
        let auditing = Auditing {
            paper: self.paper,
            designs,
            band: self.band.unwrap_or(Band::PAPER),
            people: self.subjects,
            folds: self.split.folds.into(),
            seed: self.split.seed,
            linear: self.linear,
            xgboost: self.boosting.uses_xgboost()?,
            registry,
        };
        let features =
            self.inputs.harmonise(self.inputs.wishes()?, Keep::default(), registry, terminal)?;
        let features = self.inputs.chosen_sides(features);
        publish(auditing.run(&features, terminal)?, &self.out, terminal)
    }
}

/// Writes an audit's report, and prints its summary.
pub fn publish(
    audit: earmark_report::Audit,
    out: &Path,
    terminal: &Terminal,
) -> Result<(), Failure> {
    let audit = earmark_report::Audit { command: Some(command_line(terminal)), ..audit };
    audit.write(out)?;
    terminal.result(format_args!(
        "{}\nReport: {}",
        audit.summary(),
        out.join("report.html").display()
    ))
}
