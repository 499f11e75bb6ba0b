//! The constants of a fit that were chosen by experiment.

use crate::Error;

/// How an equaliser is fitted. Applying one needs none of this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    /// How many times its sampling error is taken off a pattern's power, in what the two ears
    /// share. One is the best guess for a pattern that is nearly all error. But what is left of a
    /// real fault gives the lab away at once, and what is added of the error only among many people.
    pub shared_shrinkage: f64,
    /// The same in how the ears differ, which is mostly personal.
    pub differing_shrinkage: f64,
    /// A pattern with less power than this many sampling errors is no fault of the lab's at all. It
    /// is under one because few people overstate the error in the patterns that they vary in most.
    pub least_ratio: f64,
    /// A lab's mean is taken of amplitudes to this power: between decibels (0), which suit spectra,
    /// and amplitudes (1), which suit waveforms.
    pub amplitude_power: f64,
    /// This share of the target's variances is added to both covariances of a Bures map, so that a
    /// pattern in which a lab hardly varies is not blown up.
    pub ridge: f64,
    /// No standard deviation is scaled by more than this, either way.
    pub greatest_gain: f64,
    /// The penalty on the curvature of the target's mean. The default resolves about 10° where a few
    /// labs have dense grids.
    pub mean_smoothing: f64,
    /// The same for its spread, and for one lab's departure from it, which vary more slowly.
    pub broad_smoothing: f64,
    /// On a grid, the shrinkage of the gains that make the labs' spread and roughness alike.
    pub spread_shrinkage: f64,
    /// On a grid, the standard deviation of the smoothing across frequency, in auditory bandwidths.
    pub smoothing_erb: f64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            shared_shrinkage: 0.45,
            differing_shrinkage: 2.0,
            least_ratio: 0.8,
            amplitude_power: 0.75,
            ridge: 0.02,
            greatest_gain: 3.0,
            mean_smoothing: 0.009,
            broad_smoothing: 0.225,
            spread_shrinkage: 0.4,
            smoothing_erb: 0.27,
        }
    }
}

impl Tuning {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let others = [
            self.shared_shrinkage,
            self.differing_shrinkage,
            self.least_ratio,
            self.spread_shrinkage,
            self.smoothing_erb,
            self.greatest_gain - 1.0,
        ];
        let positive =
            [self.amplitude_power, self.ridge, self.mean_smoothing, self.broad_smoothing];
        let is_valid = others.iter().all(|value| (0.0..1e6).contains(value))
            && positive.iter().all(|value| (1e-9..=1e3).contains(value));
        if is_valid { Ok(()) } else { Err(Error::Tuning(*self)) }
    }
}
