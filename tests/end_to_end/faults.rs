//! Every writing command, killed, on a full disk, and with nowhere to write.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use earmark::cohort::Progress;

use crate::limits::draw;
use crate::stored::small_labs;
use crate::support::{EPOCH, Printed, Sandbox, assert_mentions};

/// Each command, and the arguments that make it write an earlier, different result.
const WRITERS: [(&str, &str); 7] = [
    ("features a b --out out/features.npz", "--paper"),
    ("features a b --out out/features.csv", "--paper"),
    ("audit a b --paper --band 187-8000 --classifiers tree --out out", "--subjects 5"),
    ("equalise fit a b --out out/model", "--target a"),
    ("equalise apply model a b --out out", ""),
    ("equalise a b --out out", "--target a"),
    ("simulate --labs 1 --subjects 4 --out out", "--seed 1"),
];

/// Runs `earmark` in a shell that has first run `setup`.
pub fn run_after(sandbox: &Sandbox, setup: &str, arguments: &str) -> Printed {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_earmark")]);
    shell.env("SOURCE_DATE_EPOCH", EPOCH).current_dir(sandbox.path("")).output().unwrap().into()
}

/// The files under a folder, but for hidden ones.
pub fn visible_files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        match entry.path() {
            _ if entry.file_name().to_string_lossy().starts_with('.') => {}
            path if path.is_dir() => files.extend(visible_files(&path)),
            path => _ = files.insert(path.clone(), fs::read(path).unwrap()),
        }
    }
    files
}

fn labs_and_model() -> Sandbox {
    let sandbox = small_labs(10);
    sandbox.run("equalise fit a b --out model");
    sandbox
}

/// When anything in a folder or its sub-folders last came or went.
fn last_change(folder: &Path) -> Option<std::time::SystemTime> {
    let inner = fs::read_dir(folder).ok()?.flatten().filter_map(|entry| last_change(&entry.path()));
    inner.chain(fs::metadata(folder).ok()?.modified().ok()).max()
}

#[test]
fn a_kill_or_a_full_disk_leaves_only_whole_files_and_the_next_run_works() {
    let sandbox = labs_and_model();
    let (everything, out) = (sandbox.path(""), sandbox.path("out"));
    for (command, earlier) in WRITERS {
        sandbox.run(command);
        let new = visible_files(&everything);
        fs::remove_dir_all(&out).unwrap();
        sandbox.run(&format!("{command} {earlier}"));
        let old = visible_files(&everything);

        // No file may grow past a few blocks. With the signal ignored, the write fails instead.
        let full = run_after(&sandbox, "trap '' XFSZ; ulimit -f 2", command);
        assert!(matches!(full.code, Some(1..=100)), "{command}: {}", full.stderr);
        assert_mentions(&full.stderr, &["out", "too large"]);
        assert!(!full.stderr.contains("rust-hdf5"), "{command}: {}", full.stderr);
        assert!(visible_files(&everything) == old, "{command} on a full disk");

        // With the signal, it dies in the middle of a write.
        assert_eq!(run_after(&sandbox, "ulimit -c 0; ulimit -f 2", command).code, None);
        assert!(visible_files(&everything) == old, "{command} killed while writing");

        for round in 0..3 {
            let (before, start) = (last_change(&out), Instant::now());
            let mut run = sandbox.command(command);
            let mut child = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            // Writing comes last and is brief, so the moment counts from its start.
            while last_change(&out) == before && child.try_wait().unwrap().is_none() {
                assert!(start.elapsed().as_secs() < 120, "{command} hangs");
                std::thread::sleep(Duration::from_micros(300));
            }
            std::thread::sleep(Duration::from_micros(
                draw((command, round), 300 << (3 * round)) as u64
            ));
            child.kill().unwrap();
            child.wait().unwrap();
            let found = visible_files(&everything);
            for (path, bytes) in &found {
                let is_whole = [&old, &new].iter().any(|whole| whole.get(path) == Some(bytes));
                assert!(is_whole, "{command} left a partial {}", path.display());
            }
            assert!(old.keys().all(|path| found.contains_key(path) || !new.contains_key(path)));
        }
        sandbox.run(command);
        assert!(visible_files(&everything) == new, "{command} after the kills");
        fs::remove_dir_all(&out).unwrap();
    }
}

#[test]
fn what_a_kill_leaves_in_a_lab_is_not_read_as_a_subject() {
    let (sandbox, simulate) = (Sandbox::new(), "simulate --labs 1 --subjects 3 --out labs");
    assert_eq!(run_after(&sandbox, "ulimit -c 0; ulimit -f 2", simulate).code, None);
    sandbox.run(simulate);
    let labs = earmark::features::lab_folders(&sandbox.path("labs")).unwrap();
    assert!(fs::read_dir(&labs[0]).unwrap().count() > 3);
    assert_mentions(&sandbox.run_on("features --folds 3 --out all.npz", labs).stdout, &["6 ears"]);
}

#[test]
fn an_impossible_output_is_named_and_nothing_is_lost() {
    let sandbox = labs_and_model();
    // Permissions would not stop root.
    fs::write(sandbox.path("out"), "a thesis").unwrap();
    let before = visible_files(&sandbox.path(""));
    for (command, _) in WRITERS {
        assert_mentions(&sandbox.fail(command), &["out", "os error"]);
        assert!(visible_files(&sandbox.path("")) == before, "{command}");
    }
}

#[test]
fn a_job_that_is_cancelled_stops_and_says_so() {
    struct Impatient(AtomicUsize);
    impl Progress for Impatient {
        fn begin(&self, _: &str, _: usize) {}
        fn step(&self) {
            self.0.fetch_add(1, Relaxed);
        }
        fn is_cancelled(&self) -> bool {
            self.0.load(Relaxed) >= 2
        }
    }
    let sandbox = small_labs(5);
    let features = crate::support::harmonised(&["a", "b"].map(|lab| sandbox.path(lab)));
    let error = earmark::Auditing::default().run(&features, &Impatient(0.into())).unwrap_err();
    assert_eq!(error.kind(), earmark::Kind::Cancelled);
}
