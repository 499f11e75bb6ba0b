//! A lab's offset imposed on a head.

use std::f64::consts::LN_10;

use earmark_dsp::{Fft, MinimumPhase, bin_frequencies_hz};
use earmark_equalise::LabEqualiser;
use earmark_head::{Head, Measurements};
use ndarray::{Array2, Array3, aview1, s};

/// An offset is imposed with a filter of this length, which resolves an auditory band.
const FILTER_S: f64 = 0.005;

/// Someone's ears with a lab's offset added; `None` if nothing was learnt of the lab.
pub(super) fn imposed(ears: &Head, lab: &LabEqualiser) -> Option<Head> {
    let directions = Vec::from_iter(ears.sources.iter().map(|source| source.direction));
    let mirrored = Vec::from_iter(directions.iter().map(|direction| direction.mirrored()));
    let (left, right) = lab.offset(&directions).zip(lab.offset(&mirrored))?;
    let mut changed = filtered(ears, &left.frequencies_hz, [left.level_db, right.level_db]);
    for ((mut delays, direction), itd_us) in
        changed.delay_samples.outer_iter_mut().zip(&directions).zip(left.itd_us)
    {
        let far_ear = usize::from(direction.lateral_deg().is_sign_positive());
        delays[far_ear] += itd_us / 1e6 * ears.rate_hz;
    }
    changed.check().ok()
}

/// Each response through a minimum-phase filter. Each ear's gains are `[direction, frequency]`.
pub(super) fn filtered(
    ears: &Measurements,
    frequencies_hz: &[f64],
    gains_db: [Array2<f64>; 2],
) -> Measurements {
    let ((rows, _, own_taps), filter_taps) =
        (ears.responses.dim(), (FILTER_S * ears.rate_hz) as usize);
    let taps = own_taps + filter_taps;
    let size = taps.max(4 * filter_taps).next_power_of_two();
    let (mut fft, mut minimum_phase) = (Fft::new(size), MinimumPhase::with_size(filter_taps, size));
    let between = |hz: f64| {
        let above =
            frequencies_hz.partition_point(|&known| known < hz).clamp(1, frequencies_hz.len() - 1);
        (
            above,
            ((hz - frequencies_hz[above - 1])
                / (frequencies_hz[above] - frequencies_hz[above - 1]))
                .clamp(0.0, 1.0),
        )
    };
    let bins = Vec::from_iter(bin_frequencies_hz(size, ears.rate_hz).into_iter().map(between));

    let mut samples = Array3::zeros((rows, 2, taps));
    for (ear, gains_db) in gains_db.iter().enumerate() {
        for (row, db) in gains_db.outer_iter().enumerate() {
            let nepers = bins.iter().map(|&(above, share)| {
                (db[above - 1] + share * (db[above] - db[above - 1])) * LN_10 / 20.0
            });
            let filter = fft.spectrum(minimum_phase.of_log_magnitude(nepers)).to_vec();
            let own = fft.spectrum(ears.response(row, ear)).to_vec();
            let response = fft.signal(own.iter().zip(filter).map(|(bin, gain)| bin * gain));
            samples.slice_mut(s![row, ear, ..]).assign(&aview1(&response[..taps]));
        }
    }
    let (delay_samples, sources) = (ears.delay_samples.clone(), ears.sources.clone());
    Measurements { responses: samples, delay_samples, sources, ..*ears }
}
