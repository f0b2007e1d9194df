//! The embedded store: one SQLite file for each toolbox, outside it.
//!
//! Invariant: each operation that changes the file is one transaction.

mod approval;
mod audit;
mod call_ids;
mod chunks;
mod connections;
mod counted_calls;
mod fault;
mod file;
mod grouping;
mod journal;
mod plan_states;
mod plans;
mod schema;
mod statements;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::Path;
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use connections::Connections;
use fault::Fault;
pub(crate) use file::{OpenStore, StoreFile};
use plan_states::Plan;
use rusqlite::{Connection, Row, Transaction};
use schema::Durability;
#[cfg(test)]
pub(crate) use tests::TestStore;

use super::records::{self, PartKind};
use super::{Revocation, Store, StoredEntry};
use crate::model::{
    Actor, Approval, AuditFilter, ChangeAction, Clock, Counter, EntryNumber, Event, EventKind,
    HexDigest, Patience, PlanHeading, PlanId, PlanResult, Proposal, RateExceeded, Result, Revision,
    SignedApproval, Sources, StoredPlan, Subject, Twin,
};

/// One call's use of an open store.
struct SqliteStore {
    connections: Arc<Connections>,
    clock: Clock,
    patience: Patience,
}

impl SqliteStore {
    fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        self.connections.read(query)
    }

    /// A change that survives a kill. A power cut may lose it, and those after it.
    fn write<T>(&self, change: impl FnOnce(&Transaction) -> Result<T, Fault>) -> Result<T> {
        self.connections.write(&self.patience, Durability::Kill, change)
    }

    /// A change that logs these events. If a person has decided something, or a plan begins a step, it
    /// is on the disk when this returns, with all the changes before it.
    fn write_events<T>(
        &self,
        plan: Option<&PlanId>,
        events: &[Event],
        change: impl FnOnce(&Transaction) -> Result<T, Fault>,
    ) -> Result<T> {
        let must_last = |event: &Event| {
            use EventKind::{Approval, Commit, Rejection};
            let is_step = matches!(event, Event::Change { action: ChangeAction::Step(_), .. });
            matches!(event.kind(), Approval | Commit | Rejection) || (is_step && plan.is_some())
        };
        let durability =
            if events.iter().any(must_last) { Durability::PowerCut } else { Durability::Kill };
        let begins_change = events.iter().any(|event| matches!(event, Event::Change { .. }));
        self.connections.write(&self.patience, durability, |transaction| {
            // The call may have been cancelled while it waited for the store.
            if begins_change && self.patience.check_not_cancelled().is_err() {
                return Err(Fault::Cancelled);
            }
            change(transaction)
        })
    }

    fn append(
        &self,
        transaction: &Transaction,
        subject: &Subject,
        event: &Event,
    ) -> Result<i64, Fault> {
        if let Some(id) = &subject.plan {
            Plan { transaction, id }.follow(event)?;
        }
        audit::append(transaction, self.clock.now(), subject, event)
    }

    /// Gives the time, in seconds since 1970.
    fn forget_old_plans(&self, transaction: &Transaction) -> Result<i64, Fault> {
        let now = self.clock.unix_seconds();
        plans::delete_old(transaction, now)?;
        chunks::delete_old(transaction, now)?;
        Ok(now)
    }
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
        &self.connections.path
    }

    fn approval(&self) -> Result<Option<Arc<Approval>>> {
        self.read(|connection| approval::select(connection, &self.connections.last_approval))
    }

    fn approved_sources(&self) -> Result<Sources> {
        self.read(approval::select_sources)
    }

    fn approve(&self, approval: &Approval, sources: &[(&str, &[u8])], actor: &Actor) -> Result<()> {
        let event = Event::Approval {
            digest: approval.digest.clone(),
            tools: approval.tools.clone(),
            actor: actor.clone(),
        };
        self.write_events(None, slice::from_ref(&event), |transaction| {
            approval::delete(transaction)?;
            approval::insert(transaction, approval, sources)?;
            self.append(transaction, &Subject::of_actor(actor), &event)?;
            Ok(())
        })
    }

    fn revoke(&self, revocation: Revocation, actor: &Actor) -> Result<bool> {
        self.connections.write(&self.patience, Durability::PowerCut, |transaction| {
            let (mut has_withdrawn, serial) = match revocation {
                Revocation::All => {
                    (approval::delete(transaction)?, statements::newest_serial(transaction)?)
                }
                Revocation::UpTo(serial) => (approval::delete(transaction)?, Some(serial)),
                Revocation::Before(serial) => (false, Some(serial.saturating_sub(1))),
            };
            if let Some(serial) = serial {
                has_withdrawn |= statements::revoke(transaction, serial)?;
            }
            if has_withdrawn {
                let event = Event::Revocation { actor: actor.clone(), serial };
                self.append(transaction, &Subject::of_actor(actor), &event)?;
            }
            Ok(has_withdrawn)
        })
    }

    fn revoked_serial(&self) -> Result<Option<i64>> {
        self.read(statements::revoked_serial)
    }

    fn note_statement(
        &self,
        digest: &HexDigest,
        signed: &SignedApproval,
        user: &Actor,
    ) -> Result<()> {
        let id = records::statement_id(digest, signed);
        // Every call asks, and nearly all can do without the write lock.
        if self.read(|connection| statements::is_known(connection, &id))? {
            return Ok(());
        }
        self.write(|transaction| {
            if statements::insert(transaction, &id, signed.serial)? {
                let event = Event::Statement { digest: digest.clone(), signed: signed.clone() };
                self.append(transaction, &Subject::of_actor(user), &event)?;
            }
            Ok(())
        })
    }

    fn record(&self, subject: &Subject, event: &Event) -> Result<EntryNumber> {
        use EventKind::{Arguments, Call, Denial, Outcome, Refusal, Use};
        // These are most of a busy server's entries, and they move no plan on.
        if matches!(event.kind(), Call | Arguments | Use | Denial | Outcome | Refusal) {
            return grouping::append(
                &self.connections,
                &self.patience,
                &self.clock,
                subject,
                event,
            );
        }
        self.write_events(subject.plan.as_ref(), slice::from_ref(event), |transaction| {
            self.append(transaction, subject, event)
        })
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

    fn release_call_id(&self, id: &str) -> Result<()> {
        self.write(|transaction| call_ids::release(transaction, id))
    }

    fn count_call(&self, counters: &[Counter]) -> Result<Option<RateExceeded>> {
        self.write(|transaction| counted_calls::count(transaction, counters, self.clock.now()))
    }

    fn add_draft(&self, id: &PlanId, heading: &PlanHeading) -> Result<()> {
        self.write(|transaction| {
            let now = self.forget_old_plans(transaction)?;
            plans::insert(transaction, id, heading, now, None)
        })
    }

    fn propose(
        &self,
        id: &PlanId,
        heading: &PlanHeading,
        proposal: &Proposal,
        twin: &Twin,
    ) -> Result<PlanId> {
        self.write(|transaction| {
            let now = self.forget_old_plans(transaction)?;
            match plans::select_pending(transaction, &twin.request, now)? {
                Some((older, change)) if change == twin.change => return Ok(older),
                Some((older, _)) => {
                    let reason = format!("the same call was made again, and gave plan {id}");
                    Plan { transaction, id: &older }.mark_stale(&reason)?;
                }
                None => {}
            }
            plans::insert(transaction, id, heading, now, Some(twin))?;
            let record = records::encode_proposal(proposal)?;
            plans::insert_part(transaction, id, PartKind::Proposal, &record)?;
            Ok(id.clone())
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

    fn mark_stale(&self, id: &PlanId, reason: &str) -> Result<()> {
        self.write(|transaction| Plan { transaction, id }.mark_stale(reason))
    }

    fn finish_commit(
        &self,
        id: &PlanId,
        result: &PlanResult,
        outcome: Option<(&Subject, &Event)>,
    ) -> Result<()> {
        self.write(|transaction| {
            Plan { transaction, id }.finish_commit(result)?;
            if let Some((subject, outcome)) = outcome {
                self.append(transaction, subject, outcome)?;
            }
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
        self.write_events(subject.plan.as_ref(), changes, |transaction| {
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
            match (&subject.plan, made) {
                (Some(id), Some(revision)) => Plan { transaction, id }.note_made(revision)?,
                (Some(id), None) => Plan { transaction, id }.note_taken_back()?,
                (None, _) => {}
            }
            journal::delete(transaction)?;
            if let Some(event) = recovery {
                self.append(transaction, subject, event)?;
            }
            Ok(())
        })
    }
}
