//! Does merging help? Each lab in turn is the user's own, and the score is on its other people, as
//! measured.

mod grounds;
mod models;

use std::collections::HashSet;

use earmark_cohort::{Cohort, Draw, Member, Progress};
use earmark_equalise::Equaliser;
use earmark_features::{Band, Ears, Features};
use earmark_report::{Gain, LabMerging, Merging, MergingScore, Task, Training};
use ndarray::{Array1, Axis};
use rayon::prelude::*;

use self::models::Model;
use crate::Error;
use crate::budget::{FEW_DIRECTIONS, JUDGED_PEOPLE, OWN_LABS};
use crate::draws::spaced;

/// A lab takes its turn if it has this many people left to be scored on.
const LEAST_TESTED: usize = 3;
/// Where the LAP challenge takes its log-spectral distance.
const LAP_BAND: Band = Band::new(20.0, 20_000.0);

/// How the ways of training on several labs are compared.
#[derive(Clone, Copy, Debug)]
pub struct Comparing {
    /// How many people of the user's own lab there are to train on.
    pub own_people: usize,
    /// The seed with which those are drawn.
    pub seed: u64,
}

impl Default for Comparing {
    fn default() -> Self {
        Self { own_people: 10, seed: 0 }
    }
}

/// One lab's turn at one task: for each way of training, each tested person's score.
struct Turn {
    task: Task,
    setup: String,
    scores: Vec<Array1<f64>>,
}

impl Comparing {
    /// Sets each task that the labs' grids allow. The result does not depend on the number of threads.
    pub fn run(&self, cohort: &Cohort, progress: &dyn Progress) -> Result<Merging, Error> {
        let enough = self.own_people.saturating_add(LEAST_TESTED);
        if (0..cohort.labs().len()).all(|lab| cohort.people_of(lab).len() < enough)
            || cohort.labs().len() < 2
        {
            return Ok(Merging::default());
        }
        let most = JUDGED_PEOPLE.max(self.own_people.saturating_mul(2));
        let people = cohort.at_most(most, Draw::Seeded(self.seed));
        let (plane, sphere) =
            (grounds::plane(&people, progress)?, grounds::sphere(&people, progress)?);
        let on_sphere = |all: &Features| {
            all.only_directions(&spaced(
                &Vec::from_iter(0..all.ground().directions.len()),
                FEW_DIRECTIONS,
            ))
        };
        let tasks = [
            (plane.or_else(|| sphere.as_ref().map(on_sphere)), &Task::ALL[..1]),
            (sphere, &Task::ALL[1..]),
        ];
        let mut merging = Merging::default();
        for (features, tasks) in tasks {
            let Some(features) = features else { continue };
            let found = self.on(&features, tasks, progress)?;
            merging.scores.extend(found.scores);
            merging.labs.extend(found.labs);
        }
        Ok(merging)
    }

    /// Sets some tasks on features as they are. Upsampling needs directions all over the sphere.
    pub fn on(
        &self,
        features: &Features,
        tasks: &[Task],
        progress: &dyn Progress,
    ) -> Result<Merging, Error> {
        let enough = self.own_people.saturating_add(LEAST_TESTED);
        let able =
            (0..features.labs().len()).filter(|&lab| features.people_of(lab).len() >= enough);
        let labs = spaced(&Vec::from_iter(able), OWN_LABS);
        let turns = progress.each("Merging", &labs, |&lab| self.turns(features, lab, tasks))?;
        let turns =
            Vec::from_iter(turns.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten());

        let mut merging = Merging::default();
        for &task in tasks {
            let turns = Vec::from_iter(turns.iter().filter(|turn| turn.task == task));
            for (way, training) in
                Training::ALL.into_iter().enumerate().filter(|_| !turns.is_empty())
            {
                let over = |(other, over)| {
                    gain(
                        over,
                        turns
                            .iter()
                            .map(|turn| (&turn.scores[way] - &turn.scores[other]) * task.gain(1.0)),
                    )
                };
                let gains = Training::ALL
                    .into_iter()
                    .enumerate()
                    .filter(|other| other.0 != way)
                    .map(over)
                    .collect();
                let by_lab = Array1::from_iter(
                    turns.iter().map(|turn| turn.scores[way].mean().unwrap_or_default()),
                );
                let (directions, own_people) =
                    (features.ground().directions.len(), self.own_people);
                merging.scores.push(MergingScore {
                    task,
                    training,
                    score: by_lab.mean().unwrap_or_default(),
                    gains,
                    directions,
                    own_people,
                });
                merging.labs.extend(turns.iter().zip(by_lab).map(|(turn, score)| LabMerging {
                    setup: turn.setup.clone(),
                    task,
                    training,
                    score,
                    tested_people: turn.scores[way].len(),
                }));
            }
        }
        Ok(merging)
    }

    fn turns(&self, all: &Features, lab: usize, tasks: &[Task]) -> Result<Vec<Turn>, Error> {
        let drawn = all.at_most(self.own_people.max(1), Draw::Seeded(self.seed));
        let own = HashSet::<_>::from_iter(drawn.members_of(lab).map(|one| one.person));
        let visitors = HashSet::<_>::from_iter(all.members_of(lab).map(|one| one.person));
        // Whoever was measured in this lab is never learnt from as another lab's.
        let is_other = |one: &Member| !visitors.contains(&one.person);
        let train =
            all.select(|one| is_other(one) || (one.lab == lab && own.contains(&one.person)));
        let test = all.select(|one| one.lab == lab && !own.contains(&one.person));
        if !train.members().iter().any(is_other) {
            return Ok(Vec::new());
        }
        let setup = &all.labs()[lab].name;
        let equaliser = Equaliser::params().fit(&train, &())?;
        let carried =
            equaliser.inverse_transform(&equaliser.transform(&train, &())?, Some(setup), &())?;

        let turn = |&task: &Task| {
            let band = if task == Task::Direction { Band::PAPER } else { LAP_BAND };
            let [train, carried, test] =
                [&train, &carried, &test].map(|some| some.magnitude_db(band));
            let model = Model { task, given: grounds::given(task, &all.ground().directions) };
            let scores = Training::ALL.par_iter().map(|&training| {
                let scores = model.scores(&prepared(training, &train, &carried, lab), lab, &test);
                let by_person = Vec::from_iter(test.people.iter().zip(scores));
                let mean = |ears: &[(_, f64)]| {
                    ears.iter().map(|ear| ear.1).sum::<f64>() / ears.len() as f64
                };
                by_person.chunk_by(|a, b| a.0 == b.0).map(mean).collect()
            });
            Turn { task, setup: setup.clone(), scores: scores.collect() }
        };
        Ok(tasks.iter().map(turn).collect())
    }
}

/// What a model for the lab `own` learns from.
fn prepared(training: Training, measured: &Ears, carried: &Ears, own: usize) -> Ears {
    let of = |is_meant: &dyn Fn(usize) -> bool| {
        measured.select(&Vec::from_iter(
            (0..measured.labs.len()).filter(|&ear| is_meant(measured.labs[ear])),
        ))
    };
    match training {
        Training::Own => of(&|lab| lab == own),
        Training::OthersAlone => of(&|lab| lab != own),
        Training::Merged => measured.clone(),
        Training::Equalised => carried.clone(),
        Training::LabMeans => {
            let mean_db =
                |wanted| of(&|lab| lab == wanted).values.mean_axis(Axis(0)).unwrap_or_default();
            let (own_db, mut moved, mut first) = (mean_db(own), measured.clone(), 0);
            for lab in measured.labs.chunk_by(|a, b| a == b) {
                let mut ears =
                    moved.values.slice_axis_mut(Axis(0), (first..first + lab.len()).into());
                ears += &(&own_db - &mean_db(lab[0]));
                first += lab.len();
            }
            moved
        }
    }
}

/// From each lab's paired differences between two ways of training, one for each person.
fn gain(over: Training, labs: impl ExactSizeIterator<Item = Array1<f64>>) -> Gain {
    let (count, mut mean, mut variance, mut freedom) = (labs.len() as f64, 0.0, 0.0, 0.0);
    for differences in labs {
        let people = differences.len() as f64;
        mean += differences.sum() / people / count;
        variance += differences.var(1.0) / people / count.powi(2);
        freedom += people - 1.0;
    }
    // Student's quantile for 95 %, to within 4 % from two degrees of freedom up.
    let reach = (1.96 + 2.37 / freedom + 4.6 / freedom.powi(2)) * variance.sqrt();
    Gain { over, mean, interval: [mean - reach, mean + reach], is_clear: mean > reach }
}
