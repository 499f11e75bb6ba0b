//! A simulated lab, and its measuring of one person.

use earmark_head::{Head, Measurements};
use earmark_sofa::{Direction, Position, Sofa, Variable, limits};
use ndarray::{Array2, Array3, ArrayView1, s};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::error::within;
use crate::filter::MODEL_RATE_HZ;
use crate::sampler::{LOWEST_OTHER_RATE_HZ, Sampler};
use crate::{Artefacts, Error, Person, Side};

/// How the `DatabaseName` attribute of every simulated file starts.
pub const SIMULATED_MARK: &str = "earmark simulated";

const HIGHEST_RATE_HZ: f64 = 192_000.0;
const MOST_TAPS: usize = 32_768;

/// A measurement setup. Start from [`Self::ideal`] or [`Self::paper_ten`] and change any field.
#[derive(Clone, Debug, PartialEq)]
pub struct SimulatedLab {
    /// Its name, and that of its folder: letters, digits, spaces, `-` and `_`.
    pub name: String,
    /// Its sample rate: 44.1 kHz, or from 48 to 192 kHz.
    pub rate_hz: f64,
    /// The length of its responses. Under 5.33 ms, the cut is an artefact in itself.
    pub taps: usize,
    /// The distance that its files state. The responses are those of a distant source.
    pub radius_m: f64,
    /// The directions that it measures; see [`rings`].
    pub directions: Vec<Direction>,
    /// Whether its files give positions as x, y and z rather than as angles.
    pub cartesian: bool,
    /// Its flaws.
    pub artefacts: Artefacts,
}

/// A grid of rings, each given as its elevation in degrees and its number of directions. These are
/// evenly spaced, starting at the front.
pub fn rings(elevations_and_counts: &[(f64, usize)]) -> Vec<Direction> {
    let ring = |&(elevation_deg, count): &(f64, usize)| {
        let step_deg = 360.0 / count as f64;
        (0..count).map(move |step| Direction::from_degrees(step as f64 * step_deg, elevation_deg))
    };
    elevations_and_counts.iter().flat_map(ring).collect()
}

impl SimulatedLab {
    /// A lab without artefacts: 256 taps at 44.1 kHz, in the 42 directions that the ten all have.
    pub fn ideal(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            rate_hz: MODEL_RATE_HZ,
            taps: 256,
            radius_m: 1.5,
            directions: rings(&[(-30.0, 12), (0.0, 12), (30.0, 12), (60.0, 6)]),
            cartesian: false,
            artefacts: Artefacts::default(),
        }
    }

    /// The same rate, length, radius and grid, with no flaws.
    pub fn without_artefacts(self) -> Self {
        Self { artefacts: Artefacts::default(), ..self }
    }

    /// The person's responses as this lab would publish them. `seed` draws the noise.
    pub fn measure(&self, person: &Person, seed: u64) -> Result<Sofa, Error> {
        Ok(self.rig()?.measure(person, seed))
    }

    /// The same in memory.
    pub fn head(&self, person: &Person, seed: u64) -> Result<Head, Error> {
        let mut head =
            Measurements::new(self.rig()?.responses(person, seed), &self.directions, self.rate_hz);
        head.sources.iter_mut().for_each(|source| source.radius_m = self.radius_m);
        head.check().map_err(|error| self.refusal(error.to_string()))
    }

    pub(crate) fn rig(&self) -> Result<Rig<'_>, Error> {
        self.check().map_err(|problem| self.refusal(problem))?;
        Ok(Rig { lab: self, sampler: Sampler::new(self.rate_hz, self.taps) })
    }

    pub(crate) fn refusal(&self, problem: String) -> Error {
        Error::Setting { lab: self.name.clone(), problem }
    }

    fn check(&self) -> Result<(), String> {
        let is_plain = |c: char| c.is_alphanumeric() || " -_".contains(c);
        if self.name.trim().is_empty() || !self.name.chars().all(is_plain) {
            return Err("expected a name of letters, digits, spaces, `-` and `_`".to_owned());
        }
        if self.rate_hz != MODEL_RATE_HZ {
            within("rate_hz of 44100, or", self.rate_hz, LOWEST_OTHER_RATE_HZ..=HIGHEST_RATE_HZ)?;
        }
        within("taps", self.taps, 1..=MOST_TAPS)?;
        within("radius_m", self.radius_m, 0.2..=100.0)?;
        let most_directions = limits::MEASUREMENTS.min(limits::VALUES / (2 * self.taps));
        within("a number of directions", self.directions.len(), 1..=most_directions)?;
        if self.directions.iter().any(|direction| Direction::of(direction.vector()).is_none()) {
            return Err("expected directions with finite angles, found NaN".to_owned());
        }
        self.artefacts.check(self.taps as f64 / self.rate_hz)
    }
}

/// A lab whose settings are checked, ready to measure any number of people.
pub(crate) struct Rig<'a> {
    pub(crate) lab: &'a SimulatedLab,
    sampler: Sampler,
}

impl Rig<'_> {
    pub(crate) fn measure(&self, person: &Person, seed: u64) -> Sofa {
        let SimulatedLab { ref name, ref directions, rate_hz, radius_m, cartesian, .. } = *self.lab;
        let sources: Vec<_> =
            directions.iter().map(|&direction| Position { direction, radius_m }).collect();
        let sofa = Sofa::from_responses(self.responses(person, seed), rate_hz, &sources)
            .with_attribute("DatabaseName", format!("{SIMULATED_MARK}: {name}"))
            .with_attribute("Title", format!("A simulated person in the simulated lab {name}"))
            .with_attribute("Origin", "Simulated; nobody was measured")
            // Fixed, so that the seed alone decides a file's bytes.
            .with_attribute("DateCreated", "1970-01-01 00:00:00")
            .with_attribute("DateModified", "1970-01-01 00:00:00")
            .with_attribute("License", env!("CARGO_PKG_LICENSE"))
            .with_attribute("ApplicationName", env!("CARGO_PKG_NAME"))
            .with_attribute("ApplicationVersion", env!("CARGO_PKG_VERSION"));
        if !cartesian {
            return sofa;
        }
        let places = Array2::from_shape_fn((directions.len(), 3), |(row, axis)| {
            radius_m * directions[row].vector()[axis]
        });
        sofa.with_variable("SourcePosition", Variable::cartesian("MC", places))
    }

    fn responses(&self, person: &Person, seed: u64) -> Array3<f64> {
        let SimulatedLab { ref directions, ref artefacts, rate_hz, taps, .. } = *self.lab;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut responses = Array3::zeros((directions.len(), 2, taps));
        for (row, &source) in directions.iter().enumerate() {
            for (ear, side) in [Side::Left, Side::Right].into_iter().enumerate() {
                let mut sound = vec![0.0; self.sampler.model_samples()];
                person.respond(side, source, &mut sound);
                artefacts.colour(source, &mut sound);
                let mut recording = vec![0.0; taps];
                self.sampler.record(&sound, &mut recording);
                artefacts.finish(rate_hz, &mut recording, &mut random);
                responses.slice_mut(s![row, ear, ..]).assign(&ArrayView1::from(&recording));
            }
        }
        // Single precision is finer than any converter, and compresses to half the size.
        responses.mapv_into(|tap| f64::from(tap as f32))
    }
}
