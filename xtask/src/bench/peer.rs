//! earmark beside the Python peer, in alternating runs on the same labs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use earmark::cli::Terminal;
use earmark::features::lab_folders;
use tabled::builder::Builder;
use tabled::settings::Style;

use super::commands::Earmark;
use super::process::{Cost, against, measure};
use super::{Step, classifiers};

/// What `--only` chooses from.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Comparison {
    Paper,
    Audit,
    Equalise,
    Features,
    Classifiers,
    Threads,
}

/// Something to time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    /// These arguments to `earmark`.
    Ours(&'static str),
    FitAndApply,
    /// This script of the peer's, with its flags.
    Script(&'static str),
    Classifiers,
}

const AUDIT_PY: Job = Job::Script("audit.py");
const REFERENCE_PY: Job = Job::Script("reference.py --quick");

impl Job {
    fn name(self) -> &'static str {
        match self {
            Self::Ours(words) | Self::Script(words) => words,
            Self::FitAndApply => "equalise fit, then apply",
            Self::Classifiers => "each classifier",
        }
    }
}

impl Comparison {
    /// Each job, the job beside it, and how many times as fast the first should be.
    fn pairs(self) -> Vec<(Job, Job, Option<f64>)> {
        use Job::{Ours, Script};
        match self {
            Self::Paper => vec![(Ours("audit --paper"), AUDIT_PY, Some(2.5))],
            Self::Audit => vec![(Ours("audit"), AUDIT_PY, None)],
            Self::Equalise => {
                vec![(Job::FitAndApply, AUDIT_PY, None), (Ours("equalise"), AUDIT_PY, None)]
            }
            Self::Features => vec![
                (Ours("features"), REFERENCE_PY, Some(2.5)),
                (Ours("features"), Script("hartufo_features.py"), Some(20.0)),
            ],
            Self::Classifiers => vec![(Job::Classifiers, AUDIT_PY, None)],
            Self::Threads => vec![
                (Ours("audit --paper --threads 2"), Ours("audit --paper --threads 1"), Some(1.8)),
                (Ours("features --threads 2"), Ours("features --threads 1"), Some(1.8)),
            ],
        }
    }
}

/// The peer's scripts, and the labs that both sides get.
pub struct Peer<'a> {
    folder: &'a Path,
    python: &'a Path,
    labs: Vec<PathBuf>,
}

impl<'a> Peer<'a> {
    pub fn new(folder: &'a Path, python: &'a Path, data: &Path) -> anyhow::Result<Self> {
        anyhow::ensure!(folder.join("audit.py").is_file(), "{} has no audit.py", folder.display());
        let labs = lab_folders(data)?;
        anyhow::ensure!(labs.len() > 1, "{} must hold at least two labs", data.display());
        Ok(Self { folder, python, labs })
    }

    /// Runs every job once in each round, however many comparisons need it, and prints the medians.
    pub fn compare(
        &self,
        earmark: &Earmark,
        comparisons: &[Comparison],
        runs: usize,
        terminal: &Terminal,
    ) -> anyhow::Result<()> {
        let pairs = Vec::from_iter(comparisons.iter().flat_map(|comparison| comparison.pairs()));
        let mut costs = HashMap::<_, Vec<_>>::new();
        let (mut our_timings, mut peer_timings) = (Vec::new(), Vec::new());
        for round in 1..=runs {
            for job in pairs.iter().flat_map(|pair| [pair.0, pair.1]) {
                let costs = costs.entry(job).or_default();
                if costs.len() == round {
                    continue;
                }
                let (cost, printed) = self.time(earmark, job)?;
                costs.push(cost);
                match job {
                    Job::Classifiers => our_timings.push(serde_json::from_str(&printed)?),
                    AUDIT_PY => peer_timings.push(serde_json::from_str(&printed)?),
                    _ => {}
                }
                let (name, wall_s) = (job.name(), cost.wall_s);
                terminal.remark(format_args!("round {round} of {runs}: {name}: {wall_s:.2} s"));
            }
        }

        let header = "earmark|Seconds|Peak MB|Beside|Its seconds|Its peak MB|Times as fast|Target";
        let mut commands = vec![header.split('|').map(String::from).collect()];
        for &(job, rival, target) in pairs.iter().filter(|pair| pair.0 != Job::Classifiers) {
            let [cost, rival_cost] = [job, rival].map(|job| Cost::median(&costs[&job]));
            let verdict = against(rival_cost.wall_s / cost.wall_s, target);
            commands.push([&cells(job, cost)[..], &cells(rival, rival_cost), &verdict].concat());
        }
        for table in [commands, classifiers::table(&our_timings, &peer_timings)] {
            if table.len() > 1 {
                let mut table = Builder::from(table).build();
                terminal.result(format_args!("\n{}", table.with(Style::markdown())))?;
            }
        }
        Ok(terminal.result(format_args!(
            "\nMedians of {runs} on {} labs and {} cores. A script's peak is that of one process, \
             not the sum over its workers.",
            self.labs.len(),
            std::thread::available_parallelism()?
        ))?)
    }

    /// The job's cost, and what it printed if that is of use.
    fn time(&self, earmark: &Earmark, job: Job) -> anyhow::Result<(Cost, String)> {
        let cost = match job {
            Job::Ours(words) => {
                earmark.time_afresh(&Vec::from_iter(words.split(' ')), &self.labs)?
            }
            Job::FitAndApply => {
                let [fit, apply] = earmark.time_equalising(&self.labs)?;
                fit.then(apply)
            }
            Job::Classifiers => return measure(Step::command("classify")?.args(&self.labs)),
            Job::Script(words) => {
                let scratch = tempfile::tempdir()?;
                let mut words = words.split(' ');
                let mut python = Command::new(self.python);
                python.env("PYTHONDONTWRITEBYTECODE", "1");
                python.args(words.next().map(|script| self.folder.join(script))).args(words);
                python.args((job == REFERENCE_PY).then(|| scratch.path().join("features.npz")));
                return measure(python.args(&self.labs));
            }
        };
        Ok((cost, String::new()))
    }
}

fn cells(job: Job, cost: Cost) -> [String; 3] {
    [job.name().to_owned(), format!("{:.2}", cost.wall_s), format!("{:.0}", cost.peak_mb)]
}
