//! `earmark completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Failure;
use super::{Earmark, Terminal};

/// Print a script with which a shell completes earmark's commands and options
#[derive(Args)]
#[command(after_help = "Examples:\n  source <(earmark completions bash)\n  \
                        earmark completions fish > ~/.config/fish/completions/earmark.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Earmark::command(), "earmark", &mut script);
        terminal.result(String::from_utf8_lossy(&script).trim_end())
    }
}
