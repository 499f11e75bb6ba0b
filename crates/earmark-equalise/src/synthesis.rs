//! Writing responses: from levels, or from the measured waveforms.

use std::f64::consts::LN_10;

use earmark_dsp::{EnvelopeItd, Fft, Itd, MinimumPhase, Resolution, db_to_amplitude, fade_out};
use ndarray::{Array3, aview1, s};

use crate::Method;
use crate::analysis_grid::AnalysisGrid;
use crate::spectra::{Analysed, Spectra};

/// No head is wider than this, so a longer lead is an estimate gone wrong.
const LONGEST_ITD_S: f64 = 0.001_2;
/// The waveforms' ITD gives way by this much to the envelopes', which is about the least change
/// that can be heard. It gives no more, as the envelopes' estimate can jump.
const ITD_LEEWAY_S: f64 = 20e-6;
/// A response begins where it first comes this near to its peak.
const ONSET_SHARE: f64 = 0.1;

/// `[row, ear, tap]` in minimum phase, with the far ear delayed so that the ITDs measured on the
/// result are the ones asked for. Someone with no ITD is given none.
pub(crate) fn from_levels(
    analysis: &AnalysisGrid,
    Analysed { levels_db, itds_s }: &Analysed,
    ctf_db: &[f64],
) -> Result<Array3<f64>, earmark_dsp::Error> {
    let ring = analysis.ringing_taps();
    let mut itd = Itd::new(3 * analysis.taps, analysis.rate_hz)?;
    let mut envelope_itd = EnvelopeItd::new(3 * analysis.taps, analysis.rate_hz)?;
    let (mut fft, mut minimum_phase) =
        (Fft::new(itd.size()), MinimumPhase::with_size(ring, itd.size()));
    let window = window(ring, ring / 3);
    let resolution = Resolution::new(&analysis.knots_hz, itd.size(), analysis.rate_hz);
    let flattening = Vec::from_iter(resolution.curve(ctf_db).map(|db| db_to_amplitude(-db)));
    let longest = LONGEST_ITD_S * analysis.rate_hz;

    let mut responses = Array3::zeros((levels_db.dim().1, 2, analysis.taps));
    for (point, mut pair) in responses.outer_iter_mut().enumerate() {
        let spectra = [0, 1].map(|ear| {
            let nepers = levels_db
                .slice(s![ear, point, ..])
                .mapv(|db| f64::from(db) * LN_10 / 20.0)
                .to_vec();
            let response = minimum_phase.of_log_magnitude(resolution.curve(&nepers));
            fft.spectrum(&Vec::from_iter(
                response.iter().zip(&window).map(|(tap, gain)| tap * gain),
            ))
            .to_vec()
        });
        let delay = itds_s.get(point).map_or(0.0, |(waveforms_s, envelopes_s)| {
            let [left, right] = (spectra.each_ref()).map(|bins| {
                Vec::from_iter(bins.iter().zip(&flattening).map(|(bin, gain)| bin * gain))
            });
            let for_waveforms_s = waveforms_s - itd.seconds_of_spectra(&left, &right);
            let leeway_s = envelopes_s.map_or(0.0, |wanted_s| {
                let for_envelopes_s = wanted_s - envelope_itd.seconds_of_spectra(&left, &right);
                (for_envelopes_s - for_waveforms_s).clamp(-ITD_LEEWAY_S, ITD_LEEWAY_S)
            });
            ((for_waveforms_s + leeway_s) * analysis.rate_hz).clamp(-longest, longest)
        });
        for (ear, own_delay) in [-delay, delay].into_iter().enumerate() {
            let response =
                fft.delayed_signal(&spectra[ear], analysis.onset_samples() + own_delay.max(0.0));
            pair.row_mut(ear).assign(&aview1(&response[..analysis.taps]));
        }
    }
    Ok(faded(responses))
}

/// The measured responses at the equaliser's rate and length, moved and scaled as one, so that every
/// difference between ears and directions stays.
pub(crate) fn from_waveforms(analysis: &AnalysisGrid, spectra: &mut Spectra) -> Array3<f64> {
    let (head, rate_ratio) = (spectra.head, analysis.rate_hz / spectra.head.rate_hz);
    let delay = |row: usize, ear: usize| head.delay_samples[[row, ear]] * rate_ratio;
    let onset = |ear: usize, row: usize| {
        let response = head.response(row, ear);
        let peak = response.iter().fold(0.0, |peak: f64, tap| tap.abs().max(peak));
        let first = response.iter().position(|tap| tap.abs() >= ONSET_SHARE * peak).unwrap_or(0);
        first as f64 * rate_ratio + delay(row, ear)
    };
    let onsets =
        (0..2).flat_map(|ear| spectra.anchor_rows[ear].iter().map(move |&row| onset(ear, row)));
    let shift = (analysis.onset_samples() - onsets.fold(f64::INFINITY, f64::min)).round();
    let (mut fft, gain) = (Fft::new(spectra.itd.size()), spectra.power().sqrt().recip());
    let mut responses = Array3::zeros((head.rows(), 2, analysis.taps));
    for (index, mut response) in responses.rows_mut().into_iter().enumerate() {
        let (row, ear) = (index / 2, index % 2);
        let spectrum = match (spectra.hrtf(row, ear), analysis.method) {
            (hrtf, Method::Format) => hrtf.into_iter().map(|bin| bin * gain).collect(),
            (hrtf, _) => spectra.dtf(hrtf, ear),
        };
        response.assign(&aview1(
            &fft.delayed_signal(&spectrum, shift + delay(row, ear))[..analysis.taps],
        ));
    }
    faded(responses)
}

/// Fades the last sixteenth out, and rounds to single precision, which halves the files.
fn faded(mut responses: Array3<f64>) -> Array3<f64> {
    let taps = responses.dim().2;
    responses *= &aview1(&window(taps, taps / 16));
    responses.mapv_into(|tap| f64::from(tap as f32))
}

/// Ones, of which the last `fading` fall to zero along half a Hann window.
fn window(taps: usize, fading: usize) -> Vec<f64> {
    (0..taps).map(|tap| fade_out(1.0 - (taps - tap) as f64 / (fading + 1) as f64)).collect()
}
