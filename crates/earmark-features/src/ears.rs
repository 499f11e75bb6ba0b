//! Labelled values for each ear and direction, and the rows that a classifier sees of them.

use std::ops::Range;

use ndarray::{Array2, Array3, Axis};

/// Which ear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The left ear.
    Left,
    /// The right ear, which is mirrored so that it stands for a left one.
    Right,
}

impl Side {
    /// Both ears, the left first.
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// `left` or `right`.
    pub fn name(self) -> &'static str {
        ["left", "right"][self as usize]
    }
}

/// Some values for each ear and direction: magnitudes, say, or samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Ears {
    /// `[ear, direction, value]`. A subject's ears follow each other.
    pub values: Array3<f32>,
    /// Each ear's lab, counted from 0.
    pub labs: Vec<usize>,
    /// Each ear's person, counted from 0. One person may have ears in several labs.
    pub people: Vec<usize>,
}

/// A labelled matrix for a classifier.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    /// `[row, feature]`.
    pub values: Array2<f64>,
    /// Each row's lab.
    pub labs: Vec<usize>,
    /// Each row's person, whom no fold may split.
    pub people: Vec<usize>,
}

impl Ears {
    /// One row for each ear, with all its directions side by side.
    pub fn by_ear(&self) -> Rows {
        self.rows(1)
    }

    /// One row for each direction of each ear, with its angle withheld.
    pub fn by_direction(&self) -> Rows {
        self.rows(self.values.len_of(Axis(1)))
    }

    /// Only these ears. Like indexing, it panics on one that is out of range.
    pub fn select(&self, ears: &[usize]) -> Self {
        let (labs, people) = ears.iter().map(|&ear| (self.labs[ear], self.people[ear])).unzip();
        Self { values: self.values.select(Axis(0), ears), labs, people }
    }

    /// Only these directions, and of each only these values. It panics on any out of range.
    pub fn part(&self, directions: &[usize], values: Range<usize>) -> Self {
        let values = self.values.slice_axis(Axis(2), values.into()).select(Axis(1), directions);
        Self { values, labs: self.labs.clone(), people: self.people.clone() }
    }

    fn rows(&self, rows_an_ear: usize) -> Rows {
        let rows = self.values.len_of(Axis(0)) * rows_an_ear;
        let mut values = self.values.iter().map(|&value| f64::from(value));
        let shape = (rows, self.values.len() / rows.max(1));
        let repeated = |labels: &[usize]| {
            labels.iter().flat_map(|&label| std::iter::repeat_n(label, rows_an_ear)).collect()
        };
        Rows {
            values: Array2::from_shape_simple_fn(shape, || values.next().unwrap_or_default()),
            labs: repeated(&self.labs),
            people: repeated(&self.people),
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn rows_keep_their_ears_labels() {
        let values = array![[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]];
        let ears = Ears { values, labs: vec![0, 1], people: vec![7, 9] };
        assert_eq!(ears.by_ear().values, array![[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]);
        let rows = ears.part(&[1, 0], 1..2).by_direction();
        assert_eq!(rows.values, array![[4.0], [2.0], [8.0], [6.0]]);
        assert_eq!((rows.labs, rows.people), (vec![0, 0, 1, 1], vec![7, 7, 9, 9]));
    }
}
