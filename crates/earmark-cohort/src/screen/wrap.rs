//! Putting the responses' time the right way round, and their beginning at the start.

use earmark_dsp::{Fft, bin_frequencies_hz, energy, median};

use crate::Finding;
use earmark_dsp::Band;
use earmark_head::{Measurements, SOUND_ENERGIES};

/// More than sound takes from an ear to the centre of the head, where simulations put time zero.
const CAUSAL_DELAY_S: f64 = 0.001;
/// Most of a head's energy, from all directions, arrives within this time.
const ARRIVAL_S: f64 = 0.002;
/// The sound has begun where it comes within 20 dB of its peak.
const ONSET_SHARE: f64 = 0.01;
/// Late responses wrap round if this share of their energy lies at the start, long before them.
const LEAST_WRAPPED_SHARE: f64 = 1e-4;
/// So many measurements show when the sound arrives.
const PROBES: usize = 24;
/// Down here a head's time difference is under half a period, so the phase tells which ear leads.
const UNAMBIGUOUS_PHASE: Band = Band::new(1.0, 500.0);

/// Mends a head whose responses run backwards or round the end of their buffer, and says what it
/// did. Responses that come from spectra are periodic, so any of their taps may be the first.
pub(super) fn straighten(head: &mut Measurements, is_periodic: bool) -> Vec<Finding> {
    let (taps, mut findings) = (head.taps(), Vec::new());
    let each = |head: &mut Measurements, change: &dyn Fn(&mut [f64])| {
        head.responses.as_slice_mut().unwrap_or_default().chunks_mut(taps).for_each(change);
    };
    if is_periodic && far_ear_leads(head) {
        each(head, &|response| response[1..].reverse());
        findings.push(Finding::ReversedTime);
    }

    let samples = |seconds: f64| ((seconds * head.rate_hz).round() as usize).min(taps / 4);
    let (envelope, lead) = (envelope(head), samples(CAUSAL_DELAY_S));
    let stretch = |from: usize, length| (from..from + length).map(|tap| envelope[tap % taps]);
    let onset = onset(&envelope, samples(ARRIVAL_S).max(1));
    if onset <= taps / 2 {
        return findings;
    }
    let is_wrapped = || {
        let (start, before) = (stretch(0, lead).sum::<f64>(), stretch(onset - 2 * lead, lead));
        start > LEAST_WRAPPED_SHARE * stretch(0, taps).sum::<f64>()
            && start > 4.0 * before.sum::<f64>()
    };
    let (start, finding) = if is_periodic && onset + lead >= taps {
        (taps - lead, Finding::NotCausal)
    } else if is_periodic || is_wrapped() {
        // Where the buffer once ended, its responses had faded most.
        let loudness = |start: &usize| stretch(start + taps - 2, 4).sum::<f64>();
        let starts = onset - taps / 2..onset;
        (starts.min_by(|a, b| loudness(a).total_cmp(&loudness(b))).unwrap_or(0), Finding::Wrapped)
    } else {
        return findings;
    };
    each(head, &|response| response.rotate_left(start));
    findings.push(finding);
    findings
}

/// The energy at each tap, over some responses that each count alike.
fn envelope(head: &Measurements) -> Vec<f64> {
    let mut envelope = vec![0.0; head.taps()];
    for row in (0..head.rows()).step_by(head.rows().div_ceil(PROBES).max(1)) {
        let ears = [0, 1].map(|ear| head.response(row, ear));
        let total = energy(ears[0]) + energy(ears[1]);
        for ear in ears.into_iter().filter(|_| SOUND_ENERGIES.contains(&total)) {
            envelope.iter_mut().zip(ear).for_each(|(sum, tap)| *sum += tap * tap / total);
        }
    }
    envelope
}

/// Where the sound begins, if the taps are taken as a circle.
fn onset(envelope: &[f64], arrival: usize) -> usize {
    let taps = envelope.len();
    let peak = (0..taps).max_by(|&a, &b| envelope[a].total_cmp(&envelope[b])).unwrap_or(0);
    let lead_up = (peak + taps - arrival..=peak + taps).map(|tap| tap % taps);
    lead_up.into_iter().find(|&tap| envelope[tap] > ONSET_SHARE * envelope[peak]).unwrap_or(0)
}

/// Simulations often take time as exp(-iωt), which a plain inverse FFT turns backwards.
fn far_ear_leads(head: &Measurements) -> bool {
    let mut fft = Fft::new(head.taps());
    let bins = UNAMBIGUOUS_PHASE.bins(&bin_frequencies_hz(head.taps(), head.rate_hz));
    let lateral = Vec::from_iter(
        (0..head.rows()).filter(|&row| head.direction(row).lateral_deg().abs() >= 25.0),
    );
    let near_ear_lead = |&row: &usize| {
        let left_bins = fft.spectrum(head.response(row, 0))[bins.clone()].to_vec();
        let right_bins = &fft.spectrum(head.response(row, 1))[bins.clone()];
        let cross = left_bins.iter().zip(right_bins).map(|(l, r)| l * r.conj());
        cross.map(|bin| bin.arg()).sum::<f64>() / bins.len() as f64 * head.ild_db(row).signum()
    };
    let probes = lateral.iter().step_by(lateral.len().div_ceil(PROBES).max(1));
    // Magnitudes stored without phase have no lead either way.
    median(probes.map(near_ear_lead).filter(|lead| lead.is_finite())).is_some_and(|rad| rad < -0.2)
}

#[cfg(test)]
mod tests {
    use earmark_sofa::Direction;
    use ndarray::Array3;

    use super::*;

    fn pair(near_at: usize, far_at: usize) -> Measurements {
        let mut responses = Array3::zeros((1, 2, 480));
        (responses[[0, 0, near_at]], responses[[0, 1, far_at]]) = (1.0, 0.2);
        Measurements::new(responses, &[Direction::from_degrees(90.0, 0.0)], 48e3)
    }

    #[test]
    fn a_causal_pair_is_left_alone_however_late() {
        for (near_at, is_periodic) in [(20, true), (0, false), (400, false)] {
            let mut head = pair(near_at, near_at + 30);
            assert_eq!(straighten(&mut head, is_periodic), []);
            assert_eq!(head.responses, pair(near_at, near_at + 30).responses);
        }
    }

    #[test]
    fn a_conjugate_pair_around_time_zero_is_turned_and_delayed() {
        let mut head = pair(12, 480 - 20);
        assert_eq!(straighten(&mut head, true), [Finding::ReversedTime, Finding::NotCausal]);
        assert_eq!(head.responses, pair(48 - 12, 48 + 20).responses);
    }
}
