//! One subject's responses at the frame's rate: their common part, and their channels.

use earmark_dsp::{Complex64, EnvelopeItd, Fft, Itd, MinimumPhase, Resampler};
use earmark_features::{Flaw, Head, Subject};
use earmark_sofa::Direction;
use ndarray::Array3;
use sha2::{Digest, Sha256};

use crate::Method;
use crate::anchors::nearest_for_each_ear;
use crate::coverage::check_covers;
use crate::frame::Frame;
use crate::knots::Resolution;

/// Undoing the common part lifts nothing by more than 30 dB, lest it be noise that is lifted.
const LEAST_COMMON_POWER: f64 = 1e-3;

/// A subject, read at some points and at the anchors.
pub(crate) struct Analysis<'a> {
    frame: &'a Frame,
    /// The points asked for, and then the anchors' and their mirror images'.
    pub recording: Head,
    pub rows: usize,
    /// For each ear, the recording's rows at the anchors.
    pub anchor_rows: [Vec<usize>; 2],
    resampler: Resampler,
    pub itd: Itd,
    /// The length that the estimators of the ITD are set up for.
    itd_taps: usize,
    /// Each ear's mean power over the anchors.
    common_power: [Vec<f64>; 2],
    /// The minimum-phase filters that undo it.
    flattening: [Vec<Complex64>; 2],
}

impl<'a> Analysis<'a> {
    pub fn new(
        frame: &'a Frame,
        subject: &Subject,
        head: &Head,
        points: &[usize],
    ) -> Result<Self, Flaw> {
        if subject.equalised().is_some() {
            return Err(Flaw::Unreadable(
                "earmark has equalised it already; give the original".into(),
            ));
        }
        if subject.rate_hz < frame.rate_hz {
            let (own_hz, common_hz) = (subject.rate_hz, frame.rate_hz);
            return Err(Flaw::Unreadable(format!(
                "its rate of {own_hz} Hz is below the equaliser's {common_hz} Hz; \
                 fit one with this file"
            )));
        }
        let anchors = frame.anchors();
        let grid = head.grid();
        if frame.method != Method::Format {
            check_covers(&grid, &anchors)?;
        }
        let recording =
            head.select(&[points, &nearest_for_each_ear(&grid, &anchors).concat()].concat());
        let anchor_rows = [0, 1].map(|ear| {
            let first = points.len() + anchors.len() * ear;
            Vec::from_iter(first..first + anchors.len())
        });

        let own_taps = (subject.duration_s() * frame.rate_hz).ceil() as usize;
        let itd_taps = (own_taps + frame.taps).max(3 * frame.taps);
        let itd = Itd::new(itd_taps, frame.rate_hz)?;
        let mut resampler =
            Resampler::new(subject.taps, subject.rate_hz, frame.rate_hz, itd.size())?;
        let common_power = [0, 1].map(|ear| {
            let mut mean = vec![f64::MIN_POSITIVE; itd.size() / 2 + 1];
            for &row in &anchor_rows[ear] {
                let spectrum = resampler.spectrum(recording.response(row, ear));
                mean.iter_mut()
                    .zip(spectrum)
                    .for_each(|(sum, bin)| *sum += bin.norm_sqr() / anchors.len() as f64);
            }
            mean
        });
        let flattening = common_power.each_ref().map(|power| flattening(power, frame.taps));
        Ok(Self {
            frame,
            recording,
            rows: points.len(),
            anchor_rows,
            resampler,
            itd,
            itd_taps,
            common_power,
            flattening,
        })
    }

    /// The true directions of the points.
    pub fn directions(&self) -> Vec<Direction> {
        (0..self.rows).map(|row| self.recording.direction(row)).collect()
    }

    /// Equal for all files that hold this measurement, whatever they are called.
    pub fn digest(&self) -> [u8; 32] {
        let mut digest = Sha256::new();
        for (ear, rows) in self.anchor_rows.iter().enumerate() {
            let taps = rows.iter().flat_map(|&row| self.recording.response(row, ear));
            digest.update(Vec::from_iter(taps.flat_map(|&tap| (tap as f32).to_le_bytes())));
        }
        digest.finalize().into()
    }

    /// The mean power over both ears, the anchors and all frequencies.
    pub fn power(&self) -> f64 {
        self.common_power.iter().flatten().sum::<f64>() / (2 * self.common_power[0].len()) as f64
    }

    pub fn spectrum(&mut self, row: usize, ear: usize) -> &[Complex64] {
        self.resampler.spectrum(self.recording.response(row, ear))
    }

    /// Divides an ear's common part out of one of its spectra.
    pub fn flatten(&self, spectrum: &mut [Complex64], ear: usize) {
        spectrum.iter_mut().zip(&self.flattening[ear]).for_each(|(bin, inverse)| *bin *= inverse);
    }

    /// `Data.Delay` at the frame's rate.
    pub fn delay_samples(&self, row: usize, ear: usize) -> f64 {
        self.recording.delay_samples(row, ear) * self.frame.rate_hz / self.recording.rate_hz()
    }

    /// The common part at the knots, less the subject's overall level, as a mean of the ears.
    pub fn common_db(&self) -> Vec<f64> {
        let (resolution, power) = (self.resolution(), self.power());
        let [left, right] = self
            .common_power
            .each_ref()
            .map(|common| resolution.levels_db(common.iter().map(move |bin| bin / power)));
        left.zip(right).map(|(left, right)| left.midpoint(right)).collect()
    }

    /// `[ear, point, channel]`.
    pub fn channels(&mut self) -> Array3<f32> {
        self.measure(|_, _| ())
    }

    /// The same, and each point's ITD between the envelopes, in seconds.
    pub fn channels_and_envelope_itds(&mut self) -> Result<(Array3<f32>, Vec<f64>), Flaw> {
        let mut itd = EnvelopeItd::new(self.itd_taps, self.frame.rate_hz)?;
        let mut itds_s = Vec::new();
        let channels = self.measure(|[left, right], stated_s| {
            itds_s.push(itd.seconds_of_spectra(left, right) + stated_s);
        });
        Ok((channels, itds_s))
    }

    /// Shows `visit` each point's flattened spectra, and the ITD that its `Data.Delay` adds.
    fn measure(&mut self, mut visit: impl FnMut([&[Complex64]; 2], f64)) -> Array3<f32> {
        let (resolution, lead, power) = (self.resolution(), self.frame.lead(), self.power());
        let gains = self.common_power.each_ref().map(|common| {
            let divisor =
                |&bin: &f64| if self.frame.method == Method::Population { bin } else { power };
            Vec::from_iter(common.iter().map(divisor).map(f64::recip))
        });
        let mut channels = Array3::zeros((2, self.rows, lead + 1));
        for row in 0..self.rows {
            let [left, right] = [0, 1].map(|ear| {
                let mut spectrum = self.spectrum(row, ear).to_vec();
                let power =
                    spectrum.iter().zip(&gains[ear]).map(|(bin, gain)| bin.norm_sqr() * gain);
                for (knot, level_db) in resolution.levels_db(power).enumerate() {
                    channels[[ear, row, knot]] = level_db as f32;
                }
                // A lab's colouring would weigh the frequencies that the ITD is read from.
                self.flatten(&mut spectrum, ear);
                spectrum
            });
            let stated_s = self.recording.stated_itd_s(row);
            visit([&left, &right], stated_s);
            let itd_us = (1e6 * (self.itd.seconds_of_spectra(&left, &right) + stated_s)) as f32;
            let itd_us = if self.recording.has_itd() { itd_us } else { f32::NAN };
            (channels[[0, row, lead]], channels[[1, row, lead]]) = (itd_us, -itd_us);
        }
        channels
    }

    fn resolution(&self) -> Resolution {
        Resolution::new(&self.frame.knots_hz, self.itd.size(), self.frame.rate_hz)
    }
}

/// The rows of a head that are nearest to some directions, on both sides, each once.
pub(crate) fn rows_near(head: &Head, directions: &[Direction]) -> Vec<usize> {
    let grid = head.grid();
    let rows = nearest_for_each_ear(&grid, directions).concat();
    grid.points().iter().map(|point| point.0).filter(|row| rows.contains(row)).collect()
}

fn flattening(power: &[f64], taps: usize) -> Vec<Complex64> {
    let size = 2 * (power.len() - 1);
    let floor = power.iter().copied().fold(0.0, f64::max) * LEAST_COMMON_POWER;
    let mut minimum_phase = MinimumPhase::with_size(taps, size);
    let inverse =
        minimum_phase.of_log_magnitude(power.iter().map(|bin| -0.5 * bin.max(floor).ln()));
    Fft::new(size).spectrum(inverse).to_vec()
}
