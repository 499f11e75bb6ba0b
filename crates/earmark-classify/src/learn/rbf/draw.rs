//! Drawing some of the training rows, where there are more than a model needs.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// At most `most` rows, as even across their classes as those allow: the classes take turns.
pub(super) fn even_draw(classes: &[usize], most: usize, seed: u64) -> Vec<usize> {
    let mut rows = Vec::from_iter(0..classes.len());
    rows.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let mut counts = vec![0; classes.iter().max().map_or(0, |highest| highest + 1)];
    let with_turn = |row: usize| {
        counts[classes[row]] += 1;
        (counts[classes[row]], row)
    };
    let mut turns = Vec::from_iter(rows.into_iter().map(with_turn));
    turns.sort_unstable();
    turns.into_iter().take(most).map(|(_, row)| row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_draw_is_as_even_as_the_classes_allow() {
        let classes = [vec![0; 100], vec![1; 4], vec![2; 50]].concat();
        let draw = |seed| even_draw(&classes, 44, seed);
        let count = |class| draw(0).into_iter().filter(|&row| classes[row] == class).count();
        assert_eq!([0, 1, 2].map(count), [20, 4, 20]);
        assert_eq!(draw(0), draw(0));
        assert_ne!(draw(0), draw(1));
    }
}
