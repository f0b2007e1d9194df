//! Serving one caller's tools by the Model Context Protocol, on standard input and output.
//!
//! Invariant: the server remembers no approval. It reaches the toolbox through [`Toolbox::offer`]
//! and [`Toolbox::call`], which judge the files afresh, and has no way to approve or to commit.

mod handler;
mod listing;
mod reply;
mod stdio;
mod watch;

use std::io;
use std::path::PathBuf;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::{Identity, Toolbox};
use handler::Handler;
use stdio::Stdio;
use watch::Watch;

/// A server for one client. What it is started with, no request can change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct McpServer {
    /// The tools to serve.
    pub toolbox: Toolbox,
    /// As [`Call::worker`](crate::Call::worker).
    pub worker: PathBuf,
    /// Whose rights the client has.
    pub caller: Identity,
    /// The ctx of every call, as a JSON object.
    pub ctx: String,
}

impl McpServer {
    /// A server with an empty ctx and no caller.
    pub fn new(toolbox: Toolbox, worker: PathBuf) -> Self {
        Self { toolbox, worker, caller: Identity::Unnamed, ctx: "{}".into() }
    }

    /// Serves until the input has ended and every call is answered. What tools print goes to
    /// standard error.
    pub fn serve(self) -> io::Result<()> {
        let (stdio, input_end) = Stdio::open()?;
        let watch = Watch::start(self.toolbox.clone(), input_end)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
        runtime.block_on(async {
            let session = match Handler::new(self, watch.clone()).serve(stdio).await {
                Ok(session) => session,
                Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
                Err(fault) => return Err(io::Error::other(fault)),
            };
            // A client that began with `initialize` is told of changes unasked. Later ones subscribe.
            let client = session.peer().clone();
            if client.peer_info().is_some() {
                let mut watch = watch;
                tokio::spawn(async move {
                    while watch.changed().await && client.notify_tool_list_changed().await.is_ok() {
                    }
                });
            }
            session.waiting().await.map(drop).map_err(io::Error::other)
        })
    }
}
