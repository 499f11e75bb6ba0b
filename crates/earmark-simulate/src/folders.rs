//! Filling folders with simulated labs' files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::error::within;
use crate::lab::Rig;
use crate::{Error, Person, SimulatedLab};

/// The paper's largest dataset has 1,253.
const MOST_PEOPLE: usize = 100_000;

/// Measures `people_each` different people in each lab, and returns the labs' folders.
///
/// All labs are checked before any is written. See [`SimulatedLab::write`].
pub fn write_labs(
    labs: &[SimulatedLab],
    people_each: usize,
    seed: u64,
    out_dir: &Path,
) -> Result<Vec<PathBuf>, Error> {
    let mut names = HashSet::new();
    if let Some(lab) = labs.iter().find(|lab| !names.insert(lab.name.to_lowercase())) {
        return Err(lab.refusal("another lab has this name too".to_owned()));
    }
    let plans = labs.iter().map(|lab| Plan::new(lab, people_each, out_dir));
    let plans: Vec<_> = plans.collect::<Result<_, _>>()?;
    plans.into_par_iter().map(|plan| plan.write(seed)).collect()
}

impl SimulatedLab {
    /// Writes `out_dir/NAME/NAME_0001.sofa` and so on, one file for each person, in parallel, and
    /// returns the folder. Files of these names are replaced.
    ///
    /// A person depends only on `seed`, the lab's name and the file's number. So labs never share
    /// people, and a lab has the same people with and without its artefacts.
    pub fn write(&self, people: usize, seed: u64, out_dir: &Path) -> Result<PathBuf, Error> {
        Plan::new(self, people, out_dir)?.write(seed)
    }
}

/// One lab's folder, checked but not yet written.
struct Plan<'a> {
    rig: Rig<'a>,
    people: usize,
    folder: PathBuf,
}

impl<'a> Plan<'a> {
    fn new(lab: &'a SimulatedLab, people: usize, out_dir: &Path) -> Result<Self, Error> {
        within("a number of people", people, 1..=MOST_PEOPLE).map_err(|why| lab.refusal(why))?;
        let plan = Self { rig: lab.rig()?, people, folder: out_dir.join(&lab.name) };
        let next = plan.path(people + 1);
        if next.exists() { Err(Error::Leftover(next)) } else { Ok(plan) }
    }

    fn path(&self, number: usize) -> PathBuf {
        self.folder.join(format!("{}_{number:04}.sofa", self.rig.lab.name))
    }

    fn write(self, seed: u64) -> Result<PathBuf, Error> {
        let name = &self.rig.lab.name;
        let lab_seed = name.bytes().fold(seed, |seed, byte| branch(seed, byte.into()));
        (1..=self.people).into_par_iter().try_for_each(|number| {
            let person_seed = branch(lab_seed, number as u64);
            self.rig
                .measure(&Person::draw(branch(person_seed, 0)), branch(person_seed, 1))
                .with_attribute("ListenerShortName", format!("{name} {number}"))
                .write(self.path(number))
        })?;
        Ok(self.folder)
    }
}

/// One of a seed's many independent seeds.
fn branch(seed: u64, which: u64) -> u64 {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(which);
    random.random()
}
