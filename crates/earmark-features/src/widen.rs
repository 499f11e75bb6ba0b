//! The same subjects at other directions than those that they were harmonised on.

use std::sync::Arc;

use earmark_sofa::Direction;

use crate::{CommonGround, Directions, Error, Features, Flaw, Keep, Member, Progress, Wishes};

impl Features {
    /// Every direction that the labs share, elevated ones too; or the ground's own directions, if
    /// those were listed by the caller.
    pub fn shared_directions(&self) -> Result<Vec<Direction>, Error> {
        let ground = self.ground();
        if !ground.is_horizontal {
            return Ok(ground.directions.clone());
        }
        let wishes = Wishes {
            rate_hz: Some(ground.rate_hz),
            taps: Some(ground.taps),
            directions: Directions::Shared,
            tolerance_deg: ground.tolerance_deg,
        };
        Ok(CommonGround::of(self.labs(), &wishes)?.directions)
    }

    /// Reads the members' files again and harmonises them at `directions`, passing over those at
    /// which some file holds NaN or silence.
    pub fn at_directions(
        &self,
        directions: Vec<Direction>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let mut ground = CommonGround { directions, ..self.ground().clone() };
        ground.check(self.labs())?;
        while ground.directions != self.ground().directions {
            let outcomes = progress.each("Harmonising", self.members(), |member| {
                ground.harmonise_subject(&member.subject, Keep::default())
            });
            let mut members = Vec::new();
            for (member, outcome) in self.members().iter().zip(outcomes) {
                match outcome {
                    Ok(found) => {
                        members.push(Member { harmonised: Arc::new(found), ..member.clone() })
                    }
                    Err(Flaw::NotANumber(holes) | Flaw::Silent(holes)) => ground.avoid(&holes),
                    Err(flaw) => return Err(member.subject.with_flaw(flaw).into()),
                }
            }
            if members.len() == self.members().len() {
                return Ok(Self { ground, members, ..self.clone() });
            }
            if ground.directions.is_empty() {
                break;
            }
        }
        Ok(self.clone())
    }
}

impl CommonGround {
    /// Drops the directions that these measurements stand for, on either side.
    fn avoid(&mut self, holes: &[Direction]) {
        let reach_deg = self.tolerance_deg + 1e-3;
        let holes = Vec::from_iter(holes.iter().flat_map(|&hole| [hole, hole.mirrored()]));
        self.directions
            .retain(|direction| holes.iter().all(|&hole| direction.angle_deg(hole) > reach_deg));
    }
}
