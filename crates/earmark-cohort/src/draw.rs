//! Choosing among the people of each lab.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::{Cohort, Error, Lab, Member};

/// Which people a lab gives when it has more than are needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draw {
    /// The first, in natural order, as in the paper.
    First,
    /// A random draw from this seed, in the order drawn.
    Seeded(u64),
}

impl Cohort {
    /// The lab with the fewest people, and how many those are.
    pub fn smallest_lab(&self) -> (&str, usize) {
        let sizes = self
            .labs
            .iter()
            .enumerate()
            .map(|(index, lab)| (&lab.name[..], self.people_of(index).len()));
        sizes.min_by_key(|lab| lab.1).unwrap_or_default()
    }

    /// Refuses labs of fewer than `needed` people; `purpose` ends the error's sentence.
    pub fn require_people(&self, needed: usize, purpose: &str) -> Result<(), Error> {
        match self.smallest_lab() {
            (_, found) if found >= needed => Ok(()),
            (lab, found) => {
                Err(Error::TooFewPeople { lab: lab.into(), found, needed, purpose: purpose.into() })
            }
        }
    }

    /// As many people of every lab as the smallest has.
    pub fn balanced(&self, draw: Draw) -> Self {
        self.at_most(self.smallest_lab().1, draw)
    }

    /// Up to `people` of each lab, with one file for each.
    pub fn at_most(&self, people: usize, draw: Draw) -> Self {
        let mut members = Vec::new();
        for lab in 0..self.labs.len() {
            let mut candidates = self.people_of(lab);
            if let Draw::Seeded(seed) = draw {
                let mut random = ChaCha8Rng::seed_from_u64(seed);
                random.set_stream(lab as u64);
                candidates.shuffle(&mut random);
            }
            members.extend(candidates.into_iter().take(people).cloned());
        }
        Self { labs: self.labs.clone(), members }
    }

    /// Only the members who are `chosen`.
    pub fn select(&self, chosen: impl Fn(&Member) -> bool) -> Self {
        Self {
            labs: self.labs.clone(),
            members: self.members.iter().filter(|one| chosen(one)).cloned().collect(),
        }
    }

    /// The same without the labs of which nobody is left. The others are counted anew.
    pub fn without_empty_labs(&self) -> Self {
        let kept = Vec::from_iter(
            (0..self.labs.len()).filter(|&lab| self.members_of(lab).next().is_some()),
        );
        let mut members = self.members.clone();
        members.iter_mut().for_each(|one| one.lab = kept.partition_point(|&lab| lab < one.lab));
        Self { labs: kept.iter().map(|&lab| self.labs[lab].clone()).collect(), members }
    }

    /// One lab's people, dealt at random into `parts` equal labs. These truly do not differ, so
    /// whatever tells them apart is an artefact of the method.
    pub fn dealt(&self, lab: usize, parts: usize, seed: u64) -> Self {
        let people = self.people_of(lab).len();
        let drawn = self.at_most(people - people % parts.max(1), Draw::Seeded(seed));
        let mut members: Vec<_> = drawn.members_of(lab).cloned().collect();
        let each = (people / parts.max(1)).max(1);
        members.iter_mut().enumerate().for_each(|(index, member)| member.lab = index / each);
        let part = |(index, members): (usize, &[Member])| Lab {
            name: format!("{} part {}", self.labs[lab].name, index + 1),
            subjects: members.iter().map(|member| member.subject.clone()).collect(),
            left_out: Vec::new(),
            ..self.labs[lab].clone()
        };
        Self { labs: members.chunks(each).enumerate().map(part).collect(), members }
    }
}
