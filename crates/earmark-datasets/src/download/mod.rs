//! Fetching datasets into a cache, and checking them against their digests.
//!
//! ```no_run
//! use earmark_datasets::Registry;
//! use earmark_datasets::download::{Cache, Downloading};
//!
//! let hutubs = Registry::builtin().dataset("hutubs").unwrap();
//! let outcomes = Downloading::to(Cache::at("cache")).run(&[hutubs], &|_| {});
//! assert!(outcomes[0].is_complete());
//! ```

mod address;
mod agents;
mod archive;
mod cache;
mod client;
mod hosts;
mod job;
mod proxies;
mod transfer;

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

pub use address::{InvalidMirror, Mirror};
pub use cache::{Cache, Held, Trust};
pub use proxies::Proxies;

use crate::Dataset;
use client::Client;
use job::Job;

/// What to fetch, from where and to where.
#[derive(Clone, Debug)]
pub struct Downloading {
    /// Where the files go.
    pub cache: Cache,
    /// Whether to fetch all of [`Dataset::people`], rather than the first [`crate::PAPER_PEOPLE`].
    pub everyone: bool,
    /// The one host to ask, in place of the datasets' own.
    pub mirror: Option<Mirror>,
    /// Whether to make no request at all.
    pub offline: bool,
    /// Whether to take files that match none of their digests, as [`Trust::Accepted`].
    pub accept_changed: bool,
    /// How to treat the network.
    pub network: Network,
}

/// Time-outs, retries and proxies.
#[derive(Clone, Debug)]
pub struct Network {
    /// The time to find a host's addresses, and again to connect. The second is one budget for all
    /// those addresses, the proxy and TLS, so it must be generous.
    pub connect_timeout: Duration,
    /// How long an open connection may stay silent.
    pub stall_timeout: Duration,
    /// The wait before the first retry. It doubles with each further one.
    pub first_back_off: Duration,
    /// The longest wait that a `Retry-After` header can ask for.
    pub longest_wait: Duration,
    /// The proxies: by default, those of the environment.
    pub proxies: Proxies,
}

impl Default for Network {
    fn default() -> Self {
        Self {
            connect_timeout: Duration::from_secs(20),
            stall_timeout: Duration::from_secs(20),
            first_back_off: Duration::from_millis(500),
            longest_wait: Duration::from_secs(60),
            proxies: Proxies::from_env(),
        }
    }
}

/// What a download tells its caller, from any thread.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// These datasets lack so many files. It comes once, before any request, if there will be one.
    Planned(&'a [(&'a Dataset, usize)]),
    /// Another process is fetching this dataset, and is waited for.
    Waiting(&'a Dataset),
    /// An archive's host cannot send parts of it, so all of it is fetched.
    WholeArchive {
        /// The dataset in the archive.
        dataset: &'a Dataset,
        /// The archive's size, if the host states it.
        bytes: Option<u64>,
    },
    /// One more file is in the cache.
    Fetched,
}

/// What the cache has of one dataset after a download.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome<'a> {
    /// The dataset.
    pub dataset: &'a Dataset,
    /// Its folder in the cache.
    pub folder: PathBuf,
    /// The wanted files that are there, in natural order of their published names.
    pub held: Vec<Held>,
    /// Those of `held` that are another variant or issue than the wanted file. No digest checks them.
    pub stand_ins: Vec<String>,
    /// The wanted files that match none of their digests, and are set aside.
    pub changed: Vec<String>,
    /// The other wanted files.
    pub missing: Vec<String>,
    /// Why files are missing: one cause for each address, or else what stopped the download.
    pub causes: Vec<String>,
}

impl Outcome<'_> {
    /// Whether every wanted file is there.
    pub fn is_complete(&self) -> bool {
        !self.held.is_empty() && self.changed.is_empty() && self.missing.is_empty()
    }
}

impl Downloading {
    /// The paper's people, from the datasets' own hosts, into `cache`.
    pub fn to(cache: Cache) -> Self {
        Self {
            cache,
            everyone: false,
            mirror: None,
            offline: false,
            accept_changed: false,
            network: Network::default(),
        }
    }

    /// Fetches what the cache lacks of each dataset. One that fails does not stop the others.
    pub fn run<'a>(
        &self,
        datasets: &[&'a Dataset],
        listener: &(dyn Fn(Event) + Sync),
    ) -> Vec<Outcome<'a>> {
        let jobs = Vec::from_iter(datasets.iter().map(|dataset| Job::new(dataset, self, listener)));
        let mut plan = side_by_side(&jobs, |job| (job.dataset, job.lacking().len()));
        plan.retain(|&(_, files)| files > 0);
        if !self.offline && !plan.is_empty() {
            listener(Event::Planned(&plan));
        }
        let client = Client::new(self.network.clone(), self.mirror.is_some());
        side_by_side(&jobs, |job| job.run(&client))
    }
}

/// Gives each item a thread, since they mostly wait. The client bounds the connections.
fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    thread::scope(|scope| {
        let threads = Vec::from_iter(items.iter().map(|item| scope.spawn(|| work(item))));
        let results = threads.into_iter().map(|thread| thread.join());
        results
            .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
