//! The directions on which each task is set.

use earmark_cohort::{Cohort, Progress};
use earmark_equalise::Params;
use earmark_features::{CommonGround, Directions, Features, Harmonising, Keep, Wishes};
use earmark_report::Task;
use earmark_sofa::{Direction, Grid, symmetric_directions};

use crate::Error;
use crate::budget::{JUDGED_DIRECTIONS, UPSAMPLED_DIRECTIONS};
use crate::draws::spaced;

/// Fewer directions make no task.
const LEAST_DIRECTIONS: usize = 4;
/// Whoever covers less of the sphere is not upsampled.
const LEAST_COVERAGE: f64 = 0.6;

/// Everyone at some of the horizontal directions that all labs measured; `None` if those are too few.
pub(super) fn plane(people: &Cohort, progress: &dyn Progress) -> Result<Option<Features>, Error> {
    let wishes = Wishes {
        directions: Directions::Horizontal,
        ..Params::wishes(people.labs(), symmetric_directions(1))
    };
    let Ok(mut ground) = CommonGround::of(people.labs(), &wishes) else { return Ok(None) };
    ground.directions = spaced(&ground.directions, JUDGED_DIRECTIONS);
    let is_task = ground.directions.len() >= LEAST_DIRECTIONS;
    Ok(is_task.then(|| ground.features_of(people, Keep::default(), progress)).transpose()?)
}

/// Those with dense grids, at the directions that they all cover; `None` if that leaves no two labs.
pub(super) fn sphere(people: &Cohort, progress: &dyn Progress) -> Result<Option<Features>, Error> {
    let dense = people.select(|one| one.subject.grid.len() >= UPSAMPLED_DIRECTIONS);
    let has_two_labs =
        |some: &Cohort| some.members().windows(2).any(|pair| pair[0].lab != pair[1].lab);
    if !has_two_labs(&dense) {
        return Ok(None);
    }
    let grid = [
        asked_for(Task::Upsampling5),
        asked_for(Task::Upsampling19),
        symmetric_directions(UPSAMPLED_DIRECTIONS),
    ];
    let harmonising = Harmonising {
        wishes: Params::wishes(people.labs(), grid.concat()),
        ..Harmonising::default()
    };
    let all = harmonising.on(&dense, progress)?;
    let wide = all.select(|one| {
        all.harmonised(one).levels.covered.mapv(f64::from).mean() > Some(LEAST_COVERAGE)
    });
    Ok(has_two_labs(&wide).then(|| wide.where_all_are_covered()).transpose()?)
}

/// The directions that the LAP challenge gives (Hogg and others, 2025).
fn asked_for(task: Task) -> Vec<Direction> {
    let ring = |elevation| (0..6).map(move |step| (60.0 * f64::from(step), elevation));
    let angles = match task {
        Task::Direction => Vec::new(),
        Task::Upsampling5 => vec![(0.0, 0.0), (45.0, 0.0), (315.0, 0.0), (0.0, 45.0), (0.0, -45.0)],
        Task::Upsampling19 => {
            [-45.0, 0.0, 45.0].into_iter().flat_map(ring).chain([(0.0, 90.0)]).collect()
        }
    };
    angles
        .into_iter()
        .map(|(azimuth, elevation)| Direction::from_degrees(azimuth, elevation))
        .collect()
}

/// The nearest of some `directions` to those that a task gives.
pub(super) fn given(task: Task, directions: &[Direction]) -> Vec<usize> {
    let grid = Grid::of(directions);
    asked_for(task).into_iter().filter_map(|at| Some(grid.nearest_at_all(at)?.0)).collect()
}
