//! The repository's own tasks: thin calls into the `earmark` library, and its benchmark.

mod bench;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use earmark::cli::{Download, Global, Reproduce};

/// The tasks of the earmark repository
#[derive(Parser)]
#[command(bin_name = "cargo xtask", after_help = "Example:\n  cargo xtask reproduce --simulated")]
struct Xtask {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    global: Global,
}

#[derive(Subcommand)]
enum Task {
    #[command(after_help = "Example:\n  cargo xtask download hutubs ari --everyone")]
    Download(Download),
    #[command(
        after_help = "Examples:\n  cargo xtask reproduce\n  cargo xtask reproduce --simulated"
    )]
    Reproduce(Reproduce),
    Bench(bench::Bench),
    #[command(subcommand, hide = true)]
    BenchStep(bench::Step),
}

fn main() -> ExitCode {
    let Xtask { task, global } = Xtask::parse();
    let failed = |error: anyhow::Error| earmark::cli::Failure::new(earmark::Kind::Other, error);
    global.run(|terminal| match task {
        Task::Download(task) => task.run(terminal),
        Task::Reproduce(task) => task.run(terminal),
        Task::Bench(task) => task.run(terminal).map_err(failed),
        Task::BenchStep(step) => step.run(terminal).map_err(failed),
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_arguments_do_not_clash() {
        super::Xtask::command().debug_assert();
    }
}
