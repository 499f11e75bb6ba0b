//! What scripts rely on: exit codes, the two streams, and completions.

use std::fs;

use crate::support::{Printed, Sandbox, assert_mentions};

#[track_caller]
fn assert_exits(sandbox: &Sandbox, code: i32, arguments: &str) -> Printed {
    let printed = Printed::from(sandbox.command(arguments).output().unwrap());
    assert_eq!(printed.code, Some(code), "earmark {arguments}: {}", printed.stderr);
    printed
}

#[test]
fn each_kind_of_failure_has_its_code_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["a", "b"], 2);
    fs::write(sandbox.path("text"), "no = [").unwrap();
    let failures = [
        (2, "audit a b"),
        (2, "audit a b --out new/out -q -v"),
        (2, "audit a --out new/out"),
        (2, "features a --out new/out.npz --length 0"),
        (2, "features a --out new/out.npz --band 30k-40k"),
        (2, "equalise fit a b --out new/model --method format --target a"),
        (2, "completions dos"),
        (3, "audit a missing --out new/out"),
        (3, "audit a b --out new/out"),
        (3, "audit a b --out new/out --registry text"),
        (3, "equalise a b --out new/out"),
        (3, "equalise apply text a --out new/out"),
        (3, "reproduce --data missing --out new/out"),
        (4, "equalise a b --method format --out a"),
        (4, "equalise fit a b --method format --out text"),
        (4, "simulate --out text"),
        (5, "datasets download ita --offline --cache cache"),
    ];
    for (code, arguments) in failures {
        let printed = assert_exits(&sandbox, code, arguments);
        assert!(printed.stdout.is_empty() && printed.stderr.contains("error: "), "{arguments}");
        assert!(!sandbox.path("new").exists(), "{arguments}");
    }
    assert_exits(&sandbox, 3, "info text");
    assert_mentions(&sandbox.run("--help").stdout, &["Exit codes:", "5  A download failed"]);
}

#[test]
fn an_unwritable_output_is_found_before_any_input_is_read() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("file"), "kept").unwrap();
    let commands = [
        "audit",
        "features",
        "equalise",
        "equalise fit",
        "equalise apply model",
        "reproduce --data",
    ];
    for command in commands {
        let printed = assert_exits(&sandbox, 4, &format!("{command} missing --out file/out"));
        assert_mentions(&printed.stderr, &["cannot write file/out", "--out"]);
    }
    assert_exits(&sandbox, 4, "audit missing --out file");
    assert_eq!(fs::read_to_string(sandbox.path("file")).unwrap(), "kept");
}

#[test]
fn quiet_and_verbose_change_standard_error_alone() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["a"], 1);
    let [usual, quiet, verbose] = ["", "-q", "-v"]
        .map(|flag| sandbox.run(&format!("info a/a_0001.sofa --plot --out plots {flag}")));
    assert!(!usual.stdout.is_empty());
    assert_eq!([&quiet.stdout, &verbose.stdout], [&usual.stdout; 2]);
    assert_mentions(&usual.stderr, &["note: wrote"]);
    assert_eq!(quiet.stderr, "");
    assert_mentions(&verbose.stderr, &["debug: "]);
}

#[test]
fn a_pipe_gets_no_progress() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("simulate --labs 2 --subjects 1 --out labs");
    let printed = Printed::from(command.env("TERM", "xterm").output().unwrap());
    assert_mentions(&printed.stdout, &["2 simulated labs"]);
    assert_eq!(printed.stderr, "");
}

#[test]
fn no_color_switches_styling_off() {
    let sandbox = Sandbox::new();
    let is_styled = |no_color| {
        let mut command = sandbox.command("--help");
        command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color);
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(is_styled("") && !is_styled("1"));
}

#[test]
fn completions_know_the_options_of_subcommands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = Sandbox::new().run(&format!("completions {shell}")).stdout;
        assert_mentions(&script, &["equalise", "add-to"]);
        assert!(!script.contains('\u{fffd}'), "{shell}");
    }
}

#[test]
fn likely_slips_in_the_arguments_get_a_note() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate --labs 2 --subjects 3 --out labs");
    let notes = |arguments: &str| sandbox.run(&format!("features {arguments} --out f.npz")).stderr;
    assert_mentions(&notes("labs/"), &["labs is taken as one lab", "labs/*"]);

    let registry =
        "[[dataset]]\nid = 'x'\nname = 'X'\nvariants = [{ files = 'sim-alder_{id}.sofa' }]";
    fs::write(sandbox.path("own.toml"), registry).unwrap();
    assert_eq!(notes("labs/sim-alder --registry own.toml"), "");
    assert_mentions(&notes("labs/sim-birch --registry own.toml"), &["no file fits"]);

    fs::rename(sandbox.path("labs/sim-birch/sim-birch_0001.sofa"), sandbox.path("labs/x.sofa"))
        .unwrap();
    assert_mentions(&notes("labs/sim-alder labs/x.sofa"), &["note: labs/x.sofa lies beside"]);
}

#[test]
fn results_of_another_kind_are_not_replaced() {
    let sandbox = Sandbox::new();
    let own = r#"{"loss": 0.25}"#;
    fs::write(sandbox.path("results.json"), own).unwrap();
    for command in ["audit", "equalise", "reproduce --data"] {
        let printed = assert_exits(&sandbox, 4, &format!("{command} missing --out ."));
        assert_mentions(&printed.stderr, &["results.json holds other results"]);
    }
    assert_eq!(fs::read_to_string(sandbox.path("results.json")).unwrap(), own);
}

#[test]
fn damage_at_which_the_reader_panics_shows_as_one_plain_error() {
    let sandbox = Sandbox::new();
    let path = sandbox.path("damaged.sofa");
    let oldest = rust_hdf5::H5File::options().libver(rust_hdf5::LibverBound::Earliest);
    let file = oldest.create(&path).unwrap();
    file.new_dataset::<f64>().shape([1, 2, 8]).create("Data.IR").unwrap();
    file.set_attr_string("Title", "of variable length").unwrap();
    file.close().unwrap();
    let mut bytes = fs::read(&path).unwrap();
    let heap = bytes.windows(4).position(|signature| signature == b"GCOL").unwrap();
    // The heap's version, and its size.
    (bytes[heap + 4], bytes[heap + 12]) = (9, 45);
    fs::write(&path, bytes).unwrap();

    let stderr = assert_exits(&sandbox, 3, "info damaged.sofa").stderr;
    assert_mentions(&stderr, &["error: damaged.sofa", "contradict each other"]);
    assert_eq!(stderr.lines().count(), 1, "{stderr}");
}
