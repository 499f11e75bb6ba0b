//! The writer is strict and atomic, and what it writes comes back.

use ndarray::Array2;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::{Attributes, Variable};

#[test]
fn a_refused_file_leaves_the_old_one_and_nothing_else() {
    let without = |name: &str| {
        let mut sofa = plain();
        sofa.variables.remove(name);
        sofa.attributes.remove(name);
        sofa
    };
    let delay =
        |axes| plain().with_variable("Data.Delay", Variable::new(axes, Array2::ones((3, 2))));
    let refused = [
        (without("License"), "License is required"),
        (without("SOFAConventions"), "SOFAConventions is required"),
        (without("Data.SamplingRate"), "Data.SamplingRate is required"),
        (plain().with_attribute("DataType", "FIRE"), "not FIR, TF or SOS"),
        (plain().with_attribute("a/b", ""), "\"a/b\""),
        (plain().with_attribute("Comment", "a\0b"), "Comment holds a NUL"),
        (delay("MR"), "M is 4 in Data.IR, but 3 elsewhere"),
        (delay("MRN"), "Data.Delay has the shape [3, 2] for MRN"),
        (Sofa::from_responses(ramp((0, 2, 6)), 48_000.0, &[]), "has the shape [0, 2, 6]"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("subject.sofa");
    std::fs::write(&path, "old").unwrap();
    for (sofa, expected) in refused {
        let message = sofa.write(&path).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
    }
    // This one fails only at the last step, when the draft is whole.
    std::fs::create_dir(folder.path().join("taken")).unwrap();
    assert!(plain().write(folder.path().join("taken")).is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn a_copy_keeps_every_description_and_its_own_form() {
    let original = [
        ("License", "CC0"),
        ("DataType", "TF"),
        ("Größe in cm", "180"),
        ("in/out", "in"),
        ("in_out", "out"),
        ("SourcePosition", "on an arc"),
        ("GLOBAL_Title", "a title"),
    ];
    let original = Attributes::from(original.map(|(name, text)| (name.into(), text.into())));
    let (header, _) = round_trip(&plain().described_as(&original));
    let names = ["License", "DataType", "Größe in cm", "in_out", "Originalin_out"];
    assert_eq!(names.map(|name| header.attribute(name)), ["CC0", "FIR", "180", "out", "in"]);
    assert_eq!(header.attribute("OriginalSourcePosition"), "on an arc");
    assert_eq!(header.attribute("OriginalGLOBAL_Title"), "a title");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 24, ..Default::default() })]

    #[test]
    fn what_is_written_is_read_back(
        (rows, receivers, sections) in (1..80_usize, 1..4_usize, 1..20_usize),
        pool in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL, 1..99),
        descriptions in prop::collection::btree_map("Note[a-zé ]{0,9}x", "[^\0]{0,40}", 0..50),
        history in "[a-zü\n ]{0,9000}",
    ) {
        let mut pool = pool.iter().copied().cycle();
        let shape = (rows, receivers, 6 * sections);
        let values = Array3::from_shape_simple_fn(shape, || pool.next().unwrap());
        for (sofa, expected) in each_convention(&values) {
            let sofa = sofa.described_as(&descriptions).with_attribute("History", &history);
            let (header, data) = round_trip(&sofa);
            prop_assert_eq!((data, header.findings), (expected, vec![]));
            prop_assert_eq!(header.attributes, sofa.attributes);
            for (found, written) in header.sources.iter().zip(ring(rows)) {
                prop_assert!(found.unwrap().direction.angle_deg(written.direction) < 1e-8);
            }
        }
    }
}

#[test]
fn a_file_that_was_read_is_written_again_with_its_delays_and_licence() {
    let delays = ndarray::Array2::from_shape_fn((4, 2), |(row, ear)| (10 * row + ear) as f64);
    for (sofa, data) in each_convention(&ramp((4, 2, 6))) {
        let mut sofa = sofa.with_attribute("License", "CC0");
        if let Some(stated) = sofa.variables.get_mut("Data.Delay") {
            *stated = crate::Variable::new("MR", delays.clone());
        }
        let file = tempfile::NamedTempFile::new().unwrap();
        sofa.write(file.path()).unwrap();
        let copy = SofaFile::open(file.path()).unwrap().to_sofa().unwrap();
        assert_eq!(copy, sofa.with_attribute("DateModified", ""));
        assert_eq!(round_trip(&copy).1, data);
    }
}
