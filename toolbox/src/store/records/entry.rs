//! An entry of the audit log, as JSON.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::approval::tool_records;
use super::plan::ReadRecord;
use crate::model::{ChangeAction, EntryNumber, Event, FlowOutcome, HexDigest, PlanId, Subject};

#[derive(Serialize)]
struct EntryRecord {
    seq: EntryNumber,
    time: String,
    event: &'static str,
    #[serde(flatten)]
    details: Value,
    #[serde(flatten)]
    subject: SubjectRecord,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SubjectRecord {
    caller: String,
    from: Option<Value>,
    tool: Option<String>,
    tool_hash: Option<HexDigest>,
    call: Option<EntryNumber>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    plan: Option<String>,
}

impl From<&Subject> for SubjectRecord {
    fn from(subject: &Subject) -> Self {
        let Subject { caller, from, tool, tool_hash, call, plan } = subject.clone();
        Self { caller, from, tool, tool_hash, call, plan: plan.map(|id| id.to_string()) }
    }
}

impl From<SubjectRecord> for Subject {
    fn from(record: SubjectRecord) -> Self {
        let SubjectRecord { caller, from, tool, tool_hash, call, plan } = record;
        Self { caller, from, tool, tool_hash, call, plan: plan.as_deref().map(PlanId::from) }
    }
}

pub(in crate::store) fn entry_json(
    number: EntryNumber,
    time: SystemTime,
    subject: &Subject,
    event: &Event,
) -> serde_json::Result<String> {
    serde_json::to_string(&EntryRecord {
        seq: number,
        time: humantime::format_rfc3339_millis(time).to_string(),
        event: event.kind().name(),
        details: details(event),
        subject: subject.into(),
    })
}

/// The members that are particular to one kind of event.
fn details(event: &Event) -> Value {
    match event {
        Event::Approval { digest, tools, actor } => {
            json!({"digest": digest, "tools": tool_records(tools), "actor": actor.to_string()})
        }
        Event::Refusal { reason } => json!({"reason": reason}),
        Event::Call { arguments, no_kernel_wall: true } => {
            json!({"arguments": arguments, "no_kernel_wall": true})
        }
        Event::Call { arguments, no_kernel_wall: false } | Event::Arguments { arguments } => {
            json!({"arguments": arguments})
        }
        Event::Use { capability } | Event::Denial { capability } => {
            json!({"capability": capability})
        }
        Event::Change { action, target } => {
            json!({"action": action_name(action), "target": target})
        }
        Event::Flow { outcome, action, target, reads } => {
            let outcome = match outcome {
                FlowOutcome::Held => "held",
                FlowOutcome::Refused => "refused",
            };
            let reads = Vec::from_iter(reads.iter().cloned().map(ReadRecord::from));
            json!({"outcome": outcome, "action": action, "target": target, "private_reads": reads})
        }
        Event::Outcome { status, error, duration } => {
            let mut details = json!({"status": status.name(), "duration_ms": duration.as_millis()});
            if let (Some(error), Value::Object(details)) = (error, &mut details) {
                details.insert("error".to_owned(), json!(error));
            }
            details
        }
        Event::Rejection { actor, reason } => json!({"actor": actor.to_string(), "reason": reason}),
        Event::Recovery { skipped, error } => json!({"skipped": skipped, "error": error}),
        Event::Checkpoint { removed_through, last_hash, actor } => {
            json!({"removed_through": removed_through, "last_hash": last_hash, "actor": actor.to_string()})
        }
        Event::Statement { digest, signed } => json!({
            "digest": digest,
            "toolbox": signed.toolbox,
            "serial": signed.serial,
            "expires": signed.expires,
            "signers": signed.signers,
        }),
        Event::Revocation { actor, serial: Some(serial) } => {
            json!({"actor": actor.to_string(), "serial": serial})
        }
        Event::Revocation { actor, serial: None }
        | Event::Commit { actor }
        | Event::Undo { actor } => {
            json!({"actor": actor.to_string()})
        }
    }
}

fn action_name(action: &ChangeAction) -> &str {
    match action {
        ChangeAction::Write => "write",
        ChangeAction::Append => "append",
        ChangeAction::MakeFolder => "make_folder",
        ChangeAction::RemoveFile => "remove_file",
        ChangeAction::RemoveFolder => "remove_folder",
        ChangeAction::Restore => "restore",
        ChangeAction::Remove => "remove",
        ChangeAction::Step(step) => step,
    }
}

/// Whether the `action` of a change is an irreversible step, and not something done to a file.
pub(in crate::store) fn is_step_action(name: &str) -> bool {
    use ChangeAction::{Append, MakeFolder, Remove, RemoveFile, RemoveFolder, Restore, Write};
    let on_files = [Write, Append, MakeFolder, RemoveFile, RemoveFolder, Restore, Remove];
    !on_files.iter().any(|action| action_name(action) == name)
}
