//! Opening a database on a PostgreSQL server.
//!
//! Invariant: the URL is parsed once and judged before its host is looked up. That is looked up once, and
//! only the addresses that pass are connected to. A rehearsal never connects to a program's server.

mod array;
mod decode;
mod encode;
mod engine;
mod link;
mod mock;
mod read_only;
mod syntax;
mod test_server;
mod trial;
mod url;

use std::net::{IpAddr, SocketAddr};
use std::time::Instant;

use synsema_bytecode::capability::{Use, is_private};
use synsema_bytecode::escape::visible;

use self::engine::Postgres;
pub(crate) use self::mock::{MockAnswer, MockDatabase};
pub(super) use self::test_server::TestServer;
pub(crate) use self::url::ServerUrl;
use super::engine::Access;
use super::flow::Sent;
use super::{Databases, Mode, Name};
use crate::error::{Error, Limit, Result};
use crate::gate::net;
use crate::gate::postgres::{Config, Connection};

/// Any role can read the catalog. These are the names that a toolbox gives its tables.
const HOLDS_NO_STORE: &str = "SELECT NOT EXISTS (
    SELECT FROM pg_catalog.pg_class JOIN pg_catalog.pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relname = 'store_version' AND nspname LIKE 'synsema%')";

impl Databases<'_> {
    pub(super) fn open_server(&self, name: Name, url: ServerUrl, mode: Mode) -> Result<()> {
        let wanted = url.to_use();
        let granted = self.permit(&wanted)?;
        url.check_binding(self.builtin)?;
        let access = match mode {
            Mode::ReadWrite => granted,
            Mode::ReadOnly => Access::ReadOnly,
            Mode::Memory => fail!("db_open: a server's database cannot be opened in memory"),
        };
        self.add(name, || {
            let mut postgres = Postgres::new(url, access);
            // A connection that is held is made only for a statement that a person has allowed.
            if !self.gate.connections.is_testing && !self.is_held(wanted.scope(), Sent::Query)? {
                postgres.connect_if_needed(self)?;
            }
            Ok(Box::new(postgres))
        })
    }

    /// Connects to the server of a URL that has been judged.
    fn connect_to_server(&self, url: &ServerUrl, access: Access) -> Result<Connection> {
        let roots = match &url.config.root_certificates {
            Some(path) => Some(self.files.open(path)?.bytes()?),
            None => None,
        };
        let wanted = match access {
            Access::ReadWrite => url.to_use(),
            Access::ReadOnly => url.to_use().read_only(),
        };
        // Anyone can point a name at a private address, so a wildcard is not enough to reach one.
        let is_allowed = |address| {
            !is_private(address)
                || (self.names_server(&wanted, address) && url.binding_names(address))
        };
        self.connect_with(&url.config, roots.as_deref(), is_allowed).map_err(|cause| {
            if self.deadline().is_some_and(|deadline| Instant::now() >= deadline) {
                return Limit::Time.into();
            }
            let message =
                format!("cannot connect to {}: {cause}", wanted.scope().unwrap_or_default());
            Error::new(format!("{}: {}", self.builtin, visible(&message)))
        })
    }

    /// Whether each layer has a grant that names the private address of a database's server.
    fn names_server(&self, wanted: &Use, address: IpAddr) -> bool {
        let mut layers = self.gate.every_layer(wanted.capability());
        layers.all(|grants| grants.iter().any(|grant| grant.names_server(wanted, address)))
    }

    /// Looks a host up and connects, all within the URL's time limit. An error holds no password.
    fn connect_with(
        &self,
        config: &Config,
        roots: Option<&[u8]>,
        is_allowed: impl Fn(IpAddr) -> bool,
    ) -> Result<Connection, String> {
        let own_deadline = Instant::now() + config.connect_timeout;
        let deadline = self.deadline().map_or(own_deadline, |of_run| of_run.min(own_deadline));
        let found =
            net::addresses_of(&config.host, deadline.saturating_duration_since(Instant::now()));
        let mut addresses = Vec::new();
        for address in found.map_err(|failure| failure.to_string())? {
            if is_allowed(address) {
                addresses.push(SocketAddr::new(address, config.port()));
            }
        }
        if addresses.is_empty() {
            return Err(
                "its host leads to a private address, which only a grant that names it can reach"
                    .into(),
            );
        }
        let opened =
            Connection::open(config, &addresses, roots, deadline).and_then(|mut connection| {
                connection.set_deadline(self.deadline())?;
                Ok(connection)
            });
        let mut connection = opened.map_err(|cause| config.without_password(cause.to_string()))?;
        // The database is asked, since no comparison of names would see through an alias or a pooler.
        if self.gate.host.protects_stores
            && connection.run_script(HOLDS_NO_STORE).ok() != Some(vec!["t".into()])
        {
            return Err("it holds a toolbox's store, which no tool may reach".into());
        }
        Ok(connection)
    }
}
