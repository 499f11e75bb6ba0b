//! Writing by the clock, by a fixed clock and on a full disk. The last two take a process each.

use std::process::{Command, Output};

use super::*;

/// Set in the process that a test starts for itself.
const INSIDE: &str = "EARMARK_SOFA_TEST_INSIDE";

/// Runs the calling test again after the shell's `setup`; `None` within that run.
fn again_after(setup: &str) -> Option<Output> {
    if std::env::var_os(INSIDE).is_some() {
        return None;
    }
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setup}; exec \"$0\" --exact \"$1\" --nocapture")]);
    shell.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
    Some(shell.env(INSIDE, "1").output().unwrap())
}

#[track_caller]
fn assert_passed_in_silence(output: &Output, setup: &str) {
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{setup}");
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{setup}");
}

fn dates(sofa: &Sofa) -> [String; 2] {
    let (header, _) = round_trip(sofa);
    ["DateCreated", "DateModified"].map(|name| header.attribute(name).to_owned())
}

#[test]
fn a_new_file_is_dated_now_in_utc() {
    let setup = "unset SOURCE_DATE_EPOCH; export TZ=EAST-9";
    if let Some(output) = again_after(setup) {
        return assert_passed_in_silence(&output, setup);
    }
    let now = || {
        let printed = Command::new("date").args(["-u", "+%Y-%m-%d %H:%M:%S"]).output().unwrap();
        String::from_utf8(printed.stdout).unwrap().trim().to_owned()
    };
    let (before, [created, modified], after) = (now(), dates(&plain()), now());
    assert!(created == modified && (before..=after).contains(&created), "{created}");
}

#[test]
fn a_derived_file_keeps_its_creation_and_a_fixed_clock_gives_the_rest() {
    let setup = "export SOURCE_DATE_EPOCH=1709210096";
    if let Some(output) = again_after(setup) {
        return assert_passed_in_silence(&output, setup);
    }
    let (now, original) = ("2024-02-29 12:34:56", dated(plain()));
    assert_eq!(dates(&original), ["2001-02-03 04:05:06", "2002-03-04 05:06:07"]);
    assert_eq!(dates(&plain().described_as(&original.attributes)), ["2001-02-03 04:05:06", now]);
    assert_eq!(dates(&plain().described_as(&plain().attributes)), [now, now]);
}

#[test]
fn a_disk_that_fills_at_any_point_gives_an_error_and_prints_nothing() {
    // The limit is in blocks of 512 bytes. With the signal ignored, the write fails instead.
    for blocks in (0..48).chain((48..400).step_by(11)) {
        let setup = format!("trap '' XFSZ; ulimit -f {blocks}");
        match again_after(&setup) {
            Some(output) => assert_passed_in_silence(&output, &setup),
            None => return write_ever_larger_files_until_the_disk_is_full(),
        }
    }
}

fn write_ever_larger_files_until_the_disk_is_full() {
    let folder = tempfile::tempdir().unwrap();
    let outcomes = [(4, 6), (30, 64), (40, 64), (64, 512)].map(|(rows, taps)| {
        let sofa = Sofa::from_responses(ramp((rows, 2, taps)).sin(), 48_000.0, &ring(rows));
        sofa.write(folder.path().join("subject.sofa"))
    });
    assert!(outcomes[3].is_err());
    for error in outcomes.into_iter().filter_map(Result::err) {
        assert!(error.to_string().contains("cannot be written: File too large"), "{error}");
    }
}
