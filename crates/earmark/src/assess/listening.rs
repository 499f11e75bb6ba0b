//! What model listeners hear: of equalising, and of each lab's fingerprint alone.

use earmark_cohort::{Cohort, Progress};
use earmark_equalise::Equaliser;
use earmark_features::Features;
use earmark_hearing::{Cues, Distance, Errors, Head, Listener};
use earmark_report::CaveatKind::{Altered, LeftOut, Sampled};
use earmark_report::{Disturbance, Harm, LabDisturbance, LabHearing, Localisation};
use earmark_sofa::even_directions;
use rayon::prelude::*;

use super::Noted;
use super::imposed::imposed;
use super::views::Viewpoint;
use crate::Error;
use crate::budget::{DISTURBED_LABS, LISTENER_DIRECTIONS as DIRECTIONS, LISTENERS};

/// Someone's cues before and after equalising.
struct Heard {
    ears: Head,
    own: Cues,
    equalised: Cues,
}

/// A listener, and the errors through own, processed and another person's ears.
struct Localised {
    listener: Listener,
    errors: [Errors; 3],
}

/// What each lab's listeners hear of equalising, and what each fingerprint alone does to them.
type Hearing = (Vec<LabHearing>, Option<Disturbance>);

/// Lets some of `people` listen through `heard_through`, and then with `equaliser`'s offsets imposed.
pub(super) fn assess(
    people: &Cohort,
    viewpoint: &Viewpoint,
    heard_through: &Equaliser,
    equaliser: &Equaliser,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Noted<Hearing>, Error> {
    let (mut hearing, mut disturbed, mut sparse) = (Vec::new(), Vec::new(), Vec::new());
    let setups = Vec::from_iter(people.labs().iter().map(|lab| lab.name.clone()));
    progress.begin("Listening", setups.len() + 1);
    for (lab, setup) in setups.iter().cloned().enumerate() {
        let own = people.select(|member| member.lab == lab);
        let heard = hear(&own, viewpoint.levels_of(&own), heard_through, &setup)?;
        if heard.is_empty() {
            continue;
        }
        let distances =
            heard.iter().map(|person| Distance::between(&person.own, &person.equalised));
        let distances: Vec<_> = distances.collect::<Result<_, _>>()?;
        // Only a grid that is too sparse or too narrow stops a listener here.
        let localised: Option<Vec<_>> =
            (0..heard.len()).into_par_iter().map(|index| localise(&heard, index, seed)).collect();
        hearing.push(LabHearing {
            setup: setup.clone(),
            listeners: heard.len(),
            spectral_db: mean(&distances, |distance| distance.spectral_db),
            directional_spectral_db: mean(&distances, |distance| distance.directional_spectral_db),
            itd_us: mean(&distances, |distance| distance.itd_us),
            ild_db: mean(&distances, |distance| distance.ild_db),
            localisation: localised
                .as_ref()
                .map(|all| harms(&Vec::from_iter(all.iter().map(|one| one.errors)))),
        });
        match localised.into_iter().flatten().zip(heard).next() {
            Some((first, heard)) if disturbed.len() < DISTURBED_LABS => {
                disturbed.push((setup, heard.ears, first))
            }
            Some(_) => {}
            None => sparse.push(setup),
        }
        progress.step();
        progress.check()?;
    }
    let mut caveats = vec![Sampled.says(format!(
        "Distances and localisation rest on up to {LISTENERS} people of each lab, at up to \
         {DIRECTIONS} directions, so one lab’s harm is rough."
    ))];
    let on_grid = "The listeners’ own ears are on the grid too, so the harm is that of equalising, and \
                   not of interpolating.";
    caveats.extend(equaliser.grid().map(|_| Altered.says(on_grid)));
    if !sparse.is_empty() {
        caveats.push(LeftOut.says(format!(
            "A model listener needs a grid that covers most of the sphere, and a second person to \
             compare with. So no listener is from {}, though their fingerprints are imposed on others.",
            sparse.join(", ")
        )));
    }
    let learns = equaliser.method().learns();
    if !learns || disturbed.is_empty() {
        let why = "This method learns no correction, so there is none to draw or to impose on a \
                   listener.";
        caveats.extend((!learns).then(|| LeftOut.says(why)));
        return Ok(((hearing, None), caveats));
    }

    let disturb = |setup: &String| {
        let (lab, mut errors) = (equaliser.for_lab(setup)?, Vec::new());
        for (_, ears, Localised { listener, errors: [own, _, other] }) in &disturbed {
            if let Some(ears) = imposed(ears, &lab) {
                errors.push([*own, listener.localise(&Cues::of(&ears)?, seed)?, *other]);
            }
        }
        Ok(LabDisturbance { setup: setup.clone(), localisation: harms(&errors) })
    };
    let labs = setups.par_iter().with_max_len(1).map(disturb).collect::<Result<_, Error>>()?;
    let listeners_from = disturbed.into_iter().map(|one| one.0).collect();
    caveats.push(Altered.says(
        "Where a lab has no measurement, its imposed fingerprint is that of its nearest one, which \
         is a guess for a sparse grid.",
    ));
    Ok(((hearing, Some(Disturbance { listeners_from, labs })), caveats))
}

/// On a grid, people's own ears are their `levels` there.
fn hear(
    people: &Cohort,
    levels: Option<Features>,
    equaliser: &Equaliser,
    lab: &str,
) -> Result<Vec<Heard>, Error> {
    let left = even_directions(DIRECTIONS).into_iter().filter(|at| at.lateral_deg() > 0.0);
    let (wanted, lab) = (Vec::from_iter(left), equaliser.for_lab(lab)?);
    let needed = [&wanted[..], &equaliser.anchors()].concat();
    let after = levels.as_ref().map(|own| equaliser.transform(own, &())).transpose()?;
    let heard = people.each_member("", &(), |member| {
        let on_grid = |all: &Features| lab.head_of(&all.harmonised(member).levels, &wanted);
        let (ears, equalised) = match levels.as_ref().zip(after.as_ref()) {
            Some((before, after)) => (on_grid(before)?, on_grid(after)?),
            None => {
                let head = member.head()?;
                (head.near(&wanted), lab.equalise_head(&head.near(&needed))?.near(&wanted))
            }
        };
        Ok(Cues::of(&ears)
            .and_then(|own| Ok(Heard { own, equalised: Cues::of(&equalised)?, ears })))
    })?;
    Ok(heard.into_iter().collect::<Result<_, _>>()?)
}

/// One person listens, with the next as the other person.
fn localise(people: &[Heard], index: usize, seed: u64) -> Option<Localised> {
    let (Heard { own, equalised, .. }, next) = (&people[index], (index + 1) % people.len());
    let listener = Listener::new(own).ok().filter(|_| next != index)?;
    let [own, equalised, other] =
        [own, equalised, &people[next].own].map(|ears| listener.localise(ears, seed).ok());
    Some(Localised { listener, errors: [own?, equalised?, other?] })
}

fn mean<T>(items: &[T], value: impl Fn(&T) -> f64) -> f64 {
    items.iter().map(value).sum::<f64>() / items.len() as f64
}

/// From each listener's errors through own, processed and other ears.
fn harms(listeners: &[[Errors; 3]]) -> Localisation {
    let harm = |error: fn(&Errors) -> f64| {
        let [own, processed, other] =
            [0, 1, 2].map(|ears| mean(listeners, |errors| error(&errors[ears])));
        Harm {
            own,
            processed,
            other,
            harm: (other > own).then(|| (processed - own) / (other - own)),
        }
    };
    Localisation {
        lateral_rms_deg: harm(|errors| errors.lateral_rms_deg),
        polar_rms_deg: harm(|errors| errors.polar_rms_deg),
        quadrant_errors_percent: harm(|errors| errors.quadrant_errors_percent),
    }
}
