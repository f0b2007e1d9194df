//! An approval, as JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use synsema_compiler::manifest::Permission;

use super::Result;
use crate::model::{Approval, ApprovedTool, HexDigest, SignedApproval};

#[derive(Serialize, Deserialize)]
struct ApprovalRecord {
    digest: HexDigest,
    files: BTreeMap<String, HexDigest>,
    tools: BTreeMap<String, ToolRecord>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ToolRecord {
    hash: Option<HexDigest>,
    /// As a manifest has them, which is a stored format too.
    ceiling: Vec<Permission>,
    broken: bool,
}

pub(super) fn tool_records(tools: &BTreeMap<String, ApprovedTool>) -> BTreeMap<String, ToolRecord> {
    let mut records = BTreeMap::new();
    for (name, tool) in tools {
        let ApprovedTool { hash, ceiling, broken } = tool.clone();
        records.insert(name.clone(), ToolRecord { hash, ceiling, broken });
    }
    records
}

pub(in crate::store) fn encode_approval(approval: &Approval) -> Result<Vec<u8>> {
    let record = ApprovalRecord {
        digest: approval.digest.clone(),
        files: approval.files.clone(),
        tools: tool_records(&approval.tools),
    };
    Ok(serde_json::to_vec(&record)?)
}

pub(in crate::store) fn decode_approval(bytes: &[u8]) -> Result<Approval> {
    let record: ApprovalRecord = serde_json::from_slice(bytes)?;
    let mut tools = BTreeMap::new();
    for (name, ToolRecord { hash, ceiling, broken }) in record.tools {
        tools.insert(name, ApprovedTool { hash, ceiling, broken });
    }
    Ok(Approval { digest: record.digest, files: record.files, tools })
}

/// What tells one sighting of a statement from another. A further signer makes it a new one.
pub(in crate::store) fn statement_id(digest: &HexDigest, signed: &SignedApproval) -> HexDigest {
    let parts =
        serde_json::json!([digest, signed.toolbox, signed.serial, signed.expires, signed.signers]);
    HexDigest::of(parts.to_string())
}
