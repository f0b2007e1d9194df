//! Comparing and spelling ceilings.

use synsema_compiler::manifest::{CeilingChange, Permission};

use crate::folder::Snapshot;
use crate::model::ApprovedTool;

/// How a ceiling differs from the approved one. Nobody agreed to the grants of a broken tool, so
/// mending it widens from nothing.
pub(super) fn ceiling_change<'a>(
    approved: Option<&'a ApprovedTool>,
    ceiling: &'a [Permission],
    snapshot: &Snapshot,
) -> CeilingChange<'a> {
    let approved_ceiling = approved.and_then(ApprovedTool::ceiling).unwrap_or_default();
    CeilingChange::between(approved_ceiling, ceiling, &snapshot.anchors())
}

/// A ceiling on one line, as in `net(a.example), env(LAMPSON_CTX)`. It is not escaped.
pub fn describe_ceiling(ceiling: &[Permission]) -> String {
    if ceiling.is_empty() {
        return "nothing outside itself".to_owned();
    }
    ceiling.iter().map(describe_grant).collect::<Vec<_>>().join(", ")
}

pub(super) fn describe_grant(grant: &Permission) -> String {
    let mut text = grant.cap.name().to_owned();
    if let Some(scope) = &grant.scope {
        text.push_str(&format!("({scope})"));
    }
    if !grant.hosts.is_empty() {
        text.push_str(&format!(" for {}", grant.hosts.join(" and ")));
    }
    text
}
