//! What is remembered about one toolbox: its approval, its audit log, its plans and its unfinished
//! writes.
//!
//! Invariant: all of it is in one SQLite file outside the toolbox, and each change to that file is
//! one transaction. What does not read back as it was written is an error, never an empty answer.

mod approval;
mod audit;
mod call_ids;
mod event;
mod journal;
#[cfg(test)]
mod journal_tests;
mod location;
mod lock;
mod plans;
mod schema;
mod secrets;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};
use synsema_compiler::Digest;

pub use approval::ApprovedTool;
pub(crate) use approval::{Approval, Sources};
pub use audit::{AuditFilter, AuditLog, LogEntry, Verdict};
pub(crate) use event::{Event, Subject};
pub(crate) use location::state_folder;
pub(crate) use lock::Lock;
pub use plans::PlanState;
pub(crate) use plans::{Heading, StoredPlan};
pub(crate) use secrets::Secrets;

use crate::error::{Error, Result};

/// One thread's connection to a store. Any number may be open at once, in any processes.
pub(crate) struct Store {
    path: PathBuf,
    connection: Connection,
}

impl Store {
    /// Opens the store of the toolbox at this real path, or makes an empty one. Writes that a killed
    /// call began are finished first.
    pub(crate) fn open(toolbox: &Path) -> Result<Self> {
        Self::open_in(&state_folder()?, toolbox)
    }

    /// As [`Self::open`], for a reader: where there is no store, nothing is made.
    pub(crate) fn open_existing(toolbox: &Path) -> Result<Option<Self>> {
        let store = Self::open_as_it_is(toolbox)?;
        store.iter().try_for_each(Self::recover_if_abandoned)?;
        Ok(store)
    }

    /// As [`Self::open_existing`], and the writes of a killed call are left for another to finish.
    pub(crate) fn open_as_it_is(toolbox: &Path) -> Result<Option<Self>> {
        let state = state_folder()?;
        let file = state.join(location::store_name(toolbox));
        let exists = file.try_exists().map_err(Error::cannot("use the store", &file))?;
        exists.then(|| Self::connect(&state, toolbox)).transpose()
    }

    /// As [`Self::open`], with the state folder given.
    pub(crate) fn open_in(state: &Path, toolbox: &Path) -> Result<Self> {
        let store = Self::connect(state, toolbox)?;
        store.recover_if_abandoned()?;
        Ok(store)
    }

    fn connect(state: &Path, toolbox: &Path) -> Result<Self> {
        let path = location::store_file(state, toolbox)?;
        let connection = schema::connect(&path).map_err(|fault| fault.at(&path))?;
        Ok(Self { path, connection })
    }

    /// The real path of the folder that holds this store and all others.
    pub(crate) fn folder(&self) -> PathBuf {
        self.path.with_file_name("")
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        query(&self.connection).map_err(|fault| fault.at(&self.path))
    }

    /// The write lock is taken first: SQLite does not wait for it once a transaction has read.
    fn write<T>(&self, change: impl FnOnce(&Transaction) -> Result<T, Fault>) -> Result<T> {
        // SQLite makes a writer sleep and try again, and under load some would lose for seconds.
        // So this process's threads queue here, where the next is woken at once.
        static WRITER: Mutex<()> = Mutex::new(());
        let _turn = WRITER.lock().unwrap_or_else(PoisonError::into_inner);
        self.read(|connection| {
            let transaction =
                Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
    }
}

/// What went wrong inside a store, before it is said which store.
#[derive(Debug)]
enum Fault {
    Damaged(String),
    Newer(u32),
    System(io::Error),
}

impl Fault {
    fn at(self, path: &Path) -> Error {
        let path = path.to_owned();
        match self {
            Self::Damaged(cause) => Error::DamagedStore { path, cause },
            Self::Newer(found) => Error::NewerStore { path, found, known: schema::VERSION },
            Self::System(cause) => Error::System { action: "use the store", path, cause },
        }
    }
}

impl From<io::Error> for Fault {
    fn from(cause: io::Error) -> Self {
        Self::System(cause)
    }
}

impl From<serde_json::Error> for Fault {
    fn from(cause: serde_json::Error) -> Self {
        Self::Damaged(cause.to_string())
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
            Some(_) => Self::System(io::Error::other(cause)),
        }
    }
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Digest::of(bytes.as_ref()).to_string()
}

/// The value in a row's first column, if it still has the hash in the second.
fn intact(row: &rusqlite::Row, what: &str) -> Result<Vec<u8>, Fault> {
    let bytes: Vec<u8> = row.get(0)?;
    if sha256(&bytes) != row.get::<_, String>(1)? {
        return Err(Fault::Damaged(format!("{what} does not match its hash")));
    }
    Ok(bytes)
}

/// A value as it is stored, and the hash that goes beside it.
fn packed(value: &impl serde::Serialize) -> Result<(Vec<u8>, String), Fault> {
    let record = rmp_serde::to_vec_named(value).map_err(io::Error::other)?;
    let hash = sha256(&record);
    Ok((record, hash))
}

/// The reverse of [`packed`], from a row's first two columns.
fn unpacked<T: serde::de::DeserializeOwned>(row: &rusqlite::Row, what: &str) -> Result<T, Fault> {
    rmp_serde::from_slice(&intact(row, what)?).map_err(|cause| Fault::Damaged(cause.to_string()))
}
