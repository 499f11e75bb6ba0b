//! What an equaliser knows of a lab apart from its correction: whom it was fitted on, and how the
//! lab measures.

use std::fmt;

use earmark_cohort::{Flaw, Member, Signature, Subject};
use earmark_sofa::Grid;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::analysis_grid::{from_angles, to_angles};
use crate::coverage::{LEAST_ALIKE, is_alike, is_part};

/// Radii this close, as a share, are one rig's.
const RADIUS_TOLERANCE: f64 = 0.05;

/// One lab of an equaliser.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setup {
    /// The lab's name.
    pub name: String,
    /// How many people its correction was learnt from.
    pub people: usize,
    /// The standard error of its mean's correction, as an RMS over directions and frequencies, if
    /// that is known.
    pub uncertainty_db: Option<f64>,
    pub(crate) fitted: Vec<Fitted>,
    /// Its usual grid, and that grid's radius.
    pub(crate) angles: Vec<[f64; 2]>,
    pub(crate) radius_m: Option<f64>,
    pub(crate) rates_hz: Vec<f64>,
}

impl fmt::Display for Setup {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.name;
        match self.people {
            1 => write!(formatter, "{name}: learnt from 1 person")?,
            people => write!(formatter, "{name}: learnt from {people} people")?,
        }
        self.uncertainty_db
            .iter()
            .try_for_each(|db| write!(formatter, ", to within about {db:.1} dB"))
    }
}

impl Setup {
    pub(crate) fn new(
        name: &str,
        people: &[Member],
        fitted: Vec<Fitted>,
        uncertainty_db: Option<f64>,
    ) -> Self {
        let mut files = Vec::from_iter(people.iter().map(|one| &one.subject));
        files.sort_by_key(|file| file.grid.len());
        let usual = files.get(files.len() / 2);
        let mut rates_hz = Vec::from_iter(files.iter().map(|file| file.rate_hz));
        rates_hz.sort_by(f64::total_cmp);
        rates_hz.dedup();
        let (angles, radius_m) =
            usual.map(|file| (to_angles(&file.grid.directions()), file.radius_m)).unzip();
        Self {
            name: name.to_owned(),
            people: people.len(),
            uncertainty_db,
            fitted,
            angles: angles.unwrap_or_default(),
            radius_m,
            rates_hz,
        }
    }

    pub(crate) fn grid(&self) -> Grid {
        Grid::of(&from_angles(&self.angles))
    }

    pub(crate) fn is_much_denser_than(&self, grid: &Grid) -> bool {
        (grid.len() as f64) < LEAST_ALIKE * self.angles.len() as f64
    }

    /// Refuses a file that was not measured by this setup. The whole grid speaks for itself, at any
    /// rate. A part of it could be many a lab's, so that needs the lab's rate and radius too.
    pub(crate) fn check(&self, subject: &Subject, own: &Grid, labs: &Grid) -> Result<(), Flaw> {
        let has_radius = self.radius_m.is_some_and(|radius_m| {
            (subject.radius_m - radius_m).abs() <= RADIUS_TOLERANCE * radius_m
        });
        match is_alike(own, labs)
            || (has_radius && self.rates_hz.contains(&subject.rate_hz) && is_part(own, labs))
        {
            true => Ok(()),
            false => Err(Flaw::ForeignGrid { own: own.len(), labs: labs.len() }),
        }
    }
}

/// A file of someone whom a correction was fitted on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fitted {
    digest: [u8; 32],
    /// The dataset and person, if the registry knows them.
    origin: Option<(String, String)>,
}

impl Fitted {
    pub fn new(subject: &Subject, digest: [u8; 32]) -> Self {
        Self { digest, origin: subject.origin.clone().map(|from| (from.dataset, from.person)) }
    }

    /// On a grid, a file is known by its signature, whatever the anchors.
    pub fn of_id(subject: &Subject, signature: &Signature) -> Self {
        Self::new(subject, Sha256::digest(signature.id()).into())
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.digest == other.digest
    }

    pub fn is_same_person(&self, other: &Self) -> bool {
        self.is_same_file(other) || (self.origin.is_some() && self.origin == other.origin)
    }
}
