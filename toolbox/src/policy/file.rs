//! Reading `policy.toml`.
//!
//! Invariant: nothing is skipped. A misspelt `mask` or `grants` that was passed over would give a
//! caller more than its author meant.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use synsema_bytecode::capability::{Anchors, parse_cap_item};
use toml::Spanned;

use super::{Caller, CallerGrant, Mode, POLICY_FILE};

/// Why a policy is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{POLICY_FILE}:{line}: {cause}")]
pub struct PolicyError {
    line: usize,
    cause: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    callers: BTreeMap<Spanned<String>, Table>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as `[callers.support]`")]
struct Table {
    users: BTreeSet<String>,
    tools: Vec<Spanned<String>>,
    grants: Option<Vec<Spanned<String>>>,
    mask: BTreeSet<String>,
    mode: Mode,
    unattended: Vec<Spanned<String>>,
}

/// The callers, by name.
pub(super) fn read(
    bytes: &[u8],
    anchors: &Anchors,
    is_tool: impl Fn(&str) -> bool,
) -> Result<Vec<Caller>, PolicyError> {
    let fault_at = |offset: usize, cause: String| {
        let line = 1 + bytes.iter().take(offset).filter(|&&byte| byte == b'\n').count();
        PolicyError { line, cause }
    };
    let text = str::from_utf8(bytes)
        .map_err(|fault| fault_at(fault.valid_up_to(), "this is not UTF-8 text".to_owned()))?;
    let document: Document = toml::from_str(text).map_err(|fault| {
        fault_at(fault.span().map_or(0, |span| span.start), fault.message().to_owned())
    })?;

    let tool = |name: Spanned<String>| {
        if !is_tool(name.get_ref()) {
            return Err(fault_at(name.span().start, format!("there is no tool named `{name}`")));
        }
        Ok(name.into_inner())
    };
    let grant = |item: Spanned<String>| match parse_cap_item(item.get_ref().trim(), anchors) {
        Ok(grant) => Ok(CallerGrant { written: item.get_ref().trim().to_owned(), grant }),
        Err(fault) => Err(fault_at(item.span().start, fault.to_string())),
    };
    let caller = |(name, table): (Spanned<String>, Table)| {
        let reserved = Caller::SYSTEM_PREFIX;
        if name.get_ref().is_empty() || name.get_ref().starts_with(reserved) {
            let cause = format!("a caller's name cannot be empty or start with `{reserved}`");
            return Err(fault_at(name.span().start, cause));
        }
        let tools = table.tools.into_iter().map(tool).collect::<Result<_, _>>()?;
        let grants = table.grants.map(|it| it.into_iter().map(grant).collect()).transpose()?;
        let unattended: BTreeSet<_> =
            table.unattended.into_iter().map(tool).collect::<Result<_, _>>()?;
        let Table { users, mask, mode, .. } = table;
        let unattended = &unattended & &tools;
        Ok(Caller { name: name.into_inner(), users, tools, grants, mask, mode, unattended })
    };
    document.callers.into_iter().map(caller).collect()
}
