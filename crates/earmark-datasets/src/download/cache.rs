//! The folder of fetched files, and how far each can be trusted.
//!
//! A dataset's folder shows only whole files. Everything else lies in a hidden folder within it.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use md5::Md5;
use sha2::{Digest, Sha256};

use super::address::Address;
use crate::{Dataset, Published};

const HIDDEN: &str = ".earmark";

/// A folder with one sub-folder for each dataset, named by its id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cache {
    root: PathBuf,
}

/// A file in a dataset's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Held {
    /// Its name.
    pub name: String,
    /// What its digests say of it.
    pub trust: Trust,
}

/// How a file compares with the registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It matches a digest.
    Verified,
    /// No digest is known for it, but it is a whole HDF5 file.
    Unverified,
    /// It matches no digest, and the user has accepted it as it is.
    Accepted,
    /// It is a whole HDF5 file that matches no digest.
    Changed,
    /// It is cut short, unreadable, or not HDF5.
    Broken,
}

impl Trust {
    /// Whether the file counts as present.
    pub fn is_usable(self) -> bool {
        matches!(self, Self::Verified | Self::Unverified | Self::Accepted)
    }
}

impl Cache {
    /// The cache in `root`, which is made when first needed.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// `earmark` in the platform's cache folder, if the user has one.
    pub fn of_user() -> Option<Self> {
        dirs::cache_dir().map(|folder| Self::at(folder.join("earmark")))
    }

    /// The cache's own folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where a dataset's files go.
    pub fn folder(&self, dataset: &Dataset) -> PathBuf {
        self.root.join(&dataset.id)
    }

    /// Where its files go if they match no digest.
    pub fn set_aside_folder(&self, dataset: &Dataset) -> PathBuf {
        self.shelf(dataset).set_aside_folder()
    }

    /// The dataset's known files that lie in its folder, none of them read.
    pub fn present(&self, dataset: &Dataset) -> Vec<Published> {
        let mut files = dataset.published();
        let people = dataset.people();
        for address in Address::all(dataset, None) {
            let offers = people.iter().map(|file| (address.offers(file), file));
            files.extend(offers.filter(|(offer, file)| offer != *file).map(|(offer, _)| offer));
        }
        let folder = self.folder(dataset);
        files.retain(|file| !file.name.ends_with(".zip") && folder.join(&file.name).is_file());
        files
    }

    /// Hashes a file anew. The next download replaces it if it is not usable.
    pub fn verify(&self, dataset: &Dataset, file: &Published) -> Held {
        let shelf = self.shelf(dataset);
        let trust = shelf.hash(file).map_or(Trust::Broken, |sums| shelf.judge(file, &sums));
        Held { name: file.name.clone(), trust }
    }

    pub(super) fn shelf(&self, dataset: &Dataset) -> Shelf {
        Shelf { folder: self.folder(dataset) }
    }
}

/// One dataset's folder. Whatever moves a file needs [`Self::lock`].
pub(super) struct Shelf {
    pub folder: PathBuf,
}

impl Shelf {
    /// Keeps other processes out until the file is dropped, or this process ends in any way.
    pub fn lock(&self, on_wait: impl FnOnce()) -> io::Result<File> {
        fs::create_dir_all(self.folder.join(HIDDEN))?;
        let lock = File::create(self.hidden("folder", "lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                on_wait();
                lock.lock()?;
            }
            Err(TryLockError::Error(error)) => return Err(error),
        }
        Ok(lock)
    }

    pub fn hidden(&self, name: &str, kind: &str) -> PathBuf {
        self.folder.join(HIDDEN).join(format!("{name}.{kind}"))
    }

    /// The trust in `file`, if it is there. It is hashed only if its size or time has changed.
    pub fn trust(&self, file: &Published) -> Option<Trust> {
        let stamp = stamp(&self.folder.join(&file.name)).ok()?;
        let noted = fs::read_to_string(self.hidden(&file.name, "sums")).unwrap_or_default();
        let sums = noted.strip_prefix(&stamp).and_then(Sums::parse);
        let sums = sums.or_else(|| self.hash(file).ok());
        Some(sums.map_or(Trust::Broken, |sums| self.judge(file, &sums)))
    }

    pub fn judge(&self, file: &Published, sums: &Sums) -> Trust {
        let accepted = || fs::read_to_string(self.hidden(&file.name, "accepted"));
        if file.digests.contains(&sums.md5) || file.digests.contains(&sums.sha256) {
            Trust::Verified
        } else if !sums.is_whole_hdf5 {
            Trust::Broken
        } else if file.digests.is_empty() {
            Trust::Unverified
        } else if accepted().is_ok_and(|sha256| sha256 == sums.sha256) {
            Trust::Accepted
        } else {
            Trust::Changed
        }
    }

    /// Gives a checked file its name, in one step.
    pub fn admit(&self, file: &Published, from: &Path, sums: &Sums) -> io::Result<()> {
        File::options().write(true).open(from).and_then(|whole| whole.sync_all())?;
        let stamp = stamp(from)?;
        fs::rename(from, self.folder.join(&file.name))?;
        self.note(file, &stamp, sums)
    }

    /// Moves a file out of use. Its digest is in its new name, so no other is overwritten.
    pub fn set_aside(&self, file: &Published, from: &Path, sums: &Sums) -> io::Result<()> {
        let name = format!("{}.{}", file.name, &sums.sha256[..12]);
        fs::create_dir_all(self.set_aside_folder())?;
        fs::rename(from, self.set_aside_folder().join(&name))?;
        if sums.is_whole_hdf5 {
            fs::write(self.hidden(&file.name, "changed"), name)
        } else {
            Ok(())
        }
    }

    /// The last whole issue of `file` that was set aside.
    pub fn changed_issue(&self, file: &Published) -> Option<PathBuf> {
        let name = fs::read_to_string(self.hidden(&file.name, "changed")).ok()?;
        Some(self.set_aside_folder().join(name)).filter(|path| path.is_file())
    }

    /// Takes back what was set aside, and remembers that this very content is accepted.
    pub fn accept(&self, file: &Published, issue: &Path) -> io::Result<()> {
        fs::write(self.hidden(&file.name, "accepted"), Sums::of(issue)?.sha256)?;
        fs::rename(issue, self.folder.join(&file.name))
    }

    fn set_aside_folder(&self) -> PathBuf {
        self.folder.join(HIDDEN).join("set-aside")
    }

    fn hash(&self, file: &Published) -> io::Result<Sums> {
        let path = self.folder.join(&file.name);
        let (stamp, sums) = (stamp(&path)?, Sums::of(&path)?);
        // A cache that cannot be written to still works, only more slowly.
        if let Err(error) = self.note(file, &stamp, &sums) {
            tracing::debug!(%error, "the digests of {} were not kept", file.name);
        }
        Ok(sums)
    }

    /// A note that is cut short does not parse, and the file is then hashed anew.
    fn note(&self, file: &Published, stamp: &str, sums: &Sums) -> io::Result<()> {
        let Sums { md5, sha256, is_whole_hdf5 } = sums;
        fs::create_dir_all(self.folder.join(HIDDEN))?;
        fs::write(self.hidden(&file.name, "sums"), format!("{stamp}{md5} {sha256} {is_whole_hdf5}"))
    }
}

/// A line that changes when the file is written to.
fn stamp(path: &Path) -> io::Result<String> {
    let metadata = fs::metadata(path)?;
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Ok(format!("{} {}\n", metadata.len(), modified.as_nanos()))
}

/// All that is needed of a file's content to judge it.
pub(super) struct Sums {
    md5: String,
    sha256: String,
    is_whole_hdf5: bool,
}

impl Sums {
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut head = Vec::new();
        let file = File::open(path)?;
        (&file).take(64).read_to_end(&mut head)?;
        let is_whole_hdf5 = stated_length(&head) <= Some(file.metadata()?.len())
            && head.starts_with(b"\x89HDF\r\n\x1a\n");
        let mut bytes = BufReader::with_capacity(1 << 18, head.as_slice().chain(file));
        let (mut md5, mut sha256) = (Md5::new(), Sha256::new());
        while let block @ [_, ..] = bytes.fill_buf()? {
            md5.update(block);
            sha256.update(block);
            let length = block.len();
            bytes.consume(length);
        }
        let hex = base16ct::lower::encode_string;
        Ok(Self { md5: hex(&md5.finalize()), sha256: hex(&sha256.finalize()), is_whole_hdf5 })
    }

    fn parse(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let (md5, sha256) = (words.next()?.to_owned(), words.next()?.to_owned());
        Some(Self { md5, sha256, is_whole_hdf5: words.next()?.parse().ok()? })
    }
}

/// The end-of-file address in an HDF5 superblock with 8-byte offsets, which shows a cut file even
/// if its host stated no length.
fn stated_length(head: &[u8]) -> Option<u64> {
    let (offset_size_at, end_at) = match head.get(8) {
        Some(0) => (13, 40),
        Some(1) => (13, 44),
        _ => (9, 28),
    };
    let Some(end) = head.get(end_at..).and_then(|rest| rest.first_chunk()) else {
        return Some(u64::MAX);
    };
    (head[offset_size_at] == 8).then(|| u64::from_le_bytes(*end))
}
