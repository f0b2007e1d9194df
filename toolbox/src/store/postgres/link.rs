//! One connection, which is made again when it has been lost, and the form of values on it.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use synsema_runtime::internal::postgres::{Cell, ClientError, HostConnection, Parameter};

use super::{Address, schema};
use crate::model::lock;
use crate::store::sql::{Fault, Row, Value};

pub(super) struct Link {
    address: Arc<Address>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    connection: Option<HostConnection>,
    /// How many connections have been made. Locks that were taken on an earlier one are gone.
    pub(super) generation: u64,
    /// When and why the last attempt to connect failed.
    failure: Option<(Instant, String)>,
}

impl Link {
    pub(super) fn new(address: Arc<Address>) -> Self {
        Self { address, state: Mutex::default() }
    }

    /// Does something that is safe to do twice, and keeps the link for more. A connection that was lost while
    /// it was idle shows that only when it is used, so then a new one is tried.
    pub(super) fn start<T>(
        &self,
        act: impl Fn(&mut HostConnection) -> Result<T, ClientError>,
    ) -> Result<(T, MutexGuard<'_, State>), Fault> {
        let asked = Instant::now();
        let mut state = self.lock();
        if let Some(connection) = &mut state.connection {
            match act(connection) {
                Err(_) if connection.is_lost() => state.connection = None,
                result => return Ok((result?, state)),
            }
        }

        // Threads that queued behind a slow failure share it, instead of each waiting as long again.
        if let Some((time, cause)) = &state.failure
            && *time > asked
        {
            return Err(Fault::Unreachable(cause.clone()));
        }
        let opened = HostConnection::open(&self.address.config);
        if let Err(cause) = &opened
            && cause.is_outage()
        {
            state.failure = Some((Instant::now(), cause.to_string()));
        }
        let mut connection = opened?;
        schema::prepare(&mut connection, &self.address)?;
        state.generation += 1;
        Ok((act(state.connection.insert(connection))?, state))
    }

    /// The link as it is. No connection is made.
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl State {
    pub(super) fn connection(&mut self) -> Result<&mut HostConnection, ClientError> {
        self.connection.as_mut().ok_or(ClientError::Lost)
    }

    /// Ends the session, so that the server gives up its transaction and its locks.
    pub(super) fn disconnect(&mut self) {
        self.connection = None;
    }
}

/// Gives a statement's rows, and how many it changed.
pub(super) fn run(
    connection: &mut HostConnection,
    statement: &str,
    values: &[Value],
) -> Result<(Vec<Row>, usize), ClientError> {
    let parameters: Vec<_> = values.iter().map(parameter).collect();
    // The store's statements hold no question mark but those of their values.
    let (rows, changed) = connection.run(&statement.replace('?', "$"), &parameters)?;
    Ok((
        rows.into_iter().map(|cells| Row(cells.into_iter().map(value).collect())).collect(),
        changed,
    ))
}

fn parameter<'a>(value: &'a Value) -> Parameter<'a> {
    match value {
        Value::Null => Parameter::Null,
        Value::Integer(number) => Parameter::Integer(*number),
        Value::Text(bytes) => Parameter::Text(bytes),
        Value::Blob(bytes) => Parameter::Bytes(bytes),
    }
}

fn value(cell: Cell) -> Value<'static> {
    match cell {
        Cell::Null => Value::Null,
        Cell::Integer(number) => Value::Integer(number),
        Cell::Text(bytes) => Value::Text(bytes.into()),
        Cell::Bytes(bytes) => Value::Blob(bytes.into()),
    }
}

impl From<ClientError> for Fault {
    fn from(cause: ClientError) -> Self {
        if cause.is_outage() {
            return Self::Unreachable(cause.to_string());
        }
        Self::System(io::Error::other(cause.to_string()))
    }
}
