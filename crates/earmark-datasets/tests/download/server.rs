//! A loopback web server that serves files, and misbehaves on request.

#![allow(dead_code, reason = "the end-to-end tests share this file, and use less of it")]

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// What the server does with one request.
#[derive(Clone, Debug)]
pub enum Act {
    /// Sends the file or the range asked for, or 404.
    Serve,
    /// The same, after a moment.
    Dawdle,
    /// Sends this status and these header lines.
    Answer(u16, String),
    /// Sends the whole file whatever was asked.
    IgnoreRange,
    /// Hangs up after so many bytes of the body.
    Cut(usize),
    /// The same, having stated no length.
    CutUnmeasured(usize),
    /// Goes silent after so many bytes of the body.
    Stall(usize),
    /// Sends a web page with status 200.
    Html,
    /// Hangs up without a word.
    HangUp,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub range: Option<String>,
    pub if_range: Option<String>,
    pub accept_encoding: Option<String>,
    /// How many requests for this path came before.
    pub repeat: usize,
    pub at: Instant,
}

type Script = Box<dyn FnMut(&Request) -> Act + Send>;

#[derive(Default)]
struct State {
    files: HashMap<String, Arc<Vec<u8>>>,
    script: Option<Script>,
    requests: Vec<Request>,
    body_bytes: usize,
    dawdling: usize,
    most_dawdling: usize,
}

pub struct Server {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State::default()));
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                thread::spawn(move || answer(&stream, &state));
            }
        });
        Self { url, state }
    }

    pub fn put(&self, path: &str, bytes: Vec<u8>) {
        self.state.lock().unwrap().files.insert(path.replace(' ', "%20"), Arc::new(bytes));
    }

    pub fn script(&self, script: impl FnMut(&Request) -> Act + Send + 'static) {
        self.state.lock().unwrap().script = Some(Box::new(script));
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    pub fn body_bytes(&self) -> usize {
        self.state.lock().unwrap().body_bytes
    }

    pub fn most_at_once(&self) -> usize {
        self.state.lock().unwrap().most_dawdling
    }
}

/// An address on which nothing listens. Its port stays taken, by the client end of a connection.
pub struct ClosedPort {
    pub url: String,
    _ends: (TcpListener, TcpStream),
}

impl ClosedPort {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        Self { url: format!("http://{}", client.local_addr().unwrap()), _ends: (listener, client) }
    }
}

fn answer(mut stream: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
    let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    if head[0].starts_with("CONNECT") {
        // As a proxy, it plays the host at the far end too.
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        return answer(stream, state);
    }
    let path =
        target.strip_prefix("http://").map_or(target, |rest| &rest[rest.find('/').unwrap()..]);
    let header = |name| head.iter().find_map(|line| line.strip_prefix(name)).map(str::to_owned);

    let mut locked = state.lock().unwrap();
    let request = Request {
        path: path.to_owned(),
        range: header("range: bytes="),
        if_range: header("if-range: "),
        accept_encoding: header("accept-encoding: "),
        repeat: locked.requests.iter().filter(|earlier| earlier.path == path).count(),
        at: Instant::now(),
    };
    let act = locked.script.as_mut().map_or(Act::Serve, |script| script(&request));
    let file = locked.files.get(path).cloned();
    locked.requests.push(request.clone());
    if let Act::Dawdle = act {
        locked.dawdling += 1;
        locked.most_dawdling = locked.most_dawdling.max(locked.dawdling);
        drop(locked);
        thread::sleep(Duration::from_millis(30));
        state.lock().unwrap().dawdling -= 1;
    } else {
        drop(locked);
    }

    let (status, mut headers, body) = match (&act, &file) {
        (Act::HangUp, _) => return Ok(()),
        (Act::Answer(status, headers), _) => (*status, headers.clone(), &[][..]),
        (Act::Html, _) => (200, "Content-Type: text/html\r\n".into(), &b"<html>Log in</html>"[..]),
        (_, None) => (404, String::new(), &[][..]),
        (Act::IgnoreRange, Some(file)) => (200, String::new(), &file[..]),
        (_, Some(file)) => part_of(file, &request),
    };
    if !matches!(act, Act::CutUnmeasured(_)) {
        headers += &format!("Content-Length: {}\r\n", body.len());
    }
    let sent = match act {
        Act::Cut(bytes) | Act::CutUnmeasured(bytes) | Act::Stall(bytes) => bytes.min(body.len()),
        _ => body.len(),
    };
    state.lock().unwrap().body_bytes += sent;
    stream.write_all(
        format!("HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n").as_bytes(),
    )?;
    stream.write_all(&body[..sent])?;
    if let Act::Stall(_) = act {
        stream.read_exact(&mut [0])?;
    }
    Ok(())
}

fn part_of<'a>(file: &'a [u8], request: &Request) -> (u16, String, &'a [u8]) {
    let length = file.len();
    let tag = format!("\"{length}-{}\"", file[length - 1]);
    let is_current = request.if_range.as_ref().is_none_or(|asked| *asked == tag);
    let range =
        request.range.as_deref().filter(|_| is_current).and_then(|text| text.split_once('-'));
    let Some((first, last)) = range else { return (200, format!("ETag: {tag}\r\n"), file) };
    let (first, last) = (first.parse().unwrap(), last.parse().unwrap_or(length).min(length - 1));
    if first >= length {
        return (416, format!("Content-Range: bytes */{length}\r\n"), &[]);
    }
    let headers = format!("ETag: {tag}\r\nContent-Range: bytes {first}-{last}/{length}\r\n");
    (206, headers, &file[first..=last])
}
