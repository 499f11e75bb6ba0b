//! Files inside zip archives.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::server::Act;
use crate::{Rig, content};

pub fn zipped(members: impl Iterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for (name, bytes) in members {
        zip.start_file(name, options).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Forty people, in folders whose names would lead out of the cache.
fn with_archive(people: usize) -> (Rig, usize) {
    let archive = zipped((1..=40).map(|id| (format!("../{id}/s{id}.sofa"), content(id))));
    let (rig, length) = (Rig::new(people, &["/all.zip"]), archive.len());
    rig.server.put("/all.zip", archive);
    (rig, length)
}

#[test]
fn a_few_members_cost_a_small_part_of_the_archive() {
    let (rig, length) = with_archive(3);
    rig.server.script(|asked| match asked.repeat {
        3 => Act::Cut(100),
        5 => Act::Answer(500, String::new()),
        _ => Act::Serve,
    });
    rig.assert_fetches(3);
    assert!(rig.server.body_bytes() < length / 4, "{} of {length}", rig.server.body_bytes());
    assert_eq!(std::fs::read_dir(rig.settings.cache.root()).unwrap().count(), 1);
}

#[test]
fn without_ranges_the_archive_is_fetched_once() {
    let (mut rig, length) = with_archive(20);
    rig.server.script(|_| Act::IgnoreRange);
    rig.assert_fetches(18);
    rig.settings.everyone = true;
    rig.assert_fetches(20);
    assert_eq!(rig.server.body_bytes(), length);
}

#[test]
fn a_page_or_a_damaged_copy_does_not_spoil_the_next_run() {
    let (rig, _) = with_archive(1);
    for act in [Act::Html, Act::Answer(200, String::new())] {
        rig.server.script(move |_| act.clone());
        assert_eq!(rig.run().missing, ["s1.sofa"]);
    }
    rig.server.script(|_| Act::Serve);
    rig.assert_fetches(1);
}

#[test]
fn a_missing_member_does_not_stop_the_others() {
    let (mut rig, _) = with_archive(41);
    rig.settings.everyone = true;
    let outcome = rig.run();
    assert_eq!(outcome.held.len(), 40);
    assert!(outcome.causes[0].ends_with("the archive holds no s41.sofa"));
}
