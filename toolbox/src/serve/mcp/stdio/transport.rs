//! Messages as lines of standard input and output.
//!
//! rmcp has a transport for this, but it rounds large numbers, and abandons calls that outlast the
//! input by a few seconds.
//!
//! Invariant: a call's arguments reach the toolbox as the client wrote them, and the session does
//! not end while a call is open.

use std::convert::Infallible;
use std::io::{self, BufRead, Read, Write};
use std::sync::{Arc, Mutex};
use std::thread;

use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetExtensions, JsonRpcMessage, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::mpsc;

use crate::model::json::count_values;
use crate::model::lock;
use crate::serve::json::member;
use crate::serve::mcp::{MAX_MESSAGE_VALUES, without_null_arguments, written_arguments};

const MAX_MESSAGE_BYTES: u64 = 16 << 20;

/// The transport.
pub(super) struct Stdio(mpsc::Receiver<ClientJsonRpcMessage>);

/// A channel that carries nothing, and closes when the input ends.
pub(super) type InputEnd = std::sync::mpsc::Receiver<Infallible>;

/// Travels with each `tools/call` request, in its extensions.
#[derive(Clone)]
pub(super) struct OpenCall {
    pub(super) arguments: String,
    /// The session ends when the last of these is dropped.
    _session: mpsc::Sender<ClientJsonRpcMessage>,
}

/// What keeps the session open while there may be more input.
#[derive(Clone)]
pub(super) struct Input(Arc<Mutex<Option<OpenInput>>>);

struct OpenInput {
    session: mpsc::Sender<ClientJsonRpcMessage>,
    _is_reading: std::sync::mpsc::Sender<Infallible>,
}

impl Input {
    /// Takes no more messages. The session ends once its open calls are answered.
    pub(super) fn close(&self) {
        lock(&self.0).take();
    }

    fn session(&self) -> Option<mpsc::Sender<ClientJsonRpcMessage>> {
        let open = lock(&self.0);
        open.as_ref().map(|open| open.session.clone())
    }
}

impl Stdio {
    pub(super) fn open() -> io::Result<(Self, Input, InputEnd)> {
        let (session, messages) = mpsc::channel(1);
        let (_is_reading, input_end) = std::sync::mpsc::channel();
        let input = Input(Arc::new(Mutex::new(Some(OpenInput { session, _is_reading }))));
        let reading = input.clone();
        thread::Builder::new().spawn(move || {
            // A stream that fails has ended, and there is nobody left to tell.
            _ = read(&mut io::stdin().lock(), &reading);
            reading.close();
        })?;
        Ok((Self(messages), input, input_end))
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = tokio::task::spawn_blocking(move || write(&message));
        async { written.await? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.0.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn read(input: &mut impl BufRead, open: &Input) -> io::Result<()> {
    loop {
        let mut bytes = Vec::new();
        if input.take(MAX_MESSAGE_BYTES + 1).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(());
        }
        // It is not held while waiting for a line, so that closing the input ends the session.
        let Some(session) = &open.session() else { return Ok(()) };
        let parsed = if bytes.len() as u64 > MAX_MESSAGE_BYTES && !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            let limit = format!("a message may have {MAX_MESSAGE_BYTES} bytes");
            Err(ErrorData::invalid_request(limit, None))
        } else {
            parse(&bytes, session)
        };
        match parsed {
            Ok(Some(message)) => session.blocking_send(message).map_err(io::Error::other)?,
            Ok(None) => {}
            Err(fault) => refuse(&String::from_utf8_lossy(&bytes), fault)?,
        }
    }
}

/// There is no message in a blank line, or in a response: this server asks nothing.
fn parse(
    bytes: &[u8],
    session: &mpsc::Sender<ClientJsonRpcMessage>,
) -> Result<Option<ClientJsonRpcMessage>, ErrorData> {
    let line =
        str::from_utf8(bytes).map_err(|fault| ErrorData::parse_error(fault.to_string(), None))?;
    let line = line.trim_start_matches('\u{feff}').trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    if count_values(line) > MAX_MESSAGE_VALUES {
        let limit = format!("a message may hold at most {MAX_MESSAGE_VALUES} values");
        return Err(ErrorData::invalid_request(limit, None));
    }
    let mut message = serde_json::from_str(&without_null_arguments(line)).map_err(|fault| {
        if fault.is_data() {
            ErrorData::invalid_request("this is not a JSON-RPC 2.0 message", None)
        } else {
            ErrorData::parse_error(fault.to_string(), None)
        }
    })?;
    match &mut message {
        JsonRpcMessage::Request(call)
            if matches!(call.request, ClientRequest::CallToolRequest(_)) =>
        {
            let arguments = written_arguments(line).to_owned();
            call.request.extensions_mut().insert(OpenCall { arguments, _session: session.clone() });
        }
        JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => return Ok(None),
        _ => {}
    }
    Ok(Some(message))
}

/// The request's id is given if it comes before the fault, so that the client stops waiting.
fn refuse(line: &str, fault: ErrorData) -> io::Result<()> {
    let id = member(line, "id").and_then(|id| serde_json::from_str(id).ok());
    write(&ServerJsonRpcMessage::error(fault, id))
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let line = serde_json::to_string(message)?;
    writeln!(io::stdout().lock(), "{line}")
}
