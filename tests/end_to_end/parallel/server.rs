//! A loopback server whose answers wait for other requests, which shows an overlap with no clock.
//!
//! The answer to `/NAME` is `NAME`. A query holds it back: `together=N` until the requests that have
//! arrived make up whole groups of `N`, and `after=OTHER` until `/OTHER` has arrived. `bytes=N` pads it.
#![expect(clippy::disallowed_types, reason = "it is the server that the programs under test call")]

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

pub(crate) struct Server {
    url: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// The method and the name of each request, oldest first.
    requests: Mutex<Vec<(String, String)>>,
    arrived: Condvar,
}

impl Server {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let shared = Arc::new(Shared::default());
        let server = Self { url, shared: Arc::clone(&shared) };
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                // An item that is stopped hangs up at any point, so an error here is no failure.
                thread::spawn(move || shared.serve(&stream).ok());
            }
        });
        server
    }

    /// A program's grant for the server, its address as `api`, and a task `ask` that GETs a body.
    pub(crate) fn prelude(&self) -> String {
        format!(
            "require net(\"127.0.0.1\")\nlet api be \"{}\"\n\
             task ask(target)\n    give http_get(api + text(target)).body\n",
            self.url
        )
    }

    /// The names that were requested with a method, oldest first.
    pub(crate) fn received(&self, method: &str) -> Vec<String> {
        let requests = self.shared.requests.lock().unwrap();
        requests.iter().filter(|(used, _)| used == method).map(|(_, name)| name.clone()).collect()
    }
}

impl Shared {
    fn serve(&self, mut stream: &TcpStream) -> io::Result<()> {
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let Some((method, rest)) = head.first().and_then(|line| line.split_once(" /")) else {
            return Ok(());
        };
        let target = rest.trim_end_matches(" HTTP/1.1");
        let (name, query) = target.split_once('?').unwrap_or((target, ""));
        let (key, value) = query.split_once('=').unwrap_or_default();

        let mut requests = self.requests.lock().unwrap();
        requests.push((method.to_owned(), name.to_owned()));
        let number = requests.len();
        self.arrived.notify_all();
        let is_held = |requests: &mut Vec<(String, String)>| match key {
            "together" => requests.len() < number.next_multiple_of(value.parse().unwrap()),
            "after" => !requests.iter().any(|(_, name)| name == value),
            _ => false,
        };
        drop(self.arrived.wait_while(requests, is_held).unwrap());

        let padding = if key == "bytes" { value.parse().unwrap() } else { 0 };
        let body = name.to_owned() + &" ".repeat(padding);
        let answer = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.write_all(answer.as_bytes())
    }
}
