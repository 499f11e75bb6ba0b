//! Single requests: redirects, statuses, and which failures are worth another try.

use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use ureq::Body;
use ureq::http::{Response, Uri};

use super::Network;
use super::agents::Agents;
use super::hosts::{Hosts, Turn};

const MAX_REDIRECTS: usize = 10;
/// Tries in a row that bring no new bytes.
const MAX_FRUITLESS_TRIES: u32 = 4;
const MAX_TRIES: u32 = 50;

/// Why a request brought nothing.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// This file is not to be had here, though others may be.
    #[error("{0}")]
    Absent(String),
    /// Another try may work.
    #[error("{0}")]
    Passing(String),
    /// Nothing is to be had from this address.
    #[error("{0}")]
    Lasting(String),
}

impl Failure {
    pub fn cut(error: io::Error) -> Self {
        Self::Passing(format!("the transfer broke off ({error})"))
    }
}

/// Errors of the network are sorted where they arise, so what is left is the disk's.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Lasting(format!("the cache could not be written: {error}"))
    }
}

pub(super) struct Client {
    agents: Agents,
    hosts: Hosts,
    network: Network,
    stays_on_host: bool,
}

/// A response with status 200, 206 or 416, whose body is still to be read.
pub(super) struct Reply<'a> {
    pub response: Response<Body>,
    _turn: Turn<'a>,
}

impl Client {
    pub fn new(network: Network, stays_on_host: bool) -> Self {
        Self { agents: Agents::default(), hosts: Hosts::default(), network, stays_on_host }
    }

    /// Repeats `attempt` while its failures may pass. A try that raises `progress` is forgiven.
    pub fn persist<T>(
        &self,
        progress: impl Fn() -> u64,
        mut attempt: impl FnMut() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (mut furthest, mut fruitless, mut tries) = (progress(), 0, 0);
        loop {
            let why = match attempt() {
                Err(Failure::Passing(why)) => why,
                settled => return settled,
            };
            let reached = progress();
            fruitless = if reached > furthest { 1 } else { fruitless + 1 };
            (furthest, tries) = (furthest.max(reached), tries + 1);
            if fruitless == MAX_FRUITLESS_TRIES || tries == MAX_TRIES {
                return Err(Failure::Passing(format!("{why}, after {tries} tries")));
            }
            tracing::debug!("trying again: {why}");
            std::thread::sleep(self.network.first_back_off * (1 << (fruitless - 1)));
        }
    }

    /// One try at `url`.
    pub fn get(&self, url: &str, headers: &[(&str, String)]) -> Result<Reply<'_>, Failure> {
        let mut uri = parse(url)?;
        for _ in 0..=MAX_REDIRECTS {
            let reply = self.send(&uri, headers)?;
            let status = reply.response.status();
            let answer = format!("the host answered {status}");
            match (status.as_u16(), reply.header("location")) {
                (200 | 206 | 416, _) => return Ok(reply),
                (300..400, Some(location)) => uri = self.redirected(&uri, location)?,
                (408 | 425 | 429 | 500.., _) => {
                    if let Some(wait) = reply.header("retry-after").and_then(wait_asked) {
                        reply._turn.pause(wait.min(self.network.longest_wait));
                    }
                    return Err(Failure::Passing(answer));
                }
                _ => return Err(Failure::Absent(answer)),
            }
        }
        Err(Failure::Absent(format!("the host redirected over {MAX_REDIRECTS} times")))
    }

    fn send(&self, uri: &Uri, headers: &[(&str, String)]) -> Result<Reply<'_>, Failure> {
        let host = format!("{:?}", (uri.scheme_str(), uri.host(), uri.port_u16()));
        let agent = self.agents.for_uri(uri, &self.network);
        let turn = self.hosts.turn(&host).map_err(Failure::Lasting)?;
        tracing::debug!(?headers, "GET {}", uri.path());
        let request = (headers.iter())
            .fold(agent.get(uri), |request, (name, value)| request.header(*name, value));
        match request.call() {
            Ok(response) => {
                turn.answered();
                Ok(Reply { response, _turn: turn })
            }
            Err(error) => {
                let proxy = agent.config().proxy().filter(|proxy| !proxy.is_no_proxy(uri));
                let route = proxy.map_or_else(String::new, |proxy| {
                    format!(" through the proxy {}:{}", proxy.host(), proxy.port())
                });
                let why = format!("no connection{route} ({error})");
                if !was_cut(&error) {
                    turn.went_unanswered(&why, self.network.first_back_off);
                }
                Err(Failure::Passing(why))
            }
        }
    }

    fn redirected(&self, from: &Uri, location: &str) -> Result<Uri, Failure> {
        let scheme = from.scheme_str().unwrap_or_default();
        let authority = from.authority().map_or("", |authority| authority.as_str());
        let folder = from.path().rsplit_once('/').unwrap_or_default().0;
        let target = match location {
            _ if location.starts_with("http://") || location.starts_with("https://") => {
                location.to_owned()
            }
            _ if location.starts_with("//") => format!("{scheme}:{location}"),
            _ if location.starts_with('/') => format!("{scheme}://{authority}{location}"),
            _ => format!("{scheme}://{authority}{folder}/{location}"),
        };
        let to = parse(&target.replace(' ', "%20"))?;
        if self.stays_on_host && to.host() != from.host() {
            return Err(Failure::Absent(format!("the mirror redirected to another host: {to}")));
        }
        Ok(to)
    }
}

impl Reply<'_> {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.response.headers().get(name)?.to_str().ok()
    }

    /// What `If-Range` can name this issue of the file by.
    pub fn validator(&self) -> Option<&str> {
        self.header("etag").filter(|tag| !tag.starts_with("W/")).or(self.header("last-modified"))
    }

    /// Where a partial body starts in the file, and the file's length.
    pub fn content_range(&self) -> (Option<u64>, Option<u64>) {
        let stated = self.header("content-range").and_then(|range| range.strip_prefix("bytes "));
        let (span, length) = stated.and_then(|range| range.split_once('/')).unwrap_or_default();
        (span.split_once('-').and_then(|(start, _)| start.parse().ok()), length.parse().ok())
    }
}

fn parse(url: &str) -> Result<Uri, Failure> {
    url.parse().map_err(|error| Failure::Absent(format!("`{url}` is no address ({error})")))
}

/// Whether a host was there, and hung up.
fn was_cut(error: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    let cuts = [BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof];
    match error {
        ureq::Error::Io(error) => cuts.contains(&error.kind()),
        other => matches!(other, ureq::Error::Protocol(_)),
    }
}

/// `Retry-After` is a number of seconds or a date.
fn wait_asked(header: &str) -> Option<Duration> {
    let until = || httpdate::parse_http_date(header).ok()?.duration_since(SystemTime::now()).ok();
    header.trim().parse().ok().map(Duration::from_secs).or_else(until)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(wait_asked("7"), Some(Duration::from_secs(7)));
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(1000));
        assert!((900..=1000).contains(&wait_asked(&date).unwrap().as_secs()));
        assert_eq!(wait_asked("Sun, 06 Nov 1994 08:49:37 GMT"), None);
        assert_eq!(wait_asked("soon"), None);
    }

    #[test]
    fn redirects_are_resolved_and_never_leave_a_mirror() {
        let from = parse("http://localhost:1/a/b.sofa").unwrap();
        let to = |location, is_mirror| {
            let client = Client::new(Network::default(), is_mirror);
            client.redirected(&from, location).ok().map(|uri| uri.to_string())
        };
        assert_eq!(to("c d.sofa", true).unwrap(), "http://localhost:1/a/c%20d.sofa");
        assert_eq!(to("/c?d", true).unwrap(), "http://localhost:1/c?d");
        assert_eq!(to("//127.0.0.1/c", false).unwrap(), "http://127.0.0.1/c");
        assert_eq!(to("http://127.0.0.1/c", true), None);
    }
}
