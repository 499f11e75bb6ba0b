//! How time and memory grow with people, labs and directions, on simulated labs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use earmark::cli::Terminal;
use earmark::datasets::{PAPER_PEOPLE, Registry};
use earmark::features::lab_folders;
use earmark::simulate::{SimulatedLab, rings};

use super::commands::{Earmark, sofa_files};
use super::process::{Cost, measure};
use super::{Step, name};

/// A set of simulated labs.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Size {
    /// Ten labs of 18 people
    Usual,
    /// Ten labs of 180
    Tenfold,
    /// Ten labs with the subject counts of the paper's Table 1
    #[value(name = "table-1")]
    Table1,
    /// Two labs of 18
    TwoLabs,
    /// Forty labs of 18
    FortyLabs,
    /// Ten labs of 18 that share 300 directions, all of which are used
    Directions,
}

/// What is timed on them.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Work {
    Simulate,
    Info,
    Features,
    Paper,
    Audit,
    Equalise,
    Grid,
}

impl Size {
    /// Each lab, and its number of people.
    fn labs(self) -> Vec<(SimulatedLab, usize)> {
        let ten = SimulatedLab::paper_ten().into_iter();
        let usual = |lab| (lab, PAPER_PEOPLE);
        match self {
            Self::Usual => ten.map(usual).collect(),
            Self::Tenfold => ten.map(|lab| (lab, 10 * PAPER_PEOPLE)).collect(),
            Self::Table1 => {
                let rows = Registry::builtin().datasets().iter().filter_map(|set| set.paper);
                ten.zip(rows.map(|row| row.people)).collect()
            }
            Self::TwoLabs => ten.take(2).map(usual).collect(),
            Self::FortyLabs => ten
                .flat_map(|lab| [0, 1, 2, 3].map(|step| retuned(&lab, step)))
                .map(usual)
                .collect(),
            Self::Directions => {
                let grid = rings(&[-30.0, -15.0, 0.0, 30.0, 60.0].map(|elevation| (elevation, 60)));
                ten.map(|lab| usual(SimulatedLab { directions: grid.clone(), ..lab })).collect()
            }
        }
    }

    pub fn simulate(self, out: &Path) -> anyhow::Result<()> {
        for (lab, people) in self.labs() {
            lab.write(people, 0, out)?;
        }
        Ok(())
    }

    fn includes(self, work: Work) -> bool {
        match self {
            Self::Usual | Self::Tenfold => true,
            Self::Table1 => matches!(work, Work::Features | Work::Grid),
            // `earmark simulate` has no flags for such labs.
            Self::TwoLabs | Self::FortyLabs | Self::Directions => {
                !matches!(work, Work::Simulate | Work::Grid)
            }
        }
    }
}

/// Another lab like `lab`, with its microphones' resonances moved down.
fn retuned(lab: &SimulatedLab, step: u8) -> SimulatedLab {
    let mut lab = SimulatedLab { name: format!("{}-{step}", lab.name), ..lab.clone() };
    for resonance in &mut lab.artefacts.resonances {
        resonance.frequency_hz *= 1.0 - 0.1 * f64::from(step);
    }
    lab
}

impl Work {
    /// Runs it once, and names each of its commands with the cost.
    fn time(
        self,
        earmark: &Earmark,
        size: Size,
        labs: &[PathBuf],
        files: &[PathBuf],
    ) -> anyhow::Result<Vec<(&'static str, Cost)>> {
        let directions = if size == Size::Directions { "shared" } else { "horizontal" };
        let on_labs = |command: &'static str| {
            let words = Vec::from_iter(command.split(' ').chain(["--directions", directions]));
            anyhow::Ok(vec![(command, earmark.time_afresh(&words, labs)?)])
        };
        match self {
            Self::Simulate => {
                let people = (files.len() / labs.len()).to_string();
                let cost = earmark.time_afresh(&["simulate", "--subjects", &people], &[])?;
                Ok(vec![("simulate", cost)])
            }
            Self::Info => Ok(vec![("info", earmark.time(&["info"], files, None)?)]),
            Self::Features => on_labs("features"),
            Self::Paper => on_labs("audit --paper"),
            Self::Audit => on_labs("audit"),
            Self::Grid => ["features --grid 400", "equalise --grid 400"]
                .into_iter()
                .map(|command| {
                    Ok((command, earmark.time_afresh(&Vec::from_iter(command.split(' ')), labs)?))
                })
                .collect(),
            Self::Equalise => {
                let [fit, apply] = earmark.time_equalising(labs)?;
                Ok(vec![("equalise fit", fit), ("equalise apply", apply)])
            }
        }
    }
}

/// Prints each row as soon as it is measured. Ratios need the usual size among `sizes`.
pub fn run(
    earmark: &Earmark,
    sizes: &[Size],
    works: &[Work],
    runs: usize,
    terminal: &Terminal,
) -> anyhow::Result<()> {
    let print = |[size, files, command, time, memory, time_ratio, memory_ratio]: [&str; 7]| {
        terminal.result(format_args!(
            "| {size:<14} | {files:>5} | {command:<19} | {time:>7} | {memory:>7} \
             | {time_ratio:>12} | {memory_ratio:>14} |"
        ))
    };
    let works_on = |size: Size| works.iter().filter(move |&&work| size.includes(work));
    let sizes = Vec::from_iter(sizes.iter().filter(|&&size| works_on(size).next().is_some()));
    anyhow::ensure!(!sizes.is_empty(), "none of these commands is timed at these sizes");
    print([
        "Simulated labs",
        "Files",
        "Command",
        "Seconds",
        "Peak MB",
        "Time / usual",
        "Memory / usual",
    ])?;
    print(["---", "--:", "---", "--:", "--:", "--:", "--:"])?;
    let mut usual = HashMap::new();
    for &size in sizes {
        let data = tempfile::tempdir()?;
        measure(Step::command("simulate")?.arg(name(&size)).arg(data.path()))?;
        let labs = lab_folders(data.path())?;
        let files = labs.iter().map(|lab| sofa_files(lab)).collect::<Result<Vec<_>, _>>()?.concat();
        for work in works_on(size) {
            let rounds = (0..runs).map(|_| work.time(earmark, size, &labs, &files));
            let rounds = rounds.collect::<Result<Vec<_>, _>>()?;
            for (index, &(command, _)) in rounds[0].iter().enumerate() {
                let cost = Cost::median(&Vec::from_iter(rounds.iter().map(|round| round[index].1)));
                let ratio = |of: fn(&Cost) -> f64| {
                    let ratio = usual.get(command).map(|usual| of(&cost) / of(usual));
                    ratio.map(|ratio| format!("{ratio:.1}")).unwrap_or_default()
                };
                print([
                    &name(&size),
                    &files.len().to_string(),
                    command,
                    &format!("{:.2}", cost.wall_s),
                    &format!("{:.0}", cost.peak_mb),
                    &ratio(|cost| cost.wall_s),
                    &ratio(|cost| cost.peak_mb),
                ])?;
                if size == Size::Usual {
                    usual.insert(command, cost);
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sizes_have_the_labs_and_people_that_they_state() {
        let count = |size: &Size| (size.labs().len(), size.labs().iter().map(|lab| lab.1).sum());
        let counts: Vec<(_, usize)> = Size::value_variants().iter().map(count).collect();
        assert_eq!(counts, [(10, 180), (10, 1800), (10, 2893), (2, 36), (40, 720), (10, 180)]);
    }
}
