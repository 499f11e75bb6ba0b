//! `earmark datasets` and `reproduce` against a loopback mirror. No test asks a real host.

#[path = "../../crates/earmark-datasets/tests/download/server.rs"]
pub mod server;

use std::fs;
use std::io::{Cursor, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use earmark::datasets::{PAPER_PEOPLE, Registry};
use earmark::simulate::{SimulatedLab, rings};
use server::{Act, ClosedPort, Server};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;

use crate::support::{Printed, Sandbox, assert_mentions, shared};

/// A server with simulated files under the hosts' paths, and a registry with their digests.
struct Mirror {
    sandbox: Sandbox,
    server: Server,
}

impl Mirror {
    fn of(ids: &[&str]) -> Self {
        let (sandbox, server) = (Sandbox::new(), Server::start());
        let mut registry = String::new();
        // Two directions keep the paper's experiments short.
        let small =
            |id: &&str| SimulatedLab { directions: rings(&[(0.0, 2)]), ..SimulatedLab::ideal(*id) };
        let labs = Vec::from_iter(ids.iter().map(small));
        for (id, folder) in ids.iter().zip(sandbox.labs(&labs, PAPER_PEOPLE)) {
            registry += &format!("[[dataset]]\nid = '{id}'\ndigests = '''\n");
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            let people = Registry::builtin().dataset(id).unwrap().people();
            for (number, file) in (1..=PAPER_PEOPLE).zip(people) {
                let bytes = fs::read(folder.join(format!("{id}_{number:04}.sofa"))).unwrap();
                let digest = base16ct::lower::encode_string(&Sha256::digest(&bytes));
                registry += &format!("{digest}  {}\n", file.name);
                let path = host_path(id, &file.name);
                if path.ends_with(".zip") {
                    archive
                        .start_file(format!("a/{}", file.name), SimpleFileOptions::default())
                        .unwrap();
                    archive.write_all(&bytes).unwrap();
                } else {
                    server.put(&path, bytes);
                }
            }
            if host_path(id, "").ends_with(".zip") {
                server.put(&host_path(id, ""), archive.finish().unwrap().into_inner());
            }
            registry += "'''\n";
        }
        fs::write(sandbox.path("test.toml"), registry).unwrap();
        Self { sandbox, server }
    }

    fn command(&self, arguments: &str) -> Command {
        let url = &self.server.url;
        isolated(&self.sandbox, &format!("{arguments} --registry test.toml --mirror {url}"))
    }
}

fn host_path(id: &str, file: &str) -> String {
    let subject = file.split('_').next().unwrap();
    match id {
        "sadie2" => "/sadie-project/Resources/SADIEIIDatabase/Database-Master_V1-4.zip".into(),
        "sonicom" => format!("/2022_SONICOM-HRTF-DATASET/{subject}/HRTF/HRTF/96kHz/{file}"),
        "ita" => format!("/data/database/aachen/{file}"),
        "bili" | "listen" => format!("/data/database/{id}%20(dtf)/{file}"),
        _ => format!("/data/database/{id}/{file}"),
    }
}

/// The command with a cache of its own, and none of this machine's proxies.
pub fn isolated(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(arguments);
    for name in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    command.env("EARMARK_CACHE", "cache");
    command
}

#[track_caller]
pub fn exits(code: i32, command: &mut Command) -> Printed {
    let printed = Printed::from(command.output().unwrap());
    assert_eq!(printed.code, Some(code), "{}{}", printed.stdout, printed.stderr);
    printed
}

#[test]
fn reproduce_fetches_all_ten_resumes_when_killed_and_then_asks_nothing() {
    let ten =
        Vec::from_iter(Registry::builtin().datasets()[..10].iter().map(|set| set.id.as_str()));
    let mirror = Mirror::of(&ten);
    let stalled = host_path("hutubs", "pp9_HRIRs_measured.sofa");
    let (sender, has_stalled) = mpsc::channel();
    let path = stalled.clone();
    mirror.server.script(move |asked| {
        if asked.path != path {
            return Act::Serve;
        }
        _ = sender.send(());
        Act::Stall(1000)
    });
    let mut first = mirror.command("reproduce").stderr(Stdio::piped()).spawn().unwrap();
    has_stalled.recv_timeout(Duration::from_secs(120)).unwrap();
    let part = mirror.sandbox.path("cache/hutubs/.earmark/pp9_HRIRs_measured.sofa.part");
    while !part.metadata().is_ok_and(|part| part.len() == 1000) {
        assert!(first.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    first.kill().unwrap();
    let first = Printed::from(first.wait_with_output().unwrap());
    assert_mentions(&first.stderr, &["fetching 180 files into cache: an estimated 2.7 GB"]);
    assert!(!mirror.sandbox.path("cache/hutubs/pp9_HRIRs_measured.sofa").exists());

    mirror.server.script(|_| Act::Serve);
    mirror.server.take_requests();
    fs::write(mirror.sandbox.path("cache/hutubs/a stranger.sofa"), "no part of it").unwrap();
    exits(0, &mut mirror.command("reproduce --out out"));
    let resumed = mirror.server.take_requests().into_iter().find(|asked| asked.path == stalled);
    assert_eq!(resumed.unwrap().range.as_deref(), Some("1000-"));
    let results = mirror.sandbox.json("out/results.json");
    assert_eq!(results["setups"], serde_json::json!(ten));
    assert_eq!(results["experiments"].as_array().unwrap().len(), 17);
    for lab in results["labs"].as_array().unwrap() {
        assert_eq!(lab["subjects"].as_array().unwrap().len(), PAPER_PEOPLE);
    }

    exits(0, &mut mirror.command("reproduce --out out"));
    let again = exits(0, &mut mirror.command("datasets download"));
    assert_eq!(again.stdout.matches("18 files (18 verified)").count(), 10);
    assert!(mirror.server.take_requests().is_empty());
}

#[test]
fn a_changed_file_needs_the_command_given_and_the_report_says_so() {
    let mirror = Mirror::of(&["ita", "hutubs"]);
    let other = SimulatedLab::ideal("other").write(1, 5, &mirror.sandbox.path("")).unwrap();
    let reissue = fs::read(other.join("other_0001.sofa")).unwrap();
    mirror.server.put(&host_path("ita", "MRT03.sofa"), reissue);

    let refused = exits(5, &mut mirror.command("datasets download ita hutubs"));
    assert_mentions(&refused.stdout, &["HUTUBS: 18 files (18 verified)"]);
    assert_mentions(&refused.stderr, &["matching no known digest: MRT03.sofa", "aachen/"]);
    let given = refused.stderr.lines().last().unwrap().trim().strip_prefix("earmark ").unwrap();
    assert_mentions(given, &["--mirror http://127.0.0.1"]);
    mirror.server.take_requests();
    assert_mentions(&exits(0, &mut isolated(&mirror.sandbox, given)).stdout, &["1 accepted"]);

    let stopped = exits(5, &mut mirror.command("reproduce --offline"));
    assert_mentions(&stopped.stderr, &["8 of 10", "put its files in", "--allow-missing"]);
    exits(0, &mut mirror.command("reproduce --offline --allow-missing --out out"));
    assert!(mirror.server.take_requests().is_empty());
    let page = fs::read_to_string(mirror.sandbox.path("out/report.html")).unwrap();
    assert_mentions(&page, &["MRT03.sofa", "accepted by the user"]);

    let verify = || isolated(&mirror.sandbox, "datasets verify --registry test.toml");
    exits(0, &mut verify());
    fs::write(mirror.sandbox.path("cache/ita/MRT04.sofa"), "damaged").unwrap();
    assert_mentions(&exits(3, &mut verify()).stdout, &["MRT04.sofa is broken"]);
}

#[test]
fn reproduce_takes_sadie_iis_stand_ins_and_says_so() {
    let mirror = Mirror::of(&["ita"]);
    let folder =
        SimulatedLab::ideal("york").write(PAPER_PEOPLE, 5, &mirror.sandbox.path("")).unwrap();
    for number in 1..=PAPER_PEOPLE {
        let path = format!("/data/database/sadie/H{}_48K_24bit_256tap_FIR_SOFA.sofa", number + 2);
        mirror.server.put(&path, fs::read(folder.join(format!("york_{number:04}.sofa"))).unwrap());
    }
    let printed = exits(0, &mut mirror.command("reproduce --allow-missing --out out"));
    assert_mentions(&printed.stderr, &["SADIE II uses unverified stand-ins", "and 15 more"]);
    let page = fs::read_to_string(mirror.sandbox.path("out/report.html")).unwrap();
    assert_mentions(&page, &["H3_48K_24bit_256tap_FIR_SOFA.sofa", "an unverified stand-in"]);
}

#[test]
fn with_no_network_reproduce_points_to_the_ways_without_one() {
    let (sandbox, closed) = (Sandbox::new(), ClosedPort::new());
    let arguments = format!("reproduce --allow-missing --mirror {}", closed.url);
    let failed = exits(5, &mut isolated(&sandbox, &arguments));
    assert_mentions(&failed.stderr, &["10 of 10", "no connection", "--simulated", "--data"]);
    assert!(!sandbox.path("reproduction").exists());
}

#[test]
fn proxy_variables_are_followed() {
    let (mirror, closed) = (Mirror::of(&["ita"]), ClosedPort::new());
    let arguments = format!("datasets download ita --registry test.toml --mirror {}", closed.url);
    let mut command = isolated(&mirror.sandbox, &arguments);
    command.env("HTTP_PROXY", &mirror.server.url);
    exits(5, command.env("NO_PROXY", "127.0.0.1"));
    exits(0, command.env_remove("NO_PROXY"));
}

#[test]
fn the_list_names_each_dataset_and_the_cache() {
    let sandbox = Sandbox::new();
    let listed = exits(0, &mut isolated(&sandbox, "datasets list --cache here"));
    assert_mentions(&listed.stdout, &["SADIE II", "widespread", "CC BY 4.0", "Cache: here"]);
    let unknown = exits(2, &mut isolated(&sandbox, "datasets download --offline hutub"));
    assert_mentions(&unknown.stderr, &["`hutub`", "hutubs"]);
}

#[test]
#[ignore = "needs the real labs beside the repository"]
fn real_hutubs_files_are_the_first_18_and_match_the_built_in_digests() {
    let (sandbox, server) = (Sandbox::new(), Server::start());
    for entry in fs::read_dir(shared("data/labs/hutubs")).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        server.put(&host_path("hutubs", &name), fs::read(entry.path()).unwrap());
    }
    let arguments = format!("datasets download hutubs --mirror {}", server.url);
    let printed = exits(0, &mut isolated(&sandbox, &arguments));
    assert_mentions(&printed.stdout, &["18 files (18 verified)"]);
}
