//! Holding a head against its lab, or a lab against another: do their axes, rate and band agree?

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::signature::{BAND_WIDTH_HZ, LOWEST_HZ, PROBES, Signature, finite_mean, images};
use crate::Fault;

/// A cause has to bring the mismatch down to this share. On sound heads and labs, a wrong one
/// raises it by a tenth or more.
const CONVINCING_SHARE: f32 = 0.8;
/// A person sits up to 10° askew, and a lab's people on the whole 3°.
const MOST_LAB_TURN_DEG: f64 = 15.0;
const MOST_OWN_TURN_DEG: f64 = 22.0;
/// What a lab of adults gives at the sides.
const USUAL_ITD_S: f64 = 0.000_72;
/// A lab of children gives four fifths of that.
const MOST_ITD_RATIO: f64 = 1.35;
/// Free-field and diffuse-field equalised labs differ by up to 20 dB in a band.
const LOST_BAND_DB: f32 = 30.0;

/// An axis that only the pinna marks, and so only the spectra show.
struct PinnaAxis {
    index: usize,
    reflect: fn([f64; 3]) -> [f64; 3],
    /// Where its positive end is the louder, by some 4 dB (Blauert's directional bands).
    bands: [usize; 2],
}

const FRONT: PinnaAxis = PinnaAxis { index: 0, reflect: |[x, y, z]| [-x, y, z], bands: [3, 7] };
const UP: PinnaAxis = PinnaAxis { index: 2, reflect: |[x, y, z]| [x, y, -z], bands: [7, 11] };

impl Signature {
    /// What is wrong with a lab or a head, as far as that shows with nothing to compare it with.
    pub fn fault_alone(&self, is_lab: bool) -> Option<Fault> {
        let most_deg = if is_lab { MOST_LAB_TURN_DEG } else { MOST_OWN_TURN_DEG };
        let is_turned_round = self.is_mirrored && FRONT.slope_db(&self.folded()) < -1.0;
        (self.turn_deg.filter(|turn_deg| turn_deg.abs() > most_deg).map(Fault::Turned))
            .or(is_turned_round.then_some(Fault::TurnedRound))
    }

    /// What is wrong with this one, beside another. Where they disagree, what is known of heads
    /// says which of the two is at fault.
    pub fn fault_beside(&self, other: &Self) -> Option<Fault> {
        let bands = self.levels_db.dim().0.min(other.levels_db.dim().0);
        let [own, theirs] = [self, other].map(|one| one.folded().slice_move(s![..bands, ..]));
        let is_reversed = |axis: &PinnaAxis| {
            axis.slope_db(&own) < axis.slope_db(&theirs).min(0.0)
                && mismatch(&reflected(&own, axis), &theirs)
                    < CONVINCING_SHARE * mismatch(&own, &theirs)
        };
        let turn_deg = self.turn_deg.zip(other.turn_deg).filter(|(own, theirs)| {
            own.abs() > theirs.abs() && (own - theirs).abs() > MOST_OWN_TURN_DEG
        });
        let front = if self.is_mirrored { Fault::TurnedRound } else { Fault::FrontForBack };
        (self.rate_fault(other, &own, &theirs))
            .or_else(|| lost_band(&own, &theirs))
            .or(turn_deg.map(|turns| Fault::Turned(turns.0)))
            .or_else(|| is_reversed(&FRONT).then_some(front))
            .or_else(|| is_reversed(&UP).then_some(Fault::UpsideDown))
    }

    /// The RMS difference of the levels, less one gain; NaN if the two share no probe.
    pub(crate) fn distance_db(&self, other: &Self) -> f64 {
        let differences =
            Array1::from_iter(self.folded().iter().zip(&other.folded()).map(|(a, b)| a - b));
        let gain_db = finite_mean(differences.view());
        finite_mean((differences - gain_db).pow2().view()).sqrt().into()
    }

    /// A wrong rate scales the ITD, and the spectra's features the other way.
    fn rate_fault(&self, other: &Self, own: &Array2<f32>, theirs: &Array2<f32>) -> Option<Fault> {
        let (own_s, their_s) = self.side_itd_s.zip(other.side_itd_s)?;
        let oddness = |itd_s: f64| (itd_s / USUAL_ITD_S).ln().abs();
        let ratio = own_s / their_s;
        (ratio.ln().abs() > MOST_ITD_RATIO.ln()
            && oddness(own_s) > oddness(their_s)
            && mismatch(own, &stretched(theirs, ratio)) < CONVINCING_SHARE * mismatch(own, theirs))
        .then_some(Fault::Rate(ratio))
    }
}

impl PinnaAxis {
    /// How much louder its positive end is than its middle, by least squares; NaN if unknown.
    fn slope_db(&self, folded: &Array2<f32>) -> f32 {
        let [from, to] = self.bands.map(|band| band.min(folded.nrows()));
        let levels = folded.slice(s![from..to, ..]).sum_axis(Axis(0)) / (to - from) as f32;
        let places = Array1::from_iter(PROBES.iter().map(|at| at.vector()[self.index] as f32));
        // Adding this zero blanks the places whose levels are NaN.
        let places = places + &levels * 0.0;
        let places = &places - finite_mean(places.view());
        finite_mean((&places * levels).view()) / finite_mean(places.pow2().view())
    }
}

/// The levels with an axis reversed.
fn reflected(folded: &Array2<f32>, axis: &PinnaAxis) -> Array2<f32> {
    let images = images(axis.reflect);
    Array2::from_shape_fn(folded.dim(), |(band, probe)| {
        images[probe].map_or(f32::NAN, |image| folded[[band, image]])
    })
}

/// The levels as they would be if all frequencies were divided by `ratio`.
fn stretched(folded: &Array2<f32>, ratio: f64) -> Array2<f32> {
    Array2::from_shape_fn(folded.dim(), |(band, probe)| {
        let hz = ratio * (LOWEST_HZ + BAND_WIDTH_HZ * (band as f64 + 0.5));
        let from = (hz - LOWEST_HZ) / BAND_WIDTH_HZ;
        folded.get((from as usize, probe)).copied().filter(|_| from >= 0.0).unwrap_or(f32::NAN)
    })
}

/// How far two directional patterns differ where both are known, as a share of their size.
fn mismatch(a: &Array2<f32>, b: &Array2<f32>) -> f32 {
    let power = |levels: ArrayView2<f32>| {
        let spreads =
            levels.outer_iter().map(|band| finite_mean((&band - finite_mean(band)).pow2().view()));
        finite_mean(Array1::from_iter(spreads).view())
    };
    (power((a - b).view()) / power((a + b).view())).sqrt()
}

/// From where on a head's mean level has all but gone, while the other's has not.
fn lost_band(own: &Array2<f32>, theirs: &Array2<f32>) -> Option<Fault> {
    let [own, theirs] = [own, theirs].map(|folded| folded.map_axis(Axis(1), finite_mean));
    let is_lost = |&band: &usize| own[band] < theirs[band].min(0.0) - LOST_BAND_DB;
    let first = (0..own.len()).rev().take_while(is_lost).last()?;
    Some(Fault::Band(LOWEST_HZ + BAND_WIDTH_HZ * first as f64))
}
