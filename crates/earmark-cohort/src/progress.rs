//! How long jobs tell their caller how far they are, and are stopped.

use rayon::prelude::*;

use crate::Error;

/// Receives the progress of a job, from any thread. `()` ignores it.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins, and the one before is over.
    fn begin(&self, stage: &str, steps: usize);
    /// One step of the current stage is done.
    fn step(&self);
    /// Whether the job is to stop, with [`Error::Cancelled`]. It is asked between steps.
    fn is_cancelled(&self) -> bool {
        false
    }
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
    ) -> Result<Vec<R>, Error> {
        self.begin(stage, items.len());
        // Items differ widely in cost, so each is a job of its own.
        let jobs = items.par_iter().with_max_len(1);
        jobs.map(|item| self.check().map(|()| work(item))).inspect(|_| self.step()).collect()
    }

    /// Fails if the job is to stop.
    pub fn check(&self) -> Result<(), Error> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
