//! Which fold tests on which group.

use std::collections::BTreeMap;

use crate::Samples;
use crate::error::{Error, Result, expect_at_least};

/// An assignment of whole groups to folds. It serves any [`Samples`] with the same group numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folds {
    fold_of_group: BTreeMap<usize, usize>,
    count: usize,
}

impl Folds {
    /// Stratified group k-fold: deals the groups to `count` folds in turn, so that folds are even in
    /// size and across classes.
    ///
    /// It goes class after class, and group after group, in order of first appearance, carrying on
    /// where the last class stopped. A group with several classes is dealt once, with the first.
    ///
    /// # Errors
    /// If there are fewer than two folds, or fewer groups than folds.
    pub fn in_turn(samples: &Samples, count: usize) -> Result<Self> {
        expect_at_least("folds", 2, count)?;
        let classes = samples.classes();
        let mut first_row = vec![usize::MAX; samples.class_count()];
        for (row, &class) in classes.iter().enumerate().rev() {
            first_row[class] = row;
        }
        let mut rows: Vec<usize> = (0..classes.len()).collect();
        rows.sort_by_key(|&row| first_row[classes[row]]);

        let mut fold_of_group = BTreeMap::new();
        for row in rows {
            let next = fold_of_group.len() % count;
            fold_of_group.entry(samples.groups()[row]).or_insert(next);
        }
        expect_at_least("groups, one for each fold", count, fold_of_group.len())?;
        Ok(Self { fold_of_group, count })
    }

    /// Puts group `g` in fold `fold_of_group[g]`. Folds are numbered from 0.
    ///
    /// # Errors
    /// If there are fewer than two folds, or a fold gets no group.
    pub fn from_assignment(fold_of_group: Vec<usize>) -> Result<Self> {
        let count = fold_of_group.iter().max().map_or(0, |highest| highest.saturating_add(1));
        expect_at_least("folds", 2, count)?;
        if let Some(fold) = (0..count).find(|fold| !fold_of_group.contains(fold)) {
            return Err(Error::EmptyFold(fold));
        }
        Ok(Self { fold_of_group: fold_of_group.into_iter().enumerate().collect(), count })
    }

    /// How many folds there are.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The fold that tests on `group`, or `None` for a group that was not dealt.
    pub fn fold_of(&self, group: usize) -> Option<usize> {
        self.fold_of_group.get(&group).copied()
    }

    /// The fold that tests on each row, once it is sure that every fold has some.
    pub(crate) fn of_rows(&self, samples: &Samples) -> Result<Vec<usize>> {
        let fold_of = |&group| self.fold_of(group).ok_or(Error::GroupWithoutFold(group));
        let folds = samples.groups().iter().map(fold_of).collect::<Result<Vec<_>>>()?;
        match (0..self.count).find(|fold| !folds.contains(fold)) {
            Some(fold) => Err(Error::EmptyFold(fold)),
            None => Ok(folds),
        }
    }
}
