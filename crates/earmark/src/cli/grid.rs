//! `--grid`: a number of near-even directions, or those of a file.

use std::path::PathBuf;
use std::str::FromStr;

use earmark_features::MOST_GRID_DIRECTIONS;
use earmark_sofa::{Direction, SofaFile, symmetric_directions};

use crate::Error;

pub const HELP: &str = "Interpolate everyone to N near-even directions, or to those of a SOFA file";

/// The directions to interpolate to.
#[derive(Clone, Debug, PartialEq)]
pub enum Grid {
    /// This many near-even ones.
    Even(usize),
    /// Those of a SOFA file.
    Of(PathBuf),
}

impl FromStr for Grid {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text.trim().parse::<f64>(), text.trim().parse()) {
            (Err(_), _) => Ok(Self::Of(text.into())),
            (_, Ok(count @ 1..=MOST_GRID_DIRECTIONS)) => Ok(Self::Even(count)),
            _ => {
                Err(format!("give a whole number from 1 to {MOST_GRID_DIRECTIONS}, or a SOFA file"))
            }
        }
    }
}

impl Grid {
    /// Its directions, which may be too many or none: harmonising checks that.
    pub fn directions(&self) -> Result<Vec<Direction>, Error> {
        match self {
            Self::Even(count) => Ok(symmetric_directions((*count).min(MOST_GRID_DIRECTIONS + 1))),
            Self::Of(path) => {
                let file = SofaFile::open(path).map_err(Error::Grid)?;
                Ok(file.header().sources.iter().flatten().map(|at| at.direction).collect())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_is_a_count_or_a_file() {
        assert_eq!(" 400".parse(), Ok(Grid::Even(400)));
        assert_eq!("400.sofa".parse(), Ok(Grid::Of("400.sofa".into())));
        for text in ["0", "-4", "2.5", "1000000"] {
            assert!(text.parse::<Grid>().is_err(), "{text}");
        }
    }
}
