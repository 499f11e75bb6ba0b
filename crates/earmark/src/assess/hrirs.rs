//! One person's responses in memory, and a lab's offset imposed on them.

use std::f64::consts::LN_10;

use earmark_dsp::{Fft, MinimumPhase, bin_frequencies_hz};
use earmark_equalise::LabEqualiser;
use earmark_features::{Flaw, Subject};
use earmark_hearing::{Cues, Responses};
use earmark_sofa::Direction;
use ndarray::{Array2, Array3, aview1, s};

/// An offset is imposed with a filter of this length, which resolves an auditory band.
const FILTER_S: f64 = 0.005;

/// One person's responses.
pub(super) struct Hrirs {
    /// `[direction, ear, tap]`.
    pub samples: Array3<f64>,
    /// `[direction, ear]`.
    pub delay_samples: Array2<f64>,
    pub directions: Vec<Direction>,
    pub rate_hz: f64,
}

impl Hrirs {
    /// The measurements nearest to some directions, each once.
    pub fn load(subject: &Subject, wanted: &[Direction]) -> Result<Self, Flaw> {
        let head = subject.load()?.head;
        let grid = head.grid();
        let mut rows =
            Vec::from_iter(wanted.iter().filter_map(|&at| Some(grid.nearest_at_all(at)?.0)));
        rows.sort_unstable();
        rows.dedup();
        let (recording, rows) = (head.select(&rows), rows.len());
        Ok(Self {
            samples: Array3::from_shape_fn((rows, 2, recording.taps()), |(row, ear, tap)| {
                recording.response(row, ear)[tap]
            }),
            delay_samples: Array2::from_shape_fn((rows, 2), |(row, ear)| {
                recording.delay_samples(row, ear)
            }),
            directions: (0..rows).map(|row| recording.direction(row)).collect(),
            rate_hz: recording.rate_hz(),
        })
    }

    pub fn cues(&self) -> Result<Cues, earmark_hearing::Error> {
        let Self { samples, delay_samples, directions, rate_hz } = self;
        Cues::of(Responses {
            samples: samples.view(),
            directions,
            rate_hz: *rate_hz,
            delay_samples: Some(delay_samples.view()),
        })
    }
}

/// Someone's ears with a lab's offset added; `None` if nothing was learnt of the lab.
pub(super) fn imposed(ears: &Hrirs, lab: &LabEqualiser) -> Option<Hrirs> {
    let mirrored = Vec::from_iter(ears.directions.iter().map(|direction| direction.mirrored()));
    let (left, right) = lab.offset(&ears.directions).zip(lab.offset(&mirrored))?;
    let mut changed = filtered(ears, &left.frequencies_hz, [left.level_db, right.level_db]);
    for ((mut delays, direction), itd_us) in
        changed.delay_samples.outer_iter_mut().zip(&ears.directions).zip(left.itd_us)
    {
        let far_ear = usize::from(direction.lateral_deg().is_sign_positive());
        delays[far_ear] += itd_us / 1e6 * ears.rate_hz;
    }
    Some(changed)
}

/// Each response through a minimum-phase filter. Each ear's gains are `[direction, frequency]`.
pub(super) fn filtered(ears: &Hrirs, frequencies_hz: &[f64], gains_db: [Array2<f64>; 2]) -> Hrirs {
    let ((rows, _, own_taps), filter_taps) =
        (ears.samples.dim(), (FILTER_S * ears.rate_hz) as usize);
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
            let own = fft.spectrum(&ears.samples.slice(s![row, ear, ..]).to_vec()).to_vec();
            let response = fft.signal(own.iter().zip(filter).map(|(bin, gain)| bin * gain));
            samples.slice_mut(s![row, ear, ..]).assign(&aview1(&response[..taps]));
        }
    }
    Hrirs {
        samples,
        delay_samples: ears.delay_samples.clone(),
        directions: ears.directions.clone(),
        rate_hz: ears.rate_hz,
    }
}
