//! The options and the messages of every command that uses the cache.

use std::env;
use std::path::PathBuf;

use clap::Args;
use earmark_datasets::download::{Cache, Downloading, Event, Mirror, Outcome};
use earmark_datasets::{Dataset, Registry};
use earmark_features::Progress;

use super::{Failure, Terminal};
use crate::Kind;

/// Which datasets there are, and where their files are kept.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Store {
    /// Keep datasets in DIR [default: $EARMARK_CACHE, or earmark in the platform's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Describe more datasets, or change built-in ones, in a TOML file
    #[arg(long, value_name = "FILE")]
    registry: Option<PathBuf>,
}

impl Store {
    pub fn registry(&self) -> Result<Registry, Failure> {
        Ok(Registry::load(self.registry.as_deref())?)
    }

    pub fn cache(&self) -> Result<Cache, Failure> {
        let from_env = || env::var_os("EARMARK_CACHE").filter(|folder| !folder.is_empty());
        let given = self.cache.clone().or_else(|| from_env().map(PathBuf::from));
        (given.map(Cache::at).or_else(Cache::of_user)).ok_or_else(|| {
            Failure::new(Kind::Usage, "this account has no cache folder; name one with --cache DIR")
        })
    }
}

/// Where files come from.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct Fetching {
    #[command(flatten)]
    pub store: Store,
    /// Ask only this server, for URL/DATASET/FILE and then the hosts' own paths
    #[arg(long, value_name = "URL")]
    mirror: Option<Mirror>,
    /// Make no request: use only what the cache holds
    #[arg(long)]
    offline: bool,
}

impl Fetching {
    pub fn settings(&self) -> Result<Downloading, Failure> {
        let (mirror, offline) = (self.mirror.clone(), self.offline);
        Ok(Downloading { mirror, offline, ..Downloading::to(self.store.cache()?) })
    }

    /// What each incomplete dataset lacks and how to get it, or nothing if all are complete.
    pub fn shortfall(&self, settings: &Downloading, outcomes: &[Outcome]) -> Option<String> {
        let failed = Vec::from_iter(outcomes.iter().filter(|outcome| !outcome.is_complete()));
        if failed.is_empty() {
            return None;
        }
        let mut lines =
            vec![format!("incomplete datasets: {} of {}", failed.len(), outcomes.len())];
        for Outcome { dataset, folder, changed, missing, causes, .. } in &failed {
            lines.push(format!("\n{}", dataset.name));
            if !missing.is_empty() {
                lines.push(format!("  missing: {}", some_of(missing)));
            }
            lines.extend(causes.iter().map(|cause| format!("  {cause}")));
            if !changed.is_empty() {
                let aside = settings.cache.set_aside_folder(dataset);
                lines.push(format!("  matching no known digest: {}", some_of(changed)));
                lines.push(format!("  set aside in: {}", aside.display()));
            }
            lines.extend(dataset.home_page.iter().map(|page| format!("  home page: {page}")));
            lines.push(format!("  put its files in: {}", folder.display()));
        }
        let changed = failed.iter().filter(|outcome| !outcome.changed.is_empty());
        let ids = Vec::from_iter(changed.map(|outcome| outcome.dataset.id.clone()));
        if !ids.is_empty() {
            lines.push("\nHosts re-issue files. To accept those that were set aside, run:".into());
            lines.push(format!("  {}", self.accepting_command(settings, ids)));
        }
        Some(lines.join("\n"))
    }

    fn accepting_command(&self, settings: &Downloading, mut words: Vec<String>) -> String {
        let switches = [
            ("--accept-changed", true),
            ("--everyone", settings.everyone),
            ("--offline", self.offline),
        ];
        words.extend(switches.iter().filter(|(_, on)| *on).map(|(flag, _)| flag.to_string()));
        let shown = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let options = [
            ("--cache", shown(&self.store.cache)),
            ("--registry", shown(&self.store.registry)),
            ("--mirror", self.mirror.as_ref().map(Mirror::to_string)),
        ];
        for (flag, value) in options {
            words.extend(value.into_iter().flat_map(|value| [flag.to_owned(), value]));
        }
        let is_xtask =
            env::current_exe().is_ok_and(|exe| exe.with_extension("").ends_with("xtask"));
        let program = if is_xtask { "cargo xtask" } else { "earmark datasets" };
        format!("{program} download {}", shell_words::join(words))
    }
}

/// Downloads with a progress bar. The size is said first, and the stand-ins last.
pub fn fetch<'a>(
    settings: &Downloading,
    datasets: &[&'a Dataset],
    terminal: &Terminal,
) -> Vec<Outcome<'a>> {
    let outcomes = settings.run(datasets, &|event| match event {
        Event::Planned(plan) => {
            let files = plan.iter().map(|(_, files)| files).sum();
            let into = settings.cache.root().display();
            terminal.remark(format_args!("fetching {} into {into}: {}", count(files), size(plan)));
            terminal.begin("Downloading", files);
        }
        Event::Waiting(dataset) => {
            terminal.remark(format_args!("waiting for another run to fetch {}", dataset.name));
        }
        Event::WholeArchive { dataset, bytes } => terminal.remark(format_args!(
            "{}'s host sends its archive only whole: {}",
            dataset.name,
            bytes.map_or("size unknown".to_owned(), |bytes| megabytes(bytes as f64 / 1e6))
        )),
        Event::Fetched => terminal.step(),
        _ => {}
    });
    for outcome in outcomes.iter().filter(|outcome| !outcome.stand_ins.is_empty()) {
        terminal.remark(format_args!(
            "{} uses unverified stand-ins, of another variant or issue than the wanted files: {}",
            outcome.dataset.name,
            some_of(&outcome.stand_ins)
        ));
    }
    outcomes
}

/// The paper's ten, in its order.
pub fn papers(registry: &Registry) -> Vec<&Dataset> {
    registry.datasets().iter().filter(|dataset| dataset.paper.is_some()).collect()
}

pub fn count(files: usize) -> String {
    format!("{files} file{}", if files == 1 { "" } else { "s" })
}

pub fn megabytes(size_mb: f64) -> String {
    if size_mb < 1e3 {
        format!("{} MB", size_mb.ceil())
    } else {
        format!("{:.1} GB", size_mb / 1e3)
    }
}

fn size(plan: &[(&Dataset, usize)]) -> String {
    let sizes_mb = plan.iter().filter_map(|(set, files)| Some(set.file_mb? * *files as f64));
    let total_mb = sizes_mb.reduce(|a, b| a + b);
    let unknown = plan.iter().filter(|(set, _)| set.file_mb.is_none()).map(|(_, files)| files);
    match (total_mb.map(megabytes), unknown.sum()) {
        (None, _) => "size unknown".to_owned(),
        (Some(total), 0) => format!("an estimated {total}"),
        (Some(total), files) => {
            format!("an estimated {total}, and {} of unknown size", count(files))
        }
    }
}

fn some_of(names: &[String]) -> String {
    match names.split_at_checked(3) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
