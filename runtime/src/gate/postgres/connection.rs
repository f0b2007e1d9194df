//! One session with a server, as exchanges of messages.
//!
//! Invariant: an exchange is read to its end, or else the connection is never used again.

use std::collections::HashMap;
use std::time::Instant;

use bytes::BytesMut;
use postgres_protocol::Oid;
use postgres_protocol::message::backend::{Header, Message};
use postgres_protocol::message::frontend;

use super::cancel::{self, CancelRequest};
use super::stream::Stream;
use super::{ClientError, Type};

const READ_BYTES: usize = 64 << 10;

/// The server allocates no more than this for a message, so a longer one is not its own.
const MAX_MESSAGE_BYTES: usize = 1 << 30;

pub(crate) struct Connection {
    pub(super) stream: Stream,
    /// The messages that have yet to be sent.
    pub(super) output: BytesMut,
    input: BytesMut,
    read_buffer: Box<[u8]>,
    state: State,
    pub(super) cancel_request: Option<CancelRequest>,
    /// Those that were looked up in the server's catalog.
    pub(super) known_types: HashMap<Oid, Type>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Starting,
    Idle,
    InTransaction,
    Lost,
}

impl Connection {
    pub(super) fn new(stream: Stream) -> Self {
        Self {
            stream,
            output: BytesMut::new(),
            input: BytesMut::new(),
            read_buffer: vec![0; READ_BYTES].into(),
            state: State::Starting,
            cancel_request: None,
            known_types: HashMap::new(),
        }
    }

    /// Says when a statement that is still running is cancelled, and the connection given up.
    pub(crate) fn set_deadline(&mut self, deadline: Option<Instant>) -> Result<(), ClientError> {
        Ok(self.stream.socket().set_deadline(deadline)?)
    }

    pub(super) fn is_lost(&self) -> bool {
        self.state == State::Lost
    }

    pub(crate) fn is_in_transaction(&self) -> bool {
        self.state == State::InTransaction
    }

    /// Sends what `write` adds to the output, and hands each answer to `handle` until the server is
    /// ready again.
    pub(super) fn exchange(
        &mut self,
        write: impl FnOnce(&mut BytesMut) -> Result<(), ClientError>,
        handle: impl FnMut(Message) -> Result<(), ClientError>,
    ) -> Result<(), ClientError> {
        if self.state == State::Lost {
            return Err(ClientError::Lost);
        }
        self.output.clear();
        write(&mut self.output)?;

        // The server's last message of the exchange sets the state again.
        self.state = State::Lost;
        cancel::set_running(self.cancel_request);
        let outcome = self.flush().and_then(|()| self.receive_until_ready(handle));
        if self.state == State::Lost {
            cancel::cancel_running_statement();
        }
        cancel::set_running(None);
        outcome
    }

    fn receive_until_ready(
        &mut self,
        mut handle: impl FnMut(Message) -> Result<(), ClientError>,
    ) -> Result<(), ClientError> {
        let mut refusal = None;
        loop {
            match self.receive() {
                Ok(Message::ReadyForQuery(ready)) => {
                    let is_idle = ready.status() == b'I';
                    self.state = if is_idle { State::Idle } else { State::InTransaction };
                    return refusal.map_or(Ok(()), Err);
                }
                Ok(Message::ErrorResponse(body)) => {
                    refusal = Some(ClientError::from_response(&body))
                }
                Ok(message) => handle(message)?,
                // A server that ends the session says why first.
                Err(fault) => return Err(refusal.unwrap_or(fault)),
            }
        }
    }

    pub(super) fn flush(&mut self) -> Result<(), ClientError> {
        let sent = self.stream.send(&self.output);
        self.output.clear();
        Ok(sent?)
    }

    /// The next message, leaving out those that the server may send at any time.
    pub(super) fn receive(&mut self) -> Result<Message, ClientError> {
        loop {
            // The parser would reserve whatever length a message claims, so it sees only whole ones.
            while !self.has_whole_message()? {
                let count = self.stream.receive(&mut self.read_buffer)?;
                self.input.extend_from_slice(self.read_buffer.get(..count).unwrap_or_default());
            }
            match Message::parse(&mut self.input) {
                Ok(Some(
                    Message::NoticeResponse(_)
                    | Message::NotificationResponse(_)
                    | Message::ParameterStatus(_),
                )) => {}
                Ok(Some(message)) => return Ok(message),
                Ok(None) | Err(_) => return Err(ClientError::Protocol),
            }
        }
    }

    fn has_whole_message(&self) -> Result<bool, ClientError> {
        let header = Header::parse(&self.input).map_err(|_| ClientError::Protocol)?;
        let Some(header) = header else { return Ok(false) };
        match usize::try_from(header.len()) {
            // The length does not count the byte that tells the message's kind.
            Ok(length @ ..=MAX_MESSAGE_BYTES) => Ok(self.input.len() > length),
            _ => Err(ClientError::Protocol),
        }
    }
}

/// Takes leave, so that the server logs no lost connection. It rolls back what was not committed.
impl Drop for Connection {
    fn drop(&mut self) {
        if matches!(self.state, State::Idle | State::InTransaction) {
            self.output.clear();
            frontend::terminate(&mut self.output);
            _ = self.flush();
        }
    }
}
