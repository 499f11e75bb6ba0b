//! The same subjects at other directions than those that they were harmonised on.

use std::sync::Arc;

use earmark_sofa::Direction;

use crate::{CommonGround, Directions, Error, Features, Keep, Member, Progress, Wishes};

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

    /// Reads the members' files again and harmonises them at `directions`.
    pub fn at_directions(
        &self,
        directions: Vec<Direction>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let ground = CommonGround { directions, ..self.ground().clone() };
        ground.check(self.labs())?;
        if ground == *self.ground() {
            return Ok(self.clone());
        }
        let members = progress.each("Harmonising", self.members(), |member| {
            let head = member.subject.load().map(|screened| screened.head);
            match head.and_then(|head| ground.harmonise_head(&head, Keep::default())) {
                Ok(found) => Ok(Member { harmonised: Arc::new(found), ..member.clone() }),
                Err(flaw) => Err(member.subject.with_flaw(flaw)),
            }
        });
        Ok(Self { ground, members: members.into_iter().collect::<Result<_, _>>()?, ..self.clone() })
    }
}
