//! Manners towards each host: few connections, the pauses that it asks for, and none once it is down.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub(super) const CONNECTIONS_PER_HOST: usize = 4;
/// A host that has never answered is down after so many failures, each begun after the last ended.
/// Connections that fail side by side count once, since one hitch fails them all.
const MAX_SILENT_ROUNDS: u32 = 2;

#[derive(Default)]
pub(super) struct Hosts {
    states: Mutex<HashMap<String, State>>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    connections: usize,
    has_answered: bool,
    paused_until: Option<Instant>,
    silent_rounds: u32,
    last_failure: String,
}

/// The right to one connection, until it is dropped.
pub(super) struct Turn<'a> {
    hosts: &'a Hosts,
    host: String,
    silent_rounds_before: u32,
}

impl Hosts {
    /// Waits for a turn, or says why the host is down.
    pub fn turn(&self, host: &str) -> Result<Turn<'_>, String> {
        let mut states = self.lock();
        loop {
            let state = states.entry(host.to_owned()).or_default();
            let seems_down = !state.has_answered && state.silent_rounds >= MAX_SILENT_ROUNDS;
            // A connection that is still on its way may yet be answered.
            if seems_down && state.connections == 0 {
                return Err(state.last_failure.clone());
            }
            let pause =
                state.paused_until.and_then(|end| end.checked_duration_since(Instant::now()));
            if !seems_down && pause.is_none() && state.connections < CONNECTIONS_PER_HOST {
                state.connections += 1;
                let silent_rounds_before = state.silent_rounds;
                return Ok(Turn { hosts: self, host: host.to_owned(), silent_rounds_before });
            }
            let woken = self.changed.wait_timeout(states, pause.unwrap_or(Duration::MAX));
            states = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, State>> {
        self.states.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Turn<'_> {
    pub fn answered(&self) {
        self.update(|state| state.has_answered = true);
    }

    pub fn pause(&self, wait: Duration) {
        self.update(|state| {
            state.paused_until = state.paused_until.max(Some(Instant::now() + wait))
        });
    }

    /// Counts a failure to connect against the host, and lets it rest before anyone tries again.
    pub fn went_unanswered(&self, why: &str, rest: Duration) {
        self.pause(rest);
        self.update(|state| {
            state.silent_rounds = state.silent_rounds.max(self.silent_rounds_before + 1);
            state.last_failure = why.to_owned();
        });
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        change(self.hosts.lock().entry(self.host.clone()).or_default());
        self.hosts.changed.notify_all();
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.update(|state| state.connections -= 1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_connection_that_is_answered_outweighs_failures_beside_it() {
        let hosts = Hosts::default();
        let slow = hosts.turn("host").unwrap();
        for _ in 0..MAX_SILENT_ROUNDS {
            hosts.turn("host").unwrap().went_unanswered("refused", Duration::ZERO);
        }
        std::thread::scope(|scope| {
            let waiting = scope.spawn(|| hosts.turn("host").err());
            std::thread::sleep(Duration::from_millis(50));
            slow.answered();
            assert_eq!(waiting.join().unwrap(), None);
        });
    }
}
