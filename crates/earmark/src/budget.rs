//! How many people and directions each analysis takes, which bounds its time and memory.

/// How often a permutation test shuffles the people.
pub(crate) const SHUFFLES: usize = 1_999;
/// The many small classifiers of an audit see at most this many directions.
pub(crate) const FEW_DIRECTIONS: usize = 24;
/// Outside the paper's protocol, a fit or a round of boosting takes at most this many rows.
pub(crate) const TRAINING_ROWS: usize = 10_000;
/// Where they are too many to take all, the direction task takes this many: its rows and its classes
/// both grow with them.
pub(crate) const TASK_DIRECTIONS: usize = 12;
/// The direction task's compared models learn from at most this many people: each lab has one.
pub(crate) const TASK_PEOPLE: usize = 120;
/// An equaliser's judges get at most this many people of each lab: each is equalised in every fold.
pub(crate) const JUDGED_PEOPLE: usize = 24;
/// They see at most this many directions on the horizontal plane, and as many off it.
pub(crate) const JUDGED_DIRECTIONS: usize = 16;
/// On a grid they see the spectra of at most this many, and the texture of all.
pub(crate) const SPHERE_DIRECTIONS: usize = 48;
/// At most this many labs take a turn as the user's own, as each turn fits an equaliser.
pub(crate) const OWN_LABS: usize = 10;
/// Upsampling predicts this many even directions, and the ones that it is given.
pub(crate) const UPSAMPLED_DIRECTIONS: usize = 100;
/// At most this many people of each lab become model listeners.
pub(crate) const LISTENERS: usize = 4;
/// Fingerprints are imposed on one listener each of at most this many labs.
pub(crate) const DISTURBED_LABS: usize = 4;
/// A listener's grid is thinned to the measurements nearest to this many even directions.
pub(crate) const LISTENER_DIRECTIONS: usize = 600;

/// Each lab's people in the test of spectra. The MMD is quadratic in people, and the memory follows
/// people times directions.
pub(crate) fn tested_people(labs: usize, directions: usize) -> usize {
    (250_000 / (labs * directions).max(1)).clamp(36, 200)
}

/// The same in the test of any rows, where each person is one row.
pub(crate) fn tested_rows(labs: usize) -> usize {
    (2_000 / labs.max(1)).clamp(10, 200)
}

/// Each lab's people for the small classifiers, of which there are some for each pair of labs.
pub(crate) fn few_people(labs: usize) -> usize {
    (360 / labs.max(1)).clamp(10, 36)
}
