//! One lab's people on one grid, and their means.

use std::sync::Arc;

use earmark_features::by_area;
use earmark_sofa::Direction;
use ndarray::{Array1, Array4, Axis};

use crate::anchors::{grid_of, nearest_for_each_ear};
use crate::corpus::Person;
use crate::frame::Frame;
use crate::target::{Field, Observed};
use crate::{Error, Method};

/// A lab's correction is learnt from at least this many people.
pub const LEAST_PEOPLE: usize = 10;

/// One measurement counts for at most this many thousandths of the sphere, or a sparse lab would
/// put bumps into the target at its few directions.
const MOST_AREA: f64 = 4.0;

/// At the sides.
const TYPICAL_ITD_US: f64 = 700.0;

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
    pub fn new(name: &'a str, people: Vec<&'a Person>) -> Result<Self, Error> {
        let users = |grid: &&Arc<[Direction]>| {
            people.iter().filter(|other| other.directions.len() == grid.len()).count()
        };
        let commonest = people
            .iter()
            .map(|person| &person.directions)
            .max_by_key(|grid| (users(grid), grid.len()));
        let Some(directions) = commonest.filter(|_| people.len() >= LEAST_PEOPLE).cloned() else {
            return Err(Error::TooFewPeople { lab: name.to_owned(), found: people.len() });
        };
        // A little for everyone, as a very dense grid has more points than areas are sampled at.
        let mut areas = vec![100.0 / directions.len() as f64; directions.len()];
        by_area(&grid_of(&directions)).into_iter().for_each(|(index, _)| areas[index] += 1.0);
        let capped_areas = areas.iter().map(|area| area.min(MOST_AREA)).collect();
        Ok(Self { name, people, directions, areas, capped_areas })
    }

    /// How much the lab counts in the target.
    pub fn weight(&self) -> f64 {
        self.capped_areas.iter().sum()
    }

    /// Everyone's channels less `base` at their own directions, as
    /// `[person, ear, direction, channel]` on the lab's grid with the right ear mirrored.
    pub fn on_grid(&self, base: Option<&Field>) -> Result<Array4<f32>, Error> {
        let channels = self.people[0].channels.dim().2;
        let mut all = Array4::zeros((self.people.len(), 2, self.directions.len(), channels));
        let mut slots = all.outer_iter_mut();
        for alike in self.people.chunk_by(|a, b| a.directions == b.directions) {
            let rows = nearest_for_each_ear(&grid_of(&alike[0].directions), &self.directions);
            let base = base.map(|field| field.for_each_ear(&alike[0].directions)).transpose()?;
            for (person, mut slot) in alike.iter().zip(&mut slots) {
                let own = base
                    .as_ref()
                    .map_or_else(|| person.channels.clone(), |base| &person.channels - base);
                for (ear, rows) in rows.iter().enumerate() {
                    slot.index_axis_mut(Axis(0), ear)
                        .assign(&own.index_axis(Axis(0), ear).select(Axis(0), rows));
                }
            }
        }
        // Someone with no ITD counts as the others' mean. A lab with none agrees with the base, or
        // else with a typical head.
        let mut leads = all.index_axis_mut(Axis(3), channels - 1);
        for (direction, mut ears) in self.directions.iter().zip(leads.axis_iter_mut(Axis(2))) {
            let known = ears.iter().filter(|lead| !lead.is_nan());
            let typical_us =
                if base.is_some() { 0.0 } else { TYPICAL_ITD_US * direction.vector()[1] };
            let mean_us = known.clone().sum::<f32>() / known.count() as f32;
            let mean_us = if mean_us.is_nan() { typical_us as f32 } else { mean_us };
            ears.mapv_inplace(|lead| if lead.is_nan() { mean_us } else { lead });
        }
        Ok(all)
    }

    /// The mean of what the method divides out of all directions. Only one method does that.
    pub fn common_db(&self, frame: &Frame) -> Array1<f64> {
        let mut mean = Array1::zeros(frame.lead());
        for person in self.people.iter().filter(|_| frame.method == Method::Population) {
            mean.scaled_add(1.0 / self.people.len() as f64, &ndarray::aview1(&person.common_db));
        }
        mean
    }

    pub fn observed_mean(&self, base: Option<&Field>) -> Result<Observed<'_>, Error> {
        let sums = self.on_grid(base)?.sum_axis(Axis(0)).sum_axis(Axis(0));
        let values = sums.mapv(f64::from) / (2 * self.people.len()) as f64;
        Ok(Observed { directions: &self.directions, weights: &self.capped_areas, values })
    }
}
