//! Each kind of broken file and lab is mended with a note or refused with its cause, and no sound
//! one is refused.

use std::fs;
use std::path::PathBuf;

use earmark::features::Folder;
use earmark::simulate::{Person, SimulatedLab, rings};
use ndarray::Axis;

use crate::broken::Sound;
use crate::support::{Sandbox, array, assert_mentions, list, real_labs, shared};

/// Twelve people of one lab to break, a thirteenth, and two sound labs as `x` and `y`.
struct Bench {
    sandbox: Sandbox,
    people: Vec<Sound>,
}

impl Bench {
    fn new(sandbox: Sandbox, labs: [PathBuf; 3]) -> Self {
        let [own, x, y] = Folder::list_all(&labs).unwrap().try_into().unwrap();
        for (name, lab) in [("x", x), ("y", y)] {
            fs::create_dir(sandbox.path(name)).unwrap();
            for file in &lab.files[..12] {
                fs::copy(lab.path.join(file), sandbox.path(name).join(file)).unwrap();
            }
        }
        let people = own.files[..13].iter().map(|file| Sound::read(&own.path.join(file))).collect();
        Self { sandbox, people }
    }

    fn simulated() -> Self {
        let (sandbox, ten) = (Sandbox::new(), SimulatedLab::paper_ten());
        let labs = sandbox.labs(&[ten[7].clone(), ten[2].clone(), ten[3].clone()], 13);
        Self::new(sandbox, labs.try_into().unwrap())
    }

    fn real(labs: [&str; 3]) -> Self {
        Self::new(Sandbox::new(), labs.map(|lab| shared("data/labs").join(lab)))
    }

    /// Writes the thirteenth person with a fault, alone in a folder of its name.
    fn file(&self, fault: &str) {
        let path = self.sandbox.path(format!("{fault}/odd.sofa"));
        self.people[12].clone().with(fault).write(path).unwrap();
    }

    fn lab(&self, name: &str, fault: &str) {
        for (index, person) in self.people[..12].iter().enumerate() {
            let path = self.sandbox.path(format!("{name}/s{index}.sofa"));
            person.clone().with(fault).write(path).unwrap();
        }
    }

    fn info(&self, fault: &str) -> (bool, String) {
        let printed = self.sandbox.run(&format!("info --json {fault}/odd.sofa"));
        let info = &serde_json::from_str::<serde_json::Value>(&printed.stdout).unwrap()[0];
        (info["usable"] == true, info["findings"].to_string())
    }

    fn files_are_mended(&self) {
        let exported = |fault: &str| {
            self.file(fault);
            let notes = self.sandbox.run(&format!("features {fault} --out f.npz")).stderr;
            let archive = self.sandbox.path("f.npz");
            (array::<f32>(&archive, "magnitude_db"), array::<f64>(&archive, "pair_itd_s"), notes)
        };
        let (clean_db, clean_s, _) = exported("clean");
        for (fault, note, most_us) in [
            ("wrapped", "wrap round", 10.0),
            ("late-spectra", "responses", 10.0),
            ("delay-in-seconds", "second", 150.0),
            ("delay-without-units", "only in seconds", 150.0),
            ("colatitude", "elevations", 1.0),
            ("listener-raised", "listener", 1.0),
            ("no-itd", "no ITD", f64::NAN),
        ] {
            let (levels_db, itd_s, notes) = exported(fault);
            assert_mentions(&notes, &[note]);
            assert!(self.info(fault).0, "{fault}");
            let off_db = (levels_db - &clean_db).abs().mean().unwrap();
            let off_us = 1e6 * (&itd_s - &clean_s).abs().mean().unwrap();
            assert!(off_db < 0.1, "{fault} is off by {off_db} dB");
            let is_right = if most_us.is_nan() {
                itd_s.iter().all(|itd| itd.is_nan())
            } else {
                off_us < most_us
            };
            assert!(is_right, "{fault} is off by {off_us} µs");
        }
    }

    fn files_are_refused(&self) {
        self.lab("own", "clean");
        self.sandbox.run("equalise fit own x --out model");
        let odd = self.sandbox.path("own/odd.sofa");
        for (fault, cause, shows_alone) in [
            ("delay-twice", "counted twice", true),
            ("delays-swapped", "louder ear hears", true),
            ("shuffled", "not in the order", true),
            ("partly-shuffled", "not in the order", true),
            ("one-ear-down", "right ear is 2", true),
            ("turned-90", "turned by", true),
            ("front-for-back", "front and back", false),
            ("wrong-rate", "sampling rate looks wrong", false),
            ("low-passed", "low-passed", false),
        ] {
            self.file(fault);
            let (is_usable, findings) = self.info(fault);
            assert!(
                !shows_alone || (!is_usable && findings.contains(cause)),
                "{fault}: {findings}"
            );
            fs::copy(self.sandbox.path(format!("{fault}/odd.sofa")), &odd).unwrap();
            for command in ["features own --out f.npz", "equalise apply model own --out out"] {
                assert_mentions(&self.sandbox.refuse(command), &["1 file", "odd.sofa", cause]);
            }
        }
        self.people[12].clone().with("plane-only").write(&odd).unwrap();
        assert_mentions(
            &self.sandbox.refuse("equalise fit own x --out model"),
            &["odd.sofa", "too sparse"],
        );
        self.sandbox.run("equalise apply model own --out out");
    }

    fn dead_directions_count_as_not_measured(&self) {
        self.file("dead-loudspeaker");
        assert_mentions(&self.info("dead-loudspeaker").1, &["nearly silent", "0 of the paper's"]);
        self.sandbox.run("features dead-loudspeaker --directions shared --out f.npz");
        let elevations_deg = list::<f64>(&self.sandbox.path("f.npz"), "elevation_deg");
        assert!(elevations_deg.iter().all(|degrees| degrees.abs() > 5.0));
    }

    fn labs_are_named(&self) {
        self.sandbox.run("equalise fit x y --out sound");
        for (fault, cause) in [
            ("upside-down", "upside down"),
            ("front-for-back", "front and back"),
            ("turned-30", "look turned by"),
            ("turned-180", "turned by 180°"),
            ("wrong-rate", "sampling rate looks wrong"),
            ("low-passed", "low-passed"),
        ] {
            self.lab(fault, fault);
            for others in ["x y", "x", "--add-to sound"] {
                let message =
                    self.sandbox.refuse(&format!("equalise fit {fault} {others} --out m"));
                assert!(message.contains(&format!("error: {fault} cannot")), "{others}: {message}");
                assert_mentions(&message, &[cause]);
                assert!(
                    !message.contains("x cannot") && !message.contains("y cannot"),
                    "{message}"
                );
            }
            let audit =
                format!("audit {fault} x y --paper --band 1k-2k --classifiers tree --out audit");
            self.sandbox.run(&audit);
            let labs = &self.sandbox.json("audit/results.json")["labs"];
            assert_mentions(&labs[0]["faults"].to_string(), &[cause]);
            assert!((1..3).all(|lab| labs[lab]["faults"][0].is_null()));
        }
        assert_mentions(&self.sandbox.refuse("features turned-180 --out f.npz"), &["180°"]);
    }

    fn a_tracked_lab_works(&self) {
        self.lab("tracked", "head-tracked");
        let message = self.sandbox.refuse("features tracked x --out f.npz");
        let (_, rest) = message.split_once("with --tolerance ").expect(&message);
        self.sandbox.run(&format!("features tracked x --out f.npz --tolerance {}", &rest[..1]));
        assert!(list::<f64>(&self.sandbox.path("f.npz"), "azimuth_deg").len() >= 11);
        self.sandbox.run("equalise fit tracked x --out tracking");
        self.people[12]
            .clone()
            .with("head-tracked")
            .write(self.sandbox.path("tracked/new.sofa"))
            .unwrap();
        self.sandbox.run("equalise apply tracking tracked --out tracked-out");
    }
}

#[test]
fn broken_files_are_mended_with_a_note() {
    let bench = Bench::simulated();
    bench.files_are_mended();
    bench.dead_directions_count_as_not_measured();
}

#[test]
fn broken_files_are_refused_with_their_cause() {
    Bench::simulated().files_are_refused();
}

#[test]
fn broken_labs_are_named_and_kept_out_of_the_target() {
    Bench::simulated().labs_are_named();
}

#[test]
fn scattered_angles_name_the_tolerance_that_works() {
    Bench::simulated().a_tracked_lab_works();
}

#[test]
#[ignore = "needs ../shared/data"]
fn real_files_and_labs_with_each_fault_fare_the_same() {
    for labs in [["hutubs", "listen", "sadie2"], ["ita", "riec", "sadie1"]] {
        let bench = Bench::real(labs);
        bench.files_are_mended();
        bench.dead_directions_count_as_not_measured();
        bench.files_are_refused();
        bench.labs_are_named();
        bench.a_tracked_lab_works();
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn nobody_in_the_real_labs_is_refused_or_loses_a_direction() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run_on("features --out f.npz", real_labs());
    assert_mentions(&printed.stdout, &["288 ears × 12 directions"]);
    assert!(!printed.stderr.contains("not measured") && !printed.stderr.contains("same person"));
    sandbox.run_on("equalise fit --out model", real_labs());
}

#[test]
fn sparse_grids_and_heads_unlike_a_persons_pass() {
    let sandbox = Sandbox::new();
    sandbox.ideal_labs(&["people"], 3);
    let on = |grid: &[(f64, usize)], seed| {
        let lab = SimulatedLab { directions: rings(grid), ..SimulatedLab::ideal("odd") };
        lab.measure(&Person::draw(seed), 0).unwrap()
    };
    // Near the head, the level rises steeply on the side of the ear.
    let mut near_field = on(&[(0.0, 24), (30.0, 12)], 3);
    let azimuths = near_field.variables["SourcePosition"].values.index_axis(Axis(1), 0).to_owned();
    for (at, tap) in near_field.variables.get_mut("Data.IR").unwrap().values.indexed_iter_mut() {
        *tap *= 4_f64.powf(azimuths[at[0]].to_radians().sin() * [1.0, -1.0][at[1]]);
    }
    // Behind the ear, a microphone has no pinna to tell front from back or up from down.
    let mut hearing_aid = on(&[(0.0, 12), (30.0, 12)], 4);
    for (at, tap) in hearing_aid.variables.get_mut("Data.IR").unwrap().values.indexed_iter_mut() {
        let [front, left, _] = rings(&[(0.0, 12), (30.0, 12)])[at[0]].vector();
        let nearness = left * [1.0, -1.0][at[1]];
        let is_onset = at[2] == (40.0 - 15.0 * nearness) as usize;
        *tap = f64::from(is_onset) * (2.0 + nearness - 0.3 * front);
    }
    for (name, sofa) in [
        ("two", on(&[(0.0, 2)], 1)),
        ("four", on(&[(0.0, 4)], 2)),
        ("near", near_field),
        ("aid", hearing_aid),
    ] {
        sofa.write(sandbox.path(format!("{name}/one.sofa"))).unwrap();
        let printed =
            sandbox.run(&format!("features {name} people --directions 0,180 --out f.npz"));
        assert!(!printed.stderr.contains("not measured"), "{name}: {}", printed.stderr);
    }
}

#[test]
fn a_registry_lets_a_pinna_without_a_head_pass() {
    let sandbox = Sandbox::new();
    let mut pinna = SimulatedLab::ideal("lab").measure(&Person::draw(1), 0).unwrap();
    let responses = &mut pinna.variables.get_mut("Data.IR").unwrap().values;
    *responses = responses.select(Axis(1), &[0, 0]);
    pinna.write(sandbox.path("lab/pinna_1.sofa")).unwrap();
    assert_mentions(&sandbox.refuse("features lab --out f.npz"), &["level-difference"]);
    let registry = r#"
        [[dataset]]
        id = "pinnae"
        name = "Pinnae"
        exempt_from = ["level-difference"]
        variants = [{ files = "pinna_{id}.sofa" }]
    "#;
    fs::write(sandbox.path("ours.toml"), registry).unwrap();
    sandbox.run("features lab --out f.npz --registry ours.toml");
}

#[test]
fn no_itd_is_analysed_or_written_where_none_was_measured() {
    let bench = Bench::simulated();
    bench.lab("own", "no-itd");
    let sandbox = &bench.sandbox;
    sandbox.run("audit own x --subjects 6 --band 1k-3k --classifiers tree --out audit");
    let results = sandbox.json("audit/results.json");
    assert!(results["timing"].as_array().unwrap().iter().all(|audit| audit["cue"] != "itd"));
    assert_mentions(&results["caveats"].to_string(), &["no ITD"]);
    sandbox.run("equalise fit own x --out model");
    sandbox.run("equalise apply model own x --out out");
    assert_mentions(&sandbox.run("info out/own/s1.sofa").stdout, &["it has no ITD"]);
    sandbox.run("features out/x --out f.npz");
    assert!(array::<f64>(&sandbox.path("f.npz"), "pair_itd_s")[[0, 9]] > 500e-6);
}
