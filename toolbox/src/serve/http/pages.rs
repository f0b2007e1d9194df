//! The same listener and limits, for pages that another crate makes with plain, blocking code.

use std::convert::Infallible;
use std::io::{self, BufWriter, Write};
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{self, Poll};

use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Frame, Incoming};
use hyper::{HeaderMap, Request, StatusCode};
use tokio::runtime;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;

use super::{Endpoint, HttpError, Response, body, connections, stop_signal};
use crate::serve::limits::OpenCalls;

const MAX_CONNECTIONS: usize = 512;
/// Each takes a thread for as long as its client is reading. Further ones wait.
const MAX_STREAMS: usize = 4;
const CHUNK_BYTES: usize = 64 << 10;

/// What answers a browser's requests.
pub trait Pages: Send + Sync + 'static {
    /// Whether a request has a session, so that its connection is kept in a flood. It must not block.
    fn has_session(&self, headers: &HeaderMap) -> bool;

    /// It has a thread to itself.
    fn respond(&self, request: &Request<Vec<u8>>) -> hyper::Response<PageBody>;

    /// The answer to a request that could not be read, or was not given a thread.
    fn refuse(&self, status: StatusCode, cause: &str) -> hyper::Response<PageBody>;
}

/// The body of a response.
pub enum PageBody {
    /// All of it.
    Whole(Vec<u8>),
    /// What writes one that is too long to hold. Writing fails once the client has gone.
    Streamed(WriteBody),
}

type WriteBody = Box<dyn FnOnce(&mut dyn Write) + Send>;

/// Serves until SIGTERM or SIGINT, then finishes the requests in flight. `start` is given the address that
/// was bound.
pub fn serve_pages<P: Pages>(
    address: SocketAddr,
    start: impl FnOnce(SocketAddr) -> io::Result<P>,
) -> Result<(), HttpError> {
    let failed = |cause| HttpError::System(address, cause);
    let runtime = runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let serving = async {
        let listener = connections::listen(address, MAX_CONNECTIONS)?;
        let signalled = stop_signal()?;
        let endpoint = PageEndpoint {
            pages: start(listener.local_addr()?)?,
            open_requests: OpenCalls::new(),
            streams: Arc::new(Semaphore::new(MAX_STREAMS)),
        };
        connections::serve(listener, Arc::new(endpoint), signalled).await;
        Ok(())
    };
    runtime.block_on(serving).map_err(failed)
}

struct PageEndpoint<P> {
    pages: P,
    open_requests: OpenCalls,
    streams: Arc<Semaphore>,
}

impl<P: Pages> Endpoint for PageEndpoint<P> {
    const CANCELS_ON_HANG_UP: bool = false;

    fn max_connections(&self) -> usize {
        MAX_CONNECTIONS
    }

    fn open_calls(&self) -> &OpenCalls {
        &self.open_requests
    }

    async fn respond(
        self: Arc<Self>,
        request: Request<Incoming>,
        is_authenticated: &AtomicBool,
    ) -> Response {
        is_authenticated.fetch_or(self.pages.has_session(request.headers()), Ordering::Relaxed);
        let (head, body) = Arc::clone(&self).answer(request).await.into_parts();
        let body = match body {
            PageBody::Whole(bytes) => Full::from(bytes).boxed(),
            PageBody::Streamed(write) => self.stream(write).await.boxed(),
        };
        Response::from_parts(head, body)
    }
}

impl<P: Pages> PageEndpoint<P> {
    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> hyper::Response<PageBody> {
        let (head, incoming) = request.into_parts();
        let request = match body::read(incoming).await {
            Ok(bytes) => Request::from_parts(head, bytes),
            Err(fault) => return self.pages.refuse(fault.status(), &fault.to_string()),
        };
        let Some(opening) = self.open_requests.open().await else {
            return self.pages.refuse(StatusCode::SERVICE_UNAVAILABLE, "the console is busy");
        };
        let endpoint = Arc::clone(&self);
        let answering = spawn_blocking(move || {
            let _opening = opening;
            endpoint.pages.respond(&request)
        });
        let failed = |_| self.pages.refuse(StatusCode::INTERNAL_SERVER_ERROR, "the request failed");
        answering.await.unwrap_or_else(failed)
    }

    async fn stream(&self, write: WriteBody) -> Chunks {
        let permit = Arc::clone(&self.streams).acquire_owned().await;
        let (sender, receiver) = mpsc::channel(1);
        spawn_blocking(move || {
            let _permit = permit;
            write(&mut BufWriter::with_capacity(CHUNK_BYTES, ChunkWriter(sender)));
        });
        Chunks(receiver)
    }
}

struct ChunkWriter(mpsc::Sender<Bytes>);

impl Write for ChunkWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Bytes::copy_from_slice(bytes)).or(Err(io::ErrorKind::BrokenPipe))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Chunks(mpsc::Receiver<Bytes>);

impl Body for Chunks {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut task::Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        self.0.poll_recv(context).map(|chunk| chunk.map(Frame::data).map(Ok))
    }
}
