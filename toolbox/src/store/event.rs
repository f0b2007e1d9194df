//! What an entry of the audit log says.
//!
//! Invariant: the names here are a stored format, so they are added to and never changed. Whoever
//! builds an event leaves secret values out of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ApprovedTool, Secrets};
use crate::Caller;

/// Who an entry is about.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Subject {
    pub(crate) caller: String,
    /// The `from` of the call's ctx.
    pub(crate) from: Option<Value>,
    pub(crate) tool: Option<String>,
    pub(crate) tool_hash: Option<String>,
    /// The number of the [`Event::Call`] that this follows from, since calls interleave.
    pub(crate) call: Option<i64>,
    /// The plan that this is part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) plan: Option<String>,
    /// What to leave out of its entries.
    #[serde(skip)]
    pub(crate) secrets: Secrets,
}

impl Subject {
    /// Named by number: anyone can set the variables that hold a user's name.
    pub(crate) fn system_user() -> Self {
        let caller = format!("{}{}", Caller::SYSTEM_PREFIX, rustix::process::getuid().as_raw());
        Self { caller, ..Self::default() }
    }
}

/// What happened, or is about to.
#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event<'a> {
    Approval {
        digest: &'a str,
        tools: &'a BTreeMap<String, ApprovedTool>,
    },
    Revocation,
    /// A call that was not started.
    Refusal {
        reason: &'a str,
    },
    /// A call that is about to start. Under a mask its arguments are null, and follow later.
    Call {
        arguments: &'a Value,
    },
    /// The arguments of a call under a mask, once the values to leave out of them are known.
    Arguments {
        arguments: &'a Value,
    },
    /// A capability that a call used, the first time that it did.
    Use {
        capability: &'a str,
    },
    Denial {
        capability: &'a str,
    },
    /// Something that is about to be changed, or an irreversible step that is about to be taken.
    Change {
        action: &'a str,
        target: &'a str,
    },
    /// How a call ended.
    Outcome {
        status: &'a str,
    },
    /// A person's yes to a pending plan, before any of it happens.
    Commit,
    /// The same, to restoring a plan's files.
    Undo,
    /// The end of writes that a kill or a fault interrupted.
    Recovery {
        /// The paths that were left alone, since someone else had changed them meanwhile.
        skipped: Vec<String>,
        /// Why the writes were taken back instead of finished, if they were.
        error: Option<&'a str>,
    },
}
