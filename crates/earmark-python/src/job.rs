//! Running work beside the interpreter: without the GIL, with progress, and until Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use earmark::Kind;
use earmark::cohort::Progress;
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(100);

/// What becomes an exception of its kind.
pub struct Failure(pub Kind, pub String);

impl<E: Into<earmark::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        Self(error.kind(), error.to_string())
    }
}

impl Failure {
    pub fn usage(why: impl ToString) -> Self {
        Self(Kind::Usage, why.to_string())
    }

    pub fn raised(self, py: Python) -> PyErr {
        let name = match self.0 {
            Kind::Usage => "UsageError",
            Kind::Input => "InputError",
            Kind::Output => "OutputError",
            Kind::Download => "DownloadError",
            _ => "Error",
        };
        let made = py.import("earmark._errors").and_then(|all| all.getattr(name)?.call1((self.1,)));
        made.map_or_else(|error| error, PyErr::from_value)
    }
}

#[derive(Default)]
struct Watch {
    /// The stage, the steps done, and the steps in all.
    state: Mutex<(String, usize, usize)>,
    is_cancelled: AtomicBool,
}

impl Watch {
    fn state(&self) -> MutexGuard<'_, (String, usize, usize)> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Progress for Watch {
    fn begin(&self, stage: &str, steps: usize) {
        *self.state() = (stage.to_owned(), 0, steps);
    }

    fn step(&self) {
        self.state().1 += 1;
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Each job has threads of its own, as a forked process inherits none of a shared pool's.
pub fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&dyn Progress) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let other = |why: String| Failure(Kind::Other, why).raised(py);
    // A panic then closes the channel, and does not end the process.
    let pool = rayon::ThreadPoolBuilder::new()
        .panic_handler(drop)
        .build()
        .map_err(|error| other(error.to_string()))?;
    let (watch, (sender, mut receiver)) = (Arc::new(Watch::default()), mpsc::channel());
    let shared = Arc::clone(&watch);
    pool.spawn(move || drop(sender.send(work(&*shared))));

    let bar = py.import("earmark._progress")?.call_method0("Bar")?;
    let outcome = loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(POLL)) {
            Ok(outcome) => break outcome.map_err(|failure| failure.raised(py)),
            Err(RecvTimeoutError::Disconnected) => {
                break Err(other("a bug in earmark stopped the job; please report it".into()));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let state = watch.state().clone();
        if let Err(error) = py.check_signals().and_then(|()| bar.call_method1("show", state)) {
            watch.is_cancelled.store(true, Ordering::Relaxed);
            break Err(error);
        }
    };
    bar.call_method0("clear")?;
    outcome
}
