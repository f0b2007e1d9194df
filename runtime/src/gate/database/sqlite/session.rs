//! One connection to SQLite, with its guards.
//!
//! Invariant: a program's text reaches SQLite only through [`Session::compile`], and the authorizer
//! is in place before that.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rusqlite::config::DbConfig;
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::hooks::AuthContext;
use rusqlite::{Batch, Connection, ErrorCode, MAIN_DB, OpenFlags, Statement, ffi};
use synsema_bytecode::escape::visible;

use super::authorizer::{Authorizer, Kind, Phase};
use super::recovery::{is_hot_journal, with_recovery};
use crate::error::{Error, Limit, Result};
use crate::gate::files::{DatabaseFile, LockKeeper};
use crate::watch::count_sqlite_memory;

/// The clock is read once in this many of SQLite's instructions.
const STEPS_PER_DEADLINE_CHECK: i32 = 10_000;
/// Where a database's header says whether it has a write-ahead log, and what it says if not.
const LOG_VERSIONS: std::ops::Range<usize> = 18..20;
const NO_LOG: u8 = 1;
/// How much a trial may change before SQLite moves pages from its cache to the file.
const TRIAL_CACHE_KIB: i32 = 64 << 10;

pub(super) struct Session {
    connection: Connection,
    shared: Arc<Mutex<Shared>>,
    /// The file of a read-only connection, if a killed transaction may be rolled back in it.
    recoverable: Option<PathBuf>,
    /// This comes after the connection, so that it is dropped after the connection has closed.
    _locks: Option<LockKeeper>,
}

/// What SQLite's callbacks read and write.
#[derive(Default)]
struct Shared {
    authorizer: Authorizer,
    is_held_back: bool,
}

/// Why SQLite, or a guard in front of it, said no.
pub(super) enum Fault {
    Refused(&'static str),
    Sqlite(rusqlite::Error),
}

impl Session {
    /// Opens a file that exists. The flags leave out URIs.
    pub(super) fn on_disk(
        file: &DatabaseFile,
        locks: LockKeeper,
        may_recover: bool,
        deadline: Option<Instant>,
    ) -> Result<Self, Fault> {
        count_sqlite_memory();
        // The judged path has no link in it, so a link that is there now was put there since.
        let flags = flags(file.is_writable()) | OpenFlags::SQLITE_OPEN_NOFOLLOW;
        // The message would quote where a link leads.
        let connection = Connection::open_with_flags(file.real(), flags)
            .map_err(|_| Fault::Refused("unable to open database file"))?;
        let recoverable = if may_recover { Some(file.real().to_owned()) } else { None };
        Ok(Self { _locks: Some(locks), ..Self::guard(connection, recoverable, deadline)? })
    }

    /// Opens a database in memory, which starts with the bytes of a file, if there are any.
    pub(super) fn in_memory(
        mut image: Vec<u8>,
        is_writable: bool,
        deadline: Option<Instant>,
    ) -> Result<Self, Fault> {
        count_sqlite_memory();
        let mut connection = Connection::open_in_memory_with_flags(flags(is_writable))?;
        if !image.is_empty() {
            // A database in memory can have no write-ahead log, so its header must not ask for one.
            image.get_mut(LOG_VERSIONS).unwrap_or_default().fill(NO_LOG);
            connection.deserialize_read_exact(MAIN_DB, &*image, image.len(), !is_writable)?;
        }
        Self::guard(connection, None, deadline)
    }

    fn guard(
        mut connection: Connection,
        recoverable: Option<PathBuf>,
        deadline: Option<Instant>,
    ) -> Result<Self, Fault> {
        // Defensive mode refuses the SQL that can corrupt a file, such as a write to the schema.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
        // Sorting must not spill into a folder that no grant names, out of the budget's sight.
        connection.execute_batch("PRAGMA temp_store = MEMORY")?;
        if !with_recovery(recoverable.as_deref(), || has_readable_schema(&connection))? {
            return Err(Fault::Refused("the database's schema is not valid UTF-8"));
        }

        let shared = Arc::new(Mutex::new(Shared::default()));
        let state = Arc::clone(&shared);
        let authorize = move |context: AuthContext| lock(&state).authorizer.judge(context.action);
        connection.authorizer(Some(authorize))?;

        // When this hook says true, SQLite turns the commit into a rollback.
        let state = Arc::clone(&shared);
        connection.commit_hook(Some(move || lock(&state).is_held_back))?;

        if let Some(deadline) = deadline {
            let state = Arc::clone(&shared);
            // The rollback that follows must not be cut short too.
            let is_late = move || {
                lock(&state).authorizer.phase != Phase::Trusted && Instant::now() >= deadline
            };
            connection.progress_handler(STEPS_PER_DEADLINE_CHECK, Some(is_late))?;
        }
        Ok(Self { connection, shared, recoverable, _locks: None })
    }

    /// While this is set, SQLite rolls back whatever it would commit. That stops the few functions
    /// that write from inside a statement which is called read-only.
    pub(super) fn hold_back(&self, is_held_back: bool) {
        lock(&self.shared).is_held_back = is_held_back;
    }

    pub(super) fn is_held_back(&self) -> bool {
        lock(&self.shared).is_held_back
    }

    pub(super) fn is_query_only(&self) -> bool {
        self.connection.pragma_query_value(None, "query_only", |row| row.get(0)).unwrap_or(false)
    }

    /// Keeps uncommitted pages out of the file, where they would shut readers out, and would need
    /// rolling back after a kill.
    pub(super) fn delay_spilling(&self) -> rusqlite::Result<()> {
        // A negative size is in KiB.
        self.connection.pragma_update(None, "cache_spill", -TRIAL_CACHE_KIB)
    }

    /// Whether a deferred foreign key is broken, which SQLite would report only at the commit.
    #[expect(unsafe_code, reason = "rusqlite does not wrap `sqlite3_db_status`")]
    pub(super) fn has_broken_foreign_key(&self) -> bool {
        let mut current = 0;
        let mut highest = 0;
        // SAFETY: the handle is open while `self` lives, and both pointers are valid for the call.
        let code = unsafe {
            let wanted = ffi::SQLITE_DBSTATUS_DEFERRED_FKS;
            ffi::sqlite3_db_status(self.connection.handle(), wanted, &mut current, &mut highest, 0)
        };
        code == ffi::SQLITE_OK && current != 0
    }

    /// Compiles a program's text, which must be exactly one statement.
    pub(super) fn compile(&self, text: &str) -> Result<(Statement<'_>, Kind), Fault> {
        // SQLite would stop reading there, and drop the rest in silence.
        if text.contains('\0') {
            return Err(Fault::Refused("the SQL text holds a NUL character"));
        }
        let mut statements = Batch::new(&self.connection, text);
        let first = self.during(Phase::Counting, || statements.next())?;
        let first = first.ok_or(Fault::Refused("expected one SQL statement, got none"))?;
        let kind = match lock(&self.shared).authorizer.kind {
            Some(kind) => kind,
            None if first.readonly() || first.column_count() > 0 => Kind::Other,
            None => Kind::Unreported,
        };
        // Text that follows and does not even compile counts as a second statement too.
        let second = self.during(Phase::Counting, || statements.next());
        if !matches!(second, Ok(None)) {
            return Err(Fault::Refused("only one SQL statement can be run in a call"));
        }
        match kind {
            // Counting skipped what a pragma sets, so it is compiled again, now that it is alone.
            Kind::Pragma | Kind::Optimize => {
                let pragma = self.during(Phase::Compiling, || self.connection.prepare(text))?;
                Ok((pragma, kind))
            }
            Kind::Attach | Kind::Alter | Kind::Insert | Kind::Unreported | Kind::Other => {
                Ok((first, kind))
            }
        }
    }

    /// Does work that may compile SQL, with the authorizer told whose it is.
    pub(super) fn during<T>(
        &self,
        phase: Phase,
        work: impl FnMut() -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        lock(&self.shared).authorizer = Authorizer { phase, ..Authorizer::default() };
        let result = with_recovery(self.recoverable.as_deref(), work);
        let authorizer = &mut lock(&self.shared).authorizer;
        authorizer.phase = Phase::Trusted;
        result.map_err(|cause| match authorizer.refusal {
            Some(refusal) => Fault::Refused(refusal),
            None => Fault::Sqlite(cause),
        })
    }

    /// For the runtime's own statements, which are not judged.
    pub(super) fn trusted(&self) -> &Connection {
        &self.connection
    }

    /// The bytes that the database would have as a file.
    pub(super) fn image(&mut self) -> Result<Vec<u8>, Fault> {
        Ok(image_of(&mut self.connection)?)
    }
}

pub(super) fn image_of(connection: &mut Connection) -> rusqlite::Result<Vec<u8>> {
    let pages: i64 = connection.query_row("PRAGMA page_count", [], |row| row.get(0))?;
    if pages == 0 {
        return Ok(Vec::new());
    }
    Ok(connection.serialize(MAIN_DB)?.to_vec())
}

fn flags(is_writable: bool) -> OpenFlags {
    let access = if is_writable {
        OpenFlags::SQLITE_OPEN_READ_WRITE
    } else {
        OpenFlags::SQLITE_OPEN_READ_ONLY
    };
    access | OpenFlags::SQLITE_OPEN_NO_MUTEX
}

/// rusqlite panics at a name that is not UTF-8, which another program can have put in a file.
fn has_readable_schema(connection: &Connection) -> rusqlite::Result<bool> {
    let mut definitions = connection.prepare("SELECT sql FROM sqlite_schema")?;
    let mut rows = definitions.raw_query();
    while let Some(row) = rows.next()? {
        // An index that SQLite made by itself has no definition.
        let Ok(definition) = row.get_ref(0)?.as_bytes() else { continue };
        if str::from_utf8(definition).is_err() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl From<rusqlite::Error> for Fault {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Sqlite(cause)
    }
}

impl Fault {
    /// The error that a builtin gives for it.
    pub(super) fn into_error(self, builtin: &str) -> Error {
        let message = match self {
            Self::Refused(refusal) => refusal.to_owned(),
            // Its display would repeat the whole text.
            Self::Sqlite(rusqlite::Error::SqlInputError { msg, .. }) => msg,
            Self::Sqlite(cause) if is_hot_journal(&cause) => {
                "a transaction was interrupted; a program that may write the database must open it \
                 to roll that back"
                    .to_owned()
            }
            Self::Sqlite(cause) => match cause.sqlite_error() {
                Some(error) if error.code == ErrorCode::OperationInterrupted => {
                    return Limit::Time.into();
                }
                Some(error) if error.code == ErrorCode::OutOfMemory => return Limit::Memory.into(),
                Some(error) if error.extended_code.get() == ffi::SQLITE_CONSTRAINT_COMMITHOOK => {
                    "a query tried to write, and was rolled back".to_owned()
                }
                _ => cause.to_string(),
            },
        };
        Error::new(format!("{builtin}: {}", visible(&message)))
    }
}
