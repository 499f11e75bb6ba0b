//! Downloads from a loopback server, with a small dataset of the tests' own.

mod archives;
mod cache;
mod faults;
mod gateway;
mod https;
mod public;
mod server;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use earmark_datasets::Registry;
use earmark_datasets::download::{Cache, Downloading, Network, Outcome, Proxies};
use server::Server;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

const FILE_BYTES: usize = 100_000;

/// An HDF5 superblock, followed by bytes that do not compress.
fn content(seed: usize) -> Vec<u8> {
    let blocks = (0..FILE_BYTES / 32).flat_map(|block| Sha256::digest(format!("{seed} {block}")));
    let mut bytes = Vec::from_iter(blocks);
    bytes[..10].copy_from_slice(b"\x89HDF\r\n\x1a\n\x02\x08");
    bytes[28..36].copy_from_slice(&(FILE_BYTES as u64).to_le_bytes());
    bytes
}

fn digest(bytes: &[u8]) -> String {
    base16ct::lower::encode_string(&Sha256::digest(bytes))
}

/// A dataset of the files `s1.sofa` and so on, which the server has under `/files`.
struct Rig {
    server: Server,
    registry: Registry,
    settings: Downloading,
    _folder: TempDir,
}

impl Rig {
    fn new(people: usize, paths: &[&str]) -> Self {
        let lines = (1..=people).map(|id| format!("{} s{id}.sofa\n", digest(&content(id))));
        let rig = Self::listing(&String::from_iter(lines), paths);
        for id in 1..=people {
            rig.server.put(&format!("/files/s{id}.sofa"), content(id));
        }
        rig
    }

    fn listing(digests: &str, paths: &[&str]) -> Self {
        let (server, folder) = (Server::start(), tempfile::tempdir().unwrap());
        let addresses = Vec::from_iter(paths.iter().map(|path| format!("{}{path}", server.url)));
        let text = format!(
            "[[dataset]]\nid = 'ours'\nname = 'Ours'\nvariants = [{{ files = 's{{id}}.sofa' }}]\n\
             addresses = {addresses:?}\ndigests = '''\n{digests}'''"
        );
        let network = Network {
            first_back_off: Duration::from_millis(1),
            proxies: Proxies::default(),
            ..Network::default()
        };
        let settings = Downloading { network, ..Downloading::to(Cache::at(folder.path())) };
        Self { server, registry: text.parse().unwrap(), settings, _folder: folder }
    }

    fn run(&self) -> Outcome<'_> {
        self.settings.run(&[&self.registry.datasets()[0]], &|_| {}).remove(0)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.settings.cache.root().join("ours").join(name)
    }

    #[track_caller]
    fn assert_fetches(&self, people: usize) {
        let outcome = self.run();
        assert!(outcome.is_complete(), "{:?} {:?}", outcome.changed, outcome.causes);
        assert_eq!(outcome.held.len(), people);
        for id in 1..=people {
            assert!(fs::read(self.path(&format!("s{id}.sofa"))).unwrap() == content(id));
        }
    }
}
