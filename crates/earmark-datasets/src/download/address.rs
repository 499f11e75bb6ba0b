//! Where a dataset's files are asked for: at its own addresses, or under a mirror.

use std::fmt;
use std::str::FromStr;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::Uri;

use crate::published::{base_name, split_reissue};
use crate::{Dataset, Published};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A server that stands in for all hosts.
///
/// A file is looked for at `URL/<dataset id>/<file>`, then under the path of each of its addresses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mirror(String);

/// Text that is not a mirror's address.
#[derive(Debug, thiserror::Error)]
#[error("expected an address such as https://example.org/hrtf, found `{0}`")]
pub struct InvalidMirror(String);

impl FromStr for Mirror {
    type Err = InvalidMirror;

    fn from_str(text: &str) -> Result<Self, InvalidMirror> {
        let is_web = |uri: Uri| matches!(uri.scheme_str(), Some("http" | "https"));
        if text.parse().is_ok_and(is_web) && !text.contains(['?', '#', '{']) {
            Ok(Self(text.trim_end_matches('/').to_owned()))
        } else {
            Err(InvalidMirror(text.to_owned()))
        }
    }
}

impl fmt::Display for Mirror {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// One of a dataset's `addresses`, with `{file}` and `{id}` still in it.
pub(super) struct Address<'a> {
    dataset: &'a Dataset,
    pub template: String,
    /// The label of an archive whose files have the published names, but not their digests.
    reissue: Option<String>,
}

impl<'a> Address<'a> {
    /// The addresses to try, in order.
    pub fn all(dataset: &'a Dataset, mirror: Option<&Mirror>) -> Vec<Self> {
        let mut templates = dataset.addresses.clone();
        if let Some(mirror) = mirror {
            let path = |address: &String| address.splitn(4, '/').last().map(str::to_owned);
            let flat = format!("{}/{{file}}", dataset.id);
            let hosts = dataset.addresses.iter().filter_map(path).filter(|path| *path != flat);
            let paths = std::iter::once(flat.clone()).chain(hosts);
            templates = paths.map(|path| format!("{mirror}/{path}")).collect();
        }
        let address = |(template, reissue): (&str, Option<&str>)| Self {
            dataset,
            template: template.to_owned(),
            reissue: reissue.map(str::to_owned),
        };
        templates.iter().map(|written| address(split_reissue(written))).collect()
    }

    pub fn is_archive(&self) -> bool {
        self.template.ends_with(".zip")
    }

    /// What this address has for the person in `file`: that file, or a stand-in of another name.
    pub fn offers(&self, file: &Published) -> Published {
        let last = base_name(&self.template);
        let name = match (&self.reissue, file.name.rsplit_once('.')) {
            (Some(label), Some((stem, extension))) => format!("{stem}_{label}.{extension}"),
            _ if last.contains("{id}") => last.replace("{id}", &self.spelled_id(file)),
            _ => return file.clone(),
        };
        if name == file.name { file.clone() } else { Published { name, digests: Vec::new() } }
    }

    pub fn url(&self, file: &Published) -> String {
        let escaped = |text: &str| utf8_percent_encode(text, ESCAPED).to_string();
        let with_id = self.template.replace("{id}", &escaped(&self.spelled_id(file)));
        with_id.replace("{file}", &escaped(&file.name))
    }

    /// The subject's id with the case and padding of the file's name.
    fn spelled_id(&self, file: &Published) -> String {
        let Some(known) = self.dataset.recognise(&file.name) else { return String::new() };
        let spelled = known.pattern.split_once("{id}").and_then(|(before, after)| {
            file.name.strip_prefix(before)?.strip_suffix(after).map(str::to_owned)
        });
        spelled.unwrap_or_else(|| known.subject.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Registry;

    fn first_urls(id: &str, mirror: Option<&Mirror>) -> Vec<String> {
        let dataset = Registry::builtin().dataset(id).unwrap();
        let file = &dataset.people()[0];
        Address::all(dataset, mirror).iter().map(|address| address.url(file)).collect()
    }

    #[test]
    fn names_are_escaped_and_ids_keep_their_padding() {
        assert!(first_urls("ari", None)[0].ends_with("/database/ari/hrtf%20b_nh2.sofa"));
        assert_eq!(
            first_urls("sonicom", Some(&"http://localhost:1/m/".parse().unwrap())),
            ["sonicom", "2022_SONICOM-HRTF-DATASET/P0001/HRTF/HRTF/96kHz"]
                .map(|path| format!("http://localhost:1/m/{path}/P0001_FreeFieldComp_96kHz.sofa"))
        );
    }

    #[test]
    fn a_mirror_is_a_web_address() {
        for text in ["", "localhost:80", "/data", "ftp://localhost", "http://localhost/?a"] {
            assert!(text.parse::<Mirror>().is_err(), "{text}");
        }
    }
}
