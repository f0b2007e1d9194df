//! A running console, and just enough of a browser to use it.
#![expect(clippy::disallowed_types, reason = "it starts the console, and talks to it")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;
use synsema_test_support::Folder;
use url::Url;

/// A console on loopback.
pub(crate) struct LinkedConsole {
    process: Child,
    /// What it printed.
    pub(crate) line: String,
    pub(crate) link: Url,
}

impl LinkedConsole {
    pub(crate) fn start(folder: &Folder) -> Self {
        let mut command = folder.command(&["tools", "console"]).unwrap();
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let link = line.split_whitespace().last().unwrap().parse().unwrap();
        Self { process, line, link }
    }

    pub(crate) fn stranger(&self) -> Browser {
        Browser::new(self.link.authority(), &self.link)
    }

    pub(crate) fn open_link(&self, browser: &mut Browser) -> Reply {
        browser.follow(&self.link[url::Position::BeforePath..])
    }

    pub(crate) fn enter(&self) -> Browser {
        let mut browser = self.stranger();
        assert_eq!(self.open_link(&mut browser).status, 303);
        browser
    }
}

impl Drop for LinkedConsole {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[derive(Clone)]
pub(crate) struct Browser {
    address: String,
    base: String,
    headers: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: String,
}

impl Browser {
    /// It reaches the console of this public URL at this address.
    pub(crate) fn new(address: &str, url: &Url) -> Self {
        let base = url.path().trim_end_matches("/enter").trim_end_matches('/').to_owned();
        let headers = vec![("Host", url.authority().to_owned())];
        Self { address: address.to_owned(), base, headers }
            .with("Origin", &url.origin().ascii_serialization())
    }

    /// The same with another value for a header, or without it if that is empty.
    pub(crate) fn with(&self, name: &'static str, value: &str) -> Self {
        let mut browser = self.clone();
        browser.headers.retain(|(other, _)| *other != name);
        if !value.is_empty() {
            browser.headers.push((name, value.to_owned()));
        }
        browser
    }

    /// HTTP/1.0 spares it chunked bodies.
    pub(crate) fn send(&self, method: &str, path: &str, body: &str) -> Reply {
        let mut request = format!("{method} {}{path} HTTP/1.0\r\n", self.base);
        for (name, value) in &self.headers {
            request.push_str(&format!("{name}: {value}\r\n"));
        }
        request.push_str(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Reply { status, head: head.to_owned(), body: body.to_owned() }
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    /// As [`Self::get`], and it keeps the first cookie that is set.
    pub(crate) fn follow(&mut self, path: &str) -> Reply {
        let reply = self.get(path);
        if let Some(cookie) = reply.header("set-cookie") {
            *self = self.with("Cookie", cookie.split(';').next().unwrap());
        }
        reply
    }

    /// The text of a page that must be there.
    #[track_caller]
    pub(crate) fn page(&self, path: &str) -> String {
        let reply = self.get(path);
        assert_eq!(reply.status, 200, "{path}: {reply:?}");
        reply.body
    }

    /// Posts a form with this session's token, which is found on `page`.
    pub(crate) fn submit(&self, page: &str, action: &str, fields: &str) -> Reply {
        let token = field(&self.page(page), "token");
        self.send("POST", action, &format!("token={token}&{fields}"))
    }
}

impl Reply {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

/// The value of a page's hidden field.
#[track_caller]
pub(crate) fn field(page: &str, name: &str) -> String {
    let (_, rest) = page.split_once(&format!(r#"name="{name}" value=""#)).expect(page);
    rest.split('"').next().unwrap().to_owned()
}
