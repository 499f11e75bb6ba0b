//! The built-in datasets, from a mirror with their hosts' paths.

use earmark_datasets::download::{Outcome, Trust};
use earmark_datasets::{Dataset, Registry};

use crate::archives::zipped;
use crate::{Rig, content};

const REISSUE: &str = "/records/12092466/files/Database-Master_V2-2.zip";

fn mirror() -> Rig {
    let mut rig = Rig::new(0, &[]);
    rig.settings.mirror = Some(rig.server.url.parse().unwrap());
    rig
}

fn dataset(id: &str) -> &'static Dataset {
    Registry::builtin().dataset(id).unwrap()
}

fn fetch(rig: &Rig, id: &str) -> Outcome<'static> {
    rig.settings.run(&[dataset(id)], &|_| {}).remove(0)
}

fn reissue() -> Vec<u8> {
    zipped((3..=20).map(|id| (format!("H{id}/H{id}_96K_24bit_512tap_FIR_SOFA.sofa"), content(id))))
}

#[track_caller]
fn assert_stands_in(outcome: &Outcome, ending: &str) {
    assert!(outcome.is_complete(), "{:?} {:?}", outcome.changed, outcome.causes);
    assert_eq!(outcome.stand_ins, Vec::from_iter((3..=20).map(|id| format!("H{id}_{ending}"))));
    for (id, held) in (3..).zip(&outcome.held) {
        assert_eq!(held.trust, Trust::Unverified);
        let known = Registry::builtin().recognise(&held.name).unwrap();
        assert_eq!(format!("{} {}", known.dataset.id, known.person()), format!("sadie2 H{id}"));
    }
}

#[test]
fn sadie_iis_48_khz_files_stand_in_ahead_of_any_archive() {
    let rig = mirror();
    rig.server.put(REISSUE, reissue());
    for id in 3..=20 {
        let path = format!("/data/database/sadie/H{id}_48K_24bit_256tap_FIR_SOFA.sofa");
        rig.server.put(&path, content(id));
    }
    assert_stands_in(&fetch(&rig, "sadie2"), "48K_24bit_256tap_FIR_SOFA.sofa");
    assert!(rig.server.take_requests().iter().all(|asked| !asked.path.ends_with(".zip")));
}

#[test]
fn sadie_iis_reissue_stands_in_under_a_name_of_its_own() {
    let mut rig = mirror();
    rig.server.put(REISSUE, reissue());
    for offline in [false, true] {
        rig.settings.offline = offline;
        assert_stands_in(&fetch(&rig, "sadie2"), "96K_24bit_512tap_FIR_SOFA_V2-2.sofa");
    }
    assert_eq!(rig.settings.cache.present(dataset("sadie2")).len(), 18);
}

#[test]
fn ircams_files_are_asked_for_singly_before_its_archives() {
    for (id, first) in [("listen", 1002), ("crossmod", 1062)] {
        let rig = mirror();
        fetch(&rig, id);
        let asked = rig.server.take_requests();
        let single = format!("/data/database/{id}%20(dtf)/IRC_{first}_C_44100.sofa");
        let mut before_archive = asked.iter().take_while(|asked| !asked.path.ends_with(".zip"));
        assert!(before_archive.any(|asked| asked.path == single), "{id}");
    }
}
