//! The common ground: the rate, length and directions that all labs can supply.

use earmark_cohort::{Search, TOLERANCE_DEG, listed};
use earmark_head::Regridding;
use earmark_sofa::{Direction, Grid, limits};

use crate::{Error, Lab, Subject};

/// Shorter responses have no spectrum to speak of, and no HRIR needs longer ones.
const TAPS: std::ops::RangeInclusive<usize> = 8..=8_192;
/// The densest real grid that we know has 41,527.
pub const MOST_GRID_DIRECTIONS: usize = 50_000;
/// No model of the whole sphere trains on fewer directions.
const FEW_DIRECTIONS: usize = 19;
/// Wider than this, directions would no longer be the same ones.
const WIDEST_TOLERANCE_DEG: f64 = 30.0;

/// Which directions to use.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Directions {
    /// Those that all files share in the horizontal plane.
    #[default]
    Horizontal,
    /// All that the files share, elevated ones too.
    Shared,
    /// Exactly these. A file that lacks one cannot be used.
    Listed(Vec<Direction>),
    /// Exactly these, interpolated from whatever each subject was measured on.
    Grid(Vec<Direction>),
}

/// What to fix of the common ground; the rest is computed from the labs.
#[derive(Clone, Debug, PartialEq)]
pub struct Wishes {
    /// The rate; by default the lowest.
    pub rate_hz: Option<f64>,
    /// The length at that rate; by default the shortest duration.
    pub taps: Option<usize>,
    /// The directions.
    pub directions: Directions,
    /// How far a measurement may lie from a direction that it stands for; by default 2°.
    pub tolerance_deg: f64,
}

impl Default for Wishes {
    fn default() -> Self {
        Self {
            rate_hz: None,
            taps: None,
            directions: Directions::Horizontal,
            tolerance_deg: TOLERANCE_DEG,
        }
    }
}

/// What every lab is reduced to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CommonGround {
    /// The common rate.
    pub rate_hz: f64,
    /// The common length.
    pub taps: usize,
    /// The directions as the left ear has them, by rising elevation and then azimuth.
    pub directions: Vec<Direction>,
    /// How far a measurement may lie from the direction that it stands for.
    pub tolerance_deg: f64,
    /// Sentences on which lab or file limits what.
    pub limits: Vec<String>,
    /// Whether the directions are a [grid](Directions::Grid), and not measured ones.
    pub is_interpolated: bool,
    /// The directions that most files of every lab hold. Files that lack some shrink the ground.
    pub(crate) usual_directions: Vec<Direction>,
    /// Whether the directions were looked for in the horizontal plane alone.
    pub(crate) is_horizontal: bool,
}

impl CommonGround {
    /// The ground of these labs, from their headers alone.
    pub fn of(labs: &[Lab], wishes: &Wishes) -> Result<Self, Error> {
        Lab::check_all(labs)?;
        let tolerance_deg = wishes.tolerance_deg;
        if !(0.0..=WIDEST_TOLERANCE_DEG).contains(&tolerance_deg) {
            let expected = format!("from 0 to {WIDEST_TOLERANCE_DEG}°");
            return Err(Error::setting("tolerance", tolerance_deg, expected));
        }
        let mut limits = Vec::new();
        let rate_hz = common_rate(labs, wishes.rate_hz, &mut limits)?;
        let taps = common_taps(labs, wishes.taps, rate_hz, &mut limits)?;
        let (directions, usual_directions) = match &wishes.directions {
            Directions::Listed(listed) => (in_order(listed)?, in_order(listed)?),
            Directions::Grid(grid) if grid.len() > MOST_GRID_DIRECTIONS => {
                return Err(Error::setting(
                    "grid's size",
                    grid.len(),
                    format!("at most {MOST_GRID_DIRECTIONS}"),
                ));
            }
            Directions::Grid(grid) => {
                // As an equaliser stores them, since round-off decides between equally near neighbours.
                let stored =
                    |at: Direction| Direction::from_degrees(at.azimuth_deg(), at.elevation_deg());
                (in_order(grid)?.into_iter().map(stored).collect(), Vec::new())
            }
            place => {
                let search =
                    Search { labs, is_horizontal: *place == Directions::Horizontal, tolerance_deg };
                search.directions(&mut limits)?
            }
        };
        let is_horizontal = wishes.directions == Directions::Horizontal;
        Ok(Self {
            rate_hz,
            taps,
            directions,
            tolerance_deg,
            limits,
            usual_directions,
            is_horizontal,
            is_interpolated: matches!(wishes.directions, Directions::Grid(_)),
        })
    }

    /// Refuses a ground that was edited to what [`Wishes`] would not allow.
    pub(crate) fn check(&self, labs: &[Lab]) -> Result<(), Error> {
        let Self { rate_hz, taps, .. } = *self;
        common_rate(labs, Some(rate_hz), &mut Vec::new())?;
        common_taps(labs, Some(taps), rate_hz, &mut Vec::new())?;
        in_order(&self.directions).map(drop)
    }

    /// Whether the labs share so few directions that most users would rather have a grid.
    pub fn is_sparse(&self) -> bool {
        !self.is_interpolated && self.directions.len() < FEW_DIRECTIONS
    }

    /// What takes heads to it, and keeps the weights of their grids.
    pub fn regridding(&self) -> Regridding {
        Regridding::new(&self.directions, self.rate_hz, self.taps)
    }

    /// The frequencies of the harmonised spectra, from 0 Hz up.
    pub fn frequencies_hz(&self) -> Vec<f64> {
        earmark_dsp::bin_frequencies_hz(self.taps, self.rate_hz)
    }
}

/// The least value over all files, and who has it: `None` if everyone has.
fn least(labs: &[Lab], value: impl Fn(&Subject) -> f64) -> (f64, Option<String>) {
    let values = || labs.iter().flat_map(|lab| &lab.subjects).map(|subject| value(subject));
    let lowest = values().fold(f64::INFINITY, f64::min);
    let is_lowest = |value: f64| value <= lowest * (1.0 + 1e-9);
    let holders = labs.iter().filter_map(|lab| lab.who(|subject| is_lowest(value(subject))));
    (lowest, (!values().all(is_lowest)).then(|| listed(&Vec::from_iter(holders))))
}

fn common_rate(labs: &[Lab], wish: Option<f64>, notes: &mut Vec<String>) -> Result<f64, Error> {
    let (lowest_hz, holders) = least(labs, |subject| subject.rate_hz);
    let Some(rate_hz) = wish else {
        notes.extend(
            holders.map(|who| format!("The lowest rate, {lowest_hz} Hz, is that of {who}.")),
        );
        return Ok(lowest_hz);
    };
    if (*limits::RATE_HZ.start()..=lowest_hz).contains(&rate_hz) {
        return Ok(rate_hz);
    }
    let (from_hz, who) = (limits::RATE_HZ.start(), holders.unwrap_or("the files".into()));
    let expected = format!("from {from_hz} Hz up to {lowest_hz} Hz, the rate of {who}");
    Err(Error::setting("rate", format!("{rate_hz} Hz"), expected))
}

fn common_taps(
    labs: &[Lab],
    wish: Option<usize>,
    rate_hz: f64,
    notes: &mut Vec<String>,
) -> Result<usize, Error> {
    let (shortest_s, holders) = least(labs, Subject::duration_s);
    let taps = wish.unwrap_or(((shortest_s * rate_hz + 1e-6) as usize).min(*TAPS.end()));
    let shortest = holders.filter(|_| wish.is_none());
    if !TAPS.contains(&taps) {
        let source = shortest.map(|who| format!(", as in {who}")).unwrap_or_default();
        let expected = format!("from {} to {}", TAPS.start(), TAPS.end());
        return Err(Error::setting("common length", format!("{taps} taps{source}"), expected));
    }
    let shortest_ms = 1e3 * shortest_s;
    notes
        .extend(shortest.map(|who| {
            format!("The shortest responses, {shortest_ms:.3} ms, are those of {who}.")
        }));
    Ok(taps)
}

fn in_order(listed: &[Direction]) -> Result<Vec<Direction>, Error> {
    let is_finite = |direction: &Direction| direction.vector().iter().all(|part| part.is_finite());
    if listed.is_empty() || !listed.iter().all(is_finite) {
        return Err(Error::setting(
            "list of directions",
            "empty or not numbers",
            "one or more angles",
        ));
    }
    let mut directions = Grid::of(listed).directions();
    directions.sort_by(|a, b| {
        (a.elevation_deg().total_cmp(&b.elevation_deg()))
            .then(a.azimuth_deg().total_cmp(&b.azimuth_deg()))
    });
    Ok(directions)
}
