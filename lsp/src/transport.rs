//! The server on standard input and output, from the first message to the exit status.
//!
//! Invariant: messages are handled one at a time and in order, so an answer is about the text that
//! its request saw, and older diagnostics never overtake newer ones.

use std::io::{self, Cursor};
use std::pin::Pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::thread;

use tokio::io::{AsyncRead, ReadBuf};
use tokio::sync::mpsc::{self, Receiver};
use tower::ServiceExt;
use tower_lsp::jsonrpc::Request;

use crate::framing;
use crate::server::Server;

/// Serves one editor until it says `exit` or closes the input. The status is success only if it
/// asked for a `shutdown` first, as the protocol has it.
///
/// # Errors
/// The system may refuse what the async runtime needs.
pub fn serve() -> io::Result<ExitCode> {
    let ending = Arc::new(Ending::default());
    let input =
        Input { frames: read_frames()?, current: Cursor::default(), ending: Arc::clone(&ending) };
    let (service, socket) = Server::service();
    let service = service.map_request({
        let ending = Arc::clone(&ending);
        move |request| ending.observe(request)
    });
    let server = tower_lsp::Server::new(input, tokio::io::stdout(), socket).concurrency_level(1);

    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    runtime.block_on(server.serve(service));
    // A thread may still be writing to an editor that has stopped reading.
    runtime.shutdown_background();
    Ok(ExitCode::from(u8::from(!ending.has_shut_down.load(Ordering::Relaxed))))
}

#[derive(Default)]
struct Ending {
    has_shut_down: AtomicBool,
    has_exited: AtomicBool,
}

impl Ending {
    /// Notes the two messages that end a session, and gives what tower-lsp should see for them.
    fn observe(&self, request: Request) -> Request {
        match (request.method(), request.id()) {
            ("shutdown", Some(id)) => {
                self.has_shut_down.store(true, Ordering::Relaxed);
                // Some clients send `"params": null`, which tower-lsp refuses.
                Request::build("shutdown").id(id.clone()).finish()
            }
            ("exit", _) => {
                self.has_exited.store(true, Ordering::Relaxed);
                // Its own `exit` drops the answers that are due. It ignores an unknown `$/` method.
                Request::build("$/exit").finish()
            }
            _ => request,
        }
    }
}

/// Reads standard input on a thread of its own, which ends with the input or the receiver.
fn read_frames() -> io::Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel(1);
    thread::Builder::new().spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(frame)) = framing::next_frame(&mut stdin) {
            if sender.blocking_send(frame).is_err() {
                break;
            }
        }
    })?;
    Ok(receiver)
}

/// The editor's messages, which end at `exit`: tower-lsp serves until its input does.
struct Input {
    frames: Receiver<Vec<u8>>,
    current: Cursor<Vec<u8>>,
    ending: Arc<Ending>,
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.ending.has_exited.load(Ordering::Relaxed) {
            return Poll::Ready(Ok(()));
        }
        if self.current.position() == self.current.get_ref().len() as u64 {
            // After the last frame this is empty, and reading nothing is the end of the input.
            let frame = ready!(self.frames.poll_recv(context)).unwrap_or_default();
            self.current = Cursor::new(frame);
        }
        Pin::new(&mut self.current).poll_read(context, buffer)
    }
}
