//! The head of a response, as the server wrote it.
//!
//! ureq puts header names in lower case and skips any number of interim responses. Programs index
//! headers by the server's spelling, so this layer, above TLS, reads each head as it arrives.

use std::sync::{Arc, OnceLock};

use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport};

use super::Failure;
use super::client::Connectors;

pub(super) const MAX_HEAD_BYTES: usize = 1 << 20;
pub(super) const MAX_INTERIM_RESPONSES: usize = 8;
/// As many as ureq accepts.
const MAX_HEADERS: usize = 128;

type Headers = Vec<(String, String)>;

/// Connects for one request, and keeps the headers of its response.
#[derive(Clone, Debug)]
pub(super) struct HeadRecorder {
    connector: Arc<Connectors>,
    outcome: Arc<OnceLock<Outcome>>,
}

#[derive(Debug)]
enum Outcome {
    Final(Headers),
    TooManyInterim,
}

impl HeadRecorder {
    pub(super) fn new(connector: Arc<Connectors>) -> Self {
        Self { connector, outcome: Arc::default() }
    }

    /// The headers in order; none if no response came.
    pub(super) fn headers(&self) -> Result<Headers, Failure> {
        match self.outcome.get() {
            Some(Outcome::Final(headers)) => Ok(headers.clone()),
            Some(Outcome::TooManyInterim) => Err(Failure::TooManyInterim),
            None => Ok(Vec::new()),
        }
    }
}

impl Connector for HeadRecorder {
    type Out = RecordingTransport;

    fn connect(
        &self,
        details: &ConnectionDetails,
        chained: Option<()>,
    ) -> Result<Option<RecordingTransport>, ureq::Error> {
        let Some(inner) = self.connector.connect(details, chained)? else { return Ok(None) };
        let inner = Box::new(inner);
        let outcome = Arc::clone(&self.outcome);
        Ok(Some(RecordingTransport { inner, outcome, interim_count: 0, unread: Vec::new() }))
    }
}

#[derive(Debug)]
pub(super) struct RecordingTransport {
    inner: Box<dyn Transport>,
    outcome: Arc<OnceLock<Outcome>>,
    interim_count: usize,
    /// What has arrived since the last whole head.
    unread: Vec<u8>,
}

impl RecordingTransport {
    /// Reads every whole head that has arrived, up to the final one. ureq reports a malformed one.
    fn read_heads(&mut self) {
        while self.outcome.get().is_none() {
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut head = httparse::Response::new(&mut headers);
            let Ok(httparse::Status::Complete(length)) = head.parse(&self.unread) else { return };
            // 101 is final: it switches protocols, so no other response follows it.
            let is_interim = matches!(head.code, Some(100 | 102..200));
            if !is_interim {
                self.outcome.get_or_init(|| Outcome::Final(merge_repeats(head.headers)));
            } else if self.interim_count == MAX_INTERIM_RESPONSES {
                self.outcome.get_or_init(|| Outcome::TooManyInterim);
            }
            self.interim_count += 1;
            self.unread.drain(..length);
        }
    }
}

impl Transport for RecordingTransport {
    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        // The buffer may still hold bytes from an earlier call, which were copied then.
        let seen = self.inner.buffers().input().len();
        let progressed = self.inner.await_input(timeout)?;
        if self.outcome.get().is_none() {
            let input = self.inner.buffers().input();
            let arrived = input.get(seen..).unwrap_or_default();
            self.unread.extend(arrived);
            self.read_heads();
        }
        match self.outcome.get() {
            // Any error stops ureq. `HeadRecorder::headers` gives the real cause.
            Some(Outcome::TooManyInterim) => Err(ureq::Error::ConnectionFailed),
            _ => Ok(progressed),
        }
    }

    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.inner.transmit_output(amount, timeout)
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }

    fn is_tls(&self) -> bool {
        self.inner.is_tls()
    }
}

/// A repeated header keeps its first spelling, and its values are joined as RFC 9110 allows.
fn merge_repeats(headers: &[httparse::Header]) -> Headers {
    let mut merged = Headers::new();
    for header in headers {
        let value = String::from_utf8_lossy(header.value);
        match merged.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case(header.name)) {
            Some((_, values)) => values.extend([", ", &value]),
            None => merged.push((header.name.to_owned(), value.into_owned())),
        }
    }
    merged
}
