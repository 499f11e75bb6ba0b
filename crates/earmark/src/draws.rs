//! Taking a fair part of some people or directions.

use earmark_features::{Draw, Ears, Scaling};

/// Whom each lab gives and how they are scaled: as in the paper, or by default.
pub(crate) fn draw_and_scaling(paper: bool, seed: u64) -> (Draw, Scaling) {
    if paper { (Draw::First, Scaling::PerLab) } else { (Draw::Seeded(seed), Scaling::PerSubject) }
}

/// Up to `most` of some items, evenly spaced.
pub(crate) fn spaced<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|index| items[index * items.len() / count]).collect()
}

/// Up to `people` of those whose ears are `allowed`, taken from the labs in turn; as their ears.
pub(crate) fn drawn_evenly(
    ears: &Ears,
    people: usize,
    allowed: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let candidates = Vec::from_iter((0..ears.labs.len()).filter(|&ear| allowed(ear)));
    let by_lab = candidates.chunk_by(|&a, &b| ears.labs[a] == ears.labs[b]);
    let mut ranked: Vec<_> = by_lab
        .flat_map(|lab| lab.chunk_by(|&a, &b| ears.people[a] == ears.people[b]).enumerate())
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(people).flat_map(|(_, own)| own).copied().collect()
}

/// How many subjects some ears belong to, given that a subject's ears follow each other.
pub(crate) fn subjects_among(ears: &Ears, chosen: &[usize]) -> usize {
    chosen
        .chunk_by(|&a, &b| (ears.labs[a], ears.people[a]) == (ears.labs[b], ears.people[b]))
        .count()
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::*;

    #[test]
    fn a_draw_takes_whole_people_from_the_labs_in_turn() {
        let labs = Vec::from_iter((0..12).map(|ear| ear / 6));
        let people = Vec::from_iter((0..12).map(|ear| ear / 2));
        let ears = Ears { values: Array3::zeros((12, 1, 1)), labs, people };
        let drawn = drawn_evenly(&ears, 3, |ear| ear >= 2);
        assert_eq!((subjects_among(&ears, &drawn), drawn), (3, vec![2, 3, 6, 7, 4, 5]));
    }
}
