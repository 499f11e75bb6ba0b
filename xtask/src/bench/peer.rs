//! earmark beside the Python peer, in alternating runs on the same labs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::ValueEnum;
use earmark::cli::Terminal;
use earmark::features::{Intake, Lab, lab_folders};
use earmark::sofa::{Position, Sofa, symmetric_directions};
use ndarray::Array3;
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
    Grid,
    Info,
    Python,
    Classifiers,
    Threads,
}

/// Something to time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Job {
    /// These arguments to `earmark`.
    Ours(&'static str),
    /// The same on the labs with a hundred directions or more.
    Dense(&'static str),
    /// This call of the Python package's `timings.py`.
    Call(&'static str),
    FitAndApply,
    /// This script of the peer's, with its flags.
    Script(&'static str),
    Classifiers,
}

const AUDIT_PY: Job = Job::Script("audit.py");
const GRID_PY: Job = Job::Script("grid_features.py");
const HARTUFO: Job = Job::Script("hartufo_features.py");
const REFERENCE_PY: Job = Job::Script("reference.py --quick");

impl Job {
    fn name(self) -> String {
        match self {
            Self::Ours(words) | Self::Script(words) | Self::Call(words) => words.into(),
            Self::Dense(words) => format!("{words} (dense labs)"),
            Self::FitAndApply => "equalise fit, then apply".into(),
            Self::Classifiers => "each classifier".into(),
        }
    }
}

impl Comparison {
    /// Each job, the job beside it, and how many times as fast the first should be.
    fn pairs(self) -> Vec<(Job, Job, Option<f64>)> {
        use Job::{Call, Dense, Ours};
        match self {
            Self::Paper => vec![(Ours("audit --paper"), AUDIT_PY, Some(8.0))],
            Self::Audit => vec![(Ours("audit"), AUDIT_PY, None)],
            Self::Equalise => {
                vec![
                    (Job::FitAndApply, AUDIT_PY, None),
                    (Ours("equalise"), Ours("audit"), Some(1.0)),
                ]
            }
            Self::Features => vec![
                (Ours("features"), REFERENCE_PY, Some(2.5)),
                (Ours("features"), HARTUFO, Some(20.0)),
            ],
            Self::Grid => vec![
                (Ours("features --grid 400"), GRID_PY, Some(2.0)),
                (Dense("audit --grid 400"), Dense("audit"), Some(0.25)),
                (Dense("equalise --grid 400"), Dense("audit --grid 400"), Some(1.0)),
            ],
            Self::Info => vec![(Ours("info"), Ours("features --grid 400"), Some(1.0))],
            Self::Python => vec![
                (Call("earmark.load"), Ours("features"), Some(0.91)),
                (Call("earmark.load"), HARTUFO, Some(30.0)),
                (Call("earmark.audit"), Call("scikit-learn"), Some(2.0)),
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
            Job::Ours("info") => earmark.time(&["info"], &self.labs, None)?,
            Job::Dense(words) => {
                earmark.time_afresh(&Vec::from_iter(words.split(' ')), &self.dense_labs()?)?
            }
            Job::Call(name) => {
                let script = concat!(
                    env!("CARGO_MANIFEST_DIR"),
                    "/../crates/earmark-python/benches/timings.py"
                );
                let (cost, printed) =
                    measure(Command::new(self.python).args([script, name]).args(&self.labs))?;
                Cost { wall_s: printed.trim().parse()?, ..cost }
            }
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
                if job == GRID_PY {
                    python.arg(write_grid(scratch.path())?);
                }
                let writes = [REFERENCE_PY, GRID_PY].contains(&job);
                python.args(writes.then(|| scratch.path().join("features.npz")));
                return measure(python.args(&self.labs));
            }
        };
        Ok((cost, String::new()))
    }

    fn dense_labs(&self) -> anyhow::Result<Vec<PathBuf>> {
        let mut labs = Lab::open_all(&self.labs, &Intake::default())?;
        labs.retain(|lab| lab.usual_grid().is_some_and(|grid| grid.len() >= 100));
        Ok(labs.into_iter().map(|lab| lab.folder).collect())
    }
}

/// A file with the directions of `--grid 400`.
fn write_grid(folder: &Path) -> anyhow::Result<PathBuf> {
    let at = |direction| Position { direction, radius_m: 1.0 };
    let (sources, path) =
        (Vec::from_iter(symmetric_directions(400).into_iter().map(at)), folder.join("grid.sofa"));
    Sofa::from_responses(Array3::ones((sources.len(), 2, 8)), 48_000.0, &sources).write(&path)?;
    Ok(path)
}

fn cells(job: Job, cost: Cost) -> [String; 3] {
    [job.name(), format!("{:.2}", cost.wall_s), format!("{:.0}", cost.peak_mb)]
}
