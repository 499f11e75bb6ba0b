//! What harmonising throws away: the cues that lie in the responses' timing.

use earmark_dsp::{ExcessPhase, Resampler, bin_frequencies_hz, peak_position};
use earmark_head::Head;
use ndarray::Array3;

use crate::minimum_phase::by_side;
use crate::{Band, Ears, Error, Features, Flaw, Member, Progress, Side};

/// The excess group delay is averaged in half octaves from here up.
const LOWEST_HZ: f64 = 281.25;
const HALF_OCTAVES: u8 = 12;

/// Each ear's timing at the directions of the common ground, with `Data.Delay` included.
#[derive(Clone, Debug, PartialEq)]
pub struct Timing {
    /// How much sooner the sound reaches this ear than the other; one value for each direction,
    /// or none if some member [has no ITD](Member::has_itd).
    pub itd_us: Ears,
    /// When the response begins; one value for each direction.
    pub onset_us: Ears,
    /// The group delay beyond the minimum phase and the onset, in half octaves up to 18 kHz.
    pub excess_group_delay_us: Ears,
    /// As from [`Features::waveforms`].
    pub waveform: Ears,
}

impl Features {
    /// Reads the members' files again for their timing, in parallel.
    pub fn timing(&self, progress: &dyn Progress) -> Result<Timing, Error> {
        let members =
            self.each_head("Timing", progress, |member, head| self.timing_of(member, head))?;
        let [mut itd_us, onset_us, excess_group_delay_us, waveform] = [0, 1, 2, 3]
            .map(|cue| self.ears(members.iter().map(|cues| cues[cue].view()).collect()));
        if !self.members().iter().all(Member::has_itd) {
            itd_us = itd_us.part(&Vec::from_iter(0..self.ground().directions.len()), 0..0);
        }
        Ok(Timing { itd_us, onset_us, excess_group_delay_us, waveform })
    }

    /// The measured responses at the common rate and length, scaled for each subject. If they would
    /// all peak in the second half of that length, the first is brought forward to the middle.
    pub fn waveforms(&self, progress: &dyn Progress) -> Result<Ears, Error> {
        let members =
            self.each_head("Timing", progress, |one, head| self.waveforms_of(one, head))?;
        Ok(self.ears(members.iter().map(Array3::view).collect()))
    }

    /// The rows and sides of the directions in use, the left ear's first.
    fn responses_in(&self, head: &Head) -> Result<Vec<(usize, Side)>, Flaw> {
        let sides = self.ground().rows_of(head)?.into_iter().zip(Side::BOTH);
        Ok(sides.flat_map(|(rows, side)| rows.into_iter().map(move |row| (row, side))).collect())
    }

    fn waveforms_of(&self, member: &Member, head: &Head) -> Result<Array3<f32>, Flaw> {
        let (ground, ears) = (self.ground(), self.responses_in(head)?);
        let rate_ratio = ground.rate_hz / head.rate_hz;
        let delay = |row, side: Side| head.delay_samples[[row, side as usize]] * rate_ratio;
        let peak = |&(row, side): &(usize, Side)| {
            peak_position(head.response(row, side as usize), f64::abs) * rate_ratio
                + delay(row, side)
        };
        let earliest = ears.iter().map(peak).fold(f64::INFINITY, f64::min);
        let advance = (earliest - (ground.taps / 2) as f64).max(0.0).round();

        let size = (head.taps() as f64 * rate_ratio) as usize + 2 * ground.taps;
        let mut resampler =
            Resampler::new(head.taps(), head.rate_hz, ground.rate_hz, size.next_power_of_two())?;
        let [left_rms, right_rms] = self.harmonised(member).loudest_rms;
        let mut waveforms = Vec::with_capacity(ears.len() * ground.taps);
        for &(row, side) in &ears {
            let measured = head.response(row, side as usize);
            let moved = resampler.response(measured, delay(row, side) - advance);
            waveforms.extend(moved[..ground.taps].iter().map(|tap| tap / left_rms.max(right_rms)));
        }
        Ok(by_side(&waveforms, ground.directions.len()))
    }

    /// The cues in the order of [`Timing`]'s fields, each `[side, direction, value]`.
    fn timing_of(&self, member: &Member, head: &Head) -> Result<[Array3<f32>; 4], Flaw> {
        let (ground, count) = (self.ground(), self.ground().directions.len());
        let ears = self.responses_in(head)?;
        let us_per_sample = 1e6 / ground.rate_hz;
        let stated_delay = |row, side: Side| {
            head.delay_samples[[row, side as usize]] * ground.rate_hz / head.rate_hz
        };

        let itd_s = head.itd_s(ears.iter().map(|ear| ear.0))?;
        let own_lead = |(itd_s, ear): (&f64, &(usize, Side))| {
            1e6 * if ear.1 == Side::Left { *itd_s } else { -itd_s }
        };
        let itd_us = Vec::from_iter(itd_s.iter().zip(&ears).map(own_lead));

        let mut excess = ExcessPhase::new(ground.taps);
        let mut resampler =
            Resampler::new(head.taps(), head.rate_hz, ground.rate_hz, excess.size())?;
        let frequencies_hz = bin_frequencies_hz(excess.size(), ground.rate_hz);
        let edge_hz = |step: u8| LOWEST_HZ * (f64::from(step) / 2.0).exp2();
        let bands = (0..HALF_OCTAVES).map(|step| Band::new(edge_hz(step), edge_hz(step + 1)));
        let bands = Vec::from_iter(
            bands.map(|band| band.bins(&frequencies_hz)).filter(|bins| bins.len() > 1),
        );
        let (mut onsets, mut group_delays_us) = (Vec::new(), Vec::new());
        for &(row, side) in &ears {
            let onset = excess.analyse(resampler.spectrum(head.response(row, side as usize)));
            let beyond_onset = |bins| (excess.group_delay(bins) - onset) * us_per_sample;
            group_delays_us.extend(bands.iter().cloned().map(beyond_onset));
            onsets.push(onset + stated_delay(row, side));
        }

        let onsets_us = Vec::from_iter(onsets.iter().map(|onset| onset * us_per_sample));
        let [itd_us, onsets_us, group_delays_us] =
            [itd_us, onsets_us, group_delays_us].map(|values| by_side(&values, count));
        Ok([itd_us, onsets_us, group_delays_us, self.waveforms_of(member, head)?])
    }
}
