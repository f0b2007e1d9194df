//! MCP on Streamable HTTP, as an OAuth resource server.
//!
//! Invariant: no session is kept. Each request acts as the user of its own token, and nothing in its
//! body has a say in who that is.

mod handler;
mod origins;
mod receiver;
mod resource;

use std::net::SocketAddr;

use crate::model::Identity;
use crate::serve::http::{self, HttpError};
use crate::serve::identity::{TokenSettings, TokenVerifier};
use crate::serve::mcp::dispatch::Dispatcher;
use crate::serve::operations::{Operations, Operator};
use crate::toolbox::Calls;
use origins::Origins;
use receiver::{Receiver, Users};
use resource::Resource;

/// An MCP server for many users. What it is started with, no request can change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct McpHttpServer {
    /// The tools to serve.
    pub calls: Calls,
    /// Where to listen.
    pub address: SocketAddr,
    /// The public URL. Its path is the endpoint, and a token's audience must be exactly this.
    pub url: String,
    /// How a request's user is known.
    pub authentication: Authentication,
    /// Whose rights a user has.
    pub caller: Identity,
    /// The web pages that may send requests, besides those at the server's own origin.
    pub allowed_origins: Vec<String>,
    /// How it is watched, and whom it tells of changes.
    pub operations: Operations,
}

/// How an [`McpHttpServer`] knows who a request is from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Authentication {
    /// By its bearer token.
    Tokens(TokenSettings),
    /// It does not. The server then listens only on loopback.
    None {
        /// The ctx of every call, as a JSON object.
        ctx: String,
    },
}

impl McpHttpServer {
    /// A server on which the policy finds each user's caller, and no other origin is allowed.
    pub fn new(
        calls: Calls,
        address: SocketAddr,
        url: String,
        authentication: Authentication,
    ) -> Self {
        Self {
            calls,
            address,
            url,
            authentication,
            caller: Identity::FromCtx,
            allowed_origins: Vec::new(),
            operations: Operations::default(),
        }
    }

    /// Answers requests until SIGTERM or SIGINT, then finishes the calls in flight. `tell` is given
    /// lines for the operator, of which the first has the address that was bound.
    pub fn serve(self, tell: fn(&str)) -> Result<(), HttpError> {
        let address = self.address;
        let refusal = self.calls.first_refusal(&self.caller);
        let operator = Operator::new(&self.calls, &self.operations, tell)?;
        let receiver = self.into_receiver(&operator)?;
        http::serve(address, receiver, refusal, operator)
    }

    fn into_receiver(self, operator: &Operator) -> Result<Receiver, HttpError> {
        let resource = Resource::new(&self.url)?;
        let origins = Origins::new(resource.url(), &self.allowed_origins)?;
        let log = operator.log();
        let mut terms = operator.terms();
        let users = match self.authentication {
            Authentication::None { ctx } if self.address.ip().is_loopback() => Users::One { ctx },
            Authentication::None { .. } => return Err(HttpError::NotLoopback(self.address)),
            Authentication::Tokens(_) if !self.calls.has_policy() => {
                return Err(HttpError::NoPolicy);
            }
            Authentication::Tokens(settings) => {
                terms.requires_policy = true;
                // A tool that could write the keys could pass for any user.
                terms
                    .trusted_files
                    .extend(settings.key_file.iter().flat_map(|file| file.canonicalize()));
                let clock = self.calls.clock().clone();
                Users::ByToken(Box::new(TokenVerifier::new(
                    settings,
                    self.url,
                    clock,
                    log.clone(),
                )?))
            }
        };
        self.calls.open_store()?;
        let dispatcher = Dispatcher::new(self.calls.for_server(terms), log.clone());
        Ok(Receiver::new(dispatcher, resource, origins, users, self.caller, self.address))
    }
}
