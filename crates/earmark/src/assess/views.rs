//! What the judges see of some people's heads, as they are or as an equaliser makes them.

use earmark_cohort::Cohort;
use earmark_equalise::Equaliser;
use earmark_features::{Band, CommonGround, Directions, Ears, Features, Keep, Wishes};
use earmark_report::CaveatKind::{Altered, LeftOut, Sampled};
use earmark_report::View;
use earmark_sofa::Direction;

use super::Noted;
use crate::Error;
use crate::budget::JUDGED_DIRECTIONS;
use crate::draws::spaced;

/// Where labs share no direction, each gives its nearest measurement within this angle.
const REACH_DEG: f64 = 30.0;

/// Where and how finely heads are looked at.
pub(super) struct Viewpoint {
    /// The horizontal plane; or, where the labs share none of it, any directions.
    plane: CommonGround,
    off_plane: Option<CommonGround>,
    /// The directions of both, and the equaliser's anchors.
    needed: Vec<Direction>,
}

/// Some people's ears, in the order in which the people were given.
pub(super) struct Views {
    /// Magnitudes in every bin.
    pub plane: Ears,
    pub off_plane: Option<Ears>,
    waveform: Ears,
    pub frequencies_hz: Vec<f64>,
}

impl Viewpoint {
    pub fn new(cohort: &Cohort, equaliser: &Equaliser) -> Result<Noted<Self>, Error> {
        let wishes = Wishes { directions: Directions::Shared, ..Wishes::default() };
        let shared = CommonGround::of(cohort.labs(), &wishes).map(|ground| ground.directions);
        let (mut level, mut elevated): (Vec<_>, Vec<_>) = (shared.unwrap_or_default().into_iter())
            .partition(|direction| direction.elevation_deg().abs() <= wishes.tolerance_deg);
        let mut caveats = Vec::new();
        if level.is_empty() {
            (level, elevated) = (equaliser.anchors(), Vec::new());
            caveats.push(Altered.says(
                "The labs share no horizontal direction, so classifiers see each lab’s nearest \
                 measurements to directions at any elevation, and may tell the labs by their \
                 angles alone.",
            ));
        } else if elevated.is_empty() {
            let why = "The labs share no direction off the horizontal plane, so no classifier looks there.";
            caveats.push(LeftOut.says(why));
        }
        if level.len().max(elevated.len()) > JUDGED_DIRECTIONS {
            caveats.push(Sampled.says(format!(
                "Classifiers see at most {JUDGED_DIRECTIONS} directions on the horizontal plane and \
                 as many off it, of the {} and {} that the labs share.",
                level.len(),
                elevated.len()
            )));
        }
        let [level, elevated] = [level, elevated].map(|all| spaced(&all, JUDGED_DIRECTIONS));
        let ground = |directions: &[Direction]| -> Result<_, Error> {
            let directions = Directions::Listed(directions.to_vec());
            let wishes = Wishes { directions, tolerance_deg: REACH_DEG, ..Wishes::default() };
            let mut ground = CommonGround::of(cohort.labs(), &wishes)?;
            ground.taps = ground.taps.min(equaliser.taps());
            Ok(ground)
        };
        let (plane, off_plane) =
            (ground(&level)?, (!elevated.is_empty()).then(|| ground(&elevated)).transpose()?);
        Ok((
            Self { plane, off_plane, needed: [level, elevated, equaliser.anchors()].concat() },
            caveats,
        ))
    }

    /// Some people on the plane, with as much of their heads held as every look needs.
    pub fn hold(&self, people: &Cohort) -> Result<Features, Error> {
        let held = people.map_heads(|_, head| Ok(head.near(&self.needed)))?;
        Ok(self.plane.features_of(&held, Keep::default(), &())?)
    }

    /// Their heads as they are.
    pub fn before(&self, plane: &Features) -> Result<Views, Error> {
        let off_plane =
            self.off_plane.as_ref().map(|ground| ground.features_of(plane, Keep::default(), &()));
        Ok(Views {
            plane: plane.magnitude_db(Band::ALL),
            off_plane: off_plane.transpose()?.map(|features| features.magnitude_db(Band::ALL)),
            waveform: plane.timing(&())?.waveform,
            frequencies_hz: self.plane.frequencies_hz(),
        })
    }

    /// Their heads as an equaliser makes them.
    pub fn after(&self, people: &Cohort, equaliser: &Equaliser) -> Result<Views, Error> {
        let labs: Vec<_> = people
            .labs()
            .iter()
            .map(|lab| equaliser.for_lab(&lab.name))
            .collect::<Result<_, _>>()?;
        let equalised = people.map_heads(|member, head| labs[member.lab].equalise_head(head))?;
        self.before(&self.plane.features_of(&equalised, Keep::default(), &())?)
    }
}

impl Views {
    /// `None` if the labs share no such directions.
    pub fn get(&self, view: View) -> Option<Ears> {
        let in_band = |ears: &Ears| {
            ears.part(
                &Vec::from_iter(0..ears.values.dim().1),
                Band::PAPER.bins(&self.frequencies_hz),
            )
        };
        match view {
            View::Spectrum => Some(in_band(&self.plane)),
            View::FullBand => Some(self.plane.clone()),
            View::OffPlane => self.off_plane.as_ref().map(in_band),
            View::Waveform => Some(self.waveform.clone()),
        }
    }

    /// Only the people who are `chosen`.
    pub fn among(&self, chosen: impl Fn(usize) -> bool) -> Self {
        let ears = Vec::from_iter(
            (0..self.plane.people.len()).filter(|&ear| chosen(self.plane.people[ear])),
        );
        Self {
            plane: self.plane.select(&ears),
            off_plane: self.off_plane.as_ref().map(|all| all.select(&ears)),
            waveform: self.waveform.select(&ears),
            frequencies_hz: self.frequencies_hz.clone(),
        }
    }
}
