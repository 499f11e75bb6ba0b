//! Taking a fair part of some people or directions.

use std::collections::HashMap;

use earmark_features::{Draw, Ears, Scaling};

/// Whom each lab gives and how they are scaled: as in the paper, or by default.
pub fn draw_and_scaling(paper: bool, seed: u64) -> (Draw, Scaling) {
    if paper { (Draw::First, Scaling::PerLab) } else { (Draw::Seeded(seed), Scaling::PerSubject) }
}

/// Up to `most` of some items, evenly spaced.
pub(crate) fn spaced<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let count = items.len().min(most);
    (0..count).map(|index| items[index * items.len() / count]).collect()
}

/// The rows of each subject, who is one person in one lab: lab after lab, then as they first appear.
pub(crate) fn subjects(labs: &[usize], people: &[usize]) -> Vec<Vec<usize>> {
    let mut rows_of = HashMap::<_, Vec<usize>>::new();
    for (row, subject) in labs.iter().zip(people).enumerate() {
        rows_of.entry(subject).or_default().push(row);
    }
    let mut subjects = Vec::from_iter(rows_of.into_values());
    subjects.sort_by_key(|rows| (labs[rows[0]], rows[0]));
    subjects
}

/// The ears of each subject whose lab and person are `allowed`, from the labs in turn. So any first
/// few are a fair draw.
pub(crate) fn in_turn(ears: &Ears, allowed: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let mut subjects = subjects(&ears.labs, &ears.people);
    subjects.retain(|own| allowed(ears.labs[own[0]], ears.people[own[0]]));
    let by_lab = subjects.chunk_by(|a, b| ears.labs[a[0]] == ears.labs[b[0]]);
    let mut ranked = Vec::from_iter(by_lab.flat_map(|lab| lab.iter().cloned().enumerate()));
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, own)| own).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::*;

    #[test]
    fn a_draw_takes_whole_people_from_the_labs_in_turn() {
        let (labs, people) = (vec![1, 0, 0, 1, 0, 0, 1], vec![5, 9, 2, 2, 7, 2, 5]);
        let ears = Ears { values: Array3::zeros((7, 1, 1)), labs, people };
        let drawn = in_turn(&ears, |_, person| person != 9);
        assert_eq!(drawn, [vec![2, 5], vec![0, 6], vec![4], vec![3]]);
    }
}
