//! The embedded store: one SQLite file for each toolbox, outside it.

mod file;
mod schema;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::SystemTime;

pub(super) use file::StoreFile;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, params_from_iter};

use super::sql::{Database, Durability, Fault, Row, Session, Transaction, Value};
use crate::model::{Clock, WAIT_SLICE, lock};

pub(super) struct Sqlite {
    /// The file's real path.
    path: PathBuf,
    inode: Option<(u64, u64)>,
    clock: Clock,
    writer: Mutex<Writer>,
    /// A connection of its own, so that no read waits behind a write that waits for another process.
    reader: Mutex<Connection>,
}

struct Writer {
    connection: Connection,
    /// Setting it makes SQLite prepare every statement again, so that is done only for a change.
    durability: Option<Durability>,
}

impl Sqlite {
    /// Opens the store in this file, or makes an empty one.
    fn open(path: PathBuf, clock: Clock) -> Result<Self, Fault> {
        let connection = schema::connect(&path)?;
        connection.busy_timeout(WAIT_SLICE)?;
        Ok(Self {
            writer: Mutex::new(Writer { connection, durability: None }),
            reader: Mutex::new(schema::connect(&path)?),
            inode: file::inode(&path),
            path,
            clock,
        })
    }
}

impl Session for Sqlite {
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<Row>, Fault> {
        query(&lock(&self.reader), statement, values)
    }

    fn execute(&self, statement: &str, values: &[Value]) -> Result<usize, Fault> {
        execute(&lock(&self.reader), statement, values)
    }

    fn now(&self) -> Result<SystemTime, Fault> {
        Ok(self.clock.now())
    }
}

impl Database for Sqlite {
    fn location(&self) -> &Path {
        &self.path
    }

    fn try_to_begin(
        &self,
        durability: Durability,
    ) -> Result<Option<Box<dyn Transaction + '_>>, Fault> {
        // A thread that panicked has rolled its transaction back, so the connection is still sound.
        let mut writer = lock(&self.writer);
        if writer.durability.take() != Some(durability) {
            schema::set_durability(&writer.connection, durability)?;
        }
        writer.durability = Some(durability);

        // The write lock is taken first: SQLite does not wait for it once a transaction has read.
        let begun = writer.connection.prepare_cached("BEGIN IMMEDIATE")?.execute([]);
        match begun {
            Ok(_) => Ok(Some(Box::new(Writing { writer, clock: &self.clock }))),
            Err(cause) if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Ok(None),
            Err(cause) => Err(cause.into()),
        }
    }
}

struct Writing<'a> {
    writer: MutexGuard<'a, Writer>,
    clock: &'a Clock,
}

impl Session for Writing<'_> {
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<Row>, Fault> {
        query(&self.writer.connection, statement, values)
    }

    fn execute(&self, statement: &str, values: &[Value]) -> Result<usize, Fault> {
        execute(&self.writer.connection, statement, values)
    }

    fn now(&self) -> Result<SystemTime, Fault> {
        Ok(self.clock.now())
    }
}

impl Transaction for Writing<'_> {
    fn commit(self: Box<Self>) -> Result<(), Fault> {
        self.execute("COMMIT", &[])?;
        Ok(())
    }
}

impl Drop for Writing<'_> {
    fn drop(&mut self) {
        if !self.writer.connection.is_autocommit() {
            // If this fails, the next transaction fails to begin, and says why.
            _ = self.execute("ROLLBACK", &[]);
        }
    }
}

fn query(connection: &Connection, statement: &str, values: &[Value]) -> Result<Vec<Row>, Fault> {
    let mut statement = connection.prepare_cached(statement)?;
    let columns = statement.column_count();
    let rows = statement.query_map(params_from_iter(values.iter().map(parameter)), |row| {
        let cells = (0..columns).map(|column| row.get_ref(column).map(cell));
        cells.collect::<Result<_, _>>().map(Row)
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn execute(connection: &Connection, statement: &str, values: &[Value]) -> Result<usize, Fault> {
    Ok(connection
        .prepare_cached(statement)?
        .execute(params_from_iter(values.iter().map(parameter)))?)
}

fn cell(value: ValueRef) -> Value<'static> {
    match value {
        // No column holds a fraction, so whoever reads this one finds it damaged.
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Text(bytes) => Value::Text(bytes.to_vec().into()),
        ValueRef::Blob(bytes) => Value::Blob(bytes.to_vec().into()),
    }
}

fn parameter<'a>(value: &'a Value) -> ValueRef<'a> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Text(bytes) => ValueRef::Text(bytes),
        Value::Blob(bytes) => ValueRef::Blob(bytes),
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            // The statements are fixed, so a missing table or a value of another type is damage.
            None
            | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
                Self::Damaged(cause.to_string())
            }
            Some(_) => Self::System(std::io::Error::other(cause)),
        }
    }
}
