//! Fetching one dataset: address after address, until nothing is lacking.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{fs, io};

use super::address::Address;
use super::archive::Archive;
use super::cache::{Shelf, Sums};
use super::client::{Client, Failure};
use super::hosts::CONNECTIONS_PER_HOST;
use super::transfer::{MAX_FILE_BYTES, Part};
use super::{Downloading, Event, Held, Outcome, Trust, side_by_side};
use crate::published::base_name;
use crate::{Dataset, PAPER_PEOPLE, Published};

/// An address is given up once so many files in a row have used all their tries.
const MAX_FAILURES_IN_A_ROW: usize = 3;

pub(super) struct Job<'a, 'b> {
    pub dataset: &'a Dataset,
    settings: &'b Downloading,
    listener: &'b (dyn Fn(Event) + Sync),
    shelf: Shelf,
    addresses: Vec<Address<'a>>,
    wanted: Vec<Published>,
}

impl<'a, 'b> Job<'a, 'b> {
    pub fn new(
        dataset: &'a Dataset,
        settings: &'b Downloading,
        listener: &'b (dyn Fn(Event) + Sync),
    ) -> Self {
        let mut wanted = dataset.people();
        if !settings.everyone {
            wanted.truncate(PAPER_PEOPLE);
        }
        let addresses = Address::all(dataset, settings.mirror.as_ref());
        Self {
            dataset,
            settings,
            listener,
            shelf: settings.cache.shelf(dataset),
            addresses,
            wanted,
        }
    }

    pub fn lacking(&self) -> Vec<&Published> {
        self.wanted.iter().filter(|file| self.held(file).is_none()).collect()
    }

    pub fn run(&self, client: &Client) -> Outcome<'a> {
        let causes = self.fill(client).unwrap_or_else(|error| {
            vec![format!("{} could not be written: {error}", self.shelf.folder.display())]
        });
        let (dataset, folder) = (self.dataset, self.shelf.folder.clone());
        let mut outcome = Outcome {
            dataset,
            folder,
            held: vec![],
            stand_ins: vec![],
            changed: vec![],
            missing: vec![],
            causes,
        };
        for file in &self.wanted {
            match (self.held(file), self.shelf.changed_issue(file)) {
                (Some(held), _) => {
                    if held.name != file.name {
                        outcome.stand_ins.push(held.name.clone());
                    }
                    outcome.held.push(held);
                }
                (None, Some(_)) => outcome.changed.push(file.name.clone()),
                (None, None) => outcome.missing.push(file.name.clone()),
            }
        }
        if outcome.missing.is_empty() && !self.wanted.is_empty() {
            outcome.causes.clear();
        }
        outcome
    }

    /// The published file, then whatever the addresses have in its place.
    fn forms(&self, file: &Published) -> impl Iterator<Item = Published> {
        let offers = self.addresses.iter().map(|address| address.offers(file));
        std::iter::once(file.clone()).chain(offers.filter(|offer| offer.name != file.name))
    }

    fn held(&self, file: &Published) -> Option<Held> {
        self.forms(file).find_map(|form| {
            let trust = self.shelf.trust(&form).filter(|trust| trust.is_usable())?;
            Some(Held { name: form.name, trust })
        })
    }

    /// Returns what went wrong at each address.
    fn fill(&self, client: &Client) -> io::Result<Vec<String>> {
        if self.wanted.is_empty() {
            return Ok(vec!["the registry lists no person's file in its `digests`".into()]);
        }
        if self.lacking().is_empty() {
            return Ok(Vec::new());
        }
        let _lock = self.shelf.lock(|| (self.listener)(Event::Waiting(self.dataset)))?;
        for form in self.lacking().into_iter().flat_map(|file| self.forms(file)) {
            let path = self.shelf.folder.join(&form.name);
            if path.exists() {
                self.shelf.set_aside(&form, &path, &Sums::of(&path)?)?;
                let aside = self.settings.cache.set_aside_folder(self.dataset);
                tracing::warn!("{} failed its check, and is now in {}", form.name, aside.display());
            }
        }
        self.accept_changed()?;
        if self.settings.offline {
            return Ok(vec!["nothing is fetched offline".into()]);
        }
        if self.addresses.is_empty() {
            return Ok(vec!["the registry gives no `addresses`".into()]);
        }
        let causes = self.addresses.iter().filter_map(|address| {
            let failure = self.try_address(client, address)?;
            Some(format!("{}: {failure}", address.template))
        });
        let causes = causes.collect();
        self.accept_changed()?;
        Ok(causes)
    }

    fn accept_changed(&self) -> io::Result<()> {
        if self.settings.accept_changed {
            for file in self.lacking() {
                if let Some(issue) = self.shelf.changed_issue(file) {
                    self.shelf.accept(file, &issue)?;
                    (self.listener)(Event::Fetched);
                }
            }
        }
        Ok(())
    }

    /// Fetches what is lacking from one address, and returns the first failure.
    fn try_address(&self, client: &Client, address: &Address) -> Option<Failure> {
        let mut files = self.lacking();
        // A file that has changed is for the user to judge: no unverified one slips into its place.
        files.retain(|file| {
            address.offers(file).name == file.name || self.shelf.changed_issue(file).is_none()
        });
        if files.is_empty() {
            return None;
        }
        if address.is_archive() {
            return self.unpack(client, address, &files).err();
        }
        let (next, in_a_row) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let (is_hopeless, first_failure) = (AtomicBool::new(false), OnceLock::new());
        side_by_side(&[(); CONNECTIONS_PER_HOST], |()| {
            while !is_hopeless.load(Relaxed)
                && let Some(file) = files.get(next.fetch_add(1, Relaxed))
            {
                let Err(failure) = self.fetch(client, &address.url(file), &address.offers(file))
                else {
                    in_a_row.store(0, Relaxed);
                    continue;
                };
                let gives_up = match failure {
                    Failure::Absent(_) => false,
                    Failure::Passing(_) => {
                        in_a_row.fetch_add(1, Relaxed) + 1 >= MAX_FAILURES_IN_A_ROW
                    }
                    Failure::Lasting(_) => true,
                };
                is_hopeless.fetch_or(gives_up, Relaxed);
                _ = first_failure.set(failure);
            }
        });
        first_failure.into_inner()
    }

    fn fetch(&self, client: &Client, url: &str, file: &Published) -> Result<(), Failure> {
        let part = self.part(file);
        let attempt = || {
            let was_resumed = part.complete(client, url)?;
            self.settle(file, &part, was_resumed)
        };
        client.persist(|| part.length(), attempt)
    }

    fn unpack(
        &self,
        client: &Client,
        address: &Address,
        files: &[&Published],
    ) -> Result<(), Failure> {
        let url = &address.template;
        let copy = self.shelf.hidden(base_name(url), "whole");
        let on_whole =
            |bytes| (self.listener)(Event::WholeArchive { dataset: self.dataset, bytes });
        let unpacked = Archive::open(client, url, &copy, on_whole).and_then(|mut archive| {
            let mut outcome = Ok(());
            for file in files {
                let offer = address.offers(file);
                let part = self.part(&offer);
                part.discard()?;
                let extracted = archive.extract(&file.name, &part.path);
                match extracted.and_then(|()| self.settle(&offer, &part, false)) {
                    Err(absent @ Failure::Absent(_)) => outcome = outcome.and(Err(absent)),
                    other => other?,
                }
            }
            outcome
        });
        // A damaged copy would otherwise fail every later run.
        if matches!(unpacked, Err(Failure::Passing(_))) && copy.exists() {
            fs::remove_file(copy)?;
        }
        unpacked
    }

    fn part(&self, file: &Published) -> Part {
        let path = self.shelf.hidden(&file.name, "part");
        Part { path, max_bytes: MAX_FILE_BYTES, is_checked: !file.digests.is_empty() }
    }

    /// Admits a fetched file, sets it aside or drops it.
    fn settle(&self, file: &Published, part: &Part, was_resumed: bool) -> Result<(), Failure> {
        let sums = Sums::of(&part.path)?;
        let outcome = match self.shelf.judge(file, &sums) {
            Trust::Broken => Err(Failure::Passing(
                "the host sent a web page, or something else that is no whole SOFA file".into(),
            )),
            Trust::Changed if was_resumed => {
                Err(Failure::Passing("the resumed file matches no digest".into()))
            }
            Trust::Changed => {
                self.shelf.set_aside(file, &part.path, &sums)?;
                Err(Failure::Absent(format!("{} matches no digest", file.name)))
            }
            Trust::Verified | Trust::Unverified | Trust::Accepted => {
                self.shelf.admit(file, &part.path, &sums)?;
                (self.listener)(Event::Fetched);
                Ok(())
            }
        };
        part.discard()?;
        outcome
    }
}
