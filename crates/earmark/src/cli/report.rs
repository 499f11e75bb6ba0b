//! `earmark report`, and the command line that results record.

use std::path::PathBuf;

use clap::Args;
use earmark_report::redraw;

use super::outputs::check_folder;
use super::{Failure, Terminal};

/// Draw a report again from its results.json
#[derive(Args)]
#[command(after_help = "Example:\n  earmark report audit/results.json --out again")]
pub struct Report {
    /// The results of `audit`, `reproduce` or `equalise`
    #[arg(value_name = "FILE.json")]
    results: PathBuf,
    /// The folder for report.html, results.json, the tables and the figures
    #[arg(long)]
    out: PathBuf,
}

impl Report {
    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        check_folder(&self.out)?;
        let summary = redraw(&self.results, &self.out)?;
        terminal
            .result(format_args!("{summary}\nReport: {}", self.out.join("report.html").display()))
    }
}

/// This process's command, as a shell takes it.
pub fn command_line(terminal: &Terminal) -> String {
    recorded(terminal.arguments.iter().skip(1).map(|word| word.to_string_lossy().into_owned()))
}

/// Without the options that no result depends on, so that equal results are equal files.
fn recorded(mut arguments: impl Iterator<Item = String>) -> String {
    let mut words = vec!["earmark".to_owned()];
    while let Some(word) = arguments.next() {
        match word.split_once('=').map_or((&word[..], false), |(flag, _)| (flag, true)) {
            ("--out" | "--threads", false) => drop(arguments.next()),
            ("--out" | "--threads" | "-q" | "--quiet" | "-v" | "--verbose", _) => {}
            _ => words.push(word),
        }
    }
    shell_words::join(words) + " --out DIR"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_record_leaves_out_what_no_result_depends_on() {
        let typed = ["-q", "audit", "my lab", "b", "--out", "x", "--threads=2", "--seed", "3"];
        let expected = "earmark audit 'my lab' b --seed 3 --out DIR";
        assert_eq!(recorded(typed.into_iter().map(String::from)), expected);
    }
}
