//! Damaged and oversized input is refused without a panic, and within caps on memory and time.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use earmark::datasets::Registry;
use earmark::equalise::Equaliser;
use earmark::features::{Intake, Subject, training_subjects};
use earmark::sofa::{Direction, Position, Sofa, SofaFile};
use ndarray::Array3;
use sha2::{Digest, Sha256};

use crate::stored::{low_rate_labs, sample, small_labs};
use crate::support::Sandbox;

/// A number below `end` that depends on `seed` alone.
pub fn draw(seed: impl Hash, end: usize) -> usize {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    (hasher.finish() % end as u64) as usize
}

/// A cut, or a few changed bytes: anywhere, or mostly near either end, where the sizes are.
fn mutated(whole: &[u8], seed: usize) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    for change in 0..=draw(seed, 3) {
        let draw = |what: &str, end| draw((seed, change, what), end);
        let near_end = draw("near", (whole.len() >> draw("scale", 10)).max(1));
        let at = [near_end, whole.len() - 1 - near_end, draw("at", whole.len())][draw("side", 3)];
        match draw("kind", 10) {
            0 => return whole[..at].to_vec(),
            1..=3 => bytes[at] ^= 1 << draw("bit", 8),
            4..=5 => bytes[at] = whole[draw("from", whole.len())],
            6 => bytes[at..].iter_mut().take(8).for_each(|byte| *byte = 0xff),
            _ => bytes[at] = draw("byte", 256) as u8,
        }
    }
    bytes
}

/// Has `accepts` try mutations of a file: 100 of them, or `EARMARK_MUTATIONS`.
fn mutate(whole: &[u8], accepts: impl Fn(&Path) -> bool) {
    let count = std::env::var("EARMARK_MUTATIONS").map_or(100, |count| count.parse().unwrap());
    let sandbox = Sandbox::new();
    let accepts = |bytes: &[u8]| {
        fs::write(sandbox.path("mutated"), bytes).unwrap();
        accepts(&sandbox.path("mutated"))
    };
    assert!(accepts(whole));
    assert!((0..count).filter(|&seed| !accepts(&mutated(whole, seed))).count() > 0);
}

/// Sources spread over the sphere.
fn spiral(count: usize) -> Vec<Position> {
    let elevation_deg = |n| 160.0 * n as f64 / count as f64 - 80.0;
    let direction = |n| Direction::from_degrees(137.5 * n as f64, elevation_deg(n));
    (0..count).map(|n| Position { direction: direction(n), radius_m: 1.0 }).collect()
}

fn sections(measurements: usize, sections: usize, rate_hz: f64) -> Sofa {
    let coefficient = |(_, _, n)| [1.0, 0.0, 0.0, 1.0, 0.0, 0.0][n % 6];
    let sections = Array3::from_shape_fn((measurements, 2, 6 * sections), coefficient);
    Sofa::from_sections(sections, rate_hz, &spiral(measurements))
}

#[test]
fn mutated_sofa_files_are_refused_or_loaded() {
    let sandbox = small_labs(1);
    let (ones, bins_hz) = (Array3::ones((8, 2, 5)), [0.0, 2e3, 4e3, 6e3, 8e3]);
    let spectra = Sofa::from_spectra(ones.clone(), ones, &bins_hz, &spiral(8));
    spectra.write(sandbox.path("spectra")).unwrap();
    sections(8, 2, 16_000.0).write(sandbox.path("sections")).unwrap();
    let deflated = Sofa::from_responses(Array3::ones((40, 2, 64)), 16_000.0, &spiral(40));
    deflated.write(sandbox.path("deflated")).unwrap();
    for file in ["a/a_0001.sofa", "spectra", "sections", "deflated"] {
        mutate(&fs::read(sandbox.path(file)).unwrap(), |path| {
            if let Ok(subject) = Subject::open(path, &Intake::default()) {
                _ = subject.load();
                earmark::describe(path, &Intake::default()).unwrap();
            }
            SofaFile::open(path).and_then(|file| file.read_all()).is_ok()
        });
    }
}

#[test]
fn mutated_registries_are_refused_or_used() {
    let registry = r#"
        [[dataset]]
        id = "ours"
        name = "Our lab"
        subjects = "1-9, H3-H20"
        variants = [{ files = "hrir {id}.sofa", wrong_rate = { stated_hz = 44100, true_hz = 48000 } }]
        dummy_heads = { 1 = "KEMAR" }
        same_person = { 3 = 2 }

        [[dataset]]
        id = "hutubs"
        radius_m = 1.5
    "#;
    mutate(registry.replace("  ", "").as_bytes(), |path| {
        Registry::load(Some(path)).is_ok_and(|registry| {
            registry.recognise("hrir 3.sofa").is_some_and(|file| file.person().to_string() == "2")
        })
    });
}

#[test]
fn a_mutated_archive_is_refused_or_gives_the_same_split() {
    let expected = training_subjects(&sample("features.npz"), 0).unwrap();
    let whole = fs::read(sample("features.npz")).unwrap();
    let accepts = |path: &Path| {
        training_subjects(path, 0).inspect(|found| assert_eq!(*found, expected)).is_ok()
    };
    mutate(&whole, accepts);

    // One letter of a name would quietly change who is fitted on.
    let (sandbox, mut renamed) = (Sandbox::new(), whole.clone());
    renamed[whole.windows(8).position(|bytes| bytes == b"a\0\0\0_\0\0\0").unwrap()] = b'b';
    fs::write(sandbox.path("renamed"), renamed).unwrap();
    assert!(training_subjects(&sandbox.path("renamed"), 0).is_err());
}

#[test]
fn an_archive_that_states_absurd_sizes_is_refused() {
    let path = tempfile::NamedTempFile::new().unwrap();
    for (kind, shape) in
        [("U0", "9999999999,"), ("U999999999", "1,"), ("U1", "9999999999, 9999999999")]
    {
        let header =
            format!("{{'descr': '<{kind}', 'fortran_order': False, 'shape': ({shape})}}\n");
        let npy = [&b"\x93NUMPY\x01\x00"[..], &[header.len() as u8, 0], header.as_bytes()].concat();
        let mut archive = zip::ZipWriter::new(fs::File::create(&path).unwrap());
        archive.start_file("setup.npy", zip::write::SimpleFileOptions::DEFAULT).unwrap();
        archive.write_all(&npy).unwrap();
        archive.finish().unwrap();
        let message = training_subjects(path.path(), 0).unwrap_err().to_string();
        assert!(message.contains("`setup` is damaged"), "{message}");
    }
}

#[test]
fn mutated_equalisers_are_refused_or_applied_even_with_a_fitting_digest() {
    let sandbox = low_rate_labs(1);
    let subject = Subject::open(sandbox.path("a/a_0001.sofa"), &Intake::default()).unwrap();
    let whole = fs::read(sample("labs.equaliser")).unwrap();
    mutate(&whole, |path| Equaliser::read(path).is_ok());

    let (first_line, rest) = whole.split_at(whole.iter().position(|&at| at == b'\n').unwrap() + 1);
    mutate(&rest[32..], |path| {
        let body = fs::read(path).unwrap();
        fs::write(path, [first_line, &Sha256::digest(&body), &body].concat()).unwrap();
        let Ok(equaliser) = Equaliser::read(path) else { return false };
        equaliser.for_lab("a").is_ok_and(|lab| lab.equalise(&subject).is_ok())
    });
}

/// Only Linux enforces `ulimit -v`.
#[cfg(target_os = "linux")]
#[test]
fn oversized_files_are_refused_within_300_megabytes_and_five_seconds() {
    let responses = |shape: (usize, _, _), rate_hz| {
        Sofa::from_responses(Array3::ones(shape), rate_hz, &spiral(shape.0))
    };
    let sandbox = small_labs(1);
    sandbox.run("equalise fit a --method format --out model");
    fs::create_dir(sandbox.path("big")).unwrap();
    let (info, apply) = ("info big/one.sofa", "equalise apply model big --out out");
    for (sofa, commands, cause) in [
        (responses((1, 2, 1_000_001), 48e3), &[info, apply][..], "the limit is 1000000"),
        (responses((1, 65_537, 4), 48e3), &[info, apply], "the limit is 65536"),
        (responses((4, 2, 4), 1e12), &[info, apply], "1000000000000 Hz"),
        (sections(4, 257, 48e3), &[info, apply], "257 second-order sections"),
        // These are within the limits on each size, and small on disk.
        (responses((20, 2, 500_000), 48e3), &[info, apply], "values of Data.IR in a file of"),
        (sections(5_000, 1, 768e3), &[info, apply], "worth of responses in a file of"),
        (responses((530_000, 2, 1), 48e3), &[apply], "worth of responses in a file of"),
    ] {
        sofa.write(sandbox.path("big/one.sofa")).unwrap();
        for command in commands {
            let caps =
                "ulimit -v 300000; ulimit -t 5; export RAYON_NUM_THREADS=1 MALLOC_ARENA_MAX=1";
            let printed = crate::faults::run_after(&sandbox, caps, command);
            assert!(matches!(printed.code, Some(0..=100)), "{command}: {}", printed.stderr);
            let words = Vec::from_iter(
                printed.stdout.split_whitespace().chain(printed.stderr.split_whitespace()),
            );
            crate::support::assert_mentions(&words.join(" "), &["one.sofa", cause]);
        }
    }
    assert!(!sandbox.path("out").exists());
}
