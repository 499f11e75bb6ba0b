//! Which directions some labs share, and which lab or file lacks what.

use std::collections::HashMap;
use std::sync::Arc;

use earmark_sofa::{Direction, Grid};

use crate::finding::listed;
use crate::shared_directions::{lacking, shared};
use crate::{Error, Lab};

/// How far a measurement may lie from the direction that it stands for, by default.
pub const TOLERANCE_DEG: f64 = 2.0;

/// The paper's 12 directions: the horizontal plane in steps of 30°.
pub fn paper_directions() -> Vec<Direction> {
    (0..12).map(|step| Direction::from_degrees(30.0 * f64::from(step), 0.0)).collect()
}

/// The search for the directions that labs share.
#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    /// The labs, of which none may be empty.
    pub labs: &'a [Lab],
    /// Whether to look in the horizontal plane alone.
    pub is_horizontal: bool,
    /// How far a measurement may lie from the direction that it stands for.
    pub tolerance_deg: f64,
}

impl Search<'_> {
    /// The directions that all files share, and those that most files of every lab share.
    pub fn directions(
        &self,
        notes: &mut Vec<String>,
    ) -> Result<(Vec<Direction>, Vec<Direction>), Error> {
        Lab::check_all(self.labs)?;
        let by_lab: Vec<_> = self.labs.iter().map(grids_by_use).collect();
        let usual_grids: Vec<_> = by_lab.iter().map(|grids| grids[0]).collect();
        let usual = self.shared(&usual_grids, &usual_grids);
        if usual.is_empty() {
            return Err(self.nothing_shared(&usual_grids));
        }
        let directions = self.shared(&usual_grids, &by_lab.concat());
        if directions.is_empty() {
            // A few odd files must not sink the rest: they are named as bad files instead.
            return Ok((usual.clone(), usual));
        }
        let earlier_notes = notes.len();
        for (index, lab) in self.labs.iter().enumerate() {
            let mut others = usual_grids.clone();
            others.remove(index);
            // Either of two labs lacks whatever the other has more of, which says little.
            let wanted = if others.len() > 1 { self.shared(&others, &others) } else { Vec::new() };
            notes.extend(match wanted.len() > usual.len() {
                true => self.shortfall(lab, &by_lab[index], &wanted, "the other labs share"),
                false => self.shortfall(lab, &by_lab[index], &usual, "most files hold"),
            });
        }
        if self.is_horizontal && notes.len() == earlier_notes {
            let twelve = paper_directions();
            for (lab, grids) in self.labs.iter().zip(&by_lab) {
                notes.extend(self.shortfall(lab, grids, &twelve, "the paper uses"));
            }
        }
        Ok((directions, usual))
    }

    fn shared(&self, proposers: &[&Grid], grids: &[&Grid]) -> Vec<Direction> {
        shared(proposers, grids, self.is_horizontal, self.tolerance_deg)
    }

    /// A sentence on what a lab, or some of its files, lack of `wanted`.
    fn shortfall(
        &self,
        lab: &Lab,
        grids: &[&Grid],
        wanted: &[Direction],
        whose: &str,
    ) -> Option<String> {
        let lacks: HashMap<*const Grid, _> = grids
            .iter()
            .map(|&grid| (grid as _, lacking(grid, wanted, self.tolerance_deg)))
            .collect();
        let who = lab.who(|subject| !lacks[&Arc::as_ptr(&subject.grid)].is_empty())?;
        let mut missing = wanted.to_vec();
        missing.retain(|direction| lacks.values().any(|lacked| lacked.contains(direction)));
        let (count, of, missing) = (missing.len(), wanted.len(), listed(&missing));
        Some(format!("{who} lacks {count} of the {of} directions that {whose}: {missing}."))
    }

    fn nothing_shared(&self, grids: &[&Grid]) -> Error {
        let holding = |(lab, &grid): (&Lab, _)| match &self.shared(&[grid], &[grid])[..] {
            [] => {
                let files = lab.who(|subject| *subject.grid == *grid);
                format!("\n  {} has none", files.unwrap_or_default())
            }
            held => format!("\n  {} has {}", lab.name, listed(held)),
        };
        Error::NoSharedDirections {
            place: if self.is_horizontal { "in the horizontal plane" } else { "at all" },
            tolerance_deg: self.tolerance_deg,
            holdings: self.labs.iter().zip(grids).map(holding).collect(),
        }
    }
}

impl Lab {
    /// The grid that most of its files have.
    pub fn usual_grid(&self) -> Option<&Grid> {
        grids_by_use(self).first().copied()
    }
}

/// A lab's distinct grids: the commonest first, and of equally common ones the densest.
fn grids_by_use(lab: &Lab) -> Vec<&Grid> {
    let mut uses = HashMap::new();
    for (index, subject) in lab.subjects.iter().enumerate() {
        uses.entry(Arc::as_ptr(&subject.grid)).or_insert((0_usize, index, &*subject.grid)).0 += 1;
    }
    let mut uses = Vec::from_iter(uses.into_values());
    uses.sort_by_key(|&(count, first, grid)| (std::cmp::Reverse((count, grid.len())), first));
    uses.into_iter().map(|(.., grid)| grid).collect()
}
