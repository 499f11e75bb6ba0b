//! Screening a head by what a head can do. What can be mended is, and the rest is refused.

mod cues;
mod fault;
mod holes;
mod signature;
mod wrap;

use earmark_datasets::Rule;
use earmark_dsp::energy;

pub use holes::check_holes;
pub use signature::Signature;

use self::cues::{Cues, Trend};
use crate::{Fault, Finding, Flaw, Hole};
use earmark_head::{Head, Measurements};

/// A head gives 8 to 20 dB at the sides, and 6 dB below 6 kHz.
const LEAST_LEVEL_DIFFERENCE_DB: f64 = 2.0;
/// Real pairs of microphones differ by up to 4 dB.
const MOST_IMBALANCE_DB: f64 = 12.0;
/// At the sides a head gives 0.3 to 1.1 ms, and its minimum-phase responses under 0.2.
const ITD_S: std::ops::RangeInclusive<f64> = 0.000_24..=0.001_15;
/// Responses with this much hold the whole ITD, so a delay that adds this much counts it twice.
const WHOLE_ITD_S: f64 = 0.000_55;
const ADDED_ITD_S: f64 = 0.000_15;
/// Turned further than this, the stated sides are no longer the sides.
const MOST_TURN_DEG: f64 = 50.0;
/// So few misplaced measurements are slips. More mean that none can be trusted.
const MOST_MISPLACED_SHARE: f64 = 0.01;
/// An anechoic response has died away this long after its peak...
const ANECHOIC_S: f64 = 0.025;
/// ...to less than this share of its energy.
const MOST_LATE_ENERGY: f64 = 0.02;

/// What is known of a head beyond its responses.
pub(crate) struct Screening<'a> {
    /// Whether the responses come from spectra.
    pub is_periodic: bool,
    /// Whether left and right are the wrong way round; by default the levels tell.
    pub mirrored: Option<bool>,
    pub exempt_from: &'a [Rule],
}

/// A head after screening.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Screened {
    /// The head as mended, without the measurements that failed.
    pub head: Head,
    /// What was noticed and dealt with.
    pub findings: Vec<Finding>,
    /// What keeps it from being used.
    pub flaws: Vec<Flaw>,
    /// What it is compared with other heads by.
    pub signature: Signature,
}

impl Screening<'_> {
    /// Fails only if no measurement is left.
    pub fn run(&self, mut head: Measurements) -> Result<Screened, Flaw> {
        let mut findings = wrap::straighten(&mut head, self.is_periodic);
        let mut cues = Cues::of(&head);
        let mut holes = holes::find(&head, &cues);
        cues.keep(|row| holes[row].is_none());
        let unit = mend_delay_unit(&mut head, &cues);
        findings.extend(unit.map(Finding::DelayUnit));

        let trend = Trend::of(&head, &cues);
        let misplaced = trend.misplaced.len() * usize::from(self.applies(Rule::Smoothness));
        let is_shuffled =
            misplaced > 1 && misplaced as f64 > MOST_MISPLACED_SHARE * cues.len() as f64;
        if misplaced > 0 && !is_shuffled {
            trend.misplaced.iter().for_each(|&row| holes[row] = Some(Hole::Misplaced));
            cues.keep(|row| holes[row].is_none());
        }

        let ild_db = cues.at_the_sides(|cue| cue.ild_db);
        let itd_s = cues.at_the_sides(|cue| cue.itd_s + head.stated_itd_s(cue.row));
        let turn_deg = trend.turn_deg.filter(|_| self.applies(Rule::Axes));
        let late_share = late_energy(&head, &cues);
        // Each of these upsets the rules after it, so it alone is named.
        let flaw = (late_share > MOST_LATE_ENERGY).then_some(Flaw::Room(100.0 * late_share));
        let flaw = flaw
            .or(is_shuffled.then_some(Flaw::Shuffled { misplaced, of: cues.len() }))
            .or(turn_deg
                .filter(|turn_deg| turn_deg.abs() > MOST_TURN_DEG)
                .map(|turn_deg| Flaw::Fault(Fault::Turned(turn_deg))))
            .or_else(|| self.level_flaw(&cues, ild_db?))
            .or_else(|| self.time_flaw(&head, &cues, itd_s?, ild_db?));

        let far_is_louder = ild_db.is_some_and(|db| db <= -LEAST_LEVEL_DIFFERENCE_DB);
        let is_mirrored = self.mirrored.unwrap_or(far_is_louder && flaw.is_none());
        if is_mirrored {
            head.sources.iter_mut().for_each(|at| at.direction = at.direction.mirrored());
            findings.insert(0, Finding::Mirrored);
        }
        findings.extend(
            (ild_db.is_none() && self.mirrored.is_none()).then_some(Finding::SidesNotJudged),
        );
        let is_timed = |itd_s: f64| itd_s.abs() >= *ITD_S.start() || !self.applies(Rule::Itd);
        head.has_itd &= itd_s.is_none_or(is_timed);
        findings.extend((!head.has_itd && flaw.is_none()).then_some(Finding::NoItd));

        let head = holes::remove(head, &holes, &mut findings)?;
        let side_itd_s = itd_s.filter(|_| head.has_itd).map(f64::abs);
        let turn_deg = turn_deg.map(|degrees| if is_mirrored { -degrees } else { degrees });
        let signature = Signature::of(&head, side_itd_s, turn_deg, is_mirrored);
        Ok(Screened { head, findings, flaws: Vec::from_iter(flaw), signature })
    }

    fn applies(&self, rule: Rule) -> bool {
        !self.exempt_from.contains(&rule)
    }

    fn level_flaw(&self, cues: &Cues, ild_db: f64) -> Option<Flaw> {
        let imbalance_db = cues.imbalance_db().filter(|db| db.abs() > MOST_IMBALANCE_DB);
        let is_even = ild_db.abs() < LEAST_LEVEL_DIFFERENCE_DB;
        (imbalance_db.filter(|_| self.applies(Rule::Symmetry)).map(Flaw::Imbalance))
            .or((is_even && self.applies(Rule::LevelDifference))
                .then_some(Flaw::NoLevelDifference(ild_db)))
    }

    fn time_flaw(&self, head: &Measurements, cues: &Cues, itd_s: f64, ild_db: f64) -> Option<Flaw> {
        let stated_s = cues.at_the_sides(|cue| head.stated_itd_s(cue.row))?;
        let has_sides = ild_db.abs() >= LEAST_LEVEL_DIFFERENCE_DB;
        let outward = |seconds: f64| seconds * if has_sides { ild_db } else { itd_s }.signum();
        let itd_us = 1e6 * outward(itd_s);
        match () {
            () if !self.applies(Rule::Itd) => None,
            () if outward(itd_s - stated_s) > WHOLE_ITD_S && outward(stated_s) > ADDED_ITD_S => {
                Some(Flaw::DelayTwice(itd_us))
            }
            () if itd_s.abs() > *ITD_S.end() => Some(Flaw::LongItd(itd_us.abs())),
            () => (outward(itd_s) < -ITD_S.start()).then_some(Flaw::ItdAgainstIld(-itd_us)),
        }
    }
}

/// Rescales delays that give no ITD as samples but a head's in another unit, and names that unit.
fn mend_delay_unit(head: &mut Measurements, cues: &Cues) -> Option<&'static str> {
    let own_s = cues.at_the_sides(|cue| cue.itd_s)?;
    let stated = cues.at_the_sides(|cue| head.stated_itd_s(cue.row) * head.rate_hz)?;
    let is_plausible = |unit_s: f64| ITD_S.contains(&(stated * unit_s).abs());
    if own_s.abs() >= *ITD_S.start() || is_plausible(head.rate_hz.recip()) {
        return None;
    }
    let units = [("seconds", 1.0), ("milliseconds", 1e-3), ("microseconds", 1e-6)];
    let (name, unit_s) = units.into_iter().find(|unit| is_plausible(unit.1))?;
    head.delay_samples *= unit_s * head.rate_hz;
    Some(name)
}

fn late_energy(head: &Measurements, cues: &Cues) -> f64 {
    let (anechoic, taps) = ((ANECHOIC_S * head.rate_hz) as usize, head.taps());
    if taps <= anechoic {
        return 0.0;
    }
    let (mut late, mut all) = (0.0, 0.0);
    for response in cues.iter().flat_map(|cue| [0, 1].map(|ear| head.response(cue.row, ear))) {
        let louder = |a: &usize, b: &usize| response[*a].abs().total_cmp(&response[*b].abs());
        let peak = (0..taps).max_by(louder).unwrap_or(0);
        late += energy(response.get(peak + anechoic..).unwrap_or_default());
        all += energy(response);
    }
    late / all
}
