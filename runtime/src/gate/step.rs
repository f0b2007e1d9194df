//! The steps that cannot be undone.
//!
//! Invariant: a step holds all that is needed to judge it again, and nothing that may be a secret.

use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::{Anchors, Capability, Endpoint, RequestLine, Use};

/// Something that cannot be undone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// A request that may change something. The rest of its URL is left out, as it may hold a secret.
    Request {
        /// In capitals.
        method: String,
        /// As it was judged.
        host: String,
        /// If the URL writes one.
        port: Option<u16>,
    },
    /// The start of a command.
    Command {
        /// As it was judged.
        command: String,
    },
    /// A statement that changes a database.
    SqlWrite {
        /// As it was judged.
        database: String,
    },
    /// A `spend`.
    Spend {
        /// A decimal, as it is printed.
        amount: String,
        /// As it was judged.
        unit: String,
    },
}

impl Step {
    /// The step that a request is, unless it changes nothing.
    #[doc(hidden)]
    pub fn of_request(line: &RequestLine) -> Self {
        Self::Request { method: line.method.clone(), host: line.host.clone(), port: line.port }
    }

    /// The kind of grant that it needs.
    pub fn capability(&self) -> Capability {
        match self {
            Self::Request { .. } => Capability::Net,
            Self::Command { .. } => Capability::Exec,
            Self::SqlWrite { .. } => Capability::Db,
            Self::Spend { .. } => Capability::Spend,
        }
    }

    /// What is done, for a log: `POST`, `run`, `sql` or `spend 4.50`.
    pub fn action(&self) -> String {
        match self {
            Self::Request { method, .. } => method.clone(),
            Self::Command { .. } => "run".to_owned(),
            Self::SqlWrite { .. } => "sql".to_owned(),
            Self::Spend { amount, .. } => format!("spend {amount}"),
        }
    }

    /// The host, command, database or unit that it is done to.
    pub fn target(&self) -> String {
        match self {
            Self::Request { host, port: Some(port), .. } => format!("{host}:{port}"),
            Self::Request { host: name, .. }
            | Self::Command { command: name }
            | Self::SqlWrite { database: name }
            | Self::Spend { unit: name, .. } => name.clone(),
        }
    }

    pub(super) fn to_use(&self, anchors: &Anchors) -> Use {
        match self {
            Self::Request { host, port, .. } => Use::net(&Endpoint::new(host, *port)),
            Self::Command { command } => Use::name(Capability::Exec, command),
            Self::SqlWrite { database } => Use::database(database, anchors),
            Self::Spend { unit, .. } => Use::name(Capability::Spend, unit),
        }
    }
}
