//! The record of what a person approved.
//!
//! Invariant: it changes in the same transaction as the audit entry that says so. The sources are
//! kept apart from it, so that a call does not read them.

use std::collections::BTreeMap;

use rusqlite::{Transaction, params};
use serde::{Deserialize, Serialize};
use synsema_compiler::manifest::Permission;

use super::{Event, Store, Subject, audit, intact, sha256};
use crate::error::Result;

/// The approval in force. Hashes are in lower-case hex.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Approval {
    pub(crate) digest: String,
    /// Each covered file's hash, by its relative path.
    pub(crate) files: BTreeMap<String, String>,
    /// Each tool, by its name.
    pub(crate) tools: BTreeMap<String, ApprovedTool>,
}

/// What the approval in force holds of one tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovedTool {
    /// Its approval hash, unless it did not load.
    pub(crate) hash: Option<String>,
    pub(crate) ceiling: Vec<Permission>,
    pub(crate) broken: bool,
}

/// The bytes of covered files, by relative path.
pub(crate) type Sources = BTreeMap<String, Vec<u8>>;

impl Store {
    pub(crate) fn approval(&self) -> Result<Option<Approval>> {
        self.read(|connection| {
            let mut select = connection.prepare("SELECT record, hash FROM approval")?;
            let mut rows = select.query([])?;
            let Some(row) = rows.next()? else { return Ok(None) };
            Ok(Some(serde_json::from_slice(&intact(row, "the approval")?)?))
        })
    }

    /// What was approved, to compare a change with. Empty if nothing is.
    pub(crate) fn approved_sources(&self) -> Result<Sources> {
        self.read(|connection| {
            let mut select = connection.prepare("SELECT source, hash, path FROM sources")?;
            select
                .query_and_then([], |row| Ok((row.get(2)?, intact(row, "an approved source")?)))?
                .collect()
        })
    }

    /// Replaces the approval, and logs it.
    pub(crate) fn approve<'a>(
        &self,
        approval: &Approval,
        sources: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<()> {
        self.write(|transaction| {
            withdraw(transaction)?;
            let record = serde_json::to_vec(approval)?;
            let row = params![record, sha256(&record)];
            transaction.execute("INSERT INTO approval VALUES (?, ?)", row)?;
            let mut insert = transaction.prepare("INSERT INTO sources VALUES (?, ?, ?)")?;
            for (path, source) in sources {
                insert.execute(params![source, sha256(source), path])?;
            }
            let event = Event::Approval { digest: &approval.digest, tools: &approval.tools };
            audit::append(transaction, &Subject::system_user(), &event).map(drop)
        })
    }

    /// Withdraws the approval and logs that. Tells whether there was one.
    pub(crate) fn revoke(&self) -> Result<bool> {
        self.write(|transaction| {
            let was_approved = withdraw(transaction)?;
            if was_approved {
                audit::append(transaction, &Subject::system_user(), &Event::Revocation)?;
            }
            Ok(was_approved)
        })
    }
}

fn withdraw(transaction: &Transaction) -> rusqlite::Result<bool> {
    transaction.execute("DELETE FROM sources", [])?;
    Ok(transaction.execute("DELETE FROM approval", [])? > 0)
}
