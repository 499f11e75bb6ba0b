//! `earmark simulate`.

use std::path::PathBuf;

use clap::Args;
use earmark_datasets::PAPER_PEOPLE;
use earmark_features::Progress;
use earmark_simulate::SimulatedLab;

use super::{Failure, Terminal};

/// Write SOFA files of simulated people, measured in ten simulated labs
#[derive(Args)]
#[command(after_help = "Example:\n  earmark simulate --out labs")]
pub struct Simulate {
    /// The folder that gets one sub-folder for each lab
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How many people each lab measures
    #[arg(long, value_name = "N", default_value_t = PAPER_PEOPLE as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..10_000))]
    subjects: u16,
    /// How many of the ten labs to write
    #[arg(long, value_name = "N", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=10))]
    labs: u8,
    /// Switch the labs' artefacts off, so that nothing tells them apart
    #[arg(long)]
    no_artefacts: bool,
    /// The seed from which people and noise are drawn
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Simulate {
    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        terminal.begin("Simulating", self.labs.into());
        for lab in SimulatedLab::paper_ten().into_iter().take(self.labs.into()) {
            let lab = if self.no_artefacts { lab.without_artefacts() } else { lab };
            lab.write(self.subjects.into(), self.seed, &self.out)?;
            terminal.step();
        }
        let Self { out, labs, subjects, .. } = self;
        terminal
            .result(format_args!("{}: {labs} simulated labs of {subjects} people", out.display()))
    }
}
