//! What the judges see of some people's heads, as they are or as an equaliser makes them.

use std::collections::HashSet;

use earmark_cohort::{Cohort, Flaw, lacking};
use earmark_equalise::Equaliser;
use earmark_features::{Band, CommonGround, Directions, Ears, Features, Keep, Wishes};
use earmark_report::CaveatKind::{Altered, LeftOut, Sampled};
use earmark_report::View;
use earmark_sofa::Direction;

use super::Noted;
use crate::Error;
use crate::budget::{JUDGED_DIRECTIONS, SPHERE_DIRECTIONS};
use crate::draws::spaced;

/// Where labs share no direction, each gives its nearest measurement within this angle.
const REACH_DEG: f64 = 30.0;

/// Where and how finely heads are looked at.
pub(super) struct Viewpoint<'a> {
    /// Everyone on the equaliser's grid, if it has one.
    sphere: Option<&'a Features>,
    equaliser: &'a Equaliser,
    /// The horizontal plane; or, where the labs share none of it, any directions.
    plane: CommonGround,
    off_plane: Option<CommonGround>,
    /// The directions of both, and the equaliser's anchors.
    needed: Vec<Direction>,
}

/// Some people's ears, in the order in which the people were given.
pub(super) struct Views {
    /// Magnitudes in every bin: on the plane and off it, or all over a grid.
    pub spectra: Vec<(View, Ears)>,
    /// The waveforms, and on a grid the texture.
    others: Vec<(View, Ears)>,
    pub frequencies_hz: Vec<f64>,
}

/// The measurements nearest to some directions, at no more than the equaliser's length.
fn ground(
    cohort: &Cohort,
    equaliser: &Equaliser,
    directions: &[Direction],
) -> Result<CommonGround, Error> {
    let directions = Directions::Listed(directions.to_vec());
    let wishes = Wishes { directions, tolerance_deg: REACH_DEG, ..Wishes::default() };
    let mut ground = CommonGround::of(cohort.labs(), &wishes)?;
    ground.taps = ground.taps.min(equaliser.taps());
    Ok(ground)
}

impl<'a> Viewpoint<'a> {
    pub fn on_grid(features: &'a Features, equaliser: &'a Equaliser) -> Result<Noted<Self>, Error> {
        let (anchors, members) = (equaliser.anchors(), features.members());
        let mut needed = spaced(&anchors, JUDGED_DIRECTIONS);
        needed.retain(|&at| {
            members.iter().all(|one| lacking(&one.subject.grid, &[at], REACH_DEG).is_empty())
        });
        let caveat = Sampled.says(format!(
            "Every lab covers {} of the grid’s {} directions. Classifiers see the texture of all of \
             those, the spectra of {} and the waveforms of {}.",
            anchors.len(),
            features.ground().directions.len(),
            anchors.len().min(SPHERE_DIRECTIONS),
            needed.len()
        ));
        let (plane, sphere) = (ground(features, equaliser, &needed)?, Some(features));
        Ok((Self { sphere, equaliser, plane, off_plane: None, needed }, vec![caveat]))
    }

    pub fn new(cohort: &Cohort, equaliser: &'a Equaliser) -> Result<Noted<Self>, Error> {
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
        let ground = |directions: &[Direction]| ground(cohort, equaliser, directions);
        let (plane, off_plane) =
            (ground(&level)?, (!elevated.is_empty()).then(|| ground(&elevated)).transpose()?);
        let needed = [level, elevated, equaliser.anchors()].concat();
        Ok((Self { sphere: None, equaliser, plane, off_plane, needed }, caveats))
    }

    /// Some people on the grid, if there is one.
    pub fn levels_of(&self, people: &Cohort) -> Option<Features> {
        let wanted = HashSet::<_>::from_iter(people.members().iter().map(|one| one.index));
        Some(self.sphere?.select(|one| wanted.contains(&one.index)))
    }

    /// Some people on the plane, with as much of their heads held as every look needs.
    pub fn hold(&self, people: &Cohort) -> Result<Features, Error> {
        let held = people.map_heads(|_, head| Ok(head.near(&self.needed)))?;
        Ok(self.plane.features_of(&held, Keep::default(), &())?)
    }

    /// Their heads as they are.
    pub fn before(&self, plane: &Features) -> Result<Views, Error> {
        self.views(plane, self.levels_of(plane))
    }

    /// Their heads as an equaliser makes them.
    pub fn after(&self, people: &Cohort, equaliser: &Equaliser) -> Result<Views, Error> {
        let labs = equaliser.for_labs_of(people)?;
        let levels =
            self.levels_of(people).map(|own| equaliser.transform(&own, &())).transpose()?;
        let equalised = people.map_heads(|member, head| {
            let lab = labs[member.lab].as_ref().ok_or(Flaw::NotEqualised)?;
            match &levels {
                Some(levels) => lab.head_of(&levels.harmonised(member).levels, &self.needed),
                None => lab.equalise_head(head),
            }
        })?;
        self.views(&self.plane.features_of(&equalised, Keep::default(), &())?, levels)
    }

    fn views(&self, plane: &Features, levels: Option<Features>) -> Result<Views, Error> {
        let mut others = vec![(View::Waveform, plane.waveforms(&())?)];
        if let Some(levels) = levels {
            others.push((View::Texture, self.equaliser.roughness(&levels)?));
            let some =
                levels.at_directions(spaced(&self.equaliser.anchors(), SPHERE_DIRECTIONS), &())?;
            let spectra = vec![(View::Sphere, some.magnitude_db(Band::ALL))];
            return Ok(Views { spectra, others, frequencies_hz: some.ground().frequencies_hz() });
        }
        let mut spectra = vec![(View::Spectrum, plane.magnitude_db(Band::ALL))];
        if let Some(ground) = &self.off_plane {
            let elevated = ground.features_of(plane, Keep::default(), &())?;
            spectra.push((View::OffPlane, elevated.magnitude_db(Band::ALL)));
        }
        Ok(Views { spectra, others, frequencies_hz: self.plane.frequencies_hz() })
    }
}

impl Views {
    /// `None` if there is no such view of these labs.
    pub fn get(&self, view: View) -> Option<Ears> {
        let find = |all: &'_ [(View, Ears)], view| {
            all.iter().find(|own| own.0 == view).map(|own| own.1.clone())
        };
        let in_band = |ears: Ears| {
            ears.part(
                &Vec::from_iter(0..ears.values.dim().1),
                Band::PAPER.bins(&self.frequencies_hz),
            )
        };
        match view {
            View::FullBand => find(&self.spectra, View::Spectrum),
            _ => find(&self.spectra, view).map(in_band).or_else(|| find(&self.others, view)),
        }
    }

    /// Only the people who are `chosen`.
    pub fn among(&self, chosen: impl Fn(usize) -> bool) -> Self {
        let [spectra, others] = [&self.spectra, &self.others].map(|all| {
            let among = |(view, ears): &(View, Ears)| {
                let rows = (0..ears.people.len()).filter(|&ear| chosen(ears.people[ear]));
                (*view, ears.select(&Vec::from_iter(rows)))
            };
            all.iter().map(among).collect()
        });
        Self { spectra, others, frequencies_hz: self.frequencies_hz.clone() }
    }
}
