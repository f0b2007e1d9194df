//! The life of connections.
//!
//! Invariant: their number is bounded, and one that has shown no credential never keeps another out.

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::Endpoint;

const MAX_HEADER_BYTES: usize = 64 << 10;
/// This also bounds how long a connection may be idle.
const MAX_HEADER_TIME: Duration = Duration::from_secs(10);
/// How long bytes that are already on their way are waited for.
const GRACE: Duration = Duration::from_secs(1);
/// The pause after a failure to accept, which usually means that no file can be opened for now.
const RETRY: Duration = Duration::from_millis(50);

struct Connection {
    task: JoinHandle<()>,
    is_authenticated: Arc<AtomicBool>,
}

pub(super) fn listen(address: SocketAddr, max_connections: usize) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    // With the default backlog, the end of a burst of connections would wait for a second try.
    socket.listen(4 * max_connections as u32)
}

/// Accepts connections until `stop`, then waits until the calls in flight are answered.
pub(in crate::serve) async fn serve(
    listener: TcpListener,
    endpoint: Arc<impl Endpoint>,
    stop: impl Future,
) {
    let stopping = watch::Sender::new(());
    tokio::select! {
        _ = accept(listener, &endpoint, &stopping) => {}
        _ = stop => {}
    }
    stopping.send_replace(());
    let last_answers = async {
        sleep(GRACE).await;
        endpoint.open_calls().close().await;
        sleep(GRACE).await;
    };
    // Every connection ends, or else only clients that are slow to send or to read are left.
    tokio::select! {
        () = stopping.closed() => {}
        () = last_answers => {}
    }
}

async fn accept(
    listener: TcpListener,
    endpoint: &Arc<impl Endpoint>,
    stopping: &watch::Sender<()>,
) {
    let mut open = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(RETRY).await;
            continue;
        };
        if make_room(&mut open, endpoint.max_connections()).await {
            let is_authenticated = Arc::default();
            let endpoint = Arc::clone(endpoint);
            let serving = serve_connection(
                stream,
                endpoint,
                Arc::clone(&is_authenticated),
                stopping.subscribe(),
            );
            open.push(Connection { task: tokio::spawn(serving), is_authenticated });
        }
    }
}

/// Tells whether one more fits, if need be in the place of the oldest that has shown no credential.
async fn make_room(open: &mut Vec<Connection>, max_connections: usize) -> bool {
    if open.len() >= max_connections {
        open.retain(|connection| !connection.task.is_finished());
    }
    if open.len() < max_connections {
        return true;
    }
    let is_anonymous =
        |connection: &Connection| !connection.is_authenticated.load(Ordering::Relaxed);
    let Some(oldest) = open.iter().position(is_anonymous) else { return false };
    let Connection { task, .. } = open.remove(oldest);
    task.abort();
    // Its socket is closed only once it has ended.
    _ = task.await;
    true
}

async fn serve_connection<E: Endpoint>(
    mut stream: TcpStream,
    endpoint: Arc<E>,
    is_authenticated: Arc<AtomicBool>,
    mut stopping: watch::Receiver<()>,
) {
    let service = service_fn(|request| async {
        Ok::<_, Infallible>(Arc::clone(&endpoint).respond(request, &is_authenticated).await)
    });
    {
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(MAX_HEADER_TIME)
                .max_header_size(MAX_HEADER_BYTES)
                .max_buf_size(MAX_HEADER_BYTES)
                .half_close(!E::CANCELS_ON_HANG_UP)
                .serve_connection(TokioIo::new(&mut stream), service)
        );
        // A fault of the connection is its client's to see, and ends only that connection.
        tokio::select! {
            biased;
            _ = connection.as_mut() => {}
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                _ = connection.await;
            }
        }
    }
    drop(stopping);
    // Closing on unread bytes resets the connection, and the client would lose its refusal.
    _ = timeout(GRACE, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
