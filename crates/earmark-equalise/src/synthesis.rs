//! Writing responses: from channels, or from the measured waveforms.

use std::f64::consts::{LN_10, PI};

use earmark_dsp::{Complex64, EnvelopeItd, Fft, Itd, MinimumPhase, db_to_amplitude};
use ndarray::{Array3, ArrayView3, aview1, s};

use crate::Method;
use crate::analysis::Analysis;
use crate::frame::Frame;
use crate::knots::Resolution;

/// No head is wider than this, so a longer lead is an estimate gone wrong.
const LONGEST_ITD_S: f64 = 0.001_2;
/// The waveforms' ITD gives way by this much to the envelopes', which is about the least change
/// that can be heard. It gives no more, as the envelopes' estimate can jump.
const ITD_LEEWAY_S: f64 = 20e-6;
/// A response begins where it first comes this near to its peak.
const ONSET_SHARE: f64 = 0.1;

/// `[point, ear, tap]` from `[ear, point, channel]`: minimum phase, with the far ear delayed so that
/// the ITDs measured on the result are the ones asked for. `common_db` is what all directions share.
pub(crate) fn from_channels(
    frame: &Frame,
    channels: ArrayView3<f32>,
    envelope_itds_s: &[f64],
    common_db: &[f64],
) -> Result<Array3<f64>, earmark_dsp::Error> {
    let ring = frame.ringing_taps();
    let mut itd = Itd::new(3 * frame.taps, frame.rate_hz)?;
    let mut envelope_itd = EnvelopeItd::new(3 * frame.taps, frame.rate_hz)?;
    let (mut fft, mut minimum_phase) =
        (Fft::new(itd.size()), MinimumPhase::with_size(ring, itd.size()));
    let window = fade_out(ring, ring / 3);
    let resolution = Resolution::new(&frame.knots_hz, itd.size(), frame.rate_hz);
    let flattening = Vec::from_iter(resolution.curve(common_db).map(|db| db_to_amplitude(-db)));
    let longest = LONGEST_ITD_S * frame.rate_hz;

    let mut responses = Array3::zeros((channels.dim().1, 2, frame.taps));
    for (point, mut pair) in responses.outer_iter_mut().enumerate() {
        let spectra = [0, 1].map(|ear| {
            let nepers =
                channels.slice(s![ear, point, ..]).mapv(|db| f64::from(db) * LN_10 / 20.0).to_vec();
            let response = minimum_phase.of_log_magnitude(resolution.curve(&nepers));
            fft.spectrum(&Vec::from_iter(
                response.iter().zip(&window).map(|(tap, gain)| tap * gain),
            ))
            .to_vec()
        });
        let [left, right] = spectra
            .each_ref()
            .map(|bins| Vec::from_iter(bins.iter().zip(&flattening).map(|(bin, gain)| bin * gain)));
        let wanted_s = f64::from(channels[[0, point, frame.lead()]]) / 1e6;
        let for_waveforms_s = wanted_s - itd.seconds_of_spectra(&left, &right);
        let for_envelopes_s =
            envelope_itds_s[point] - envelope_itd.seconds_of_spectra(&left, &right);
        let leeway_s = (for_envelopes_s - for_waveforms_s).clamp(-ITD_LEEWAY_S, ITD_LEEWAY_S);
        let delay = ((for_waveforms_s + leeway_s) * frame.rate_hz).clamp(-longest, longest);
        // Someone with no ITD is given none.
        let delay = if wanted_s.is_nan() { 0.0 } else { delay };
        for (ear, own_delay) in [-delay, delay].into_iter().enumerate() {
            let response =
                fft.delayed_signal(&spectra[ear], frame.onset_samples() + own_delay.max(0.0));
            pair.row_mut(ear).assign(&aview1(&response[..frame.taps]));
        }
    }
    Ok(faded(responses))
}

/// The measured responses at the frame's rate and length, moved and scaled as one, so that every
/// difference between ears and directions stays.
pub(crate) fn from_waveforms(frame: &Frame, analysis: &mut Analysis) -> Array3<f64> {
    let rate_ratio = frame.rate_hz / analysis.recording.rate_hz();
    let onset = |ear: usize, row: usize| {
        let response = analysis.recording.response(row, ear);
        let peak = response.iter().fold(0.0, |peak: f64, tap| tap.abs().max(peak));
        let first = response.iter().position(|tap| tap.abs() >= ONSET_SHARE * peak).unwrap_or(0);
        first as f64 * rate_ratio + analysis.delay_samples(row, ear)
    };
    let onsets =
        (0..2).flat_map(|ear| analysis.anchor_rows[ear].iter().map(move |&row| (ear, row)));
    let earliest = onsets.map(|(ear, row)| onset(ear, row)).fold(f64::INFINITY, f64::min);
    let (shift, gain) =
        ((frame.onset_samples() - earliest).round(), analysis.power().sqrt().recip());

    let mut fft = Fft::new(analysis.itd.size());
    let mut responses = Array3::zeros((analysis.rows, 2, frame.taps));
    for (row, mut pair) in responses.outer_iter_mut().enumerate() {
        for ear in 0..2 {
            let mut spectrum: Vec<Complex64> = analysis.spectrum(row, ear).to_vec();
            match frame.method {
                Method::Format => spectrum.iter_mut().for_each(|bin| *bin *= gain),
                _ => analysis.flatten(&mut spectrum, ear),
            }
            let response = fft.delayed_signal(&spectrum, shift + analysis.delay_samples(row, ear));
            pair.row_mut(ear).assign(&aview1(&response[..frame.taps]));
        }
    }
    faded(responses)
}

/// Fades the last sixteenth out, and rounds to single precision, which halves the files.
fn faded(mut responses: Array3<f64>) -> Array3<f64> {
    let taps = responses.dim().2;
    responses *= &aview1(&fade_out(taps, taps / 16));
    responses.mapv_into(|tap| f64::from(tap as f32))
}

/// Ones, of which the last `fading` fall to zero along half a Hann window.
fn fade_out(taps: usize, fading: usize) -> Vec<f64> {
    let gain = |tap: usize| {
        (PI / 2.0 * ((taps - tap) as f64 / (fading + 1) as f64).min(1.0)).sin().powi(2)
    };
    (0..taps).map(gain).collect()
}
