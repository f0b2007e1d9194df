//! Each operation of a [`Store`], from the parts that each table gives.

use std::collections::BTreeSet;
use std::path::Path;
use std::slice;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::audit::Appender;
use super::plan_states::Plan;
use super::{
    Durability, Fault, Session, Tables, approval, audit, call_ids, chunks, counted_calls, grouping,
    holdings, journal, listing, notices, plans, statements,
};
use crate::model::{
    Actor, Approval, ChangeAction, Conversation, Counter, DueNotice, EntryNumber, Event, EventKind,
    HexDigest, Order, Page, Patience, PlanHeading, PlanId, PlanPosition, PlanResult, PlanState,
    PrivateRead, Proposal, RateExceeded, Readiness, Result, Revision, Selection, SignedApproval,
    Sources, StoredPlan, Subject, Twin,
};
use crate::store::records::{self, PartKind};
use crate::store::{Direction, Revocation, Store, StoredEntry, TIME_TO_FORGET};

/// One call's use of an open store.
pub(in crate::store) struct SqlStore {
    pub(in crate::store) tables: Arc<Tables>,
    pub(in crate::store) patience: Patience,
}

impl SqlStore {
    fn read<T>(&self, query: impl FnOnce(&dyn Session) -> Result<T, Fault>) -> Result<T> {
        self.tables.read(query)
    }

    /// A change that survives a kill. A power cut may lose it, and those after it.
    fn write<T>(&self, change: impl FnOnce(&dyn Session) -> Result<T, Fault>) -> Result<T> {
        self.tables.write(&self.patience, Durability::Kill, change)
    }

    /// A change that logs these events. If a person has decided something, or a plan begins a step, it
    /// is on the disk when this returns, with all the changes before it.
    fn write_events<T>(
        &self,
        plan: Option<&PlanId>,
        events: &[Event],
        change: impl FnOnce(&dyn Session) -> Result<T, Fault>,
    ) -> Result<T> {
        let must_last = |event: &Event| {
            use EventKind::{Approval, Commit, Rejection};
            let is_step = matches!(event, Event::Change { action: ChangeAction::Step(_), .. });
            matches!(event.kind(), Approval | Commit | Rejection) || (is_step && plan.is_some())
        };
        let durability =
            if events.iter().any(must_last) { Durability::PowerCut } else { Durability::Kill };
        let begins_change = events.iter().any(|event| matches!(event, Event::Change { .. }));
        self.tables.write(&self.patience, durability, |transaction| {
            // The call may have been cancelled while it waited for the store.
            if begins_change && self.patience.check_not_cancelled().is_err() {
                return Err(Fault::Cancelled);
            }
            change(transaction)
        })
    }
}

fn append(
    transaction: &dyn Session,
    subject: &Subject,
    event: &Event,
) -> Result<EntryNumber, Fault> {
    if let Some(id) = &subject.plan {
        Plan { transaction, id }.follow(event)?;
    }
    Appender::new(transaction)?.append(subject, event)
}

fn forget_old_plans(transaction: &dyn Session) -> Result<(), Fault> {
    let oldest = transaction.seconds()?.saturating_sub_unsigned(TIME_TO_FORGET.as_secs());
    plans::delete_old(transaction, oldest)?;
    chunks::delete_unused(transaction, oldest)
}

impl Store for SqlStore {
    fn location(&self) -> &Path {
        self.tables.database.location()
    }

    fn approval(&self) -> Result<Option<Arc<Approval>>> {
        self.read(|session| approval::select(session, &self.tables.last_approval))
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
            append(transaction, &Subject::of_actor(actor), &event)?;
            notices::note_readiness(
                transaction,
                &Readiness::Ready { digest: approval.digest.clone() },
            )
        })
    }

    fn revoke(&self, revocation: Revocation, actor: &Actor) -> Result<bool> {
        self.tables.write(&self.patience, Durability::PowerCut, |transaction| {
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
                append(transaction, &Subject::of_actor(actor), &event)?;
            }
            if has_withdrawn && !matches!(revocation, Revocation::Before(_)) {
                let reasons = vec!["its approval was revoked".to_owned()];
                notices::note_readiness(
                    transaction,
                    &Readiness::Stopped { changed_to: None, reasons },
                )?;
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
        if self.read(|session| statements::is_known(session, &id))? {
            return Ok(());
        }
        self.write(|transaction| {
            if statements::insert(transaction, &id, signed.serial)? {
                let event = Event::Statement { digest: digest.clone(), signed: signed.clone() };
                append(transaction, &Subject::of_actor(user), &event)?;
            }
            Ok(())
        })
    }

    fn record(&self, subject: &Subject, event: &Event) -> Result<EntryNumber> {
        use EventKind::{Arguments, Call, Denial, Outcome, Refusal, Use};
        // These are most of a busy server's entries, and they move no plan on.
        if matches!(event.kind(), Call | Arguments | Use | Denial | Outcome | Refusal) {
            return grouping::append(&self.tables, &self.patience, subject, vec![event.clone()]);
        }
        self.write_events(subject.plan.as_ref(), slice::from_ref(event), |transaction| {
            append(transaction, subject, event)
        })
    }

    fn record_all(&self, subject: &Subject, events: Vec<Event>) -> Result<()> {
        grouping::append(&self.tables, &self.patience, subject, events)?;
        Ok(())
    }

    fn entries(&self, direction: Direction, beyond: EntryNumber) -> Result<Vec<StoredEntry>> {
        self.read(|session| audit::select_page(session, direction, beyond))
    }

    fn heads(
        &self,
        selection: &Selection,
        before: Option<EntryNumber>,
    ) -> Result<Page<EntryNumber, EntryNumber>> {
        self.read(|session| listing::select_heads(session, selection, before))
    }

    fn entries_of_call(&self, head: EntryNumber) -> Result<Vec<StoredEntry>> {
        self.read(|session| audit::select_call(session, head))
    }

    fn remove_entries(&self, last: EntryNumber, hash: &HexDigest, actor: &Actor) -> Result<usize> {
        let checkpoint = Event::Checkpoint {
            removed_through: last,
            last_hash: hash.clone(),
            actor: actor.clone(),
        };
        self.write(|transaction| {
            // It is appended first, so that the chain never lacks an end.
            append(transaction, &Subject::of_actor(actor), &checkpoint)?;
            audit::delete_through(transaction, last)
        })
    }

    fn claim_call_id(&self, id: &str, lifetime: Duration) -> Result<bool> {
        self.write(|transaction| call_ids::claim(transaction, id, lifetime))
    }

    fn release_call_id(&self, id: &str) -> Result<()> {
        self.write(|transaction| call_ids::release(transaction, id))
    }

    fn count_call(&self, counters: &[Counter]) -> Result<Option<RateExceeded>> {
        self.write(|transaction| counted_calls::count(transaction, counters))
    }

    fn add_holding(&self, conversation: &Conversation, what: &str, tool: &str) -> Result<()> {
        // Most reads repeat an earlier one, and can do without the write lock.
        if self.read(|session| holdings::is_recent(session, conversation, what, tool))? {
            return Ok(());
        }
        // Only the first read decides whether the conversation is holding, so only it waits for the disk.
        let is_first = self.holdings(conversation)?.is_empty();
        let durability = if is_first { Durability::PowerCut } else { Durability::Kill };
        self.tables.write(&self.patience, durability, |transaction| {
            holdings::insert(transaction, conversation, what, tool)
        })
    }

    fn holdings(&self, conversation: &Conversation) -> Result<Vec<PrivateRead>> {
        self.read(|session| holdings::select(session, conversation))
    }

    fn share_holdings(&self, from: &Conversation, to: &Conversation) -> Result<()> {
        if self.holdings(from)?.is_empty() {
            return Ok(());
        }
        self.tables.write(&self.patience, Durability::PowerCut, |transaction| {
            for read in holdings::select(transaction, from)? {
                holdings::insert(transaction, to, &read.what, &read.tool)?;
            }
            Ok(())
        })
    }

    fn remove_holdings(&self, before: SystemTime) -> Result<usize> {
        self.write(|transaction| holdings::delete_old(transaction, before))
    }

    fn add_draft(&self, id: &PlanId, heading: &PlanHeading) -> Result<()> {
        self.write(|transaction| {
            forget_old_plans(transaction)?;
            plans::insert(transaction, id, heading, None)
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
            forget_old_plans(transaction)?;
            match plans::select_pending(transaction, &twin.request)? {
                Some((older, change)) if change == twin.change => return Ok(older),
                Some((older, _)) => {
                    let reason = format!("the same call was made again, and gave plan {id}");
                    Plan { transaction, id: &older }.mark_stale(&reason)?;
                }
                None => {}
            }
            plans::insert(transaction, id, heading, Some(twin))?;
            plans::insert_proposal(transaction, id, proposal, &self.tables.toolbox)?;
            Plan { transaction, id }.announce()?;
            Ok(id.clone())
        })
    }

    fn plans(&self) -> Result<Vec<StoredPlan>> {
        self.read(plans::select_all)
    }

    fn page_of_plans(
        &self,
        selection: &Selection,
        states: &[PlanState],
        order: Order,
        beyond: Option<PlanPosition>,
    ) -> Result<Page<StoredPlan, PlanPosition>> {
        self.read(|session| listing::select_plans(session, selection, states, order, beyond))
    }

    fn plan(&self, id: &PlanId) -> Result<Option<StoredPlan>> {
        self.read(|session| plans::select_one(session, id))
    }

    fn committing_plans(&self) -> Result<Vec<StoredPlan>> {
        self.read(plans::select_committing)
    }

    fn count_pending_plans(&self) -> Result<i64> {
        self.read(plans::count_pending)
    }

    fn expire_plans(&self) -> Result<()> {
        for id in &self.read(plans::select_overdue)? {
            self.write(|transaction| Plan { transaction, id }.mark_expired())?;
        }
        Ok(())
    }

    fn remove_plans(&self, ids: &[PlanId], before: SystemTime) -> Result<()> {
        let before = before.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs();
        self.write(|transaction| {
            for id in ids {
                plans::delete(transaction, id)?;
            }
            chunks::delete_unused(transaction, before.try_into().unwrap_or(i64::MAX))
        })
    }

    fn proposal(&self, id: &PlanId) -> Result<Option<Proposal>> {
        self.read(|session| plans::select_proposal(session, id, &self.tables.toolbox))
    }

    fn revisions(&self, id: &PlanId) -> Result<Vec<Revision>> {
        self.read(|session| plans::select_revisions(session, id, &self.tables.toolbox))
    }

    fn add_paths_containing_secrets(&self, id: &PlanId, paths: &BTreeSet<String>) -> Result<()> {
        self.write(|transaction| {
            for path in paths {
                let record = records::encode_path(path, &self.tables.toolbox)?;
                plans::insert_part(transaction, id, PartKind::PathContainingSecret, &record)?;
            }
            Ok(())
        })
    }

    fn paths_containing_secrets(&self, id: &PlanId) -> Result<Vec<String>> {
        let kind = PartKind::PathContainingSecret;
        let decode = |record: &[u8]| records::decode_path(record, &self.tables.toolbox);
        self.read(|session| plans::select_parts(session, id, kind, decode))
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
                append(transaction, subject, outcome)?;
            }
            Ok(())
        })
    }

    fn add_chunk(&self, bytes: &[u8]) -> Result<HexDigest> {
        self.write(|transaction| chunks::insert(transaction, bytes))
    }

    fn chunk(&self, hash: &HexDigest) -> Result<Vec<u8>> {
        self.read(|session| chunks::select(session, hash))
    }

    fn begin_writes(
        &self,
        subject: &Subject,
        revision: &Revision,
        changes: &[Event],
    ) -> Result<()> {
        self.write_events(subject.plan.as_ref(), changes, |transaction| {
            for change in changes {
                append(transaction, subject, change)?;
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
                (Some(id), Some(revision)) => {
                    Plan { transaction, id }.note_made(revision, &self.tables.toolbox)?
                }
                (Some(id), None) => Plan { transaction, id }.note_taken_back()?,
                (None, _) => {}
            }
            journal::delete(transaction)?;
            if let Some(event) = recovery {
                append(transaction, subject, event)?;
            }
            Ok(())
        })
    }

    fn note_readiness(&self, readiness: &Readiness) -> Result<()> {
        self.write(|transaction| notices::note_readiness(transaction, readiness))
    }

    fn take_due_notices(&self, most: u32, lease: Duration) -> Result<Vec<DueNotice>> {
        // A server asks several times a second, and nearly always can do without the write lock.
        if !self.read(notices::is_any_due)? {
            return Ok(Vec::new());
        }
        self.write(|transaction| notices::take_due(transaction, most, lease))
    }

    fn postpone_notice(&self, notice: &DueNotice, by: Duration) -> Result<()> {
        self.write(|transaction| notices::postpone(transaction, notice, by))
    }

    fn forget_notice(&self, notice: &DueNotice) -> Result<()> {
        self.write(|transaction| notices::delete(transaction, notice))
    }
}
