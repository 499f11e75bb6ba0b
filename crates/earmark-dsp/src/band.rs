//! Frequency bands.

use std::fmt;
use std::ops::Range;

/// A range of frequencies, with both edges included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The lower edge.
    pub low_hz: f64,
    /// The upper edge.
    pub high_hz: f64,
}

impl Band {
    /// The paper's band, which drops 0 Hz and everything above 18 kHz.
    pub const PAPER: Self = Self::new(187.0, 18_000.0);
    /// Every bin.
    pub const ALL: Self = Self::new(0.0, f64::INFINITY);

    /// The band between two edges.
    pub const fn new(low_hz: f64, high_hz: f64) -> Self {
        Self { low_hz, high_hz }
    }

    /// Which of some rising frequencies lie in the band.
    pub fn bins(self, frequencies_hz: &[f64]) -> Range<usize> {
        let start = frequencies_hz.partition_point(|&hz| hz < self.low_hz);
        start..frequencies_hz.partition_point(|&hz| hz <= self.high_hz).max(start)
    }
}

impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{} Hz", self.low_hz, self.high_hz)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_band_has_95_bins() {
        let frequencies = crate::bin_frequencies_hz(235, 44_100.0);
        assert_eq!(Band::PAPER.bins(&frequencies), 1..96);
        assert!(Band::new(30_000.0, 20_000.0).bins(&frequencies).is_empty());
    }
}
