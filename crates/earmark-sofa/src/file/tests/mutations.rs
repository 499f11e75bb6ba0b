//! Damage anywhere in a file gives an error or data, never a panic. `PROPTEST_CASES` tries more.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use rust_hdf5::LibverBound;

use super::*;

/// The oldest structures have no checksums, so damage to them reaches furthest.
static WHOLE: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut files = Vec::new();
    for bound in [LibverBound::Earliest, LibverBound::V110] {
        for is_chunked in [false, true] {
            write_bare(file.path(), H5File::options().libver(bound), |file| {
                put_rate_and_source(file);
                put(file, "Data.Delay", &[1, 2], &[1.0, 2.0]);
                file.set_attr_string("Title", "of variable length").unwrap();
                file.set_attr_numeric("Age", &31.5).unwrap();
                let mut builder = file.new_dataset::<f64>().shape([4, 2, 6]);
                if is_chunked {
                    builder = builder.chunk(&[3, 1, 4]).shuffle_deflate(1);
                }
                let values = ramp((4, 2, 6));
                builder.create("Data.IR").unwrap().write_raw(values.as_slice().unwrap()).unwrap();
            });
            files.push(std::fs::read(file.path()).unwrap());
        }
    }
    files
});

#[test]
fn damage_at_which_the_library_panics_is_an_error() {
    let mut bytes = WHOLE[0].clone();
    let heap = bytes.windows(4).position(|signature| signature == b"GCOL").unwrap();
    // The heap's version, and its size.
    (bytes[heap + 4], bytes[heap + 12]) = (9, 45);
    let refusal = read_back(|path| std::fs::write(path, bytes).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("contradict each other"), "{refusal}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_read(
        file: Index,
        changes in prop::collection::vec((any::<Index>(), 0..4_usize, any::<u8>()), 1..4),
    ) {
        let mut bytes = file.get(&WHOLE).clone();
        // Most of a small file is padding; sizes and addresses begin where it is not.
        let used = Vec::from_iter((0..bytes.len() - 4).filter(|&at| bytes[at] != 0));
        for (place, offset, byte) in changes {
            bytes[place.get(&used) + offset] = byte;
        }
        let outcome = read_back(|path| std::fs::write(path, bytes).unwrap());
        if let Ok((header, Ok(Data::Responses(responses)))) = outcome {
            let Header { measurements, receivers, samples, .. } = header;
            prop_assert_eq!(responses.dim(), (measurements, receivers, samples));
        }
    }
}
