//! A loopback service with no rules of its own, which notes every request and can keep some waiting.
#![expect(clippy::disallowed_types, reason = "it is the server that the tools under test call")]

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

/// Only a hang should reach this.
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// The method and the target, such as `POST /pay/a`.
    pub(crate) line: String,
    /// Each is `name: value`, with the name in lower case.
    pub(crate) headers: Vec<String>,
    pub(crate) body: String,
}

/// A GET of a path gives the reply that was set for it, or else a list of what was posted there.
pub(crate) struct Service {
    pub(crate) url: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    requests: Vec<Request>,
    replies: BTreeMap<String, String>,
    /// By the request's line.
    post_replies: BTreeMap<String, String>,
    held_prefix: Option<String>,
    /// How many of the next requests get status 500.
    failures_left: usize,
}

impl Service {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let shared = Arc::new(Shared::default());
        let service = Self { url, shared: Arc::clone(&shared) };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                // A client that is killed hangs up at any point, so an error here is no failure.
                thread::spawn(move || shared.serve(&stream).ok());
            }
        });
        service
    }

    pub(crate) fn set_reply(&self, path: &str, body: &str) {
        self.state().replies.insert(path.to_owned(), body.to_owned());
    }

    /// Sets the reply to a POST, which is otherwise `{}`.
    pub(crate) fn set_post_reply(&self, path: &str, body: &str) {
        self.state().post_replies.insert(format!("POST {path}"), body.to_owned());
    }

    /// Requests whose line starts with this are noted, and get no answer until [`Self::release`].
    pub(crate) fn hold(&self, prefix: &str) {
        self.state().held_prefix = Some(prefix.to_owned());
    }

    pub(crate) fn fail_next(&self, count: usize) {
        self.state().failures_left = count;
    }

    pub(crate) fn release(&self) {
        self.state().held_prefix = None;
        self.shared.changed.notify_all();
    }

    /// The requests whose line starts with this, oldest first.
    pub(crate) fn received(&self, prefix: &str) -> Vec<Request> {
        self.state().matching(prefix).cloned().collect()
    }

    pub(crate) fn count(&self, prefix: &str) -> usize {
        self.state().matching(prefix).count()
    }

    #[track_caller]
    pub(crate) fn wait_for(&self, prefix: &str, count: usize) {
        let is_short = |state: &mut State| state.matching(prefix).count() < count;
        let waited = self.shared.changed.wait_timeout_while(self.state(), PATIENCE, is_short);
        let arrived = waited.unwrap().0.matching(prefix).count();
        assert!(arrived >= count, "only {arrived} of {count} requests came for `{prefix}`");
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.shared.state.lock().unwrap()
    }
}

impl Shared {
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        let request = read_request(stream)?;
        let line = request.line.clone();
        let mut state = self.state.lock().unwrap();
        // The reply is as of the request's arrival, so a call that is held acts on old news.
        let body = state.reply_to(&line);
        let status = if state.failures_left > 0 { "500 Failed" } else { "200 OK" };
        state.failures_left = state.failures_left.saturating_sub(1);
        state.requests.push(request);
        self.changed.notify_all();
        drop(self.changed.wait_while(state, |state| state.holds(&line)).unwrap());
        write!(
            stream,
            "HTTP/1.1 {status}\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\
             Connection: close\r\n\r\n{body}",
            body.len()
        )
    }
}

impl State {
    fn matching(&self, prefix: &str) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(move |request| request.line.starts_with(prefix))
    }

    fn holds(&self, line: &str) -> bool {
        self.held_prefix.as_deref().is_some_and(|prefix| line.starts_with(prefix))
    }

    fn reply_to(&self, line: &str) -> String {
        if let Some(reply) = self.post_replies.get(line) {
            return reply.clone();
        }
        let Some(path) = line.strip_prefix("GET ") else { return "{}".to_owned() };
        if let Some(reply) = self.replies.get(path) {
            return reply.clone();
        }
        let post = format!("POST {path}");
        let posted = self.requests.iter().filter(|request| request.line == post);
        let bodies: Vec<&str> = posted.map(|request| request.body.as_str()).collect();
        format!("[{}]", bodies.join(","))
    }
}

fn read_request(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let line = read_line(&mut reader)?.trim_end_matches(" HTTP/1.1").to_owned();
    let mut headers = Vec::new();
    let mut length = 0;
    while let Some((name, value)) = read_line(&mut reader)?.split_once(": ") {
        let name = name.to_lowercase();
        if name == "content-length" {
            length = value.parse().map_err(io::Error::other)?;
        }
        headers.push(format!("{name}: {value}"));
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    let body = String::from_utf8(body).map_err(io::Error::other)?;
    Ok(Request { line, headers, body })
}

fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    let mut line = String::new();
    reader.read_line(&mut line)?;
    match line.strip_suffix("\r\n") {
        Some(whole) => Ok(whole.to_owned()),
        None => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
