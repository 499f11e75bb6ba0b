//! A cache that an earlier version filled keeps its files, the user's choices and what is half done.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::download::server::{Act, Server};
use crate::download::{exits, isolated};
use crate::stored::sample;
use crate::support::{Sandbox, assert_mentions};

/// The least that passes for a whole HDF5 file.
fn content(issue: u8) -> Vec<u8> {
    let mut bytes = vec![issue; 100];
    bytes[..10].copy_from_slice(b"\x89HDF\r\n\x1a\n\x02\x08");
    bytes[28..36].copy_from_slice(&100_u64.to_le_bytes());
    bytes
}

/// Downloads the dataset whose files `s1.sofa` to `s4.sofa` have the issues 1 to 4.
fn download(sandbox: &Sandbox, server: &Server, flags: &str) -> Command {
    let digest = |issue| base16ct::lower::encode_string(&Sha256::digest(content(issue)));
    let digests = String::from_iter((1..=4).map(|id| format!("{} s{id}.sofa\n", digest(id))));
    let entry = "[[dataset]]\nid = 'ours'\nname = 'Ours'\nvariants = [{ files = 's{id}.sofa' }]";
    fs::write(sandbox.path("ours.toml"), format!("{entry}\ndigests = '''\n{digests}'''")).unwrap();
    let url = &server.url;
    isolated(
        sandbox,
        &format!("datasets download ours --registry ours.toml --mirror {url} {flags}"),
    )
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match (entry.path(), to.join(entry.file_name())) {
            (from, to) if from.is_dir() => copy_folder(&from, &to),
            (from, to) => _ = fs::copy(from, to).unwrap(),
        }
    }
}

#[track_caller]
fn assert_is_understood(cache: &Path) {
    let (sandbox, server) = (Sandbox::new(), Server::start());
    copy_folder(cache, &sandbox.path("cache"));
    let verify = "datasets verify ours --registry ours.toml";
    let offline = exits(5, &mut download(&sandbox, &server, "--offline"));
    assert_mentions(&offline.stderr, &["matching no known digest: s3.sofa", "missing: s4.sofa"]);
    let verified = exits(0, &mut isolated(&sandbox, verify));
    assert_mentions(&verified.stdout, &["1 verified, 1 accepted"]);

    server.put("/ours/s4.sofa", content(4));
    let completed = exits(0, &mut download(&sandbox, &server, "--accept-changed"));
    assert_mentions(&completed.stdout, &["2 verified, 2 accepted"]);
    let ranges = Vec::from_iter(server.take_requests().into_iter().map(|request| request.range));
    assert_eq!(ranges, [Some("40-".to_owned())]);
}

#[test]
fn the_stored_cache_is_understood() {
    assert_is_understood(&sample("cache"));
}

#[test]
fn the_cache_can_be_made_anew() {
    let (sandbox, server) = (Sandbox::new(), Server::start());
    server.put("/ours/s1.sofa", content(1));
    server.put("/ours/s2.sofa", content(12));
    exits(5, &mut download(&sandbox, &server, "--accept-changed"));
    server.put("/ours/s3.sofa", content(13));
    server.put("/ours/s4.sofa", content(4));
    server.script(|request| match (&request.path[..], &request.range) {
        ("/ours/s4.sofa", None) => Act::Cut(40),
        ("/ours/s4.sofa", Some(_)) => Act::Answer(404, String::new()),
        _ => Act::Serve,
    });
    exits(5, &mut download(&sandbox, &server, ""));
    assert_is_understood(&sandbox.path("cache"));
    if let Some(folder) = std::env::var_os("EARMARK_SAMPLES_OUT").map(PathBuf::from) {
        copy_folder(&sandbox.path("cache"), &folder.join("cache"));
    }
}
