//! The store's tables, in the SQL that SQLite and PostgreSQL share.
//!
//! Invariant: each operation that changes anything is one transaction, and a store has one such
//! transaction at a time. So no operation needs to lock a row, or to be tried again.

// It comes first for its macro.
#[macro_use]
mod database;

mod approval;
mod audit;
mod call_ids;
mod chunks;
mod copy;
mod counted_calls;
mod fault;
mod grouping;
mod holdings;
mod journal;
mod listing;
mod notices;
mod operations;
mod plan_states;
mod plans;
mod statements;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(super) use database::{Database, Durability, Row, Session, Transaction, Value};
pub(super) use fault::Fault;
pub(super) use operations::SqlStore;

use crate::model::{Error, HexDigest, Patience, Result, Slots};

/// How long to wait for other writers, each of which needs the store for a moment only.
pub(super) const MAX_WAIT: Duration = Duration::from_secs(60);

/// What a call that waits too long is said to have waited for.
const THE_STORE: &str = "the store";

/// One open store, as all the threads of a process share it.
pub(super) struct Tables {
    database: Arc<dyn Database>,
    /// The toolbox's real path, from which stored paths start.
    toolbox: PathBuf,
    /// A database makes a writer sleep and try again, and under load some would lose for seconds. So this
    /// process's threads queue here, where the next is woken at once.
    writers_turn: Slots,
    waiting_entries: grouping::WaitingEntries,
    last_approval: approval::LastApproval,
}

impl Tables {
    pub(super) fn new(database: Arc<dyn Database>, toolbox: PathBuf) -> Self {
        Self {
            database,
            toolbox,
            writers_turn: Slots::new(1),
            waiting_entries: Default::default(),
            last_approval: Default::default(),
        }
    }

    fn read<T>(&self, query: impl FnOnce(&dyn Session) -> Result<T, Fault>) -> Result<T> {
        query(&*self.database).map_err(|fault| self.explain(fault))
    }

    /// Runs one transaction, once it has its turn.
    fn write<T>(
        &self,
        patience: &Patience,
        durability: Durability,
        change: impl FnOnce(&dyn Session) -> Result<T, Fault>,
    ) -> Result<T> {
        self.with_turn(patience, |patience| self.transact(patience, durability, change))
    }

    /// Waits until no other thread of this process is writing. `act` is given the limit on further waiting.
    fn with_turn<T>(
        &self,
        patience: &Patience,
        act: impl FnOnce(&Patience) -> Result<T>,
    ) -> Result<T> {
        let within = |patience: &Patience| {
            let _turn = patience.wait_for(THE_STORE, || Ok(self.writers_turn.try_take()))?;
            act(patience)
        };
        if patience.is_limited() {
            return within(patience);
        }
        // Others need the store for a moment only, so a long wait means that something is wrong.
        match within(&Patience::of(MAX_WAIT)) {
            Err(Error::Busy(_)) => Err(self.explain(std::io::Error::other("it is locked").into())),
            result => result,
        }
    }

    /// Runs one transaction, once no other process is writing. The caller has this process's turn.
    fn transact<T>(
        &self,
        patience: &Patience,
        durability: Durability,
        change: impl FnOnce(&dyn Session) -> Result<T, Fault>,
    ) -> Result<T> {
        let explain = |fault| self.explain(fault);
        let begin = || self.database.try_to_begin(durability).map_err(explain);
        let transaction = patience.wait_for(THE_STORE, begin)?;
        let result = change(&*transaction).map_err(explain)?;
        transaction.commit().map_err(explain)?;
        Ok(result)
    }

    fn explain(&self, fault: Fault) -> Error {
        fault.at(self.database.location())
    }
}

/// The hash that is stored beside a record. SQLite itself would not notice a changed byte.
fn checksum(record: &[u8]) -> String {
    HexDigest::of(record).to_string()
}

/// The record in a row's first column, if it still has the checksum in the second.
fn checked_record<'a>(row: &'a Row, what: &str) -> Result<&'a [u8], Fault> {
    let record = row.blob(0)?;
    if checksum(record) != row.text(1)? {
        return Err(Fault::Damaged(format!("{what} does not match its hash")));
    }
    Ok(record)
}
