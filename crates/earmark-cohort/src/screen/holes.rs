//! Single measurements that failed. Their directions count as not measured.

use earmark_sofa::Direction;

use super::cues::{Cue, Cues};
use crate::{Finding, Flaw, Hole};
use earmark_head::{Head, Measurements, SOUND_ENERGIES};

/// A longer `Data.Delay` is no delay, but damage.
const LONGEST_DELAY_S: f64 = 10.0;
/// 20 dB under the louder directions. The body can take that much of the treble, but under 10 dB
/// of the bass, so both have to be gone.
const FAINT_SHARE: f64 = 0.01;

/// What is wrong with each row, if anything.
pub(super) fn find(head: &Measurements, cues: &Cues) -> Vec<Option<Hole>> {
    let damage = |cue: &Cue| {
        let is_delay =
            |ear| head.delay_samples[[cue.row, ear]].abs() < LONGEST_DELAY_S * head.rate_hz;
        if !(0..2).all(|ear| cue.energies[ear] < SOUND_ENERGIES.end && is_delay(ear)) {
            return Some(Hole::NotANumber);
        }
        cue.energies.iter().any(|&energy| energy < SOUND_ENERGIES.start).then_some(Hole::Silent)
    };
    let measures = [|cue: &Cue| cue.low_power, |cue: &Cue| cue.energies[0] + cue.energies[1]];
    let floors = measures.map(|measure| {
        let mut all = Vec::from_iter(cues.iter().filter(|cue| damage(cue).is_none()).map(measure));
        all.sort_by(f64::total_cmp);
        all.get(all.len() * 3 / 4).map_or(0.0, |loud| FAINT_SHARE * loud)
    });
    let is_faint = |cue| measures.iter().zip(floors).all(|(measure, floor)| measure(cue) < floor);
    cues.iter().map(|cue| damage(cue).or(is_faint(cue).then_some(Hole::Faint))).collect()
}

/// The head without its holes, each kind of which becomes a finding.
pub(super) fn remove(
    head: Measurements,
    holes: &[Option<Hole>],
    findings: &mut Vec<Finding>,
) -> Result<Head, Flaw> {
    let rows = |wanted| (0..holes.len()).filter(move |&row| holes[row] == wanted);
    let sound = Vec::from_iter(rows(None));
    for hole in [Hole::NotANumber, Hole::Silent, Hole::Faint, Hole::Misplaced] {
        let directions: Vec<Direction> = rows(Some(hole)).map(|row| head.direction(row)).collect();
        match (directions.is_empty(), sound.is_empty()) {
            (true, _) => {}
            (_, true) => return Err(Flaw::Holes(hole, directions)),
            _ => findings.push(Finding::NotMeasured(hole, directions)),
        }
    }
    Ok(if sound.len() == holes.len() { head } else { head.select(&sound) }.check()?)
}

/// Refuses damaged values where they are needed. Unlike a failed loudspeaker, they mean that
/// the file was not written as it should have been.
pub fn check_holes(
    findings: &[Finding],
    needed: &[Direction],
    tolerance_deg: f64,
) -> Result<(), Flaw> {
    let is_needed = |hole: &Direction| {
        let mut wanted = needed.iter().flat_map(|&at| [at, at.mirrored()]);
        wanted.any(|wanted| wanted.angle_deg(*hole) <= tolerance_deg + 1e-5)
    };
    findings.iter().try_for_each(|finding| match finding {
        Finding::NotMeasured(hole @ (Hole::NotANumber | Hole::Silent), directions) => {
            let needed = Vec::from_iter(directions.iter().copied().filter(is_needed));
            if needed.is_empty() { Ok(()) } else { Err(Flaw::Holes(*hole, needed)) }
        }
        _ => Ok(()),
    })
}
