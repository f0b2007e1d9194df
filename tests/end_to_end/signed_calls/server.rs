//! A running `tools serve --http`, and a client that writes its requests byte by byte.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::{Duration, SystemTime};

use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use rustix::process::{Pid, Signal, kill_process};
use sha2::{Digest, Sha256};
use synsema_test_support::status_of;

use crate::shop::Shop;

pub(crate) const URL: &str = "https://shop.example/lampson/tools";
pub(crate) const SECRET: &str = "whsec_example";

/// A status and a body.
pub(crate) type Reply = (u16, String);

pub(crate) struct Server {
    process: Child,
    messages: BufReader<ChildStderr>,
    pub(crate) address: String,
}

impl Server {
    pub(crate) fn start(shop: &Shop, flags: &[&str]) -> Self {
        let serve = ["tools", "serve", "--http", "127.0.0.1:0", "--url", URL];
        let mut command = shop.0.command(&serve).unwrap();
        command.args(["--secret-env", "SHOP_SIGNING"]).args(flags).env("SHOP_SIGNING", SECRET);
        Self::of(command)
    }

    /// Starts either HTTP server, and waits until it listens.
    pub(crate) fn of(mut command: Command) -> Self {
        let mut process = command.stderr(Stdio::piped()).spawn().unwrap();
        let messages = BufReader::new(process.stderr.take().unwrap());
        let mut server = Self { process, messages, address: String::new() };
        server.address = server.next_address("listening on ");
        server
    }

    /// The address in the next message, which may be text or JSON.
    pub(crate) fn next_address(&mut self, after: &str) -> String {
        let line = self.next_message();
        line.split_once(after).expect(&line).1.trim_end_matches(['"', '}', '\n']).to_owned()
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn id(&self) -> u32 {
        self.process.id()
    }

    pub(crate) fn next_message(&mut self) -> String {
        let mut line = String::new();
        self.messages.read_line(&mut line).unwrap();
        line
    }

    pub(crate) fn send(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        // Only a hang reaches this.
        stream.set_read_timeout(Some(Duration::from_secs(90))).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }

    pub(crate) fn ask(&self, request: &str) -> Reply {
        reply(self.send(request))
    }

    pub(crate) fn post(&self, body: &str) -> Reply {
        self.ask(&signed(body, SECRET, 0))
    }

    pub(crate) fn terminate(&mut self) {
        kill_process(Pid::from_child(&self.process), Signal::TERM).unwrap();
        assert_eq!(self.next_message(), "finishing the calls in flight\n");
    }

    pub(crate) fn exit_status(&mut self) -> i32 {
        status_of(&mut self.process).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// A whole request, dated `age` seconds ago. Its host and path are not those that it signs.
pub(crate) fn signed(body: &str, secret: &str, age: u64) -> String {
    let created = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() - age;
    let digest = format!("sha-256=:{}:", BASE64.encode(&Sha256::digest(body)));
    let parameters = format!(
        r#"("@method" "@target-uri" "content-digest");created={created};keyid="k1";alg="hmac-sha256""#
    );
    let base = format!(
        "\"@method\": POST\n\"@target-uri\": {URL}\n\"content-digest\": {digest}\n\
         \"@signature-params\": {parameters}"
    );
    let key = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap();
    let signature = BASE64.encode(&key.chain_update(base).finalize().into_bytes());
    format!(
        "POST / HTTP/1.1\r\nHost: inner\r\nConnection: close\r\nContent-Length: {}\r\n\
         Content-Digest: {digest}\r\nSignature-Input: sig1={parameters}\r\n\
         Signature: sig1=:{signature}:\r\n\r\n{body}",
        body.len()
    )
}

/// What arrives before the server hangs up. With no answer, the status is 0.
pub(crate) fn reply(mut stream: TcpStream) -> Reply {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    let Some((head, body)) = text.split_once("\r\n\r\n") else { return (0, text) };
    assert!(body.is_empty() || head.contains("content-type: application/json"), "{head}");
    (head.split(' ').nth(1).unwrap().parse().unwrap(), body.to_owned())
}
