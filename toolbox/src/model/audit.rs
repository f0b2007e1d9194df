//! What the audit log says, and the questions that it answers.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value};

use super::{
    Actor, ApprovedTool, CallStatus, FlowOutcome, HexDigest, PlanId, PrivateRead, SignedApproval,
};

/// An entry's place in the log, from 1.
pub(crate) type EntryNumber = i64;

/// Whom and what an entry is about.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Subject {
    pub(crate) caller: String,
    /// The `from` of the call's ctx.
    pub(crate) from: Option<Value>,
    pub(crate) tool: Option<String>,
    pub(crate) tool_hash: Option<HexDigest>,
    /// The [`Event::Call`] that this entry follows from. Entries of concurrent calls interleave.
    pub(crate) call: Option<EntryNumber>,
    /// The plan that this entry is part of.
    pub(crate) plan: Option<PlanId>,
}

impl Subject {
    /// The subject of an entry that is about no tool and no call.
    pub(crate) fn of_actor(actor: &Actor) -> Self {
        Self { caller: actor.to_string(), ..Self::default() }
    }
}

/// What happened, or is about to. It passes through the redactor before it reaches the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Approval {
        digest: HexDigest,
        tools: BTreeMap<String, ApprovedTool>,
        actor: Actor,
    },
    /// A signed approval that this store has not seen before.
    Statement {
        digest: HexDigest,
        signed: SignedApproval,
    },
    Revocation {
        actor: Actor,
        /// The last serial that is withdrawn, with all before it.
        serial: Option<i64>,
    },
    /// A call that was not started.
    Refusal {
        reason: String,
    },
    /// A call that is about to start. Under a mask its arguments are null, and follow later.
    Call {
        arguments: Value,
        /// Whether the host has waived the kernel's wall.
        no_kernel_wall: bool,
    },
    /// The arguments of a call under a mask, once the values to leave out of them are known.
    Arguments {
        arguments: Value,
    },
    /// A capability that a call used, the first time that it did.
    Use {
        capability: String,
    },
    Denial {
        capability: String,
    },
    /// A file that is about to be changed, or an irreversible step that is about to be taken.
    Change {
        action: ChangeAction,
        target: String,
    },
    /// A way out that was not taken, because its conversation holds private data.
    Flow {
        outcome: FlowOutcome,
        /// Such as `GET` or `write`.
        action: String,
        target: String,
        reads: Vec<PrivateRead>,
    },
    /// How a call ended.
    Outcome {
        status: CallStatus,
        error: Option<String>,
        duration: Duration,
    },
    /// A person's yes to a pending plan, before any of it happens.
    Commit {
        actor: Actor,
    },
    /// A person's no.
    Rejection {
        actor: Actor,
        reason: Option<String>,
    },
    /// A person's yes to restoring a plan's files.
    Undo {
        actor: Actor,
    },
    /// The entries up to and with this one were pruned. The rest of the chain follows from its hash.
    Checkpoint {
        removed_through: EntryNumber,
        last_hash: HexDigest,
        actor: Actor,
    },
    /// The end of writes that a kill or a fault interrupted.
    Recovery {
        /// The paths that were left alone, since someone else had changed them meanwhile.
        skipped: Vec<String>,
        /// Why the writes were taken back instead of finished, if they were.
        error: Option<String>,
    },
}

/// What an [`Event::Change`] does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ChangeAction {
    Write,
    Append,
    MakeFolder,
    RemoveFile,
    RemoveFolder,
    /// An undo puts back what a plan replaced or removed.
    Restore,
    /// An undo removes what a plan made.
    Remove,
    /// An irreversible step, such as `POST` or `spend 4.50`.
    Step(String),
}

/// The kinds of [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EventKind {
    Approval,
    Statement,
    Revocation,
    Refusal,
    Call,
    Arguments,
    Use,
    Denial,
    Change,
    Flow,
    Outcome,
    Commit,
    Rejection,
    Undo,
    Recovery,
    Checkpoint,
}

impl EventKind {
    pub(crate) const NAMES: &[&str] = &[
        Self::Approval.name(),
        Self::Statement.name(),
        Self::Revocation.name(),
        Self::Refusal.name(),
        Self::Call.name(),
        Self::Arguments.name(),
        Self::Use.name(),
        Self::Denial.name(),
        Self::Change.name(),
        Self::Flow.name(),
        Self::Outcome.name(),
        Self::Commit.name(),
        Self::Rejection.name(),
        Self::Undo.name(),
        Self::Recovery.name(),
        Self::Checkpoint.name(),
    ];

    /// These names are stored and filtered by, so they are added to and never changed.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Approval => "approval",
            Self::Statement => "statement",
            Self::Revocation => "revocation",
            Self::Refusal => "refusal",
            Self::Call => "call",
            Self::Arguments => "arguments",
            Self::Use => "use",
            Self::Denial => "denial",
            Self::Change => "change",
            Self::Flow => "flow",
            Self::Outcome => "outcome",
            Self::Commit => "commit",
            Self::Rejection => "rejection",
            Self::Undo => "undo",
            Self::Recovery => "recovery",
            Self::Checkpoint => "checkpoint",
        }
    }
}

impl Event {
    pub(crate) fn kind(&self) -> EventKind {
        match self {
            Self::Approval { .. } => EventKind::Approval,
            Self::Statement { .. } => EventKind::Statement,
            Self::Revocation { .. } => EventKind::Revocation,
            Self::Refusal { .. } => EventKind::Refusal,
            Self::Call { .. } => EventKind::Call,
            Self::Arguments { .. } => EventKind::Arguments,
            Self::Use { .. } => EventKind::Use,
            Self::Denial { .. } => EventKind::Denial,
            Self::Change { .. } => EventKind::Change,
            Self::Flow { .. } => EventKind::Flow,
            Self::Outcome { .. } => EventKind::Outcome,
            Self::Commit { .. } => EventKind::Commit,
            Self::Rejection { .. } => EventKind::Rejection,
            Self::Undo { .. } => EventKind::Undo,
            Self::Recovery { .. } => EventKind::Recovery,
            Self::Checkpoint { .. } => EventKind::Checkpoint,
        }
    }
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

impl Verdict {
    /// What is wrong, unless the log is intact. `first` is the number at which the log starts.
    #[doc(hidden)]
    pub fn problem(&self, first: i64) -> Option<String> {
        Some(match self {
            Self::Intact { .. } => return None,
            Self::Edited(number) => format!("entry {number} was edited"),
            Self::Missing(number) => format!("entry {number} is missing"),
            Self::CutOrRewritten if first > 1 => {
                "no entry has the expected hash: it was pruned, cut or rewritten".to_owned()
            }
            Self::CutOrRewritten => {
                "no entry has the expected hash: it was cut or rewritten".to_owned()
            }
        })
    }
}
