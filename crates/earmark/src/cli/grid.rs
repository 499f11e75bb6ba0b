//! `--grid`: a number of near-even directions, or those of a file.

use std::path::PathBuf;
use std::str::FromStr;

use earmark_features::MOST_GRID_DIRECTIONS;
use earmark_sofa::{Direction, SofaFile, symmetric_directions};

use super::Failure;
use crate::Kind;

pub const HELP: &str = "Interpolate everyone to N near-even directions, or to those of a SOFA file";

#[derive(Clone, Debug, PartialEq)]
pub enum Grid {
    Even(usize),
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
    pub fn directions(&self) -> Result<Vec<Direction>, Failure> {
        let path = match self {
            Self::Even(count) => return Ok(symmetric_directions(*count)),
            Self::Of(path) => path,
        };
        let refused = |why: String| {
            Failure::new(Kind::Input, why + "\nhint: --grid takes a number, or a SOFA file")
        };
        let file = SofaFile::open(path).map_err(|error| refused(error.to_string()))?;
        match Vec::from_iter(file.header().sources.iter().flatten().map(|at| at.direction)) {
            none if none.is_empty() => {
                Err(refused(format!("{} has no source directions", path.display())))
            }
            directions => Ok(directions),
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
