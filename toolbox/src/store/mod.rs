//! What is remembered about one toolbox: its approval, its audit log, its plans and its unfinished
//! writes.
//!
//! Invariant: each method of [`Store`] is one whole operation, which happens entirely or not at
//! all. What does not read back as it was written is an error, never an empty answer.

mod chain;
#[cfg(test)]
mod contract;
mod log;
mod place;
mod postgres;
mod records;
mod sql;
mod sqlite;
#[cfg(test)]
mod test_store;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub(crate) use chain::StoredEntry;
pub(crate) use log::Archive;
pub use log::{AuditLog, LogPosition, LoggedCall};
pub use place::StoreAddress;
pub(crate) use place::{Locks, OpenStore, StorePlace};
pub(crate) use postgres::{HeldTurns, SharedTurns};
#[cfg(test)]
pub(crate) use test_store::TestStore;

use crate::model::{
    Actor, Approval, Conversation, Counter, DueNotice, EntryNumber, Event, HexDigest, Order, Page,
    PlanHeading, PlanId, PlanPosition, PlanResult, PlanState, PrivateRead, Proposal, RateExceeded,
    Readiness, Result, Revision, Selection, SignedApproval, Sources, StoredPlan, Subject, Twin,
};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long a plan waits for its commit.
pub(crate) const TIME_TO_COMMIT: Duration = DAY;

/// How long a plan is kept at all, since it holds copies of files.
const TIME_TO_FORGET: Duration = DAY.saturating_mul(30);

/// How long a notice is tried.
const TIME_TO_DELIVER: Duration = DAY;

/// Which way to read the log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forwards,
    Backwards,
}

/// What [`Store::revoke`] withdraws.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Revocation {
    /// The local approval, and every signed one that the store has seen.
    All,
    /// The local approval, and the signed ones up to and with this serial.
    UpTo(i64),
    /// Only the signed ones before this serial.
    Before(i64),
}

/// A toolbox's store. Any number of threads may share one, and any number of processes may have
/// the same one open. A store dates what it keeps by its own clock, and redacts nothing.
///
/// An operation that changes a plan's state, approves or revokes also keeps a notice of that.
pub(crate) trait Store: Send + Sync {
    /// Where the store is, for messages.
    fn location(&self) -> &Path;

    fn approval(&self) -> Result<Option<Arc<Approval>>>;

    /// The bytes that were approved, to compare a change with. Empty if nothing is approved.
    fn approved_sources(&self) -> Result<Sources>;

    /// Replaces the approval, and logs that. Once this returns, a power cut cannot undo it.
    fn approve(&self, approval: &Approval, sources: &[(&str, &[u8])], actor: &Actor) -> Result<()>;

    /// Withdraws approvals, and logs that. Tells whether any was still in force. Once this returns, a
    /// power cut cannot undo it.
    fn revoke(&self, revocation: Revocation, actor: &Actor) -> Result<bool>;

    /// The highest serial that is withdrawn. All lower ones are too.
    fn revoked_serial(&self) -> Result<Option<i64>>;

    /// Logs a signed statement, unless it has been logged with these signers before.
    fn note_statement(
        &self,
        digest: &HexDigest,
        signed: &SignedApproval,
        user: &Actor,
    ) -> Result<()>;

    /// Appends to the audit log. If this fails, the event must not happen.
    ///
    /// Here and in [`Self::begin_writes`], an event moves its subject's plan on in the same operation:
    ///
    /// | Event | The plan |
    /// |---|---|
    /// | `Commit` | goes from pending to committing, which a power cut cannot undo |
    /// | `Rejection` | goes from pending to rejected, likewise |
    /// | a `Change` that is a step | lists that step, if it is being committed |
    /// | `Undo` | notes who asked for that |
    ///
    /// The first two fail unless the plan is pending, so of two decisions that race, one wins.
    fn record(&self, subject: &Subject, event: &Event) -> Result<EntryNumber>;

    /// Appends events that move no plan on, such as a call's uses and its outcome.
    fn record_all(&self, subject: &Subject, events: Vec<Event>) -> Result<()>;

    /// The next few entries beyond a number, nearest first. The list is empty only at that end of the log.
    fn entries(&self, direction: Direction, beyond: EntryNumber) -> Result<Vec<StoredEntry>>;

    /// One page of the entries that follow from no other, newest first: those that begin a call, and those
    /// that stand alone. Its cost does not grow with the log.
    fn heads(
        &self,
        selection: &Selection,
        before: Option<EntryNumber>,
    ) -> Result<Page<EntryNumber, EntryNumber>>;

    /// The entry of this number and those that follow from it, in order.
    fn entries_of_call(&self, head: EntryNumber) -> Result<Vec<StoredEntry>>;

    /// Removes the entries up to and with `last`, whose hash this is, and logs a checkpoint from which the
    /// rest can be verified. Tells how many there were.
    fn remove_entries(&self, last: EntryNumber, hash: &HexDigest, actor: &Actor) -> Result<usize>;

    /// Records a remote call's id, and tells whether it is new. Of all who claim one id within
    /// `lifetime`, exactly one is told so.
    fn claim_call_id(&self, id: &str, lifetime: Duration) -> Result<bool>;

    /// Forgets the id of a call that did nothing, so that it can be sent again.
    fn release_call_id(&self, id: &str) -> Result<()>;

    /// Counts one call under all of these counters. If any is full, it counts none, and gives the one with
    /// the longest wait.
    fn count_call(&self, counters: &[Counter]) -> Result<Option<RateExceeded>>;

    /// Notes that a tool reads private data for a conversation. Once this returns, every user of the store
    /// sees that, and a power cut cannot make the conversation stop holding.
    fn add_holding(&self, conversation: &Conversation, what: &str, tool: &str) -> Result<()>;

    /// A conversation's latest reads of private data, latest first. It is empty only if there are none.
    fn holdings(&self, conversation: &Conversation) -> Result<Vec<PrivateRead>>;

    /// Makes one conversation hold, from now, what another does.
    fn share_holdings(&self, from: &Conversation, to: &Conversation) -> Result<()>;

    /// Forgets the reads that were last made before this time, and tells how many there were.
    fn remove_holdings(&self, before: SystemTime) -> Result<usize>;

    /// Keeps a plan for writes that need no person. It is hidden until its first writes are made. This and
    /// [`Self::propose`] also forget the plans that are too old.
    fn add_draft(&self, id: &PlanId, heading: &PlanHeading) -> Result<()>;

    /// Keeps a pending plan, and gives the id of the one plan that is now pending for its request. If one
    /// was pending already with the same change, that is the one, and nothing is kept. If its change was
    /// another, it becomes stale.
    fn propose(
        &self,
        id: &PlanId,
        heading: &PlanHeading,
        proposal: &Proposal,
        twin: &Twin,
    ) -> Result<PlanId>;

    /// Every plan, oldest first.
    fn plans(&self) -> Result<Vec<StoredPlan>>;

    /// One page of the plans in these states. Its cost does not grow with the number of plans.
    fn page_of_plans(
        &self,
        selection: &Selection,
        states: &[PlanState],
        order: Order,
        beyond: Option<PlanPosition>,
    ) -> Result<Page<StoredPlan, PlanPosition>>;

    fn plan(&self, id: &PlanId) -> Result<Option<StoredPlan>>;

    /// The plans that are being committed, or were when their process died.
    fn committing_plans(&self) -> Result<Vec<StoredPlan>>;

    fn count_pending_plans(&self) -> Result<i64>;

    /// A plan expires by its age alone. This notes those that have, so that each gets its notice.
    fn expire_plans(&self) -> Result<()>;

    /// Forgets these plans, and the files that no plan has needed since `before`.
    fn remove_plans(&self, ids: &[PlanId], before: SystemTime) -> Result<()>;

    /// What a plan asked for, unless it needed no person.
    fn proposal(&self, id: &PlanId) -> Result<Option<Proposal>>;

    /// The writes that were made under a plan, in order.
    fn revisions(&self, id: &PlanId) -> Result<Vec<Revision>>;

    /// Notes paths of a plan that hold a secret's value. A commit or an undo logs paths too, and
    /// knows no secret by then.
    fn add_paths_containing_secrets(&self, id: &PlanId, paths: &BTreeSet<String>) -> Result<()>;

    fn paths_containing_secrets(&self, id: &PlanId) -> Result<Vec<String>>;

    /// Makes a pending plan stale, for good.
    fn mark_stale(&self, id: &PlanId, reason: &str) -> Result<()>;

    /// Makes a plan that is being committed `committed` or `failed`, and logs its call's `outcome` if it
    /// has one. A plan in any other state is left as it is.
    fn finish_commit(
        &self,
        id: &PlanId,
        result: &PlanResult,
        outcome: Option<(&Subject, &Event)>,
    ) -> Result<()>;

    /// Keeps a piece of a large file for as long as a plan that is made now, and gives its hash.
    fn add_chunk(&self, bytes: &[u8]) -> Result<HexDigest>;

    fn chunk(&self, hash: &HexDigest) -> Result<Vec<u8>>;

    /// Puts writes in the journal, and logs `changes`, before any of them is made.
    fn begin_writes(&self, subject: &Subject, revision: &Revision, changes: &[Event])
    -> Result<()>;

    /// Whether the journal holds writes. Unlike [`Self::unfinished_writes`], this reads no content.
    fn has_unfinished_writes(&self) -> Result<bool>;

    fn unfinished_writes(&self) -> Result<Option<(Subject, Revision)>>;

    /// Empties the journal, and logs `recovery` if there is one. A revision that was `made` is added
    /// to the subject's plan, which becomes applied or undone. A plan of file writes alone that is being
    /// committed becomes committed, or else pending again.
    fn end_writes(
        &self,
        subject: &Subject,
        made: Option<&Revision>,
        recovery: Option<&Event>,
    ) -> Result<()>;

    /// Keeps a notice of whether the toolbox can run, unless the last one said the same.
    fn note_readiness(&self, readiness: &Readiness) -> Result<()>;

    /// Gives notices that are due, oldest first, and gives them to nobody else until `lease` has passed.
    fn take_due_notices(&self, most: u32, lease: Duration) -> Result<Vec<DueNotice>>;

    /// Makes a notice due later, and keeps its count of failures.
    fn postpone_notice(&self, notice: &DueNotice, by: Duration) -> Result<()>;

    fn forget_notice(&self, notice: &DueNotice) -> Result<()>;
}
