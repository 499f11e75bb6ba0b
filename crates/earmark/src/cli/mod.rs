//! The command line: the one part of the crate that prints.

mod audit;
mod completions;
mod datasets;
mod equalise;
mod exit;
mod features;
mod fetching;
mod grid;
mod info;
mod inputs;
mod learning;
mod outputs;
mod recipe;
mod remarks;
mod report;
mod reproduce;
mod simulate;
mod terminal;
mod values;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use datasets::Download;
pub use exit::Failure;
pub use grid::Grid;
pub use remarks::grouped;
pub use reproduce::Reproduce;
pub use terminal::{Global, Terminal};
pub use values::directions;

const EXAMPLES: &str = "Examples:
  earmark simulate --out labs
  earmark audit labs/* --out audit
  earmark equalise labs/* --out equalised";

/// Can a model tell which lab measured an HRTF?
///
/// A folder of SOFA files is one lab, and a file is one subject. Results go to standard output.
/// Remarks and errors go to standard error, and so does progress if that is a terminal. NO_COLOR
/// switches styling off.
#[derive(Parser)]
#[command(version, after_help = format!("{EXAMPLES}\n\n{}", exit::HELP))]
struct Earmark {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Command {
    Audit(audit::Audit),
    Features(features::Features),
    Equalise(equalise::Equalise),
    Info(info::Info),
    Report(report::Report),
    Datasets(datasets::Datasets),
    Simulate(simulate::Simulate),
    Reproduce(Reproduce),
    Completions(completions::Completions),
}

/// Runs the `earmark` command on the process's arguments.
pub fn main() -> ExitCode {
    status(std::env::args_os().collect()).into()
}

/// The same on any arguments, of which the first names the program.
pub fn status(arguments: Vec<OsString>) -> u8 {
    let Earmark { command, global } = Earmark::parse_from(&arguments);
    global.status(arguments, |terminal| match command {
        Command::Audit(command) => command.run(terminal),
        Command::Features(command) => command.run(terminal),
        Command::Equalise(command) => command.run(terminal),
        Command::Info(command) => command.run(terminal),
        Command::Report(command) => command.run(terminal),
        Command::Datasets(command) => command.run(terminal),
        Command::Simulate(command) => command.run(terminal),
        Command::Reproduce(command) => command.run(terminal),
        Command::Completions(command) => command.run(terminal),
    })
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::Earmark;

    #[test]
    fn the_arguments_do_not_clash() {
        Earmark::command().debug_assert();
    }

    #[test]
    fn every_command_shows_examples_that_parse() {
        let mut commands = vec![(Earmark::command(), "earmark".to_owned())];
        while let Some((command, name)) = commands.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples =
                Vec::from_iter(help.lines().filter(|line| line.trim().starts_with(&name)));
            assert!(!examples.is_empty(), "{name} has no example");
            for example in examples {
                let words = example.split_whitespace().take_while(|word| *word != ">");
                assert!(Earmark::try_parse_from(words).is_ok(), "{example}");
            }
            let named = |sub: &clap::Command| (sub.clone(), format!("{name} {}", sub.get_name()));
            commands.extend(command.get_subcommands().map(named));
        }
    }
}
