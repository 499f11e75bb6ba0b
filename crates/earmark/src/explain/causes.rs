//! What a lab's files suggest as the cause of its fingerprint. These are hints, not findings.

use earmark_dsp::median;
use earmark_features::Features;
use earmark_head::DIFFUSE_FIELD_SPAN_DB;
use earmark_report::{Fingerprint, MapRow, Part};
use rayon::prelude::*;

/// So many of a lab's files are enough to tell how it equalises.
const FILES_JUDGED: usize = 3;
/// A smaller difference at the edge of the band is no roll-off.
const ROLL_OFF_DB: f64 = 2.0;
/// A difference is one-sided if this share of its marks lies on one side.
const ONE_SIDED_SHARE: f64 = 0.85;

const DIFFUSE_FIELD: &str = "Its files look diffuse-field equalised, and some other labs’ do not.";
const LESS_BASS: &str = "Its bass rolls off, as with a small loudspeaker or a high-pass filter.";
const MORE_BASS: &str = "It has more bass than the others, as after a low-frequency extension.";
const LESS_TREBLE: &str =
    "Its treble rolls off, as with a low-pass filter or a microphone’s limit.";
const RESONANCE: &str =
    "A narrow band stands out in all directions, as a resonance of loudspeaker or microphone does.";
const FROM_LEFT: &str = "It differs for sources on the left, as when a surface there reflects.";
const FROM_RIGHT: &str = "It differs for sources on the right, as when a surface there reflects.";
const SCATTER: &str = "Its people scatter differently, as when noise or fit varies.";

/// Whether each lab's files look diffuse-field equalised; `None` where they cannot show it.
pub fn diffuse_field_equalised(features: &Features) -> Vec<Option<bool>> {
    let judge = |lab| {
        let files = features.people_of(lab).into_iter().take(FILES_JUDGED);
        let span_db =
            median(files.filter_map(|member| member.head().ok()?.diffuse_field_span_db()));
        span_db.map(|span_db| span_db < DIFFUSE_FIELD_SPAN_DB)
    };
    (0..features.labs().len()).into_par_iter().map(judge).collect()
}

/// What all of a group's labs do, and some lab outside it does not.
pub(super) fn of_group(labs: &[usize], is_equalised: &[Option<bool>]) -> Option<String> {
    let kind = (*is_equalised.get(*labs.first()?)?)?;
    let is_telling = labs.len() > 1
        && labs.iter().all(|&lab| is_equalised.get(lab) == Some(&Some(kind)))
        && is_equalised.contains(&Some(!kind));
    is_telling.then(|| match kind {
        true => "The files of all these labs look diffuse-field equalised.".to_owned(),
        false => "None of these labs’ files look diffuse-field equalised.".to_owned(),
    })
}

/// `is_narrow` says that the strongest band stands out from its neighbourhood.
pub(super) fn of_lab(
    fingerprint: &Fingerprint,
    is_narrow: bool,
    lab: usize,
    is_equalised: &[Option<bool>],
) -> Vec<String> {
    let Fingerprint { common, frequency_hz, .. } = fingerprint;
    let common_db =
        |bin: usize| if common.significant.contains(&bin) { common.db[bin] } else { 0.0 };
    let last = frequency_hz.len() - 1;
    let bass_db = if frequency_hz[0] < 500.0 { common_db(0) } else { 0.0 };
    let treble_db = if frequency_hz[last] > 12_000.0 { common_db(last) } else { 0.0 };
    let [low_hz, high_hz] = fingerprint.strongest_band_hz.unwrap_or_default();
    let is_large = fingerprint.strongest_difference_db.is_some_and(|db| db.abs() >= 2.0);
    let is_resonance = is_narrow && is_large && low_hz > 500.0 && high_hz - low_hz < 1_500.0;
    let is_flatter =
        is_equalised.get(lab) == Some(&Some(true)) && is_equalised.contains(&Some(false));
    let causes = [
        is_flatter.then_some(DIFFUSE_FIELD),
        (bass_db <= -ROLL_OFF_DB).then_some(LESS_BASS),
        (bass_db >= ROLL_OFF_DB).then_some(MORE_BASS),
        (treble_db <= -ROLL_OFF_DB).then_some(LESS_TREBLE),
        is_resonance.then_some(RESONANCE),
        one_side(&fingerprint.map).filter(|_| !fingerprint.directional.significant.is_empty()),
        (fingerprint.strongest_part == Some(Part::Spread)).then_some(SCATTER),
    ];
    causes.into_iter().flatten().map(String::from).collect()
}

fn one_side(map: &[MapRow]) -> Option<&'static str> {
    let marks = |side: &dyn Fn(f64) -> bool| {
        let rows = map.iter().filter(|row| side(row.direction.azimuth_deg().to_radians().sin()));
        rows.map(|row| row.mean.significant.len()).sum::<usize>() as f64
    };
    let least = ONE_SIDED_SHARE * marks(&|_| true).max(10.0);
    (marks(&|leftness| leftness > 0.01) >= least)
        .then_some(FROM_LEFT)
        .or((marks(&|leftness| leftness < -0.01) >= least).then_some(FROM_RIGHT))
}
