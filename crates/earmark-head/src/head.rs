//! One subject's responses, checked once.

use std::ops::{Deref, Range, RangeInclusive};

use earmark_dsp::Itd;
use earmark_sofa::Direction;

use crate::Measurements;

/// The sampling rates that a head may have.
pub const RATES_HZ: RangeInclusive<f64> = 1_000.0..=768_000.0;
/// The energy of a response, whatever its unit. netCDF fills what was never written with 1e37.
pub const SOUND_ENERGIES: Range<f64> = 1e-60..1e60;

/// Why some measurements are no head.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The arrays do not hold two ears for each direction.
    #[error(
        "expected responses of [{directions}, 2, taps] and delays of [{directions}, 2], none of \
         them empty, but found {responses:?} and {delays:?}"
    )]
    Shape {
        /// How many directions were given.
        directions: usize,
        /// The responses' shape.
        responses: [usize; 3],
        /// The delays' shape.
        delays: [usize; 2],
    },
    /// The rate is outside [`RATES_HZ`].
    #[error("expected a rate of 1000 to 768000 Hz, but found {0}")]
    Rate(f64),
    /// This row's direction is no number.
    #[error("the direction of measurement {0} is not a number")]
    Direction(usize),
    /// A response is silent, or it or its delay is no number.
    #[error("the response at {0} is silent or not a number; leave that direction out")]
    Unsound(Direction),
}

/// [`Measurements`] whose sizes agree, and whose every response is finite and not silent.
#[derive(Clone, Debug, PartialEq)]
pub struct Head(Measurements);

impl Measurements {
    /// Refuses sizes that disagree, and a rate or direction that cannot be. The responses may
    /// still be damaged.
    pub fn check_form(mut self) -> Result<Self, Error> {
        let (directions, responses, delays) =
            (self.rows(), self.responses.dim().into(), self.delay_samples.dim().into());
        if responses != [directions.max(1), 2, self.taps().max(1)] || delays != [directions, 2] {
            return Err(Error::Shape { directions, responses, delays });
        }
        if !RATES_HZ.contains(&self.rate_hz) {
            return Err(Error::Rate(self.rate_hz));
        }
        if let Some(row) =
            (0..directions).find(|&row| Direction::of(self.direction(row).vector()).is_none())
        {
            return Err(Error::Direction(row));
        }
        if !self.responses.is_standard_layout() {
            self.responses = self.responses.as_standard_layout().into_owned();
        }
        Ok(self)
    }

    /// The head that these are, if they are one.
    pub fn check(self) -> Result<Head, Error> {
        let head = Head(self.check_form()?);
        let mut ears = head.responses.rows().into_iter().zip(&head.delay_samples);
        match ears
            .position(|(ear, delay)| !SOUND_ENERGIES.contains(&ear.dot(&ear)) || !delay.is_finite())
        {
            Some(index) => Err(Error::Unsound(head.direction(index / 2))),
            None => Ok(head),
        }
    }
}

impl Deref for Head {
    type Target = Measurements;

    fn deref(&self) -> &Measurements {
        &self.0
    }
}

impl From<Head> for Measurements {
    fn from(head: Head) -> Self {
        head.0
    }
}

impl Head {
    /// Only the measurements nearest to some directions and their mirror images, in their order.
    /// With no directions, it keeps them all.
    pub fn near(&self, directions: &[Direction]) -> Self {
        let mut rows = self.grid().nearest_for_each_ear(directions).concat();
        rows.sort_unstable();
        rows.dedup();
        if rows.is_empty() { self.clone() } else { Self(self.select(&rows)) }
    }

    /// For each of `rows`, how much later the sound reaches the right ear, the delays included.
    /// All are NaN if it has no ITD.
    pub fn itd_s(
        &self,
        rows: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<f64>, earmark_dsp::Error> {
        let mut itd = Itd::new(self.taps(), self.rate_hz)?;
        let of_row = |row| match self.has_itd {
            true => {
                itd.seconds(self.response(row, 0), self.response(row, 1)) + self.stated_itd_s(row)
            }
            false => f64::NAN,
        };
        Ok(rows.into_iter().map(of_row).collect())
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array3, s};

    use super::*;

    #[test]
    fn what_is_no_head_is_refused() {
        let directions = [0.0, 90.0].map(|azimuth| Direction::from_degrees(azimuth, 0.0));
        let good = Measurements::new(Array3::ones((8, 2, 2)).reversed_axes(), &directions, 48e3);
        assert_eq!(good.clone().check().unwrap().response(1, 1), [1.0; 8]);
        let spoilt = |spoil: &dyn Fn(&mut Measurements)| {
            let mut measurements = good.clone();
            spoil(&mut measurements);
            measurements.check().unwrap_err()
        };
        assert!(matches!(spoilt(&|all| all.sources.truncate(1)), Error::Shape { .. }));
        assert_eq!(spoilt(&|all| all.rate_hz = 44.1), Error::Rate(44.1));
        for value in [0.0, f64::NAN] {
            let error = spoilt(&|all| all.responses.slice_mut(s![1, 1, ..]).fill(value));
            assert_eq!(error, Error::Unsound(directions[1]));
        }
    }
}
