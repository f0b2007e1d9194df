//! Requests to `tools serve --mcp-http`, written byte by byte.

use std::io::Read;

use serde_json::{Value, json};

use super::URL;
use crate::mcp::client::MODERN;
use crate::shop::Shop;
use crate::signed_calls::server::Server;

pub(crate) fn start(shop: &Shop, flags: &[&str]) -> Server {
    let serve = ["tools", "serve", "--mcp-http", "127.0.0.1:0", "--url", URL];
    Server::of(shop.0.command(&[&serve, flags].concat()).unwrap())
}

#[derive(Clone)]
pub(crate) struct Request {
    line: String,
    headers: Vec<(String, String)>,
    pub(super) body: String,
}

impl Request {
    /// `line` is a method and a path.
    pub(super) fn bare(line: &str) -> Self {
        let request = Self { line: line.to_owned(), headers: Vec::new(), body: String::new() };
        request.with("Host", "tools.shop.example").with("Connection", "close")
    }

    /// A message as the versions before 2026-07-28 send it.
    pub(super) fn legacy(message: &Value) -> Self {
        Self { body: message.to_string(), ..Self::bare("POST /mcp") }
            .with("Content-Type", "application/json")
            .with("Accept", "application/json, text/event-stream")
    }

    pub(super) fn new(method: &str, mut params: Value) -> Self {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!(MODERN);
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
        Self::legacy(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .with("MCP-Protocol-Version", MODERN)
            .with("Mcp-Method", method)
    }

    pub(crate) fn call(tool: &str, arguments: Value) -> Self {
        Self::new("tools/call", json!({"name": tool, "arguments": arguments}))
            .with("Mcp-Name", tool)
    }

    pub(super) fn with(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub(super) fn without(mut self, unwanted: &str) -> Self {
        self.headers.retain(|(name, _)| name != unwanted);
        self
    }

    pub(super) fn holding(self, body: &str) -> Self {
        Self { body: body.to_owned(), ..self }
    }

    pub(super) fn bearing(self, token: &str) -> Self {
        self.with("Authorization", &format!("Bearer {token}"))
    }

    pub(crate) fn text(&self) -> String {
        let Self { line, headers, body } = self;
        let headers: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        format!("{line} HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
    }

    pub(crate) fn to(&self, server: &Server) -> Response {
        Response::read(server.send(&self.text()))
    }
}

#[derive(Debug)]
pub(crate) struct Response {
    pub(super) status: u16,
    head: String,
    pub(super) body: Value,
}

impl Response {
    pub(super) fn read(mut stream: impl Read) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").expect(&text);
        Self {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            head: head.to_owned(),
            body: serde_json::from_str(body).unwrap_or_else(|_| body.into()),
        }
    }

    /// `name` is in lower case.
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The text of a call that succeeded.
    #[track_caller]
    pub(crate) fn output(&self) -> &str {
        self.text(false)
    }

    #[track_caller]
    pub(crate) fn error(&self) -> &str {
        self.text(true)
    }

    #[track_caller]
    fn text(&self, is_error: bool) -> &str {
        let result = &self.body["result"];
        assert_eq!((self.status, &result["isError"]), (200, &json!(is_error)), "{self:?}");
        result["content"][0]["text"].as_str().unwrap()
    }

    pub(super) fn tool_names(&self) -> Vec<&str> {
        let tools = self.body["result"]["tools"].as_array().unwrap_or_else(|| panic!("{self:?}"));
        tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
    }
}
