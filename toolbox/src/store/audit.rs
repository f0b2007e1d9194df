//! The audit log.
//!
//! Invariant: entries are only ever appended, numbered from 1 with no gap. Each one's hash covers
//! the hash before it and its own stored text. Appending reads the last entry alone.

use std::time::SystemTime;

use rusqlite::{OptionalExtension, Transaction, params};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Event, Fault, Store, Subject, sha256};
use crate::Toolbox;
use crate::error::{Error, Result};

/// What stands for the hash before the first entry.
const START: &str = "0000000000000000000000000000000000000000000000000000000000000000";

impl Store {
    /// Appends an entry, and gives its number. If this fails, the event must not happen.
    pub(crate) fn record(&self, subject: &Subject, event: &Event) -> Result<i64> {
        self.write(|transaction| append(transaction, subject, event))
    }
}

impl Toolbox {
    /// Opens the log of what was approved and called here.
    pub fn audit_log(&self) -> Result<AuditLog> {
        Ok(AuditLog { store: Store::open(self.root())? })
    }
}

pub(super) fn append(
    transaction: &Transaction,
    subject: &Subject,
    event: &Event,
) -> Result<i64, Fault> {
    #[derive(Serialize)]
    struct Entry<'a> {
        seq: i64,
        time: String,
        #[serde(flatten)]
        event: &'a Event<'a>,
        #[serde(flatten)]
        subject: &'a Subject,
    }

    let (last, previous): (i64, String) = transaction
        .prepare_cached("SELECT seq, hash FROM audit ORDER BY seq DESC LIMIT 1")?
        .query_row([], |row| row.try_into())
        .optional()?
        .unwrap_or_else(|| (0, START.into()));
    let seq = last.saturating_add(1);
    let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let entry = serde_json::to_string(&Entry { seq, time, event, subject })?;
    let hash = chained(&previous, entry.as_bytes());
    let mut insert = transaction.prepare_cached("INSERT INTO audit VALUES (?, ?, ?)")?;
    insert.execute(params![seq, entry, hash])?;
    Ok(seq)
}

fn chained(previous: &str, entry: &[u8]) -> String {
    sha256([previous.as_bytes(), entry].concat())
}

/// A toolbox's audit log, open for reading.
pub struct AuditLog {
    pub(super) store: Store,
}

/// One entry's fields in order, and last its `hash`.
pub type LogEntry = Map<String, Value>;

/// Which entries to list. An entry must meet every condition that is set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AuditFilter {
    /// The tool's name.
    pub tool: Option<String>,
    /// The kind of entry.
    pub event: Option<String>,
    /// The caller.
    pub caller: Option<String>,
    /// The `id` in the `from` of the call's ctx.
    pub from: Option<String>,
    /// The earliest time.
    pub since: Option<SystemTime>,
    /// How many to keep, from the end.
    pub last: Option<u32>,
}

/// Whether a log is as it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every entry follows from the one before.
    Intact {
        /// How many there are.
        entries: i64,
        /// The last one's hash.
        hash: String,
    },
    /// The entry of this number is not what was hashed.
    Edited(i64),
    /// The entry of this number is gone.
    Missing(i64),
    /// The chain holds, but the expected hash is not in it.
    CutOrRewritten,
}

impl AuditLog {
    /// The kinds of entry.
    pub const EVENTS: &[&str] = &[
        "approval",
        "revocation",
        "refusal",
        "call",
        "arguments",
        "use",
        "denial",
        "change",
        "outcome",
        "commit",
        "undo",
        "recovery",
    ];

    /// Visits the entries that pass a filter, oldest first, until `visit` fails.
    pub fn list<E: From<Error>>(
        &self,
        filter: &AuditFilter,
        mut visit: impl FnMut(LogEntry) -> Result<(), E>,
    ) -> Result<(), E> {
        const PASSES: &str = "(?1 IS NULL OR entry ->> 'tool' = ?1)
            AND (?2 IS NULL OR entry ->> 'event' = ?2)
            AND (?3 IS NULL OR entry ->> 'caller' = ?3)
            AND (?4 IS NULL OR CAST(entry ->> '$.from.id' AS TEXT) = ?4)
            AND (?5 IS NULL OR entry ->> 'time' >= ?5)";
        let AuditFilter { tool, event, caller, from, since, last } = filter;
        let since = since.map(|time| humantime::format_rfc3339_millis(time).to_string());
        self.store.read(|connection| {
            let mut select = connection.prepare(&format!(
                "SELECT entry, hash FROM audit WHERE {PASSES} AND seq > CASE WHEN ?6 IS NULL THEN 0
                    ELSE coalesce((SELECT seq FROM audit WHERE {PASSES}
                        ORDER BY seq DESC LIMIT 1 OFFSET coalesce(?6, 0)), 0) END
                ORDER BY seq"
            ))?;
            let mut rows = select.query(params![tool, event, caller, from, since, last])?;
            while let Some(row) = rows.next()? {
                let mut entry: LogEntry = serde_json::from_str(&row.get::<_, String>(0)?)?;
                entry.insert("hash".into(), Value::String(row.get(1)?));
                if let Err(stop) = visit(entry) {
                    return Ok(Err(stop));
                }
            }
            Ok(Ok(()))
        })?
    }

    /// Follows the whole chain. `expected` is a last hash from an earlier verdict.
    pub fn verify(&self, expected: Option<&str>) -> Result<Verdict> {
        let is_expected = |hash: &str| expected.is_none_or(|it| it.eq_ignore_ascii_case(hash));
        self.store.read(|connection| {
            let mut select =
                connection.prepare("SELECT seq, entry, hash FROM audit ORDER BY seq")?;
            let mut rows = select.query([])?;
            let (mut entries, mut hash) = (0, START.to_owned());
            let mut has_expected = is_expected(&hash);
            while let Some(row) = rows.next()? {
                entries += 1;
                if row.get::<_, i64>(0)? != entries {
                    return Ok(Verdict::Missing(entries));
                }
                let bytes = |column| row.get_ref(column).ok()?.as_bytes().ok();
                hash = chained(&hash, bytes(1).unwrap_or_default());
                if bytes(2) != Some(hash.as_bytes()) {
                    return Ok(Verdict::Edited(entries));
                }
                has_expected |= is_expected(&hash);
            }
            Ok(if has_expected {
                Verdict::Intact { entries, hash }
            } else {
                Verdict::CutOrRewritten
            })
        })
    }
}
