//! Sorting a file's sources into shells of one radius.

use earmark_dsp::median;
use earmark_sofa::{Grid, Position};

/// Radii this close, as a share of the smaller, are one radius.
const TOLERANCE: f64 = 0.03;
/// An array whose loudspeakers stand at different distances stays within this ratio.
const UNEVEN_ARRAY_RATIO: f64 = 1.8;

/// The sources at one distance.
pub(crate) struct Shell {
    /// To the millimetre.
    pub radius_m: f64,
    pub grid: Grid,
}

impl Shell {
    fn of(sources: &[(usize, Position)]) -> Self {
        let mut sources = sources.to_vec();
        sources.sort_by_key(|source| source.0);
        let radius_m = median(sources.iter().map(|source| source.1.radius_m)).unwrap_or_default();
        let grid = Grid::new(sources.iter().map(|&(row, source)| (row, source.direction)));
        Self { radius_m: (radius_m * 1e3).round() / 1e3, grid }
    }
}

pub(crate) fn is_same_radius(found_m: f64, wanted_m: f64) -> bool {
    (found_m - wanted_m).abs() <= TOLERANCE * wanted_m
}

/// The shells from the nearest out; none if no source is usable.
pub(crate) fn shells(sources: &[Option<Position>]) -> Vec<Shell> {
    let mut sources: Vec<_> =
        sources.iter().enumerate().filter_map(|(row, source)| Some((row, (*source)?))).collect();
    sources.sort_by(|a, b| a.1.radius_m.total_cmp(&b.1.radius_m));
    let shells: Vec<_> = sources
        .chunk_by(|near, far| far.1.radius_m - near.1.radius_m <= TOLERANCE * near.1.radius_m.abs())
        .map(Shell::of)
        .collect();
    let [nearest, .., farthest] = &shells[..] else { return shells };
    // Shells measure the same directions again. Sources that merely differ in distance do not,
    // and picking the farthest of those would throw most directions away.
    let whole = Shell::of(&sources);
    let repeats = shells.iter().map(|shell| shell.grid.len()).sum::<usize>() - whole.grid.len();
    let is_one_array = repeats * 10 < whole.grid.len()
        && (nearest.radius_m <= 0.0 || farthest.radius_m <= UNEVEN_ARRAY_RATIO * nearest.radius_m);
    if is_one_array { vec![whole] } else { shells }
}

#[cfg(test)]
mod tests {
    use earmark_sofa::Direction;

    use super::*;

    fn radii_and_sizes(sources: impl Iterator<Item = (u32, f64)>) -> Vec<(f64, usize)> {
        let position = |(azimuth, radius_m)| {
            Some(Position { direction: Direction::from_degrees(f64::from(azimuth), 0.0), radius_m })
        };
        let sources: Vec<_> = sources.map(position).collect();
        shells(&sources).iter().map(|shell| (shell.radius_m, shell.grid.len())).collect()
    }

    #[test]
    fn repeated_directions_make_shells_despite_jitter() {
        let radius_m = |n: u32| [1.0, 1.2][n as usize / 9] + 0.004 * f64::from(n % 3) - 0.004;
        assert_eq!(radii_and_sizes((0..18).map(|n| (n * 40, radius_m(n)))), [(1.0, 9), (1.2, 9)]);
    }

    #[test]
    fn an_uneven_array_is_one_shell() {
        let sources = (0..9).map(|n| (n * 40, 1.0 + 0.2 * f64::from(n % 3)));
        assert_eq!(radii_and_sizes(sources), [(1.2, 9)]);
    }
}
