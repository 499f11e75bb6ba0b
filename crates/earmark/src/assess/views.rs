//! What the judges see of some people's files, as they are or as an equaliser writes them.

use std::path::Path;
use std::sync::Arc;

use earmark_equalise::{Equaliser, LabEqualiser};
use earmark_features::{
    Band, CommonGround, Directions, Ears, Features, Intake, Keep, Lab, Member, Subject, Wishes,
};
use earmark_report::View;
use earmark_sofa::Direction;
use rayon::prelude::*;

use super::blame;
use crate::Error;
use crate::draws::spaced;

/// The judges see at most this many directions on the horizontal plane, and as many off it.
const MOST_DIRECTIONS: usize = 16;

/// Where and how finely files are looked at.
pub(super) struct Viewpoint {
    labs: Vec<Lab>,
    /// The horizontal plane; or, where the labs share none of it, any directions.
    plane: CommonGround,
    off_plane: Option<CommonGround>,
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
    pub fn new(features: &Features, equaliser: &Equaliser, caveats: &mut Vec<String>) -> Self {
        let wishes = Wishes { directions: Directions::Shared, ..Wishes::default() };
        let shared = CommonGround::of(features.labs(), &wishes)
            .map(|ground| ground.directions)
            .unwrap_or_default();
        let (mut level, mut elevated): (Vec<_>, Vec<_>) = shared
            .into_iter()
            .partition(|direction| direction.elevation_deg().abs() <= wishes.tolerance_deg);
        if level.is_empty() {
            (level, elevated) = (features.ground().directions.clone(), Vec::new());
            caveats.push(
                "The labs share no horizontal direction, so classifiers see each lab’s nearest \
                 measurements to directions at any elevation, and may tell the labs by their \
                 angles alone."
                    .into(),
            );
        } else if elevated.is_empty() {
            caveats.push(
                "The labs share no direction off the horizontal plane, so no classifier looks \
                 there."
                    .into(),
            );
        }
        if level.len().max(elevated.len()) > MOST_DIRECTIONS {
            caveats.push(format!(
                "Classifiers see at most {MOST_DIRECTIONS} directions on the horizontal plane and \
                 as many off it, of the {} and {} that the labs share.",
                level.len(),
                elevated.len()
            ));
        }
        let ground = |directions: &[Direction]| {
            let mut ground = features.ground().clone();
            (ground.taps, ground.directions) =
                (ground.taps.min(equaliser.taps()), spaced(directions, MOST_DIRECTIONS));
            ground
        };
        Self {
            labs: features.labs().to_vec(),
            plane: ground(&level),
            off_plane: (!elevated.is_empty()).then(|| ground(&elevated)),
        }
    }

    /// The original files.
    pub fn before(&self, people: &[&Member]) -> Result<Views, Error> {
        self.look(people, people.iter().map(|member| member.subject.clone()).collect())
    }

    /// The files that an equaliser writes.
    pub fn after(&self, people: &[&Member], equaliser: &Equaliser) -> Result<Views, Error> {
        let folder = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
        let directions = Vec::from_iter(
            self.off_plane
                .iter()
                .chain([&self.plane])
                .flat_map(|ground| &ground.directions)
                .copied(),
        );
        let labs = self.labs.par_iter().map(|lab| equaliser.for_lab(&lab.name));
        let labs = labs.collect::<Result<Vec<_>, _>>()?;
        let write = |member: &&Member| {
            written(member, &labs[member.lab], &directions, folder.path()).map(Arc::new)
        };
        self.look(people, people.par_iter().with_max_len(1).map(write).collect::<Result<_, _>>()?)
    }

    fn look(&self, people: &[&Member], files: Vec<Arc<Subject>>) -> Result<Views, Error> {
        // With a lab to itself no file is left out as another's copy, so the ears keep their order.
        let alone = |(member, file): (&&Member, Arc<Subject>)| {
            let mut lab = self.labs[member.lab].clone();
            lab.subjects = vec![file];
            lab
        };
        let labs = Vec::from_iter(people.iter().zip(files).map(alone));
        let (own_labs, own_people): (Vec<_>, Vec<_>) =
            people.iter().flat_map(|member| [(member.lab, member.person); 2]).unzip();
        let labelled =
            |ears: Ears| Ears { labs: own_labs.clone(), people: own_people.clone(), ..ears };
        let harmonised = |ground: &CommonGround| ground.harmonise(&labs, Keep::default(), &());
        let (plane, off_plane) =
            (harmonised(&self.plane)?, self.off_plane.as_ref().map(harmonised).transpose()?);
        Ok(Views {
            plane: labelled(plane.magnitude_db(Band::ALL)),
            off_plane: off_plane.map(|features| labelled(features.magnitude_db(Band::ALL))),
            waveform: labelled(plane.timing(&())?.waveform),
            frequencies_hz: self.plane.frequencies_hz(),
        })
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

/// Equalises a member at some directions into a real file in `folder`, and opens that.
pub(super) fn written(
    member: &Member,
    lab: &LabEqualiser,
    directions: &[Direction],
    folder: &Path,
) -> Result<Subject, Error> {
    let sofa = lab.equalise_at(&member.subject, directions).map_err(blame(member))?;
    let path = folder.join(format!("{}-{}.sofa", member.lab, member.person));
    sofa.write(&path).map_err(earmark_equalise::Error::from)?;
    Subject::open(path, &Intake::default()).map_err(blame(member))
}
