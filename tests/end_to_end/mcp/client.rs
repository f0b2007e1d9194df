//! Just enough of an MCP client to talk to `tools serve`, in raw JSON-RPC.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use synsema_test_support::status_of;

use crate::shop::Shop;

/// Only a hang should reach this.
const PATIENCE: Duration = Duration::from_secs(90);

/// The last version that begins with `initialize`.
pub(crate) const LEGACY: &str = "2025-11-25";
/// The first in which each request stands alone.
pub(crate) const MODERN: &str = "2026-07-28";

pub(crate) struct Client {
    server: Child,
    version: &'static str,
    messages: Receiver<Value>,
    /// Those that came while another was awaited.
    unread: Vec<Value>,
    last_id: u64,
    /// The answer to `initialize` or `server/discover`.
    pub(crate) greeting: Value,
}

impl Client {
    pub(crate) fn connect(shop: &Shop, version: &'static str, flags: &[&str]) -> Self {
        let mut command = shop.0.command(&[&["tools", "serve"], flags].concat()).unwrap();
        // Standard error is piped and never read, as some clients do.
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let (sender, messages) = mpsc::channel();
        thread::spawn(move || {
            let mut parsed = lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap());
            parsed.try_for_each(|message| sender.send(message))
        });
        let mut client =
            Self { server, version, messages, unread: vec![], last_id: 0, greeting: Value::Null };
        client.greeting = client.greet()["result"].take();
        client
    }

    fn greet(&mut self) -> Value {
        if self.version == MODERN {
            let greeting = self.request("server/discover", json!({}));
            self.ask("subscriptions/listen", json!({"notifications": {"toolsListChanged": true}}));
            self.notified("notifications/subscriptions/acknowledged");
            return greeting;
        }
        let greeting = self.request("initialize", hello());
        self.write(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#);
        greeting
    }

    pub(crate) fn write(&mut self, line: &str) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Sends a request, and gives its id.
    pub(crate) fn ask(&mut self, method: &str, mut params: Value) -> u64 {
        if self.version == MODERN {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": MODERN,
                "io.modelcontextprotocol/clientInfo": hello()["clientInfo"],
                "io.modelcontextprotocol/clientCapabilities": {},
            });
        }
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        self.write(&request.to_string());
        id
    }

    pub(crate) fn answer(&mut self, id: impl Into<Value>) -> Value {
        let id = id.into();
        self.next(|message| message["id"] == id && message.get("method").is_none())
    }

    pub(crate) fn notified(&mut self, method: &str) {
        self.next(|message| message["method"] == method);
    }

    fn next(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unread.iter().position(&is_wanted) {
                return self.unread.remove(at);
            }
            let message = self.messages.recv_timeout(PATIENCE);
            self.unread.push(message.unwrap_or_else(|it| panic!("{it}, after {:?}", self.unread)));
        }
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        self.answer(id)
    }

    pub(crate) fn tools(&mut self) -> Vec<Value> {
        self.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
    }

    pub(crate) fn names(&mut self) -> Vec<Value> {
        self.tools().iter().map(|tool| tool["name"].clone()).collect()
    }

    pub(crate) fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": name, "arguments": arguments}))
    }

    /// Ends the input, and gives the server's exit status.
    pub(crate) fn hang_up(&mut self) -> i32 {
        self.server.stdin = None;
        self.exit_status()
    }

    #[expect(clippy::disallowed_methods, reason = "it signals the server that it started")]
    pub(crate) fn terminate(&self) {
        kill_process(Pid::from_child(&self.server), Signal::TERM).unwrap();
    }

    pub(crate) fn exit_status(&mut self) -> i32 {
        status_of(&mut self.server).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

pub(crate) fn hello() -> Value {
    let client = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": LEGACY, "capabilities": {}, "clientInfo": client})
}

/// The text of a call's result.
#[track_caller]
pub(crate) fn output(response: &Value) -> &str {
    text(response, false)
}

/// The text of a call that failed or was refused.
#[track_caller]
pub(crate) fn error(response: &Value) -> &str {
    text(response, true)
}

#[track_caller]
fn text(response: &Value, is_error: bool) -> &str {
    let result = &response["result"];
    assert_eq!(result["isError"], is_error, "{response}");
    assert_eq!(result.get("structuredContent"), None);
    result["content"][0]["text"].as_str().unwrap()
}
