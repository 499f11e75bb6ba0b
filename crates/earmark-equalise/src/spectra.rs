//! One head's spectra at the equaliser's rate: their CTF, and their levels and ITD.

use earmark_cohort::Flaw;
use earmark_dsp::{Complex64, EnvelopeItd, Itd, Resampler, Resolution};
use earmark_head::{Ctf, Head};
use ndarray::Array3;
use sha2::{Digest, Sha256};

use crate::Method;
use crate::analysis_grid::AnalysisGrid;

/// Undoing the CTF lifts nothing by more than this, lest it be noise that is lifted.
const MOST_LIFT_DB: f64 = 30.0;

/// A head, ready to be analysed at any of its rows.
pub(crate) struct Spectra<'a> {
    analysis: &'a AnalysisGrid,
    pub head: &'a Head,
    /// For each ear, the head's rows at the anchors.
    pub anchor_rows: [Vec<usize>; 2],
    resampler: Resampler,
    pub itd: Itd,
    /// The length that the estimators of the ITD are set up for.
    itd_taps: usize,
    /// Over the anchors.
    ctf: Ctf,
    ctf_inverse: [Vec<Complex64>; 2],
}

/// What is analysed of some rows.
#[derive(Debug)]
pub(crate) struct Analysed {
    /// `[ear, row, knot]`; the DTFs under [`Method::Population`].
    pub levels_db: Array3<f32>,
    /// Between the waveforms, and between the envelopes if that was asked for. None without an ITD.
    pub itds_s: Vec<(f64, Option<f64>)>,
}

impl<'a> Spectra<'a> {
    pub fn new(analysis: &'a AnalysisGrid, head: &'a Head) -> Result<Self, Flaw> {
        let anchor_rows = head.grid().nearest_for_each_ear(&analysis.anchors());
        let own_taps = (head.taps() as f64 / head.rate_hz * analysis.rate_hz).ceil() as usize;
        let itd_taps = (own_taps + analysis.taps).max(3 * analysis.taps);
        let itd = Itd::new(itd_taps, analysis.rate_hz)?;
        let mut resampler =
            Resampler::new(head.taps(), head.rate_hz, analysis.rate_hz, itd.size())?;
        let ctf = Ctf::of(head, [&anchor_rows[0], &anchor_rows[1]], &mut resampler);
        let ctf_inverse = ctf.inverse(analysis.taps, MOST_LIFT_DB);
        Ok(Self { analysis, head, anchor_rows, resampler, itd, itd_taps, ctf, ctf_inverse })
    }

    /// The mean power over both ears, the anchors and all frequencies.
    pub fn power(&self) -> f64 {
        self.ctf.power.iter().flatten().sum::<f64>() / (2 * self.ctf.power[0].len()) as f64
    }

    pub fn hrtf(&mut self, row: usize, ear: usize) -> Vec<Complex64> {
        self.resampler.spectrum(self.head.response(row, ear)).to_vec()
    }

    /// Divides an ear's CTF out of one of its HRTFs.
    pub fn dtf(&self, mut hrtf: Vec<Complex64>, ear: usize) -> Vec<Complex64> {
        hrtf.iter_mut().zip(&self.ctf_inverse[ear]).for_each(|(bin, inverse)| *bin *= inverse);
        hrtf
    }

    /// Each ear's CTF at the knots, less the subject's overall level.
    pub fn ctfs_db(&self) -> [Vec<f64>; 2] {
        let (resolution, power) = (self.resolution(), self.power());
        (self.ctf.power.each_ref())
            .map(|ctf| resolution.levels_db(ctf.iter().map(move |bin| bin / power)).collect())
    }

    /// The same as a mean of the ears.
    pub fn ctf_db(&self) -> Vec<f64> {
        let [left, right] = self.ctfs_db();
        left.into_iter().zip(right).map(|(left, right)| left.midpoint(right)).collect()
    }

    pub fn analyse(&mut self, rows: &[usize], with_envelopes: bool) -> Result<Analysed, Flaw> {
        let (resolution, power) = (self.resolution(), self.power());
        let mut envelope_itd = EnvelopeItd::new(self.itd_taps, self.analysis.rate_hz)?;
        let gains = self.ctf.power.each_ref().map(|ctf| {
            let divisor =
                |&bin: &f64| if self.analysis.method == Method::Population { bin } else { power };
            Vec::from_iter(ctf.iter().map(divisor).map(f64::recip))
        });
        let mut levels_db = Array3::zeros((2, rows.len(), self.analysis.knots()));
        let mut itds_s = Vec::new();
        for (place, &row) in rows.iter().enumerate() {
            let [left, right] = [0, 1].map(|ear| {
                let hrtf = self.hrtf(row, ear);
                let power = hrtf.iter().zip(&gains[ear]).map(|(bin, gain)| bin.norm_sqr() * gain);
                for (knot, level_db) in resolution.levels_db(power).enumerate() {
                    levels_db[[ear, place, knot]] = level_db as f32;
                }
                // A lab's colouring would weigh the frequencies that the ITD is read from.
                self.dtf(hrtf, ear)
            });
            if self.head.has_itd {
                let envelopes_s =
                    with_envelopes.then(|| envelope_itd.seconds_of_spectra(&left, &right));
                let stated_s = self.head.stated_itd_s(row);
                itds_s.push((
                    self.itd.seconds_of_spectra(&left, &right) + stated_s,
                    envelopes_s.map(|own_s| own_s + stated_s),
                ));
            }
        }
        Ok(Analysed { levels_db, itds_s })
    }

    fn resolution(&self) -> Resolution {
        Resolution::new(&self.analysis.knots_hz, self.itd.size(), self.analysis.rate_hz)
    }
}

/// Equal for all files that hold a head's measurement, whatever they are called.
pub(crate) fn digest(analysis: &AnalysisGrid, head: &Head) -> [u8; 32] {
    let mut digest = Sha256::new();
    for (ear, rows) in head.grid().nearest_for_each_ear(&analysis.anchors()).iter().enumerate() {
        let taps = rows.iter().flat_map(|&row| head.response(row, ear));
        digest.update(Vec::from_iter(taps.flat_map(|&tap| (tap as f32).to_le_bytes())));
    }
    digest.finalize().into()
}
