//! One lab's people on one grid, and their means.

use std::sync::Arc;

use earmark_head::by_area;
use earmark_sofa::{Direction, Grid};
use ndarray::{Array1, Array2, Array4, Axis};

use crate::analysis_grid::AnalysisGrid;
use crate::corpus::Person;
use crate::target::{Expansion, Observed};
use crate::{Error, Method, Setup};

/// With fewer people than this, a lab's correction has to lean on those of other labs.
pub const LEAST_PEOPLE: usize = 10;

/// One measurement counts for at most this many thousandths of the sphere, or a sparse lab would
/// put bumps into the target at its few directions.
const MOST_AREA: f64 = 4.0;

/// One lab's people, and the grid on which its correction is held.
pub(crate) struct Sample<'a> {
    pub name: &'a str,
    pub people: Vec<&'a Person>,
    /// As the left ear has them: the grid that most of the people have.
    pub directions: Arc<[Direction]>,
    /// Each direction's thousandths of the sphere.
    pub areas: Vec<f64>,
    pub capped_areas: Vec<f64>,
}

impl<'a> Sample<'a> {
    pub fn new(name: &'a str, people: Vec<&'a Person>, least: usize) -> Result<Self, Error> {
        let users = |grid: &&Arc<[Direction]>| {
            people.iter().filter(|other| other.directions.len() == grid.len()).count()
        };
        let commonest = people
            .iter()
            .map(|person| &person.directions)
            .max_by_key(|grid| (users(grid), grid.len()));
        let Some(directions) = commonest.filter(|_| people.len() >= least).cloned() else {
            return Err(Error::TooFewPeople { lab: name.to_owned(), found: people.len() });
        };
        // A little for everyone, as a very dense grid has more points than areas are sampled at.
        let mut areas = vec![100.0 / directions.len() as f64; directions.len()];
        by_area(&Grid::of(&directions)).into_iter().for_each(|(index, _)| areas[index] += 1.0);
        let capped_areas = areas.iter().map(|area| area.min(MOST_AREA)).collect();
        Ok(Self { name, people, directions, areas, capped_areas })
    }

    pub fn setup(&self, uncertainty_db: Option<f64>) -> Setup {
        let members = Vec::from_iter(self.people.iter().map(|person| person.member.clone()));
        let files = self.people.iter().flat_map(|person| person.files.clone());
        Setup::new(self.name, &members, files.collect(), uncertainty_db)
    }

    /// How much the lab counts in the target.
    pub fn weight(&self) -> f64 {
        self.capped_areas.iter().sum()
    }

    /// Everyone's levels less `base` at their own directions, as
    /// `[person, ear, direction, knot]` on the lab's grid with the right ear mirrored.
    pub fn on_grid(&self, base: Option<&Expansion>) -> Result<Array4<f32>, Error> {
        let knots = self.people[0].analysed.levels_db.dim().2;
        let mut all = Array4::zeros((self.people.len(), 2, self.directions.len(), knots));
        let mut slots = all.outer_iter_mut();
        for alike in self.people.chunk_by(|a, b| a.directions == b.directions) {
            let rows = Grid::of(&alike[0].directions).nearest_for_each_ear(&self.directions);
            let base = base.map(|mean| mean.for_each_ear(&alike[0].directions)).transpose()?;
            for (person, mut slot) in alike.iter().zip(&mut slots) {
                let own = base.as_ref().map_or_else(
                    || person.analysed.levels_db.clone(),
                    |base| &person.analysed.levels_db - base,
                );
                for (ear, rows) in rows.iter().enumerate() {
                    slot.index_axis_mut(Axis(0), ear)
                        .assign(&own.index_axis(Axis(0), ear).select(Axis(0), rows));
                }
            }
        }
        Ok(all)
    }

    /// The mean of what the method divides out of all directions. Only one method does that.
    pub fn ctf_db(&self, analysis: &AnalysisGrid) -> Array1<f64> {
        let mut mean = Array1::zeros(analysis.knots());
        for person in self.people.iter().filter(|_| analysis.method == Method::Population) {
            mean.scaled_add(1.0 / self.people.len() as f64, &ndarray::aview1(&person.ctf_db));
        }
        mean
    }

    pub fn observed_mean(&self, base: Option<&Expansion>) -> Result<Observed<'_>, Error> {
        let sums = self.on_grid(base)?.sum_axis(Axis(0)).sum_axis(Axis(0));
        let values = sums.mapv(f64::from) / (2 * self.people.len()) as f64;
        Ok(Observed { directions: &self.directions, weights: &self.capped_areas, values })
    }

    /// The mean time by which an ear leads the other, of the people who have an ITD.
    pub fn observed_lead_us(&self) -> Option<Observed<'_>> {
        let timed =
            Vec::from_iter(self.people.iter().filter(|one| !one.analysed.itds_s.is_empty()));
        let mut values = Array2::zeros((self.directions.len(), 1));
        for Person { directions, analysed, .. } in &timed {
            let [left, right] = Grid::of(directions).nearest_for_each_ear(&self.directions);
            for (mean, (left, right)) in values.iter_mut().zip(left.into_iter().zip(right)) {
                *mean +=
                    5e5 * (analysed.itds_s[left].0 - analysed.itds_s[right].0) / timed.len() as f64;
            }
        }
        let (directions, weights) = (&self.directions, &self.capped_areas);
        (!timed.is_empty()).then_some(Observed { directions, weights, values })
    }
}
