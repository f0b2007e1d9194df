//! The embedded store: one SQLite file for each toolbox, outside it.
//!
//! Invariant: each operation that changes the file is one transaction.

mod approval;
mod audit;
mod call_ids;
mod chunks;
mod fault;
mod file;
mod journal;
mod plans;
mod schema;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use fault::Fault;
pub(crate) use file::{OpenStore, StoreFile};
use rusqlite::{Connection, Row, Transaction, TransactionBehavior};
use schema::Durability;
#[cfg(test)]
pub(crate) use tests::TestStore;

use super::records::{self, PartKind, StateRecord};
use super::{Store, StoredEntry};
use crate::model::{
    Actor, Approval, AuditFilter, Clock, EntryNumber, Event, HexDigest, PlanHeading, PlanId,
    Proposal, Result, Revision, Sources, StoredPlan, Subject,
};

struct SqliteStore {
    path: PathBuf,
    clock: Clock,
    /// SQLite makes a writer sleep and try again, and under load some would lose for seconds. So
    /// this process's threads queue here, where the next is woken at once.
    writer: Mutex<Connection>,
    /// A connection of its own, so that no read waits behind a write that waits for another process.
    reader: Mutex<Connection>,
}

impl SqliteStore {
    /// Opens the store in this file, or makes an empty one.
    fn open(path: PathBuf, clock: Clock) -> Result<Self> {
        let connect = || schema::connect(&path).map_err(|fault| fault.at(&path));
        let writer = Mutex::new(connect()?);
        let reader = Mutex::new(connect()?);
        Ok(Self { path, clock, writer, reader })
    }

    fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        query(&lock(&self.reader)).map_err(|fault| fault.at(&self.path))
    }

    /// A change that survives a kill. A power cut may lose it, and those after it.
    fn write<T>(&self, change: impl FnOnce(&Transaction) -> Result<T, Fault>) -> Result<T> {
        transact(&mut lock(&self.writer), change).map_err(|fault| fault.at(&self.path))
    }

    /// A change that is on the disk when this returns, with all those before it.
    fn write_durably<T>(&self, change: impl FnOnce(&Transaction) -> Result<T, Fault>) -> Result<T> {
        let mut connection = lock(&self.writer);
        let result = schema::set_durability(&connection, Durability::PowerCut)
            .and_then(|()| transact(&mut connection, change));
        // If this fails, later writes are only slower.
        _ = schema::set_durability(&connection, Durability::Kill);
        result.map_err(|fault| fault.at(&self.path))
    }

    fn append(&self, to: &Transaction, subject: &Subject, event: &Event) -> Result<i64, Fault> {
        audit::append(to, self.clock.now(), subject, event)
    }
}

fn transact<T>(
    connection: &mut Connection,
    change: impl FnOnce(&Transaction) -> Result<T, Fault>,
) -> Result<T, Fault> {
    // The write lock is taken first: SQLite does not wait for it once a transaction has read.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let result = change(&transaction)?;
    transaction.commit()?;
    Ok(result)
}

/// A thread that panicked has rolled its transaction back, so the connection is still sound.
fn lock(connection: &Mutex<Connection>) -> MutexGuard<'_, Connection> {
    connection.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The hash that is stored beside a record. SQLite itself would not notice a changed byte.
fn checksum(record: &[u8]) -> String {
    HexDigest::of(record).to_string()
}

/// The record in a row's first column, if it still has the checksum in the second.
fn checked_record<'a>(row: &'a Row, what: &str) -> Result<&'a [u8], Fault> {
    let record = row.get_ref(0)?.as_blob()?;
    if checksum(record) != row.get_ref(1)?.as_str()? {
        return Err(Fault::Damaged(format!("{what} does not match its hash")));
    }
    Ok(record)
}

impl Store for SqliteStore {
    fn location(&self) -> &Path {
        &self.path
    }

    fn approval(&self) -> Result<Option<Approval>> {
        self.read(approval::select)
    }

    fn approved_sources(&self) -> Result<Sources> {
        self.read(approval::select_sources)
    }

    fn approve(&self, approval: &Approval, sources: &[(&str, &[u8])], actor: &Actor) -> Result<()> {
        let event =
            Event::Approval { digest: approval.digest.clone(), tools: approval.tools.clone() };
        self.write_durably(|transaction| {
            approval::delete(transaction)?;
            approval::insert(transaction, approval, sources)?;
            self.append(transaction, &Subject::of_actor(actor), &event)?;
            Ok(())
        })
    }

    fn revoke(&self, actor: &Actor) -> Result<bool> {
        self.write_durably(|transaction| {
            let was_approved = approval::delete(transaction)?;
            if was_approved {
                self.append(transaction, &Subject::of_actor(actor), &Event::Revocation)?;
            }
            Ok(was_approved)
        })
    }

    fn record(&self, subject: &Subject, event: &Event) -> Result<EntryNumber> {
        self.write(|transaction| self.append(transaction, subject, event))
    }

    fn entries(&self, filter: &AuditFilter, above: EntryNumber) -> Result<Vec<StoredEntry>> {
        self.read(|connection| audit::select_page(connection, filter, above))
    }

    fn number_from_end(&self, filter: &AuditFilter, later: u32) -> Result<Option<EntryNumber>> {
        self.read(|connection| audit::select_number_from_end(connection, filter, later))
    }

    fn claim_call_id(&self, id: &str, lifetime: Duration) -> Result<bool> {
        self.write(|transaction| {
            call_ids::claim(transaction, id, self.clock.unix_seconds(), lifetime)
        })
    }

    fn add_plan(
        &self,
        id: &PlanId,
        heading: &PlanHeading,
        proposal: Option<&Proposal>,
    ) -> Result<()> {
        let now = self.clock.unix_seconds();
        self.write(|transaction| {
            plans::delete_old(transaction, now)?;
            chunks::delete_old(transaction, now)?;
            let Some(proposal) = proposal else {
                return plans::insert(transaction, id, heading, now, StateRecord::Draft);
            };
            plans::insert(transaction, id, heading, now, StateRecord::Pending)?;
            let record = records::encode_proposal(proposal)?;
            plans::insert_part(transaction, id, PartKind::Proposal, &record)
        })
    }

    fn plans(&self) -> Result<Vec<StoredPlan>> {
        self.read(|connection| plans::select_all(connection, self.clock.now()))
    }

    fn plan(&self, id: &PlanId) -> Result<Option<StoredPlan>> {
        self.read(|connection| plans::select_one(connection, id, self.clock.now()))
    }

    fn proposal(&self, id: &PlanId) -> Result<Option<Proposal>> {
        let mut proposals = self.read(|connection| {
            plans::select_parts(connection, id, PartKind::Proposal, records::decode_proposal)
        })?;
        Ok(proposals.pop())
    }

    fn revisions(&self, id: &PlanId) -> Result<Vec<Revision>> {
        self.read(|connection| {
            plans::select_parts(connection, id, PartKind::Revision, records::decode_revision)
        })
    }

    fn add_paths_containing_secrets(&self, id: &PlanId, paths: &BTreeSet<String>) -> Result<()> {
        self.write(|transaction| {
            for path in paths {
                let record = records::encode_path(path)?;
                plans::insert_part(transaction, id, PartKind::PathContainingSecret, &record)?;
            }
            Ok(())
        })
    }

    fn paths_containing_secrets(&self, id: &PlanId) -> Result<Vec<String>> {
        let kind = PartKind::PathContainingSecret;
        self.read(|connection| plans::select_parts(connection, id, kind, records::decode_path))
    }

    fn claim_plan(&self, id: &PlanId, subject: &Subject) -> Result<()> {
        self.write(|transaction| {
            plans::advance(transaction, id, StateRecord::Pending, StateRecord::Committed)?;
            self.append(transaction, subject, &Event::Commit)?;
            Ok(())
        })
    }

    fn add_chunk(&self, bytes: &[u8]) -> Result<HexDigest> {
        let hash = HexDigest::of(bytes);
        self.write(|transaction| {
            chunks::insert(transaction, &hash, bytes, self.clock.unix_seconds())
        })?;
        Ok(hash)
    }

    fn chunk(&self, hash: &HexDigest) -> Result<Vec<u8>> {
        self.read(|connection| chunks::select(connection, hash))
    }

    fn begin_writes(
        &self,
        subject: &Subject,
        revision: &Revision,
        changes: &[Event],
    ) -> Result<()> {
        self.write(|transaction| {
            for change in changes {
                self.append(transaction, subject, change)?;
            }
            journal::insert(transaction, subject, revision)
        })
    }

    fn has_unfinished_writes(&self) -> Result<bool> {
        self.read(journal::exists)
    }

    fn unfinished_writes(&self) -> Result<Option<(Subject, Revision)>> {
        self.read(journal::select)
    }

    fn end_writes(
        &self,
        subject: &Subject,
        made: Option<&Revision>,
        recovery: Option<&Event>,
    ) -> Result<()> {
        // Update the plan and clear the journal in one transaction, so a crash cannot leave only
        // one done.
        self.write(|transaction| {
            if let (Some(id), Some(revision)) = (&subject.plan, made) {
                plans::note_made(transaction, id, revision)?;
            }
            journal::delete(transaction)?;
            if let Some(event) = recovery {
                self.append(transaction, subject, event)?;
            }
            Ok(())
        })
    }
}
