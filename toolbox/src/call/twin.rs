//! Telling a repeat of a pending call, so that one request never waits as two plans.

use std::collections::BTreeMap;

use serde_json::json;
use synsema_runtime::{FileAction, FileChange};

use crate::model::json::{canonical, visit_members};
use crate::model::{HexDigest, Proposal, Request, Twin};

/// `terms` are part of the change, since a plan that is stale must not be given for a repeat.
/// So is whether it is a way out, since a plan made before the private read does not tell of it.
pub(super) fn of(
    request: &Request,
    caller: &str,
    terms: &HexDigest,
    proposal: &Proposal,
    is_way_out: bool,
) -> Twin {
    let mut whose = BTreeMap::new();
    // The ctx has been parsed once already.
    _ = visit_members(&request.ctx, |name, value| {
        if name == "from" || name == "thread" {
            whose.insert(name, canonical(value.get()));
        }
    });
    let request = json!([request.tool, caller, whose, canonical(&request.arguments)]);

    let writes: Vec<_> = proposal.changes.iter().map(describe_write).collect();
    let reads: Vec<_> = proposal.read_set.values().map(HexDigest::of).collect();
    let step: Vec<_> = proposal.step.iter().map(|part| json!([part, part.exact])).collect();
    let change = json!([terms, writes, reads, step]);
    let change = if is_way_out { json!({"way_out": change}) } else { change };
    Twin { request: HexDigest::of(request.to_string()), change: HexDigest::of(change.to_string()) }
}

fn describe_write(FileChange { path, action }: &FileChange) -> String {
    match action {
        FileAction::Write(bytes) => format!("{path:?} write {}", HexDigest::of(bytes)),
        FileAction::Append(bytes) => format!("{path:?} append {}", HexDigest::of(bytes)),
        FileAction::MakeFolder => format!("{path:?} make"),
        FileAction::RemoveFile | FileAction::RemoveFolder => format!("{path:?} remove"),
    }
}
