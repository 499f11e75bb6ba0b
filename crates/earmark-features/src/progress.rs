//! How long jobs tell their caller how far they are.

use rayon::prelude::*;

/// Receives the progress of a job, from any thread. `()` ignores it.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins, and the one before is over.
    fn begin(&self, stage: &str, steps: usize);
    /// One step of the current stage is done.
    fn step(&self);
}

impl Progress for () {
    fn begin(&self, _: &str, _: usize) {}
    fn step(&self) {}
}

impl dyn Progress + '_ {
    /// Does `work` on each item in parallel, as one stage, and returns the outcomes in order.
    pub fn each<T: Sync, R: Send>(
        &self,
        stage: &str,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        self.begin(stage, items.len());
        // Items differ widely in cost, so each is a job of its own.
        items.par_iter().with_max_len(1).map(&work).inspect(|_| self.step()).collect()
    }
}
