//! The two connections to a store's file, and waiting for the one that writes.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use super::Fault;
use super::approval::LastApproval;
use super::grouping::WaitingEntries;
use super::schema::{self, Durability};
use crate::model::{Error, Patience, Result, Slots, WAIT_SLICE};

/// What a call that waits too long is said to have waited for.
const THE_STORE: &str = "the store";

pub(super) struct Connections {
    pub(super) path: PathBuf,
    /// SQLite makes a writer sleep and try again, and under load some would lose for seconds. So this
    /// process's threads queue here, where the next is woken at once.
    writers_turn: Slots,
    writer: Mutex<Writer>,
    /// A connection of its own, so that no read waits behind a write that waits for another process.
    reader: Mutex<Connection>,
    pub(super) waiting_entries: WaitingEntries,
    pub(super) last_approval: LastApproval,
}

struct Writer {
    connection: Connection,
    /// Setting it makes SQLite prepare every statement again, so that is done only for a change.
    durability: Option<Durability>,
}

impl Connections {
    /// Opens the store in this file, or makes an empty one.
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let connect = || schema::connect(&path).map_err(|fault| fault.at(&path));
        let writer = connect()?;
        writer.busy_timeout(WAIT_SLICE).map_err(|cause| Fault::from(cause).at(&path))?;
        let reader = Mutex::new(connect()?);
        let writer = Mutex::new(Writer { connection: writer, durability: None });
        Ok(Self {
            path,
            writers_turn: Slots::new(1),
            writer,
            reader,
            waiting_entries: WaitingEntries::default(),
            last_approval: LastApproval::default(),
        })
    }

    pub(super) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        query(&lock(&self.reader)).map_err(|fault| fault.at(&self.path))
    }

    /// Runs one transaction, once it has its turn.
    pub(super) fn write<T>(
        &self,
        patience: &Patience,
        durability: Durability,
        change: impl FnOnce(&Transaction) -> Result<T, Fault>,
    ) -> Result<T> {
        self.with_turn(patience, |mut turn| turn.write(durability, change))
    }

    /// Waits until no other thread of this process is writing.
    pub(super) fn with_turn<T>(
        &self,
        patience: &Patience,
        act: impl FnOnce(WritersTurn) -> Result<T>,
    ) -> Result<T> {
        let within = |patience: &Patience| {
            let _turn = patience.wait_for(THE_STORE, || Ok(self.writers_turn.try_take()))?;
            act(WritersTurn { writer: lock(&self.writer), path: &self.path, patience })
        };
        if patience.is_limited() {
            return within(patience);
        }
        // Others need the store for a moment only, so a long wait means that something is wrong.
        match within(&Patience::of(schema::MAX_WAIT)) {
            Err(Error::Busy(_)) => {
                Err(Fault::System(std::io::Error::other("it is locked")).at(&self.path))
            }
            result => result,
        }
    }
}

/// The connection that writes, while one thread has it.
pub(super) struct WritersTurn<'a> {
    writer: MutexGuard<'a, Writer>,
    path: &'a Path,
    patience: &'a Patience,
}

impl WritersTurn<'_> {
    /// Runs one transaction, once no other process is writing.
    pub(super) fn write<T>(
        &mut self,
        durability: Durability,
        change: impl FnOnce(&Transaction) -> Result<T, Fault>,
    ) -> Result<T> {
        let at_path = |fault: Fault| fault.at(self.path);
        if self.writer.durability.take() != Some(durability) {
            schema::set_durability(&self.writer.connection, durability).map_err(at_path)?;
        }
        self.writer.durability = Some(durability);

        let begin = || try_to_begin(&self.writer.connection).map_err(at_path);
        let transaction = self.patience.wait_for(THE_STORE, begin)?;
        let result = change(&transaction).map_err(at_path)?;
        transaction.commit().map_err(|cause| at_path(cause.into()))?;
        Ok(result)
    }
}

/// The write lock is taken first: SQLite does not wait for it once a transaction has read.
fn try_to_begin(connection: &Connection) -> Result<Option<Transaction<'_>>, Fault> {
    match Transaction::new_unchecked(connection, TransactionBehavior::Immediate) {
        Ok(transaction) => Ok(Some(transaction)),
        Err(cause) if cause.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => Ok(None),
        Err(cause) => Err(cause.into()),
    }
}

/// A thread that panicked has rolled its transaction back, so the connection is still sound.
fn lock<T>(connection: &Mutex<T>) -> MutexGuard<'_, T> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}
