//! Serving one caller's tools by the Model Context Protocol, on standard input and output.

mod handler;
mod transport;
mod watch;

use std::io::{self, Write};

use rmcp::service::ServerInitializeError;
use rmcp::{Peer, RoleServer, ServiceExt};
use synsema_bytecode::escape::visible;
use tokio::signal::unix::{SignalKind, signal};

use crate::model::Identity;
use crate::serve::operations::{Operations, Operator};
use crate::toolbox::Calls;
use handler::Handler;
use transport::Stdio;
use watch::Watch;

/// An MCP server for one client. What it is started with, no request can change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StdioServer {
    /// The tools to serve.
    pub calls: Calls,
    /// Whose rights the client has.
    pub caller: Identity,
    /// The ctx of every call, as a JSON object.
    pub ctx: String,
    /// How it is watched, and whom it tells of changes.
    pub operations: Operations,
}

impl StdioServer {
    /// A server with an empty ctx and no caller.
    pub fn new(calls: Calls) -> Self {
        Self {
            calls,
            caller: Identity::Unnamed,
            ctx: "{}".into(),
            operations: Operations::default(),
        }
    }

    /// Serves until the input has ended or SIGTERM has come, and every open call is answered. What tools print goes to
    /// standard error.
    pub fn serve(self) -> io::Result<()> {
        let mut operator = Operator::new(&self.calls, &self.operations, write_to_stderr)
            .map_err(io::Error::other)?;
        // The server starts all the same, since an approval can put this right while it runs.
        if let Some(refusal) = self.calls.first_refusal(&self.caller) {
            operator.log().tell(format!("warning: no tool is offered: {refusal}"));
        }
        let (stdio, input, input_end) = Stdio::open()?;
        let watch = Watch::start(self.calls.clone(), input_end)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            let mut terminate = signal(SignalKind::terminate())?;
            operator.start()?;
            let stopping = operator.stopping_flag();
            tokio::spawn(async move {
                terminate.recv().await;
                stopping.set();
                input.close();
            });
            self.serve_session(stdio, watch, &operator).await
        })
    }

    async fn serve_session(
        self,
        stdio: Stdio,
        watch: Watch,
        operator: &Operator,
    ) -> io::Result<()> {
        let session = match Handler::new(self, watch.clone(), operator).serve(stdio).await {
            Ok(session) => session,
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            Err(fault) => return Err(io::Error::other(fault)),
        };
        // A client that began with `initialize` is told of changes unasked. Later ones subscribe.
        let client = session.peer().clone();
        if client.peer_info().is_some() {
            tokio::spawn(announce_changes(client, watch));
        }
        session.waiting().await.map_err(io::Error::other)?;
        Ok(())
    }
}

fn write_to_stderr(line: &str) {
    // The answers matter more than a log that cannot be written.
    _ = writeln!(io::stderr(), "{}", visible(line));
}

async fn announce_changes(client: Peer<RoleServer>, mut watch: Watch) {
    while watch.changed().await {
        if client.notify_tool_list_changed().await.is_err() {
            return;
        }
    }
}
