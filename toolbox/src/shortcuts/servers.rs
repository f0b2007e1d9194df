//! The servers of 0.1.0, each with its own worker.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use crate::model::Identity;
use crate::serve::{HttpError, SignedServer, StdioServer};
use crate::toolbox::Toolbox;

/// A [`StdioServer`], with its toolbox and worker.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct McpServer {
    /// The tools to serve.
    pub toolbox: Toolbox,
    /// As [`Settings::worker`](crate::toolbox::Settings::worker).
    pub worker: PathBuf,
    /// As [`StdioServer::caller`].
    pub caller: Identity,
    /// As [`StdioServer::ctx`].
    pub ctx: String,
}

impl McpServer {
    /// A server with an empty ctx and no caller.
    pub fn new(toolbox: Toolbox, worker: PathBuf) -> Self {
        Self { toolbox, worker, caller: Identity::Unnamed, ctx: "{}".into() }
    }

    /// [`StdioServer::serve`].
    pub fn serve(self) -> io::Result<()> {
        let calls = self.toolbox.with_worker(&self.worker).calls();
        StdioServer { caller: self.caller, ctx: self.ctx, ..StdioServer::new(calls) }.serve()
    }
}

/// The settings of a [`SignedServer`], with its worker.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HttpSettings {
    /// As [`SignedServer::address`].
    pub address: SocketAddr,
    /// As [`SignedServer::url`].
    pub url: String,
    /// As [`SignedServer::secret_variable`].
    pub secret_variable: String,
    /// As [`SignedServer::caller`].
    pub caller: Identity,
    /// As [`Settings::worker`](crate::toolbox::Settings::worker).
    pub worker: PathBuf,
}

impl HttpSettings {
    /// Settings under which each call's ctx says whom it is for.
    pub fn new(address: SocketAddr, url: String, secret_variable: String, worker: PathBuf) -> Self {
        Self { address, url, secret_variable, caller: Identity::FromCtx, worker }
    }
}

impl Toolbox {
    /// [`SignedServer::serve`].
    pub fn serve_http(&self, settings: HttpSettings, tell: fn(&str)) -> Result<(), HttpError> {
        let HttpSettings { address, url, secret_variable, caller, worker } = settings;
        let calls = self.with_worker(&worker).calls();
        SignedServer { caller, ..SignedServer::new(calls, address, url, secret_variable) }
            .serve(tell)
    }
}
