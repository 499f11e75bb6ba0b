//! The list of datasets: reading it, and finding a file's dataset in it.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;

use serde::Deserialize;
use toml::{Spanned, Table};

use crate::pattern::plain_stem;
use crate::{Dataset, Recognised};

const BUILTIN_TEXT: &str = include_str!("../datasets.toml");

/// Room for the digests of some 80,000 files.
const MAX_FILE_BYTES: u64 = 8_000_000;

/// Datasets whose files can be recognised by name. Parse one from TOML, or take [`Self::builtin`].
#[derive(Clone, Debug, Default)]
pub struct Registry {
    datasets: Vec<Dataset>,
}

/// Why a registry's text was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// The text is not TOML, or a key or a value is not one of the registry's.
    #[error(transparent)]
    Form(#[from] toml::de::Error),
    /// An entry contradicts itself or another.
    #[error("line {line}, dataset `{id}`: {problem}")]
    Contradiction {
        /// The entry's id.
        id: String,
        /// The line on which the entry starts.
        line: usize,
        /// What is wrong with it.
        problem: String,
    },
    /// A registry file could not be read as text.
    #[error("{}: {reason}; a registry is a TOML file saved as UTF-8", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// Why not.
        reason: io::Error,
    },
    /// A registry file holds a mistake.
    #[error(
        "{}: {}\ndocs/datasets.md describes every key",
        path.display(), mistake.to_string().trim_end()
    )]
    InFile {
        /// The file.
        path: PathBuf,
        /// The mistake, with its line.
        mistake: Box<RegistryError>,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RegistryFile<Entry> {
    dataset: Vec<Entry>,
}

impl Registry {
    /// The public datasets of `datasets.toml`: the paper's ten in its order, then the others.
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Registry> = LazyLock::new(|| {
            let datasets = entries(BUILTIN_TEXT, |_, dataset| Ok(dataset));
            Registry { datasets: datasets.expect("the tests parse datasets.toml") }
        });
        &BUILTIN
    }

    /// The built-in registry, with the datasets of the file `extra` if there is one.
    ///
    /// An entry with a built-in id replaces only the keys that it gives. Other entries follow the
    /// built-in ones, and win the file names that a built-in one fits no better.
    pub fn load(extra: Option<&Path>) -> Result<Self, RegistryError> {
        let builtin = Self::builtin().clone();
        let Some(path) = extra else { return Ok(builtin) };
        let text = read_limited(path)
            .map_err(|reason| RegistryError::Unreadable { path: path.into(), reason })?;
        builtin
            .overlaid(&text)
            .map_err(|mistake| RegistryError::InFile { path: path.into(), mistake: mistake.into() })
    }

    fn overlaid(mut self, text: &str) -> Result<Self, RegistryError> {
        let builtin: RegistryFile<Table> = toml::from_str(BUILTIN_TEXT)?;
        let given: RegistryFile<Table> = toml::from_str(text)?;
        let datasets = entries(text, |place, dataset| {
            let Some(known) = self.place_of(&dataset.id) else {
                return Ok(Dataset { is_users: true, ..dataset });
            };
            let mut keys = builtin.dataset[known].clone();
            keys.extend(given.dataset[place].clone().into_iter().filter(|(key, _)| key != "id"));
            Ok(Dataset { is_users: true, ..keys.try_into()? })
        })?;
        let builtin_count = self.datasets.len();
        for dataset in datasets {
            match self.datasets[..builtin_count].iter_mut().find(|known| known.id == dataset.id) {
                Some(known) => *known = dataset,
                None => self.datasets.push(dataset),
            }
        }
        Ok(self)
    }

    /// The dataset with this id, whatever its case.
    pub fn dataset(&self, id: &str) -> Option<&Dataset> {
        self.place_of(id).map(|place| &self.datasets[place])
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        self.datasets.iter().position(|dataset| dataset.id.eq_ignore_ascii_case(id))
    }

    /// The datasets, in the order in which they are written.
    pub fn datasets(&self) -> &[Dataset] {
        &self.datasets
    }

    /// What the registry knows of the file with this name (without its folders).
    ///
    /// Case and zero padding do not matter, a space may be `%20` or `_`, and a suffix such as
    /// `_normalised` or ` (1)` may precede `.sofa`. Of several patterns that fit, the one that
    /// leaves the shortest suffix wins, then a user's, then the first. Check the answer with
    /// [`Recognised::confirmed_by`] once the file is open.
    pub fn recognise(&self, file_name: &str) -> Option<Recognised<'_>> {
        let stem = plain_stem(file_name)?;
        let candidates = self.datasets.iter().flat_map(|dataset| candidates(dataset, &stem));
        candidates.min_by_key(|candidate| (candidate.suffix.len(), !candidate.dataset.is_users))
    }

    /// For a file of unknown name: the dataset that its `DatabaseName` names, and the true rate,
    /// if some of that dataset's files state this very rate wrongly.
    pub fn doubts_rate(&self, database_name: &str, stated_hz: f64) -> Option<(&Dataset, f64)> {
        let dataset = self.datasets.iter().find(|dataset| {
            dataset
                .database_name
                .as_ref()
                .is_some_and(|own| own.eq_ignore_ascii_case(database_name))
        })?;
        let mut wrong_rates = dataset.variants.iter().filter_map(|variant| variant.wrong_rate);
        let wrong = wrong_rates.find(|wrong| f64::from(wrong.stated_hz.get()) == stated_hz)?;
        Some((dataset, wrong.true_hz.get().into()))
    }
}

impl Dataset {
    /// As [`Registry::recognise`], among this dataset's files alone.
    pub(crate) fn recognise(&self, file_name: &str) -> Option<Recognised<'_>> {
        let stem = plain_stem(file_name)?;
        candidates(self, &stem).min_by_key(|candidate| candidate.suffix.len())
    }
}

fn candidates<'a>(dataset: &'a Dataset, stem: &str) -> impl Iterator<Item = Recognised<'a>> {
    let patterns = dataset
        .variants
        .iter()
        .flat_map(|variant| variant.files.0.iter().map(move |pattern| (variant, pattern)));
    patterns.enumerate().flat_map(move |(place, (variant, pattern))| {
        pattern.readings(stem).filter_map(move |reading| {
            Some(Recognised {
                dataset,
                variant,
                pattern: &pattern.text,
                rank: 2 * place + usize::from(!reading.suffix.is_empty()),
                subject: dataset.subject(reading.id)?,
                suffix: reading.suffix.to_owned(),
            })
        })
    })
}

impl FromStr for Registry {
    type Err = RegistryError;

    fn from_str(text: &str) -> Result<Self, RegistryError> {
        let datasets = entries(text, |_, dataset| Ok(Dataset { is_users: true, ..dataset }))?;
        Ok(Self { datasets })
    }
}

/// The checked entries of `text`, each first passed through `complete` with its place.
fn entries(
    text: &str,
    complete: impl Fn(usize, Dataset) -> Result<Dataset, RegistryError>,
) -> Result<Vec<Dataset>, RegistryError> {
    let file: RegistryFile<Spanned<Dataset>> = toml::from_str(text)?;
    let mut ids = HashSet::new();
    let checked = file.dataset.into_iter().enumerate().map(|(place, entry)| {
        let start = entry.span().start;
        let dataset = complete(place, entry.into_inner())?;
        let repeated = !ids.insert(dataset.id.to_lowercase());
        let repeated = repeated.then(|| "another dataset has this id too".to_owned());
        match repeated.or_else(|| dataset.contradiction()) {
            Some(problem) => {
                let line = 1 + text.bytes().take(start).filter(|&byte| byte == b'\n').count();
                Err(RegistryError::Contradiction { id: dataset.id, line, problem })
            }
            None => Ok(dataset),
        }
    });
    checked.collect()
}

fn read_limited(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it has over {} MB", MAX_FILE_BYTES / 1_000_000)));
    }
    String::from_utf8(bytes).map_err(io::Error::other)
}
