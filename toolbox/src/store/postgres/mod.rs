//! The store that replicas share: one schema of a PostgreSQL database for each toolbox.
//!
//! Invariant: no message holds the URL's password, and no lost connection outlasts the server's return.

mod link;
mod schema;
mod turns;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, SystemTime};

use link::{Link, State, run};
use sha2::{Digest, Sha256};
use synsema_runtime::internal::postgres::{Config, SqlState};
pub(crate) use turns::{HeldTurns, SharedTurns};

use super::sql::{Database, Durability, Fault, Row, Session, Transaction, Value};
use crate::model::{Clock, Error, Result, WAIT_SLICE};

/// The server's time in microseconds since 1970, and the version of the tables.
const TIME_AND_VERSION: &str =
    "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, version FROM store_version";

/// One toolbox's place in a database.
#[derive(PartialEq, Eq)]
pub(super) struct Address {
    pub(super) config: Config,
    schema: String,
    /// The URL without its user, password and query.
    pub(super) shown: PathBuf,
}

impl Address {
    pub(super) fn new(url: &str, toolbox: Option<&str>) -> Result<Self> {
        let config = Config::parse(url).map_err(|cause| Error::BadStore(cause.to_string()))?;
        let toolbox = toolbox.ok_or(Error::UnnamedToolbox)?;
        let schema =
            schema::name_of(toolbox).map_err(|cause| Error::BadStore(cause.to_string()))?;
        Ok(Self { shown: config.reduced_url().into(), config, schema })
    }

    /// The key of an advisory lock. Keys are shared by a whole database, so each toolbox has its own.
    fn lock_key(&self, name: &str) -> i64 {
        let hash = Sha256::new().chain_update(&self.schema).chain_update(name).finalize();
        let first_bytes = hash.first_chunk().copied().unwrap_or_default();
        i64::from_be_bytes(first_bytes) & i64::MAX
    }

    fn write_lock(&self) -> i64 {
        self.lock_key("the store")
    }
}

pub(super) struct Postgres {
    address: Arc<Address>,
    /// A connection of its own, so that no read waits behind a write that waits for another replica.
    reader: Link,
    writer: Link,
    /// A test's clock, in place of the server's.
    clock: Option<Clock>,
}

impl Postgres {
    /// Connects, and makes or upgrades the tables.
    pub(super) fn open(address: Arc<Address>, clock: Option<Clock>) -> Result<Self, Fault> {
        let link = || Link::new(Arc::clone(&address));
        let store = Self { reader: link(), writer: link(), address, clock };
        store.now()?;
        Ok(store)
    }

    /// Reads the answer to [`TIME_AND_VERSION`]. Another replica may have upgraded the tables meanwhile.
    fn time_from(&self, answer: &[String]) -> Result<SystemTime, Fault> {
        let no_version = || Fault::Damaged("it has no version".into());
        let [time, version] = answer else { return Err(no_version()) };
        let found = version.parse().map_err(|_| no_version())?;
        if found != schema::VERSION {
            return Err(Fault::Newer { found, known: schema::VERSION });
        }
        let time = SystemTime::UNIX_EPOCH + Duration::from_micros(time.parse().unwrap_or_default());
        Ok(self.clock.as_ref().map_or(time, Clock::now))
    }

    fn read(&self, statement: &str, values: &[Value]) -> Result<(Vec<Row>, usize), Fault> {
        Ok(self.reader.start(|connection| run(connection, statement, values))?.0)
    }
}

impl Session for Postgres {
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<Row>, Fault> {
        Ok(self.read(statement, values)?.0)
    }

    fn execute(&self, statement: &str, values: &[Value]) -> Result<usize, Fault> {
        Ok(self.read(statement, values)?.1)
    }

    fn now(&self) -> Result<SystemTime, Fault> {
        self.time_from(&self.reader.start(|connection| connection.run_script(TIME_AND_VERSION))?.0)
    }
}

impl Database for Postgres {
    fn location(&self) -> &Path {
        &self.address.shown
    }

    /// Every commit waits for the server's disk, whatever is asked for.
    fn try_to_begin(&self, _: Durability) -> Result<Option<Box<dyn Transaction + '_>>, Fault> {
        let begin = format!(
            "BEGIN; SET LOCAL lock_timeout = {}; SELECT pg_advisory_xact_lock({});
             SET LOCAL lock_timeout = DEFAULT; {TIME_AND_VERSION}",
            LOCK_WAIT.as_millis(),
            self.address.write_lock(),
        );
        let (answer, link) =
            self.writer.start(|connection| match connection.run_script(&begin) {
                Err(cause) if !connection.is_lost() => {
                    connection.run_script("ROLLBACK")?;
                    if cause.state() == Some(SqlState::LockNotAvailable) {
                        Ok(None)
                    } else {
                        Err(cause)
                    }
                }
                begun => begun.map(Some),
            })?;
        let Some(answer) = answer else { return Ok(None) };

        // It is made first, so that a wrong version rolls it back.
        let mut transaction = Writing { link: RefCell::new(link), now: SystemTime::UNIX_EPOCH };
        transaction.now = self.time_from(&answer)?;
        Ok(Some(Box::new(transaction)))
    }
}

/// Each wait that runs out loses its place in the server's queue, and leaves a line in its log.
const LOCK_WAIT: Duration = WAIT_SLICE.saturating_mul(20);

struct Writing<'a> {
    link: RefCell<MutexGuard<'a, State>>,
    /// When the write lock was taken, so times never run backwards along the log.
    now: SystemTime,
}

impl Session for Writing<'_> {
    fn query(&self, statement: &str, values: &[Value]) -> Result<Vec<Row>, Fault> {
        Ok(run(self.link.borrow_mut().connection()?, statement, values)?.0)
    }

    fn execute(&self, statement: &str, values: &[Value]) -> Result<usize, Fault> {
        Ok(run(self.link.borrow_mut().connection()?, statement, values)?.1)
    }

    fn now(&self) -> Result<SystemTime, Fault> {
        Ok(self.now)
    }
}

impl Transaction for Writing<'_> {
    fn commit(self: Box<Self>) -> Result<(), Fault> {
        self.link.borrow_mut().connection()?.run_script("COMMIT")?;
        Ok(())
    }
}

impl Drop for Writing<'_> {
    fn drop(&mut self) {
        let link = self.link.get_mut();
        let Ok(connection) = link.connection() else { return };
        if connection.is_in_transaction() && connection.run_script("ROLLBACK").is_err() {
            link.disconnect();
        }
    }
}
