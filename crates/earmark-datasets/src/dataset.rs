//! What the registry says of one dataset. The fields are the keys of `datasets.toml`.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::Deserialize;

use crate::pattern::Patterns;
use crate::published::faulty_address;
use crate::{Rule, SubjectId, Subjects};

/// The people that each of the paper's datasets gives: all that its smallest has.
pub const PAPER_PEOPLE: usize = 18;

/// One dataset: a `[[dataset]]` table of the registry.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Dataset {
    /// A short name for folders and command lines, such as `sadie2`.
    pub id: String,
    /// The name in print, such as `SADIE II`.
    #[serde(default)]
    pub name: String,
    /// Where the dataset is described or hosted.
    pub home_page: Option<String>,
    /// The terms of use, if known.
    pub licence: Option<String>,
    /// What to cite, if known.
    pub citation: Option<String>,
    /// Text that the `DatabaseName` attribute of its files holds. It confirms generic names, and
    /// casts [doubt](crate::Registry::doubts_rate) on the rate of a renamed file.
    pub database_name: Option<String>,
    /// The ids in use. Without them, any run of letters and digits is an id.
    pub subjects: Option<Subjects>,
    /// Whether subjects are still being added, so that numbers beyond `subjects` count too.
    #[serde(default)]
    pub growing: bool,
    /// The subjects that are not people, each with the head's name.
    #[serde(default)]
    pub dummy_heads: BTreeMap<SubjectId, String>,
    /// The subjects to leave out, each with the reason.
    #[serde(default)]
    pub unusable: BTreeMap<SubjectId, String>,
    /// For each subject who was measured before, the id that they had then.
    #[serde(default)]
    pub same_person: BTreeMap<SubjectId, SubjectId>,
    /// What else a user of the files should know, in sentences.
    #[serde(default)]
    pub notes: Vec<String>,
    /// The forms in which the dataset is published, the preferred one first.
    #[serde(default)]
    pub variants: Vec<Variant>,
    /// The rate of the samples, whatever the files state.
    pub rate_hz: Option<f64>,
    /// The radius to use in files that hold several, or the true one of files that hold one.
    pub radius_m: Option<f64>,
    /// Whether left and right are mirrored in the files. Without it, that is detected.
    pub mirrored: Option<bool>,
    /// The screening rules that its sound files would fail, and that are not applied to them.
    #[serde(default)]
    pub exempt_from: Vec<Rule>,
    /// Its row in Table 1, if it is one of the paper's ten.
    pub paper: Option<PaperRow>,
    /// Where its files can be fetched, in the order to try.
    #[serde(default)]
    pub(crate) addresses: Vec<String>,
    /// A line for each published file. See [`Self::published`].
    #[serde(default)]
    pub(crate) digests: String,
    /// An estimate of one file's size.
    pub file_mb: Option<f64>,
    /// Whether a user's file describes it, which wins it the names that another fits as well.
    #[serde(skip)]
    pub(crate) is_users: bool,
}

/// A form in which a dataset is published, or several that differ only by name.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Variant {
    pub(crate) files: Patterns,
    /// Whether any lab might name its files so. See [`crate::Recognised::confirmed_by`].
    #[serde(default)]
    pub generic: bool,
    /// A sample rate that these files state wrongly.
    pub wrong_rate: Option<RateCorrection>,
    /// Why these files come from another setup than the dataset's first variant, if they do.
    pub other_setup: Option<String>,
}

/// A sample rate that files state, and the one that their samples have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RateCorrection {
    /// The rate in the files.
    pub stated_hz: NonZeroU32,
    /// The rate of the samples.
    pub true_hz: NonZeroU32,
}

/// A row of Table 1 in Pauwels and Picinali (2023), as printed.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PaperRow {
    /// The number of people.
    pub people: usize,
    /// The sample rate.
    pub rate_hz: f64,
    /// The length of a response.
    pub length_ms: f64,
    /// The distance of the source.
    pub radius_m: f64,
    /// The number of directions.
    pub directions: usize,
    /// Whether the responses were computed rather than measured.
    #[serde(default)]
    pub simulated: bool,
}

impl Variant {
    /// The file names, with `{id}` for the subject, the preferred one first.
    pub fn patterns(&self) -> impl Iterator<Item = &str> {
        self.files.0.iter().map(|pattern| pattern.text.as_str())
    }
}

impl Dataset {
    /// Whether a user's registry describes or changes it.
    pub fn is_users(&self) -> bool {
        self.is_users
    }

    /// The subject whom `text`, cut from a file name, stands for.
    pub(crate) fn subject(&self, text: &str) -> Option<SubjectId> {
        let id = SubjectId::new(text);
        let is_ours = match &self.subjects {
            Some(subjects) => subjects.contains(&id) || (self.growing && subjects.could_gain(&id)),
            None => {
                text.chars().all(char::is_alphanumeric)
                    || self.singled_out().any(|named| *named == id)
            }
        };
        is_ours.then_some(id)
    }

    fn singled_out(&self) -> impl Iterator<Item = &SubjectId> {
        let repeated = self.same_person.iter().flat_map(|(again, first)| [again, first]);
        self.dummy_heads.keys().chain(self.unusable.keys()).chain(repeated)
    }

    /// The first thing in the entry that contradicts the rest.
    pub(crate) fn contradiction(&self) -> Option<String> {
        if !is_portable_id(&self.id) {
            return Some("expected an `id` of ASCII letters, digits, `-` and `_`".to_owned());
        }
        if self.name.trim().is_empty() {
            return Some("expected a `name`, or the `id` of a built-in dataset".to_owned());
        }
        for (key, value, range) in [
            ("rate_hz", self.rate_hz, 1e3..=1e6),
            ("radius_m", self.radius_m, 0.01..=20.0),
            ("file_mb", self.file_mb, 0.0..=2e3),
        ] {
            if let Some(value) = value.filter(|value| !range.contains(value)) {
                let (low, high) = range.into_inner();
                return Some(format!("expected `{key}` from {low} to {high}, found {value}"));
            }
        }
        if self.variants.is_empty() {
            return Some("expected at least one entry in `variants`, found none".to_owned());
        }
        if let Some(fault) = self.addresses.iter().find_map(|address| faulty_address(address)) {
            return Some(fault);
        }
        // The built-in lists are long and every command loads them, so a test checks those.
        if let Some(fault) = self.is_users.then(|| self.faulty_digest_line()).flatten() {
            return Some(fault);
        }
        let has_name = self.database_name.as_ref().is_some_and(|name| !name.trim().is_empty());
        if !has_name && self.variants.iter().any(|variant| variant.generic) {
            return Some("a `generic` variant needs a `database_name` to confirm it".to_owned());
        }
        if let Some(subjects) = &self.subjects
            && let Some(id) = self.singled_out().find(|id| !subjects.contains(id))
        {
            return Some(format!("subject {id} is named, but `subjects` does not list it"));
        }
        let (again, first) =
            self.same_person.iter().find(|(_, first)| self.same_person.contains_key(first))?;
        Some(format!(
            "`same_person` leads from {again} to {first}, which is a repeat too; \
             give each repeat the person's first id"
        ))
    }
}

/// An id names a folder of the cache, so it must not be able to name any other.
pub(crate) fn is_portable_id(id: &str) -> bool {
    !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}
