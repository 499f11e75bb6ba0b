//! Harmonising one head on a grid, and making responses of its levels.

use std::f64::consts::LN_10;

use earmark_dsp::{MinimumPhase, Resolution, db_to_amplitude, db_to_powers};
use earmark_head::{Head, Levels};
use ndarray::{Array1, Array3, Axis, aview1};

use crate::{CommonGround, Error, Features, Flaw, Harmonised, Keep, Progress};

impl CommonGround {
    /// What harmonises any number of heads on this ground, in the way that it asks for.
    pub fn harmoniser(&self, keep: Keep) -> impl Fn(&Head) -> Result<Harmonised, Flaw> + Sync {
        let regridding = self.is_interpolated.then(|| self.regridding());
        move |head| match &regridding {
            Some(regridding) => Ok(self.scaled(regridding.of(head))),
            None => self.in_minimum_phase(head, keep),
        }
    }

    /// Some levels with the loudest direction that is covered at an RMS of one.
    pub fn scaled(&self, mut levels: Levels) -> Harmonised {
        // Parseval's theorem, in which all bins but the real ones stand for two.
        let count = |bin: usize| if bin == 0 || 2 * bin == self.taps { 1.0 } else { 2.0 };
        let counts = Array1::from_iter((0..levels.magnitude_db.dim().2).map(count));
        // Single precision holds any unit's powers once a typical level is 0 dB.
        let typical_db = levels.magnitude_db.mean().unwrap_or_default();
        let loudest_rms = [0, 1].map(|ear| {
            let mut powers = &levels.magnitude_db.index_axis(Axis(0), ear) - typical_db;
            db_to_powers(powers.as_slice_memory_order_mut().unwrap_or_default());
            let covered = levels.covered.row(ear);
            let is_lost = !covered.iter().any(|&is_covered| is_covered);
            let energies =
                powers.dot(&counts).into_iter().zip(covered).filter(|at| *at.1 || is_lost);
            let loudest = energies.map(|at| f64::from(at.0)).fold(f64::MIN_POSITIVE, f64::max);
            loudest.sqrt() * db_to_amplitude(typical_db.into()) / self.taps as f64
        });
        levels.magnitude_db -= (20.0 * loudest_rms[0].max(loudest_rms[1]).log10()) as f32;
        Harmonised { levels, loudest_rms, ..Harmonised::default() }
    }

    /// `[ear, direction, tap]` in minimum phase, from `[ear, direction, bin]`.
    pub(crate) fn responses_of(&self, magnitude_db: &Array3<f32>) -> Array3<f32> {
        let mut minimum_phase =
            MinimumPhase::with_size(self.taps, (4 * self.taps).next_power_of_two());
        let resolution =
            Resolution::new(&self.frequencies_hz(), minimum_phase.size(), self.rate_hz);
        let mut responses = Array3::zeros((2, self.directions.len(), self.taps));
        for (mut response, spectrum_db) in responses.rows_mut().into_iter().zip(magnitude_db.rows())
        {
            let nepers = Vec::from_iter(spectrum_db.iter().map(|&db| f64::from(db) * LN_10 / 20.0));
            response.assign(
                &aview1(minimum_phase.of_log_magnitude(resolution.curve(&nepers)))
                    .mapv(|tap| tap as f32),
            );
        }
        responses
    }
}

impl Features {
    /// The same, with the responses and pairs of responses that have its levels. Features on a grid
    /// have none until then.
    pub fn with_responses(&self, progress: &dyn Progress) -> Result<Self, Error> {
        let (ground, regridding) = (self.ground(), self.ground().regridding());
        let all = self.each_member("Making responses", progress, |member| {
            let own = self.harmonised(member);
            let pairs = ground.responses_of(&regridding.as_heard(&own.levels.magnitude_db));
            let responses = Some(ground.responses_of(&own.levels.magnitude_db));
            Ok((member.index, Harmonised { responses, pairs: Some(pairs), ..own.clone() }))
        })?;
        Ok(self.like(ground.clone(), all))
    }

    /// Only the directions of its grid that every ear covers, so that no guess counts as measured.
    pub fn where_all_are_covered(&self) -> Result<Self, Error> {
        let is_covered = |&at: &usize| {
            self.members()
                .iter()
                .all(|one| self.harmonised(one).levels.covered.column(at).iter().all(|&is| is))
        };
        let count = self.ground().directions.len();
        match Vec::from_iter((0..count).filter(is_covered)) {
            kept if kept.is_empty() => Err(Error::NothingCovered(count)),
            kept => Ok(self.only_directions(&kept)),
        }
    }

    /// Only these of its directions, which are counted from 0. Like indexing, it panics on others.
    pub fn only_directions(&self, kept: &[usize]) -> Self {
        if kept.iter().copied().eq(0..self.ground().directions.len()) {
            return self.clone();
        }
        let directions = kept.iter().map(|&at| self.ground().directions[at]).collect();
        let all = self.members().iter().map(|member| {
            let Harmonised { levels, loudest_rms, .. } = self.harmonised(member);
            let levels = Levels {
                magnitude_db: levels.magnitude_db.select(Axis(1), kept),
                covered: levels.covered.select(Axis(1), kept),
                itd_s: kept.iter().filter_map(|&at| levels.itd_s.get(at)).copied().collect(),
            };
            (
                member.index,
                Harmonised { levels, loudest_rms: *loudest_rms, ..Harmonised::default() },
            )
        });
        self.like(CommonGround { directions, ..self.ground().clone() }, all.collect())
    }
}
