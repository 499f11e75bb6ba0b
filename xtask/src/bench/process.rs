//! Timing a whole process, with its peak memory, and comparing times.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::Context;
use wait4::Wait4;

/// What a process took.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cost {
    pub wall_s: f64,
    /// The peak resident memory. Of a process with workers, it is the largest one's, not their sum.
    pub peak_mb: f64,
}

impl Cost {
    /// The cost of this and then `next`.
    pub fn then(self, next: Self) -> Self {
        Self { wall_s: self.wall_s + next.wall_s, peak_mb: self.peak_mb.max(next.peak_mb) }
    }

    pub fn median(runs: &[Self]) -> Self {
        Self {
            wall_s: median(runs.iter().map(|run| run.wall_s)),
            peak_mb: median(runs.iter().map(|run| run.peak_mb)),
        }
    }
}

/// The median, or NaN of nothing.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    earmark::dsp::median(values).unwrap_or(f64::NAN)
}

/// The cells for a ratio of speeds, and for whether it reaches its target.
pub fn against(ratio: f64, target: Option<f64>) -> [String; 2] {
    let verdict = |target| format!("{target}, {}", if ratio >= target { "met" } else { "missed" });
    [format!("{ratio:.2}"), target.map(verdict).unwrap_or_default()]
}

/// Runs `command`, and returns its cost and its standard output. It is an error if it fails.
pub fn measure(command: &mut Command) -> anyhow::Result<(Cost, String)> {
    // Files, unlike pipes, never make the process wait.
    let [output, errors] = [tempfile::tempfile()?, tempfile::tempfile()?];
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let program = command.get_program().display().to_string();
    let start = Instant::now();
    let used = command.spawn().with_context(|| format!("cannot start {program}"))?.wait4()?;
    let wall_s = start.elapsed().as_secs_f64();
    let text = |mut file: std::fs::File| {
        let mut text = String::new();
        file.rewind().and_then(|()| file.read_to_string(&mut text)).map(|_| text)
    };
    anyhow::ensure!(
        used.status.success(),
        "{program} ended with {}: {}",
        used.status,
        text(errors)?
    );
    Ok((Cost { wall_s, peak_mb: used.rusage.maxrss as f64 / 1e6 }, text(output)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(median([90.0, 1.0, 2.0].into_iter()), 2.0);
        assert_eq!(median([90.0, 1.0, 2.0, 3.0].into_iter()), 2.5);
    }

    #[test]
    fn a_process_that_fails_gets_no_time() {
        let cargo = |argument| measure(Command::new(env!("CARGO")).arg(argument));
        let (cost, output) = cargo("--version").unwrap();
        assert!(output.starts_with("cargo") && cost.peak_mb > 1.0);
        assert!(cargo("--no-such-flag").unwrap_err().to_string().contains("--no-such-flag"));
    }
}
