//! The files that a dataset publishes, with their digests, and which of them are people.

use std::collections::{BTreeMap, HashSet};

use crate::dataset::is_portable_id;
use crate::{Dataset, Role};

/// The hexadecimal digits of an MD5 and of a SHA-256.
const DIGEST_LENGTHS: [usize; 2] = [32, 64];

/// A file of a dataset's `digests`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Published {
    /// Its name, which holds no folder.
    pub name: String,
    /// The MD5 and SHA-256 digests of its known issues, in lower case. One match is enough.
    pub digests: Vec<String>,
}

impl Dataset {
    /// The files in `digests`, in natural order. They are parsed on each call, not on loading.
    pub fn published(&self) -> Vec<Published> {
        let mut by_name: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (digests, name) in self.digest_lines().map(split_line) {
            if is_plain_name(name) {
                by_name.entry(name).or_default().extend(digests);
            }
        }
        let published = |(name, digests): (&str, _)| Published { name: name.to_owned(), digests };
        let mut files = Vec::from_iter(by_name.into_iter().map(published));
        files.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
        files
    }

    /// One published file for each usable person, in natural order: those that an audit of all the
    /// files would keep, without any from another setup.
    pub fn people(&self) -> Vec<Published> {
        let mut candidates = Vec::new();
        for (place, file) in self.published().into_iter().enumerate() {
            if let Some(known) = self.recognise(&file.name)
                && known.role() == Role::Person
                && known.variant.other_setup.is_none()
            {
                candidates.push((known.rank, place, known.person().clone(), file));
            }
        }
        candidates.sort_by_key(|&(rank, place, ..)| (rank, place));
        let mut seen = HashSet::new();
        candidates.retain(|(_, _, person, _)| seen.insert(person.clone()));
        candidates.sort_by_key(|&(_, place, ..)| place);
        candidates.into_iter().map(|(.., file)| file).collect()
    }

    /// The first line of `digests` that names none of the dataset's files.
    pub(crate) fn faulty_digest_line(&self) -> Option<String> {
        let line = self.digest_lines().find(|line| {
            let (_, name) = split_line(line);
            !(is_plain_name(name) && (name.ends_with(".zip") || self.recognise(name).is_some()))
        })?;
        Some(format!(
            "in `digests`, expected MD5 or SHA-256 digests and then a file name that fits \
             `variants` and `subjects`; found `{line}`"
        ))
    }

    fn digest_lines(&self) -> impl Iterator<Item = &str> {
        self.digests
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
    }
}

/// Reads a line as `sha256sum` and `md5sum` write it, but with any number of digests.
fn split_line(mut line: &str) -> (Vec<String>, &str) {
    let mut digests = Vec::new();
    while let Some((word, rest)) = line.split_once([' ', '\t'])
        && DIGEST_LENGTHS.contains(&word.len())
        && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        digests.push(word.to_ascii_lowercase());
        line = rest.trim_start();
    }
    // A star marks binary mode. Folders count only after a digest, so they cannot hide a cut one.
    let name = if digests.is_empty() { line } else { base_name(line.trim_start_matches('*')) };
    (digests, name)
}

pub(crate) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Whether `name`, joined to a folder, is a visible file in that very folder on every platform.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && !name.contains(|c: char| c.is_control() || matches!(c, '/' | '\\' | ':'))
}

/// An address without its `#LABEL`, and that label, which marks an archive as a re-issue.
pub(crate) fn split_reissue(address: &str) -> (&str, Option<&str>) {
    match address.rsplit_once('#') {
        Some((archive, label)) if archive.ends_with(".zip") && is_portable_id(label) => {
            (archive, Some(label))
        }
        _ => (address, None),
    }
}

/// What is wrong with one of `addresses`.
pub(crate) fn faulty_address(address: &str) -> Option<String> {
    let (address, _) = split_reissue(address);
    let filled = address.replace("{file}", "x").replace("{id}", "x");
    let path = ["http://", "https://"].iter().find_map(|scheme| filled.strip_prefix(scheme));
    let last = base_name(address);
    let names_a_file = last == "{file}"
        || (last.contains("{id}") && last.ends_with(".sofa"))
        || (last.ends_with(".zip") && filled == address);
    let is_sound = names_a_file
        && is_plain_name(last)
        && path.is_some_and(|path| path.contains('/') && !path.contains([' ', '{', '}']));
    (!is_sound).then(|| {
        format!(
            "in `addresses`, expected an http or https address without spaces that ends in \
             `/{{file}}`, in a SOFA file's name with `{{id}}`, in `.zip` or in `.zip#LABEL`; \
             found `{address}`"
        )
    })
}
