//! `earmark reproduce`, which is also `cargo xtask reproduce`.

use std::path::PathBuf;

use clap::Args;
use earmark_datasets::Registry;
use earmark_datasets::download::Outcome;
use earmark_features::{Harmonising, lab_folders};

use super::audit::publish;
use super::fetching::{Fetching, fetch, papers};
use super::learning::Boosting;
use super::outputs::check_folder;
use super::{Failure, Terminal};
use crate::Kind;
use crate::{Auditing, reproduce, reproduce_downloaded, reproduce_simulated};

/// Reproduce the study of Pauwels and Picinali (2023)
///
/// Without --simulated or --data, it downloads what the cache lacks of the paper's ten datasets.
#[derive(Args)]
#[command(after_help = "Examples:\n  earmark reproduce\n  earmark reproduce --simulated")]
pub struct Reproduce {
    /// Use ten simulated labs, which need no network and no data
    #[arg(long, conflicts_with = "data")]
    simulated: bool,
    /// Use your own copies: DIR holds one folder for each lab
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The folder for the report
    #[arg(long, default_value = "reproduction")]
    out: PathBuf,
    /// Go on without the files that cannot be used
    #[arg(long)]
    skip_bad_files: bool,
    /// Go on without the datasets that cannot be had
    #[arg(long, conflicts_with_all = ["simulated", "data"])]
    allow_missing: bool,
    #[command(flatten)]
    boosting: Boosting,
    #[command(flatten)]
    fetching: Fetching,
}

impl Reproduce {
    /// Runs the command.
    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        check_folder(&self.out)?;
        earmark_report::Audit::check_way(&self.out)?;
        let harmonising =
            Harmonising { skip_bad_files: self.skip_bad_files, ..Harmonising::default() };
        let registry = self.fetching.store.registry()?;
        let xgboost = self.boosting.uses_xgboost()?;
        let auditing = Auditing { xgboost, registry: &registry, ..Auditing::default() };
        let audit = match &self.data {
            Some(data) => {
                let mut folders = lab_folders(data)?;
                // An earlier report may lie among the labs.
                folders.retain(|folder| folder.canonicalize().ok() != self.out.canonicalize().ok());
                if folders.len() < 2 {
                    return Err(Failure::new(
                        Kind::Input,
                        format_args!(
                            "{} must hold one folder of SOFA files for each lab, and at least two",
                            data.display()
                        ),
                    ));
                }
                reproduce(&folders, &auditing, &harmonising, terminal)?
            }
            None if self.simulated => reproduce_simulated(&auditing, terminal)?,
            None => {
                let outcomes = self.complete_datasets(&registry, terminal)?;
                reproduce_downloaded(&outcomes, &auditing, &harmonising, terminal)?
            }
        };
        publish(audit, &self.out, terminal)
    }

    fn complete_datasets<'a>(
        &self,
        registry: &'a Registry,
        terminal: &Terminal,
    ) -> Result<Vec<Outcome<'a>>, Failure> {
        let settings = self.fetching.settings()?;
        let mut outcomes = fetch(&settings, &papers(registry), terminal);
        let Some(shortfall) = self.fetching.shortfall(&settings, &outcomes) else {
            return Ok(outcomes);
        };
        outcomes.retain(Outcome::is_complete);
        let complete = outcomes.len();
        if self.allow_missing && complete > 1 {
            terminal.remark(format_args!("{shortfall}\n\nGoing on with the other {complete}."));
            return Ok(outcomes);
        }
        let going_on = match complete {
            0 | 1 => String::new(),
            _ => format!("Add --allow-missing to go on with the other {complete}. "),
        };
        Err(Failure::new(
            Kind::Download,
            format_args!(
                "{shortfall}\n\n{going_on}With no network, --simulated runs on simulated labs, and \
             --data DIR on your own copies."
            ),
        ))
    }
}
