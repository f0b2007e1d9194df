//! Why a connection or a statement failed.

use std::{fmt, io};

use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::ErrorResponseBody;

/// Why a connection or a statement failed.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each has its message")]
pub enum ClientError {
    /// The server said no. After a statement, the connection can still be used.
    #[error("{0}")]
    Server(ServerError),
    #[error("the server did not answer in time")]
    TimedOut,
    #[error("the connection to the server was lost")]
    Lost,
    #[error("the server does not speak PostgreSQL's protocol, or sent a message out of turn")]
    Protocol,
    #[error("the server does not offer TLS; to do without it, write sslmode=disable in the URL")]
    NoTls,
    #[error("TLS failed: {0}")]
    Tls(#[from] rustls::Error),
    #[error("sslrootcert holds no certificate in PEM form")]
    NoRootCertificate,
    #[error("the server asks for a password, and the URL has none")]
    NoPassword,
    #[error("the server asks for a way of authenticating other than a password")]
    UnsupportedAuthentication,
    #[error("{0}")]
    Io(io::Error),
    /// A connection that will fail again until its URL or the server is changed.
    #[error("{0}")]
    Setup(String),
}

#[derive(Debug)]
pub struct ServerError {
    state: SqlState,
    message: String,
    detail: Option<String>,
}

/// The error codes that a caller acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SqlState {
    /// The statement would write, and its transaction is read-only.
    ReadOnlyTransaction,
    /// The statement cannot run in a transaction, or ends one itself as a procedure may.
    InsideTransaction,
    /// A wait for a lock has run out.
    LockNotAvailable,
    /// The server is starting or stopping, or has no room for another connection.
    Unavailable,
    /// Any other.
    Other,
}

impl ClientError {
    pub(super) fn from_response(body: &ErrorResponseBody) -> Self {
        let mut error =
            ServerError { state: SqlState::Other, message: String::new(), detail: None };
        let mut fields = body.fields();
        while let Ok(Some(field)) = fields.next() {
            let value = String::from_utf8_lossy(field.value_bytes());
            match (field.type_(), &*value) {
                (b'C', "25006") => error.state = SqlState::ReadOnlyTransaction,
                (b'C', "25001" | "2D000") => error.state = SqlState::InsideTransaction,
                (b'C', "55P03") => error.state = SqlState::LockNotAvailable,
                (b'C', "53300" | "57P01" | "57P02" | "57P03") => {
                    error.state = SqlState::Unavailable
                }
                (b'M', _) => error.message = value.into_owned(),
                (b'D', _) => error.detail = Some(value.into_owned()),
                _ => {}
            }
        }
        Self::Server(error)
    }

    /// Whether the same attempt may well succeed later.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::TimedOut | Self::Lost | Self::Io(_))
            || self.state() == Some(SqlState::Unavailable)
    }

    /// The server's code, if the server refused.
    pub fn state(&self) -> Option<SqlState> {
        match self {
            Self::Server(error) => Some(error.state),
            _ => None,
        }
    }
}

impl From<io::Error> for ClientError {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => Self::TimedOut,
            io::ErrorKind::UnexpectedEof => Self::Lost,
            _ => cause.downcast().map_or_else(Self::Io, Self::Tls),
        }
    }
}

impl fmt::Display for ServerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        match &self.detail {
            Some(detail) => write!(f, ": {detail}"),
            None => Ok(()),
        }
    }
}
