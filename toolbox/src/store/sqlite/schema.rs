//! Making, opening and upgrading the file.
//!
//! Invariant: a store gets its name only once it is whole, so a file of that name with no version
//! is damaged, not new.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use super::Sqlite;
use crate::model::lock;
use crate::store::records::{self, Keys};
use crate::store::sql::{Durability, Fault, MAX_WAIT};

/// Step N turns version N into version N + 1. A step that was released never changes.
const MIGRATIONS: &[&str] = &[VERSION_1, VERSION_2];

const VERSION_1: &str = "
    CREATE TABLE approval (record BLOB NOT NULL, hash TEXT NOT NULL);
    CREATE TABLE sources (source BLOB NOT NULL, hash TEXT NOT NULL, path TEXT NOT NULL);
    CREATE TABLE audit (seq INTEGER PRIMARY KEY, entry TEXT NOT NULL, hash TEXT NOT NULL);
    CREATE TABLE call_ids (hash TEXT PRIMARY KEY, seen INTEGER NOT NULL) WITHOUT ROWID;
    CREATE INDEX call_ids_by_age ON call_ids (seen);
    CREATE TABLE journal (record BLOB NOT NULL, hash TEXT NOT NULL);
    CREATE TABLE plans (
        record BLOB NOT NULL, hash TEXT NOT NULL,
        id TEXT NOT NULL UNIQUE, made INTEGER NOT NULL, state TEXT NOT NULL
    );
    CREATE INDEX plans_by_age ON plans (made);
    CREATE TABLE plan_parts (
        record BLOB NOT NULL, hash TEXT NOT NULL, plan TEXT NOT NULL, kind TEXT NOT NULL
    );
    CREATE INDEX parts_by_plan ON plan_parts (plan);
";

const VERSION_2: &str = "
    CREATE TABLE chunks (hash TEXT PRIMARY KEY, used INTEGER NOT NULL, bytes BLOB NOT NULL);
    CREATE INDEX chunks_by_age ON chunks (used);
    ALTER TABLE plans ADD COLUMN request TEXT;
    ALTER TABLE plans ADD COLUMN change TEXT;
    CREATE INDEX plans_by_request ON plans (request);
    CREATE TABLE statements (id TEXT PRIMARY KEY, serial INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE revoked_serials (serial INTEGER PRIMARY KEY);
    CREATE TABLE counted_calls (
        counter TEXT NOT NULL,
        number INTEGER NOT NULL,
        time INTEGER NOT NULL,
        expires INTEGER NOT NULL,
        PRIMARY KEY (counter, number)
    ) WITHOUT ROWID;
    CREATE INDEX counted_calls_by_age ON counted_calls (expires);
    CREATE INDEX plans_by_state ON plans (state, made);
    CREATE TABLE notices (
        id TEXT PRIMARY KEY,
        body TEXT NOT NULL,
        made INTEGER NOT NULL,
        due INTEGER NOT NULL,
        failures INTEGER NOT NULL
    );
    CREATE INDEX notices_by_age ON notices (made);
    CREATE INDEX notices_by_turn ON notices (due);
    CREATE TABLE readiness (summary TEXT NOT NULL);
    CREATE TABLE holdings (
        conversation TEXT NOT NULL,
        what TEXT NOT NULL,
        tool TEXT NOT NULL,
        time INTEGER NOT NULL,
        PRIMARY KEY (conversation, what, tool)
    ) WITHOUT ROWID;
    ALTER TABLE audit ADD COLUMN call_seq INTEGER;
    ALTER TABLE audit ADD COLUMN head_seq INTEGER;
    ALTER TABLE audit ADD COLUMN caller TEXT;
    ALTER TABLE audit ADD COLUMN tool TEXT;
    ALTER TABLE audit ADD COLUMN user_id TEXT;
    UPDATE audit SET call_seq = CAST(entry ->> '$.call' AS INTEGER) WHERE json_valid(entry);
    UPDATE audit SET
        head_seq = seq,
        caller = substr(entry ->> '$.caller', 1, 200),
        tool = substr(entry ->> '$.tool', 1, 200),
        user_id = lower(substr(entry ->> '$.from.id', 1, 200))
    WHERE call_seq IS NULL AND json_valid(entry);
    CREATE INDEX audit_by_call ON audit (call_seq) WHERE call_seq IS NOT NULL;
    CREATE INDEX audit_by_caller ON audit (caller, head_seq) WHERE caller IS NOT NULL;
    CREATE INDEX audit_by_tool ON audit (caller, tool, head_seq) WHERE tool IS NOT NULL;
    CREATE INDEX audit_by_user ON audit (caller, user_id, head_seq) WHERE user_id IS NOT NULL;
    ALTER TABLE plans ADD COLUMN caller TEXT;
    ALTER TABLE plans ADD COLUMN tool TEXT;
    ALTER TABLE plans ADD COLUMN user_id TEXT;
    CREATE INDEX plans_by_caller ON plans (caller, state, made);
    CREATE INDEX plans_by_tool ON plans (caller, tool, state, made);
    CREATE INDEX plans_by_user ON plans (caller, user_id, state, made);
";

const VERSION: u32 = MIGRATIONS.len() as u32;

/// More than there are different statements in use.
const CACHED_STATEMENTS: usize = 128;

pub(super) fn connect(path: &Path) -> Result<Connection, Fault> {
    if !path.try_exists()? {
        create(path)?;
    }
    let mut connection = open(path)?;
    match version(&connection)? {
        0 => return Err(Fault::Damaged("it has no version".into())),
        VERSION => {}
        _ => migrate(&mut connection)?,
    }
    Ok(connection)
}

pub(super) fn set_durability(connection: &Connection, durability: Durability) -> Result<(), Fault> {
    // On a Mac only `fullfsync` makes the drive empty its own cache. Other systems ignore it.
    Ok(connection.execute_batch(match durability {
        // With a write-ahead log, this needs no wait for the disk.
        Durability::Kill => "PRAGMA synchronous = NORMAL; PRAGMA fullfsync = OFF",
        Durability::PowerCut => "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON",
    })?)
}

/// Whether the file still has the version that it was opened with.
pub(super) fn is_current(open: &Sqlite) -> bool {
    version(&lock(&open.reader)) == Ok(VERSION)
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(MAX_WAIT)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    Ok(connection)
}

fn create(path: &Path) -> Result<(), Fault> {
    // Of several processes that start together, the first makes the store and the rest find it.
    let folder = path.with_file_name("");
    let lock = File::open(&folder)?;
    lock.lock()?;
    if path.try_exists()? {
        return Ok(());
    }
    // The log of a store that was moved away would be replayed into the new one, and a server
    // may still have that log's index open.
    for suffix in ["-wal", "-shm"] {
        let mut side_file = path.as_os_str().to_owned();
        side_file.push(suffix);
        match fs::remove_file(side_file) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause.into()),
            _ => {}
        }
    }
    // Only its owner can read a temporary file, and SQLite gives its side files the same mode.
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    let mut connection = open(&draft)?;
    migrate(&mut connection)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    connection.close().map_err(|(_, cause)| cause)?;
    draft.persist(path).map_err(io::Error::from)?;
    // The new name must outlast a power cut, and so must those of any folders that were made for it.
    lock.sync_all()?;
    for above in path.ancestors().skip(2) {
        // A folder that cannot be opened was not made just now.
        _ = File::open(above).and_then(|folder| folder.sync_all());
    }
    Ok(())
}

fn migrate(connection: &mut Connection) -> Result<(), Fault> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Read under the write lock, since another process may have just upgraded it.
    let found = version(&transaction)?;
    let steps = MIGRATIONS.get(found as usize..).ok_or(Fault::Newer { found, known: VERSION })?;
    for step in steps {
        transaction.execute_batch(step)?;
    }
    if found == 1 {
        add_keys_to_plans(&transaction)?;
    }
    transaction.pragma_update(None, "user_version", VERSION)?;
    Ok(transaction.commit()?)
}

/// Version 1 has a plan's caller, tool and user only in its record, which SQL cannot read.
fn add_keys_to_plans(transaction: &Connection) -> rusqlite::Result<()> {
    let mut select = transaction.prepare("SELECT rowid, record FROM plans")?;
    let found = select.query_map([], |row| {
        // A damaged plan must not keep the store from opening. It is reported when it is read.
        let record = row.get_ref(1)?.as_bytes().unwrap_or_default();
        let keys = records::decode_heading(record).map(|heading| Keys::of_plan(&heading));
        Ok((row.get::<_, i64>(0)?, keys.unwrap_or_default()))
    })?;
    for (row, Keys { caller, tool, user }) in found.collect::<Result<Vec<_>, _>>()? {
        let update = "UPDATE plans SET caller = ?1, tool = ?2, user_id = ?3 WHERE rowid = ?4";
        transaction.execute(update, (caller, tool, user, row))?;
    }
    Ok(())
}

fn version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))
}
