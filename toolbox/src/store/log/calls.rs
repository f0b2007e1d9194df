//! The log, call by call.

use serde_json::Value;

use super::AuditLog;
use crate::model::{
    CallStatus, EntryNumber, EventKind, LogEntry, Page, Result, Selection, user_id,
};
use crate::store::records;

/// A call with the entries that follow from it, or an entry that stands alone, such as an approval.
#[derive(Debug)]
pub struct LoggedCall {
    /// The number of its first entry.
    pub number: i64,
    /// That entry.
    pub head: LogEntry,
    /// The others, in order. A decision on its plan is among them.
    pub rest: Vec<LogEntry>,
}

impl AuditLog {
    /// One page of calls, newest first.
    pub(crate) fn calls(
        &self,
        selection: &Selection,
        before: Option<EntryNumber>,
    ) -> Result<Page<LoggedCall, EntryNumber>> {
        let heads = self.store.heads(selection, before)?;
        let mut items = Vec::new();
        for number in heads.items {
            items.extend(self.call(number)?);
        }
        Ok(Page { items, next: heads.next })
    }

    /// The call that begins at this entry, unless that has been pruned.
    pub(crate) fn call(&self, number: EntryNumber) -> Result<Option<LoggedCall>> {
        let stored = self.store.entries_of_call(number)?;
        let Some((head, rest)) = stored.split_first().filter(|(head, _)| head.number == number)
        else {
            return Ok(None);
        };
        let rest = rest.iter().map(|entry| self.parse(entry)).collect::<Result<_>>()?;
        Ok(Some(LoggedCall { number, head: self.parse(head)?, rest }))
    }
}

impl LoggedCall {
    /// A member of its first entry, if that is a text.
    pub fn text(&self, name: &str) -> Option<&str> {
        text(&self.head, name)
    }

    /// The `ctx.from.id` that it was made for.
    pub fn user(&self) -> Option<String> {
        user_id(self.head.get("from"))
    }

    /// How it ended, as [`CallStatus::name`] has it.
    pub fn status(&self) -> Option<&str> {
        if is_of_kind(&self.head, EventKind::Refusal) {
            return Some(CallStatus::Refused.name());
        }
        text(self.rest.iter().find(|entry| is_of_kind(entry, EventKind::Outcome))?, "status")
    }

    /// What people did in it, each as in `rejected by lea@shop.example`. It is not escaped.
    pub fn decisions(&self) -> Vec<String> {
        let verbs = [
            (EventKind::Approval, "approved"),
            (EventKind::Revocation, "revoked"),
            (EventKind::Checkpoint, "pruned"),
            (EventKind::Commit, "committed"),
            (EventKind::Rejection, "rejected"),
            (EventKind::Undo, "undone"),
        ];
        let describe = |entry| {
            let (_, verb) = verbs.iter().find(|(kind, _)| is_of_kind(entry, *kind))?;
            Some(format!("{verb} by {}", text(entry, "actor")?))
        };
        [&self.head].into_iter().chain(&self.rest).filter_map(describe).collect()
    }

    pub(crate) fn has_taken_irreversible_step(&self) -> bool {
        let mut changes = self.rest.iter().filter(|entry| is_of_kind(entry, EventKind::Change));
        changes.any(|change| text(change, "action").is_none_or(records::is_step_action))
    }
}

fn text<'a>(entry: &'a LogEntry, name: &str) -> Option<&'a str> {
    entry.get(name).and_then(Value::as_str)
}

fn is_of_kind(entry: &LogEntry, kind: EventKind) -> bool {
    text(entry, "event") == Some(kind.name())
}
