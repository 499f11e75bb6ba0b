//! `cargo xtask bench`: earmark's speed and memory, beside the Python peer and at several sizes.

mod classifiers;
mod commands;
mod peer;
mod process;
mod scale;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;

use clap::{ArgGroup, Args, Subcommand, ValueEnum};
use earmark::cli::Terminal;

use commands::Earmark;

/// Time earmark beside the Python peer, or on simulated labs of several sizes
///
/// Each command runs as a whole process and writes to a fresh folder. Times are medians.
#[derive(Args)]
#[command(group(ArgGroup::new("kind").required(true).args(["peer", "scale"])))]
#[command(after_help = "Examples:\n  cargo xtask bench --peer peer --only features\n  \
                        cargo xtask bench --scale --only tenfold audit")]
pub struct Bench {
    /// The folder with the peer's scripts
    #[arg(long, value_name = "DIR")]
    peer: Option<PathBuf>,
    /// The Python that has the peer's packages, and earmark's
    #[arg(long, value_name = "PATH", default_value = "python3", conflicts_with = "scale")]
    python: PathBuf,
    /// One folder for each lab [default: ../data/labs from the peer's folder]
    #[arg(long, value_name = "DIR", conflicts_with = "scale")]
    data: Option<PathBuf>,
    /// Time the commands on simulated labs of several sizes, with no peer
    #[arg(long)]
    scale: bool,
    /// How often to run everything [default: 3, or 1 with --scale]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// Measure only these
    ///
    /// With --peer: paper, audit, equalise, features, grid, info, python, classifiers, threads.
    ///
    /// With --scale, sizes: usual, tenfold, table-1, two-labs, forty-labs, directions; and
    /// commands: simulate, info, features, paper, audit, equalise, grid.
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    only: Vec<String>,
    /// The binary to time [default: a release build of this workspace]
    #[arg(long, value_name = "PATH")]
    earmark: Option<PathBuf>,
}

impl Bench {
    pub fn run(self, terminal: &Terminal) -> anyhow::Result<()> {
        let runs = |default| self.runs.map_or(default, usize::from);
        let earmark = || self.earmark.clone().map_or_else(Earmark::build, |path| Ok(Earmark(path)));
        let Some(folder) = &self.peer else {
            let (sizes, works) = (self.chosen(), self.chosen());
            self.check_names(&[names::<scale::Size>(), names::<scale::Work>()].concat())?;
            return scale::run(&earmark()?, &sizes, &works, runs(1), terminal);
        };
        self.check_names(&names::<peer::Comparison>())?;
        let data = self.data.clone().unwrap_or_else(|| folder.join("../data/labs"));
        let peer = peer::Peer::new(folder, &self.python, &data)?;
        peer.compare(&earmark()?, &self.chosen(), runs(3), terminal)
    }

    /// The values that `--only` names, or all if it names none of this type.
    fn chosen<T: ValueEnum>(&self) -> Vec<T> {
        let all = T::value_variants();
        let named = all.iter().filter(|&value| self.only.contains(&name(value)));
        let named = Vec::from_iter(named.cloned());
        if named.is_empty() { all.to_vec() } else { named }
    }

    fn check_names(&self, known: &[String]) -> anyhow::Result<()> {
        match self.only.iter().find(|name| !known.contains(name)) {
            Some(name) => anyhow::bail!("--only takes {}; found `{name}`", known.join(", ")),
            None => Ok(()),
        }
    }
}

fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn names<T: ValueEnum>() -> Vec<String> {
    T::value_variants().iter().map(name).collect()
}

/// Work that the benchmark does in a process of its own. On Linux a child's peak memory starts
/// from its parent's, so the parent must stay small.
#[derive(Subcommand)]
pub enum Step {
    Simulate { size: scale::Size, out: PathBuf },
    Classify { labs: Vec<PathBuf> },
}

impl Step {
    fn command(step: &str) -> std::io::Result<Command> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["bench-step", step]);
        Ok(command)
    }

    pub fn run(self, terminal: &Terminal) -> anyhow::Result<()> {
        match self {
            Self::Simulate { size, out } => size.simulate(&out),
            Self::Classify { labs } => {
                Ok(terminal.result(serde_json::to_string(&classifiers::time(&labs)?)?)?)
            }
        }
    }
}
