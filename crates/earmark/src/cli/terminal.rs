//! Results on standard output; progress, warnings and errors on standard error.

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::io::Write;
use std::num::NonZeroUsize;
use std::panic;
use std::process::ExitCode;

use super::Failure;
use crate::Kind;
use clap::Args;
use earmark_features::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level};
use tracing_subscriber::Registry;
use tracing_subscriber::fmt::format::{DefaultFields, Writer};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};

/// The options of every command.
#[derive(Args)]
#[command(next_help_heading = "General", about = None, long_about = None)]
pub struct Global {
    /// How many threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Show no progress and no remarks
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,
    /// Log each step
    #[arg(short, long, global = true)]
    verbose: bool,
}

impl Global {
    /// Runs a command with these options, and reports its error if it fails.
    pub fn run(&self, command: impl FnOnce(&Terminal) -> Result<(), Failure> + Send) -> ExitCode {
        self.status(std::env::args_os().collect(), command).into()
    }

    pub(super) fn status(
        &self,
        arguments: Vec<OsString>,
        command: impl FnOnce(&Terminal) -> Result<(), Failure> + Send,
    ) -> u8 {
        let level = match (self.quiet, self.verbose) {
            (true, _) => LevelFilter::ERROR,
            (_, true) => LevelFilter::DEBUG,
            _ => LevelFilter::WARN,
        };
        let log = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr);
        log.event_format(LogLine).init();
        hush_reader_panics();

        let terminal =
            Terminal { arguments, ..Terminal::new(self.quiet, self.quiet || self.verbose) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        let outcome = (pool.build().map_err(|error| Failure::new(Kind::Other, error)))
            .and_then(|pool| pool.install(|| command(&terminal)));
        terminal.bar.finish_and_clear();
        let Err(error) = outcome else { return 0 };
        // If standard error is gone too, the exit code is all that is left.
        _ = writeln!(std::io::stderr(), "error: {}", printable(&error.message));
        error.exit_code()
    }
}

/// Logs in the manner of the remarks and errors.
struct LogLine;

impl FormatEvent<Registry, DefaultFields> for LogLine {
    fn format_event(
        &self,
        context: &FmtContext<Registry, DefaultFields>,
        mut line: Writer,
        event: &Event,
    ) -> fmt::Result {
        let mut text = String::new();
        context.format_fields(Writer::new(&mut text), event)?;
        let kind = if *event.metadata().level() <= Level::WARN { "note" } else { "debug" };
        writeln!(line, "{kind}: {}", printable(text))
    }
}

/// rust-hdf5 panics on some damage, which the reader turns into an error that names the file.
fn hush_reader_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        match info.location().is_some_and(|at| at.file().contains("rust-hdf5")) {
            true => tracing::debug!("{info}"),
            false => print(info),
        }
    }));
}

/// Where a command shows its progress and results.
pub struct Terminal {
    /// As typed, with the program first.
    pub(super) arguments: Vec<OsString>,
    /// Draws only if standard error is a terminal.
    bar: ProgressBar,
    is_quiet: bool,
}

impl Terminal {
    fn new(is_quiet: bool, hides_progress: bool) -> Self {
        let target = if hides_progress {
            ProgressDrawTarget::hidden()
        } else {
            ProgressDrawTarget::stderr()
        };
        let style = ProgressStyle::with_template("{msg:<14} {wide_bar} {pos}/{len} {elapsed}");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            arguments: Vec::new(),
            bar: ProgressBar::with_draw_target(None, target).with_style(style),
            is_quiet,
        }
    }

    /// Prints a result. A reader that has gone away, as `head` does, is no error.
    pub fn result(&self, text: impl Display) -> Result<(), Failure> {
        self.bar.finish_and_clear();
        match writeln!(std::io::stdout(), "{}", printable(text)) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.map_err(|reason| {
                Failure::new(
                    Kind::Output,
                    format_args!("cannot write to standard output: {reason}"),
                )
            }),
        }
    }

    /// Prints something that the user should know, but did not ask for.
    pub fn remark(&self, text: impl Display) {
        if !self.is_quiet {
            self.bar.suspend(|| _ = writeln!(std::io::stderr(), "note: {}", printable(text)));
        }
    }
}

impl Progress for Terminal {
    fn begin(&self, stage: &str, steps: usize) {
        tracing::debug!(steps, "{stage}");
        self.bar.reset();
        self.bar.set_length(steps as u64);
        self.bar.set_message(stage.to_owned());
    }

    fn step(&self) {
        self.bar.inc(1);
    }
}

/// Names and attributes come from files, and must not steer the terminal.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}
