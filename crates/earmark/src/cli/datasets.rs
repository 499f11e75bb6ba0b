//! `earmark datasets list | download | verify`.

use clap::{Args, Subcommand};
use earmark_datasets::download::{Held, Trust};
use earmark_datasets::{Dataset, PAPER_PEOPLE, Registry};
use earmark_features::Progress;
use rayon::prelude::*;

use super::fetching::{Fetching, Store, count, fetch, megabytes, papers};
use super::{Failure, Terminal};
use crate::Kind;
use crate::fetch::caveat;

/// List, download and verify the public datasets
#[derive(Args)]
#[command(after_help = "Examples:\n  earmark datasets list\n  earmark datasets download hutubs")]
pub struct Datasets {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// List the known datasets, and what the cache holds of each
    #[command(after_help = "Example:\n  earmark datasets list --cache data")]
    List(Store),
    Download(Download),
    Verify(Verify),
}

impl Datasets {
    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        match self.action {
            Action::List(store) => list(&store, terminal),
            Action::Download(action) => action.run(terminal),
            Action::Verify(action) => action.run(terminal),
        }
    }
}

fn list(store: &Store, terminal: &Terminal) -> Result<(), Failure> {
    let (registry, cache) = (store.registry()?, store.cache()?);
    let row = |[id, name, paper, people, cached, size, licence]: [&str; 7]| {
        format!("{id:<11} {name:<11} {paper:<5} {people:>6} {cached:>6} {size:>9}  {licence}")
    };
    let mut lines = vec![row(["Id", "Name", "Paper", "People", "Cached", "Size", "Licence"])];
    for dataset in registry.datasets() {
        let people = dataset.people().len();
        let size = dataset.file_mb.map(|file_mb| megabytes(file_mb * people as f64));
        lines.push(row([
            &dataset.id,
            &dataset.name,
            if dataset.paper.is_some() { "yes" } else { "no" },
            &people.to_string(),
            &cache.present(dataset).len().to_string(),
            size.as_deref().unwrap_or("unknown"),
            dataset.licence.as_deref().unwrap_or("not known"),
        ]));
    }
    lines.push(format!(
        "\nPeople are those who can be downloaded, and sizes are estimates for all of them. \
         A download takes the first {PAPER_PEOPLE} unless given --everyone.\nCache: {}",
        cache.root().display()
    ));
    terminal.result(lines.join("\n"))
}

/// Fetch what the cache lacks of some datasets
#[derive(Args)]
#[command(after_help = "Example:\n  earmark datasets download hutubs ari --everyone")]
pub struct Download {
    /// The datasets' ids [default: the paper's ten]
    #[arg(value_name = "DATASET")]
    ids: Vec<String>,
    /// Fetch every person, not only the 18 of each dataset that the paper needs
    #[arg(long)]
    everyone: bool,
    /// Take files that match no known digest; a reproduction's report then says so
    #[arg(long)]
    accept_changed: bool,
    #[command(flatten)]
    fetching: Fetching,
}

impl Download {
    /// Runs the command.
    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        let registry = self.fetching.store.registry()?;
        let datasets = named(&registry, &self.ids)?.unwrap_or_else(|| papers(&registry));
        let mut settings = self.fetching.settings()?;
        (settings.everyone, settings.accept_changed) = (self.everyone, self.accept_changed);
        let outcomes = fetch(&settings, &datasets, terminal);
        for outcome in outcomes.iter().filter(|outcome| outcome.is_complete()) {
            let (name, folder) = (&outcome.dataset.name, outcome.folder.display());
            terminal.result(format_args!("{name}: {} in {folder}", tally(&outcome.held)))?;
        }
        match self.fetching.shortfall(&settings, &outcomes) {
            Some(shortfall) => Err(Failure::new(Kind::Download, shortfall)),
            None => Ok(()),
        }
    }
}

/// Hash the cached files anew, and compare them with their digests
#[derive(Args)]
#[command(after_help = "Example:\n  earmark datasets verify hutubs")]
struct Verify {
    /// The datasets' ids [default: all that the cache holds]
    #[arg(value_name = "DATASET")]
    ids: Vec<String>,
    #[command(flatten)]
    store: Store,
}

impl Verify {
    fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        let (registry, cache) = (self.store.registry()?, self.store.cache()?);
        let all = || registry.datasets().iter().collect();
        let datasets = named(&registry, &self.ids)?.unwrap_or_else(all);
        let mut present = Vec::from_iter(datasets.into_iter().map(|set| (set, cache.present(set))));
        present.retain(|(_, files)| !files.is_empty() || !self.ids.is_empty());
        if present.is_empty() || present.iter().any(|(_, files)| files.is_empty()) {
            return Err(Failure::new(
                Kind::Input,
                format_args!(
                    "{} holds no files {}to verify; fetch them with `earmark datasets download`",
                    cache.root().display(),
                    if self.ids.is_empty() { "" } else { "of a dataset that you asked " }
                ),
            ));
        }
        terminal.begin("Verifying", present.iter().map(|(_, files)| files.len()).sum());
        let (mut lines, mut failures) = (Vec::new(), 0);
        for (dataset, files) in &present {
            let checked = files.par_iter().map(|file| cache.verify(dataset, file));
            let held: Vec<_> = checked.inspect(|_| terminal.step()).collect();
            lines.push(format!("{}: {}", dataset.name, tally(&held)));
            let remark = |file: &Held| Some(format!("  {} is {}", file.name, caveat(file.trust)?));
            lines.extend(held.iter().filter_map(remark));
            failures += held.iter().filter(|file| !file.trust.is_usable()).count();
        }
        terminal.result(lines.join("\n"))?;
        if failures > 0 {
            return Err(Failure::new(
                Kind::Input,
                format_args!(
                    "{} failed; `earmark datasets download` sets such files aside and fetches them \
                 again",
                    count(failures)
                ),
            ));
        }
        Ok(())
    }
}

/// The datasets of these ids, each once, or `None` if there are no ids.
fn named<'a>(registry: &'a Registry, ids: &[String]) -> Result<Option<Vec<&'a Dataset>>, Failure> {
    let mut datasets: Vec<&Dataset> = Vec::new();
    for id in ids {
        let dataset = registry.dataset(id).ok_or_else(|| {
            let known = Vec::from_iter(registry.datasets().iter().map(|known| known.id.as_str()));
            Failure::new(
                Kind::Usage,
                format_args!("no dataset has the id `{id}`; the ids are {}", known.join(", ")),
            )
        })?;
        if datasets.iter().all(|earlier| earlier.id != dataset.id) {
            datasets.push(dataset);
        }
    }
    Ok((!ids.is_empty()).then_some(datasets))
}

/// Such as `18 files (17 verified, 1 accepted)`.
fn tally(files: &[Held]) -> String {
    let kinds = [
        (Trust::Verified, "verified"),
        (Trust::Unverified, "unverified"),
        (Trust::Accepted, "accepted"),
        (Trust::Changed, "changed"),
        (Trust::Broken, "broken"),
    ];
    let parts = kinds.into_iter().filter_map(|(trust, word)| {
        let number = files.iter().filter(|file| file.trust == trust).count();
        (number > 0).then(|| format!("{number} {word}"))
    });
    format!("{} ({})", count(files.len()), Vec::from_iter(parts).join(", "))
}
