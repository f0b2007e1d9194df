//! A connection of the host's own, such as one to a toolbox's store. No program's grant bears on it.
//!
//! Invariant: each use takes one round trip and ends within [`MAX_TIME`], and no error holds the password.

use std::net::SocketAddr;
use std::time::{Duration, Instant};
use std::{fs, io};

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend::{self, BindError};
use postgres_protocol::{IsNull, Oid};

use super::statement::{ALL_ROWS, UNNAMED};
use super::{ClientError, Completion, Config, Connection, Row};
use crate::gate::net;

/// A server that takes longer over one statement is taken to be gone.
const MAX_TIME: Duration = Duration::from_secs(30);

/// The code of the binary format, which spares bytes their hex.
const BINARY: i16 = 1;

// These ids are the same on every server.
const UNSPECIFIED: Oid = 0;
const BYTEA: Oid = 17;
const INT8: Oid = 20;
const INT4: Oid = 23;
const TEXT: Oid = 25;

/// It knows only integers, texts and bytes.
pub struct HostConnection(Connection);

/// A value on its way to the server.
#[expect(missing_docs, reason = "each is named for its type")]
pub enum Parameter<'a> {
    Null,
    Integer(i64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
}

/// A value from the server.
#[expect(missing_docs, reason = "each is named for its type")]
pub enum Cell {
    Null,
    Integer(i64),
    Text(Vec<u8>),
    Bytes(Vec<u8>),
}

impl HostConnection {
    /// Looks the host up and connects, within the URL's time limit.
    pub fn open(config: &Config) -> Result<Self, ClientError> {
        let deadline = Instant::now() + config.connect_timeout;
        let roots = config.root_certificates.as_ref().map(fs::read).transpose();
        let roots = roots
            .map_err(|cause| ClientError::Setup(format!("cannot read sslrootcert: {cause}")))?;
        let found = net::addresses_of(&config.host, config.connect_timeout)
            .map_err(|failure| io::Error::other(failure.to_string()))?;
        let addresses: Vec<_> =
            found.into_iter().map(|it| SocketAddr::new(it, config.port())).collect();

        match Connection::open(config, &addresses, roots.as_deref(), deadline) {
            Ok(connection) => Ok(Self(connection)),
            Err(cause) if cause.is_outage() => Err(cause),
            Err(cause) => Err(ClientError::Setup(config.without_password(cause.to_string()))),
        }
    }

    /// Whether it can never be used again.
    pub fn is_lost(&self) -> bool {
        self.0.is_lost()
    }

    /// Whether a transaction is open, or has failed and not been rolled back.
    pub fn is_in_transaction(&self) -> bool {
        self.0.is_in_transaction()
    }

    /// Runs statements with `;` between them, and gives the cells of the last row as texts.
    pub fn run_script(&mut self, script: &str) -> Result<Vec<String>, ClientError> {
        self.0.set_deadline(Some(Instant::now() + MAX_TIME))?;
        self.0.run_script(script)
    }

    /// Runs one statement, and gives its rows and how many it changed.
    pub fn run(
        &mut self,
        text: &str,
        parameters: &[Parameter],
    ) -> Result<(Vec<Vec<Cell>>, usize), ClientError> {
        let write = |output: &mut BytesMut| {
            frontend::parse(UNNAMED, text, parameters.iter().map(Parameter::oid), output)?;
            frontend::bind(
                UNNAMED,
                UNNAMED,
                [BINARY],
                parameters,
                |it, output| Ok(it.write(output)),
                [BINARY],
                output,
            )
            .map_err(|_: BindError| io::Error::other("a value is too large"))?;
            frontend::describe(b'P', UNNAMED, output)?;
            frontend::execute(UNNAMED, ALL_ROWS, output)?;
            frontend::sync(output);
            Ok(())
        };
        let mut types: Vec<Oid> = Vec::new();
        let mut rows = Vec::new();
        let mut changed = 0;
        self.0.set_deadline(Some(Instant::now() + MAX_TIME))?;
        self.0.exchange(write, |message| {
            match message {
                Message::RowDescription(body) => {
                    types = body.fields().map(|it| Ok(it.type_oid())).collect()?
                }
                Message::DataRow(body) => rows.push(read_row(&Row(body), &types)?),
                Message::CommandComplete(body) => {
                    changed = Completion(body.tag()?.to_owned()).rows()
                }
                Message::ParseComplete | Message::BindComplete | Message::NoData => {}
                _ => return Err(ClientError::Protocol),
            }
            Ok(())
        })?;
        Ok((rows, changed))
    }
}

impl Parameter<'_> {
    fn oid(&self) -> Oid {
        match self {
            Self::Null => UNSPECIFIED,
            Self::Integer(_) => INT8,
            Self::Text(_) => TEXT,
            Self::Bytes(_) => BYTEA,
        }
    }

    fn write(&self, output: &mut BytesMut) -> IsNull {
        match self {
            Self::Null => return IsNull::Yes,
            Self::Integer(number) => output.extend_from_slice(&number.to_be_bytes()),
            Self::Text(bytes) | Self::Bytes(bytes) => output.extend_from_slice(bytes),
        }
        IsNull::No
    }
}

fn read_row(row: &Row, types: &[Oid]) -> Result<Vec<Cell>, ClientError> {
    let wrong_length = |_| ClientError::Protocol;
    let mut cells = Vec::new();
    for (cell, &oid) in row.cells().zip(types) {
        cells.push(match (cell?, oid) {
            (None, _) => Cell::Null,
            (Some(bytes), INT8) => {
                Cell::Integer(i64::from_be_bytes(bytes.try_into().map_err(wrong_length)?))
            }
            (Some(bytes), INT4) => {
                Cell::Integer(i32::from_be_bytes(bytes.try_into().map_err(wrong_length)?).into())
            }
            (Some(bytes), TEXT) => Cell::Text(bytes.to_vec()),
            (Some(bytes), _) => Cell::Bytes(bytes.to_vec()),
        });
    }
    Ok(cells)
}
