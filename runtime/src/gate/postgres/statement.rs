//! Statements, their parameters and their rows.
//!
//! Invariant: a parameter travels apart from its statement's text, so it can never be read as SQL.

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{DataRowBody, Message};
use postgres_protocol::message::frontend::{self, BindError};
use postgres_protocol::{IsNull, Oid};

use super::{ClientError, Connection, Type};

/// The name of the statement, and of the portal, that the server replaces at each use.
pub(super) const UNNAMED: &str = "";
pub(super) const ALL_ROWS: i32 = 0;

/// One statement, as the server has described it. It holds nothing on the server.
pub(crate) struct Statement {
    text: String,
    pub(crate) parameters: Vec<Type>,
    pub(crate) columns: Vec<Column>,
}

pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) kind: Type,
}

/// One row, in the server's text.
pub(crate) struct Row(pub(super) DataRowBody);

/// The server's last word on a statement, such as `UPDATE 3`.
#[derive(Default)]
pub(crate) struct Completion(pub(super) String);

impl Connection {
    /// Has the server parse and describe a text, which it refuses if that is more than one statement.
    pub(crate) fn prepare(&mut self, text: &str) -> Result<Statement, ClientError> {
        let mut parameter_oids: Vec<Oid> = Vec::new();
        let mut fields: Vec<(String, Oid)> = Vec::new();
        let write = |output: &mut BytesMut| {
            frontend::parse(UNNAMED, text, [], output)?;
            frontend::describe(b'S', UNNAMED, output)?;
            frontend::sync(output);
            Ok(())
        };
        self.exchange(write, |message| {
            match message {
                Message::ParameterDescription(body) => {
                    parameter_oids = body.parameters().collect()?
                }
                Message::RowDescription(body) => {
                    fields =
                        body.fields().map(|it| Ok((it.name().into(), it.type_oid()))).collect()?;
                }
                Message::ParseComplete | Message::NoData => {}
                _ => return Err(ClientError::Protocol),
            }
            Ok(())
        })?;

        let mut statement =
            Statement { text: text.to_owned(), parameters: Vec::new(), columns: Vec::new() };
        for oid in parameter_oids {
            statement.parameters.push(self.type_of(oid)?);
        }
        for (name, oid) in fields {
            statement.columns.push(Column { name, kind: self.type_of(oid)? });
        }
        Ok(statement)
    }

    /// Runs a statement, and hands over each row as it arrives. A parameter that is `None` is NULL.
    pub(crate) fn execute(
        &mut self,
        statement: &Statement,
        parameters: &[Option<String>],
        mut take_row: impl FnMut(&Row) -> Result<(), ClientError>,
    ) -> Result<Completion, ClientError> {
        let write = |output: &mut BytesMut| {
            // It is parsed again, since a pooler may have given the session to another client meanwhile.
            frontend::parse(UNNAMED, &statement.text, [], output)?;
            bind(parameters, output)?;
            frontend::execute(UNNAMED, ALL_ROWS, output)?;
            frontend::sync(output);
            Ok(())
        };
        let mut completion = Completion::default();
        self.exchange(write, |message| {
            match message {
                Message::DataRow(body) => take_row(&Row(body))?,
                Message::CommandComplete(body) => completion = Completion(body.tag()?.to_owned()),
                Message::ParseComplete | Message::BindComplete | Message::EmptyQueryResponse => {}
                _ => return Err(ClientError::Protocol),
            }
            Ok(())
        })?;
        Ok(completion)
    }

    /// Runs the caller's own statements, with `;` between them. It gives the cells of the last row, where
    /// NULL is an empty text.
    pub(crate) fn run_script(&mut self, script: &str) -> Result<Vec<String>, ClientError> {
        let mut last_row = Vec::new();
        let write = |output: &mut BytesMut| Ok(frontend::query(script, output)?);
        self.exchange(write, |message| {
            match message {
                Message::DataRow(body) => {
                    last_row.clear();
                    for cell in Row(body).cells() {
                        last_row
                            .push(String::from_utf8_lossy(cell?.unwrap_or_default()).into_owned());
                    }
                }
                Message::RowDescription(_) | Message::CommandComplete(_) => {}
                _ => return Err(ClientError::Protocol),
            }
            Ok(())
        })?;
        Ok(last_row)
    }
}

/// No format is listed, which asks for text both ways.
fn bind(parameters: &[Option<String>], output: &mut BytesMut) -> Result<(), ClientError> {
    let write = |parameter: &Option<String>, output: &mut BytesMut| match parameter {
        Some(text) => {
            output.extend_from_slice(text.as_bytes());
            Ok(IsNull::No)
        }
        None => Ok(IsNull::Yes),
    };
    frontend::bind(UNNAMED, UNNAMED, [], parameters, write, [], output).map_err(|fault| match fault
    {
        BindError::Serialization(cause) => cause.into(),
        BindError::Conversion(cause) => std::io::Error::other(cause).into(),
    })
}

impl Row {
    /// In the order of the columns. NULL is `None`.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Result<Option<&[u8]>, ClientError>> {
        self.0.ranges().iterator().map(|range| match range {
            Ok(range) => Ok(range.and_then(|range| self.0.buffer().get(range))),
            Err(_) => Err(ClientError::Protocol),
        })
    }
}

impl Completion {
    /// The kind of statement, by its first word.
    pub(crate) fn command(&self) -> &str {
        self.0.split(' ').next().unwrap_or_default()
    }

    /// How many rows it changed or gave, or 0 for a kind that has no count.
    pub(crate) fn rows(&self) -> usize {
        self.0.rsplit(' ').next().and_then(|count| count.parse().ok()).unwrap_or(0)
    }
}
