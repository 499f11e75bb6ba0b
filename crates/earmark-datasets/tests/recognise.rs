//! The built-in registry, on names as hosts publish them and as people save them.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use earmark_datasets::{Recognised, Registry, Role};
use proptest::prelude::*;

fn known(name: &str) -> Recognised<'static> {
    Registry::builtin().recognise(name).unwrap_or_else(|| panic!("{name} is not recognised"))
}

fn who(name: &str) -> String {
    let file = known(name);
    format!("{} {}", file.dataset.id, file.person())
}

#[test]
fn the_papers_ten_come_first_in_its_order() {
    let (ten, others) = Registry::builtin().datasets().split_at(10);
    let people: Vec<_> = ten.iter().map(|dataset| dataset.paper.unwrap().people).collect();
    assert_eq!(people, [18, 46, 221, 50, 55, 120, 38, 87, 1253, 1005]);
    assert!(others.iter().all(|dataset| dataset.paper.is_none()));
}

#[test]
fn names_lead_to_their_dataset_and_person() {
    for (name, expected) in [
        ("H10_48K_24bit_256tap_FIR_SOFA.sofa", "sadie2 H10"),
        ("mrt21 (1).SOFA", "ita 21"),
        ("hrtf%20b_nh104.sofa", "ari 104"),
        ("hrtf_c_nh104 copy.sofa", "ari 104"),
        ("dtf b_nh4000.sofa", "ari 4000"),
        ("IRC_1059_C_44100.sofa", "listen 1059"),
        ("IRC_1062_C_44100.sofa", "crossmod 1062"),
        ("IRC_1101_C_HRIR_96000.sofa", "bili 1101"),
        ("P0500_Windowed_NoITD_44kHz.sofa", "sonicom P500"),
        ("pp88_HRIRs_measured.sofa", "hutubs 22"),
    ] {
        assert_eq!(who(name), expected, "{name}");
    }
}

#[test]
fn downloads_take_each_usable_person_once_in_natural_order() {
    // Parsed as a user's text, which checks every line of the digests.
    let registry: Registry = include_str!("../datasets.toml").parse().unwrap();
    let people = |id| registry.dataset(id).unwrap().people().into_iter().map(|file| file.name);
    assert_eq!(
        ["sadie2", "ita", "hutubs", "chedar"].map(|id| people(id).count()),
        [18, 46, 93, 1253]
    );
    let ari = [2, 4, 5, 8, 11].map(|id| format!("hrtf b_nh{id}.sofa"));
    assert_eq!(Vec::from_iter(people("ari").take(5)), ari);
    assert!(people("ari").all(|name| !name.contains("d_nh")));
}

#[test]
fn other_names_are_unknown() {
    let near_misses = ["MRT.sofa", "MRT149.sofa", "MRT01.mat", "._MRT01.sofa", "irc_10021.sofa"];
    let other_ids = ["S01_Raw_48kHz.sofa", "IRC_1118_I_SOS24_48000.sofa", "", "mine.sofa"];
    for name in near_misses.into_iter().chain(other_ids) {
        assert!(Registry::builtin().recognise(name).is_none(), "{name}");
    }
}

#[test]
fn dummy_heads_and_unusable_subjects_come_with_a_sentence() {
    assert_eq!(
        known("pp96_HRIRs_measured.sofa").role(),
        Role::DummyHead("Subject 96 of HUTUBS is a dummy head (FABIAN).".to_owned())
    );
    assert_eq!(
        known("hrtf b_nh10.sofa").role(),
        Role::Unusable("Subject 10 of ARI is unusable: it lacks a direction.".to_owned())
    );
    assert_eq!(
        known("dtf b_nh172.sofa").role(),
        Role::DummyHead("Subject 172 of ARI is a dummy head (Neumann KU 100).".to_owned())
    );
    assert!(matches!(known("KEMAR_LargeEars_Raw_48kHz.sofa").role(), Role::DummyHead(_)));
    assert_eq!(known("hrtf b_nh102.sofa").role(), Role::Person);
}

#[test]
fn terms_that_differ_by_source_are_both_stated() {
    for (id, terms) in [("listen", ["IRCAM", "CC BY-SA"]), ("sadie1", ["Apache", "non-commercial"])]
    {
        let licence = Registry::builtin().dataset(id).unwrap().licence.as_ref().unwrap();
        assert!(terms.iter().all(|term| licence.contains(term)), "{licence}");
    }
}

#[test]
fn ranks_prefer_the_papers_variant_and_then_the_published_name() {
    let names = ["HRIRs", "HRIRs copy", "HRIRs_lfc", "HRIRs_dfeq", "BIRs"];
    let ranks = names.map(|name| known(&format!("Subject4_{name}.sofa")).rank);
    assert!(ranks.is_sorted_by(|a, b| a < b), "{ranks:?}");
}

#[test]
fn only_the_wrong_rate_of_old_listen_files_is_corrected() {
    for (name, stated_hz, true_hz) in [
        ("irc_1002.sofa", 48_000.0, 44_100.0),
        ("IRC_1048_normalised.sofa", 48_000.0, 44_100.0),
        ("irc_1002.sofa", 96_000.0, 96_000.0),
        ("irc_1002_48kHz.sofa", 48_000.0, 48_000.0),
        ("IRC_1002_C_48000.sofa", 48_000.0, 48_000.0),
        ("IRC_1002_C_44100.sofa", 48_000.0, 48_000.0),
    ] {
        assert_eq!(known(name).true_rate_hz(stated_hz), true_hz, "{name}");
    }
}

#[test]
fn a_generic_name_needs_the_files_own_word() {
    let generic = known("subject_021.sofa");
    assert!(generic.confirmed_by("The cipic database"));
    assert!(!generic.confirmed_by("Our lab") && !generic.confirmed_by(""));
    assert!(known("pp2_HRIRs_measured.sofa").confirmed_by(""));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn padding_and_suffixes_never_change_the_subject(
        id in 1..100_000u32, width in 0..8usize, suffix in "([ _.(-][a-zé0-9 ()]{0,9})?",
    ) {
        prop_assert_eq!(who(&format!("hrtf b_nh{id:0width$}{suffix}.sofa")), format!("ari {id}"));
    }

    #[test]
    fn what_is_recognised_in_any_text_is_a_listed_subject(text in "[0-9]{0,25}\\PC{0,12}") {
        if let Some(file) = Registry::builtin().recognise(&format!("MRT{text}.sofa")) {
            prop_assert!((1..=48).contains(&file.subject.to_string().parse::<u32>().unwrap()));
        }
    }
}

#[test]
#[ignore = "needs the shared catalogue and data beside the repository"]
fn every_real_name_is_recognised() {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    let digests = fs::read_to_string(shared.join("catalogue/digests.tsv")).unwrap();
    let datasets = Registry::builtin().datasets().iter();
    let published: HashMap<_, _> = datasets.map(|set| (set.id.as_str(), set.published())).collect();
    let mut checked = 0;
    for line in digests.lines() {
        let fields: Vec<_> = line.split('\t').collect();
        if fields[1].ends_with(".sofa") {
            let file = known(fields[1]);
            assert_eq!(file.dataset.id, fields[0], "{line}");
            assert!(file.dataset.subjects.as_ref().unwrap().contains(&file.subject), "{line}");
            let listed = &published[fields[0]];
            let digests = &listed.iter().find(|listed| listed.name == fields[1]).unwrap().digests;
            assert!(digests.iter().eq(fields[2..].iter().filter(|field| !field.is_empty())));
            checked += 1;
        }
    }
    for lab in fs::read_dir(shared.join("data/labs")).unwrap().map(Result::unwrap) {
        for entry in fs::read_dir(lab.path()).unwrap().map(Result::unwrap) {
            let file = known(entry.file_name().to_str().unwrap());
            assert_eq!(lab.file_name(), file.dataset.id.as_str());
            assert_eq!(file.role(), Role::Person);
            checked += 1;
        }
    }
    assert!(checked > 3500, "only {checked} names");
}
