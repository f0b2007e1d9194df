//! The head of a response, as the server wrote it.
//!
//! ureq puts header names in lower case and skips any number of interim responses. Programs index
//! headers by the server's spelling, so this layer, above TLS, reads each head as it arrives.

use std::sync::{Arc, OnceLock};

use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, DefaultConnector, NextTimeout, Transport,
};

use super::Failure;

pub(super) const MAX_HEAD_BYTES: usize = 1 << 20;
pub(super) const MAX_INTERIM_RESPONSES: usize = 8;
/// As many as ureq accepts.
const MAX_HEADERS: usize = 128;

type Headers = Vec<(String, String)>;

/// Connects for one request, and keeps the headers of its response.
#[derive(Clone, Debug)]
pub(super) struct HeadRecorder {
    connector: Arc<DefaultConnector>,
    ending: Arc<OnceLock<Ending>>,
}

#[derive(Debug)]
enum Ending {
    Final(Headers),
    TooManyInterim,
}

impl HeadRecorder {
    pub(super) fn new(connector: Arc<DefaultConnector>) -> Self {
        Self { connector, ending: Arc::default() }
    }

    /// The headers in order; none if no response came.
    pub(super) fn headers(&self) -> Result<Headers, Failure> {
        match self.ending.get() {
            Some(Ending::Final(headers)) => Ok(headers.clone()),
            Some(Ending::TooManyInterim) => Err(Failure::TooManyInterim),
            None => Ok(Vec::new()),
        }
    }
}

impl Connector for HeadRecorder {
    type Out = Recording;

    fn connect(
        &self,
        details: &ConnectionDetails,
        chained: Option<()>,
    ) -> Result<Option<Recording>, ureq::Error> {
        let transport = self.connector.connect(details, chained)?;
        let ending = self.ending.clone();
        Ok(transport.map(|inner| Recording { inner, ending, interim: 0, unread: Vec::new() }))
    }
}

#[derive(Debug)]
pub(super) struct Recording {
    inner: Box<dyn Transport>,
    ending: Arc<OnceLock<Ending>>,
    interim: usize,
    /// What has arrived since the last whole head.
    unread: Vec<u8>,
}

impl Recording {
    /// Reads every whole head that has arrived, up to the final one. ureq reports a malformed one.
    fn read_heads(&mut self) {
        while self.ending.get().is_none() {
            let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
            let mut head = httparse::Response::new(&mut headers);
            let Ok(httparse::Status::Complete(length)) = head.parse(&self.unread) else { return };
            if !matches!(head.code, Some(100 | 102..200)) {
                self.ending.get_or_init(|| Ending::Final(merge_repeats(head.headers)));
            } else if self.interim == MAX_INTERIM_RESPONSES {
                self.ending.get_or_init(|| Ending::TooManyInterim);
            }
            self.interim += 1;
            self.unread.drain(..length);
        }
    }
}

impl Transport for Recording {
    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        let seen = self.inner.buffers().input().len();
        let progressed = self.inner.await_input(timeout)?;
        if self.ending.get().is_none() {
            self.unread.extend(self.inner.buffers().input().get(seen..).unwrap_or_default());
            self.read_heads();
        }
        match self.ending.get() {
            Some(Ending::TooManyInterim) => Err(ureq::Error::ConnectionFailed),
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
