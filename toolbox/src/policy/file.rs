//! Reading `policy.toml`.
//!
//! Invariant: nothing is skipped. A misspelt `mask` or `grants` that was passed over would give a
//! caller more than its author meant.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::str::FromStr;

use serde::Deserialize;
use synsema_bytecode::capability::{Anchors, RequestPattern, RequestRules, parse_cap_item};
use toml::Spanned;
use toml::de::DeTable;

use super::{Caller, CallerGrant, CommitRule, Mode, Policy, ToolRules, Turns};
use crate::folder::POLICY_FILE;
use crate::model::{Actor, Rate};

/// Why a policy is not valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{POLICY_FILE}:{line}: {cause}")]
pub struct PolicyError {
    line: usize,
    /// The bytes that are at fault.
    pub(crate) span: Range<usize>,
    pub(crate) cause: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    #[serde(default)]
    callers: BTreeMap<Spanned<String>, CallerTable>,
    #[serde(default)]
    tools: BTreeMap<Spanned<String>, ToolTable>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as `[callers.support]`")]
struct CallerTable {
    users: BTreeSet<String>,
    groups: BTreeSet<String>,
    tools: Vec<Spanned<String>>,
    grants: Option<Vec<Spanned<String>>>,
    mask: BTreeSet<String>,
    mode: Mode,
    unattended: Vec<Spanned<String>>,
    private: Vec<Spanned<String>>,
    trusted: Vec<Spanned<String>>,
    approvers: BTreeSet<String>,
    rate: Option<Rate>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as `[tools.refund]`")]
struct ToolTable {
    turns: Option<Spanned<Turns>>,
    commit: CommitRule,
    requests: Option<Vec<Spanned<String>>>,
    reads: Vec<Spanned<String>>,
    rate: Option<Rate>,
}

/// What it takes to check a policy's values, and to say on which line one is wrong.
pub(super) struct Reader<'a> {
    pub(super) bytes: &'a [u8],
    pub(super) anchors: &'a Anchors,
    pub(super) is_tool: &'a dyn Fn(&str) -> bool,
    /// Whether a tool has a parameter of some name.
    pub(super) has_parameter: &'a dyn Fn(&str, &str) -> bool,
}

impl<'a> Reader<'a> {
    /// For a policy that was approved once, and whose tools may be gone by now.
    pub(super) fn of_earlier_policy(bytes: &'a [u8], anchors: &'a Anchors) -> Self {
        Self { bytes, anchors, is_tool: &|_| true, has_parameter: &|_, _| true }
    }

    pub(super) fn policy(&self) -> Result<Policy, PolicyError> {
        let document = self.document()?;
        let mut policy = Policy::default();
        for (name, table) in document.callers {
            policy.callers.push(self.caller(name, table)?);
        }
        for (name, table) in document.tools {
            let rules = self.rules(&name, table)?;
            policy.tools.insert(name.into_inner(), rules);
        }
        Ok(policy)
    }

    fn rules(&self, tool: &Spanned<String>, table: ToolTable) -> Result<ToolRules, PolicyError> {
        self.tools(vec![tool.clone()])?;
        if let Some(turns) = &table.turns
            && let Turns::Argument(name) = turns.get_ref()
            && !(self.has_parameter)(tool.get_ref(), name)
        {
            return Err(self.fault_at(turns.span(), format!("`{tool}` has no parameter `{name}`")));
        }
        let requests = RequestRules {
            allowed: table.requests.map(|items| self.patterns(&items)).transpose()?,
            reads: self.patterns(&table.reads)?,
        };
        Ok(ToolRules {
            turns: table.turns.map(Spanned::into_inner),
            commit: table.commit,
            requests,
            rate: table.rate,
        })
    }

    fn patterns(&self, items: &[Spanned<String>]) -> Result<Vec<RequestPattern>, PolicyError> {
        let mut patterns = Vec::new();
        for item in items {
            let pattern = RequestPattern::from_str(item.get_ref()).map_err(|fault| {
                self.fault_at(item.span(), format!("bad request pattern: {fault}"))
            })?;
            patterns.push(pattern);
        }
        Ok(patterns)
    }

    fn document(&self) -> Result<Document, PolicyError> {
        let text = str::from_utf8(self.bytes).map_err(|fault| {
            let offset = fault.valid_up_to();
            self.fault_at(offset..offset, "this is not UTF-8 text")
        })?;
        toml::from_str(text)
            .map_err(|fault| self.fault_at(fault.span().unwrap_or_default(), fault.message()))
    }

    fn caller(&self, name: Spanned<String>, table: CallerTable) -> Result<Caller, PolicyError> {
        // In the audit log, such a caller would pass for a user of the machine.
        let reserved = Actor::SYSTEM_PREFIX;
        if name.get_ref().is_empty() || name.get_ref().starts_with(reserved) {
            let cause = format!("a caller's name cannot be empty or start with `{reserved}`");
            return Err(self.fault_at(name.span(), cause));
        }
        let tools = self.tools(table.tools)?;
        let grants = table.grants.map(|items| self.grants(&items)).transpose()?;
        // Naming a tool as unattended does not give it to the caller.
        let mut unattended = self.tools(table.unattended)?;
        unattended.retain(|tool| tools.contains(tool));
        Ok(Caller {
            name: name.into_inner(),
            users: table.users,
            groups: table.groups,
            tools,
            grants,
            mask: table.mask,
            mode: table.mode,
            unattended,
            rate: table.rate,
            private: self.grants(&table.private)?,
            trusted: self.grants(&table.trusted)?,
            approvers: table.approvers,
        })
    }

    fn tools(&self, names: Vec<Spanned<String>>) -> Result<BTreeSet<String>, PolicyError> {
        if let Some(unknown) = names.iter().find(|name| !(self.is_tool)(name.get_ref())) {
            let cause = format!("there is no tool named `{unknown}`");
            return Err(self.fault_at(unknown.span(), cause));
        }
        Ok(names.into_iter().map(Spanned::into_inner).collect())
    }

    fn grants(&self, items: &[Spanned<String>]) -> Result<Vec<CallerGrant>, PolicyError> {
        let mut grants = Vec::new();
        for item in items {
            let written = item.get_ref().trim();
            let grant = parse_cap_item(written, self.anchors)
                .map_err(|fault| self.fault_at(item.span(), fault.to_string()))?;
            grants.push(CallerGrant { written: written.to_owned(), grant });
        }
        Ok(grants)
    }

    fn fault_at(&self, span: Range<usize>, cause: impl Into<String>) -> PolicyError {
        let line_ends = self.bytes.iter().take(span.start).filter(|&&byte| byte == b'\n').count();
        PolicyError { line: line_ends + 1, span, cause: cause.into() }
    }
}

/// Where a key is written, given the keys that lead to it. If it is left out, that is its table's name.
pub(crate) fn locate(bytes: &[u8], keys: &[&str]) -> Range<usize> {
    let text = str::from_utf8(bytes).unwrap_or_default();
    let Ok(document) = DeTable::parse(text) else { return 0..0 };

    let mut span = 0..0;
    let mut table = Some(document.get_ref());
    for wanted in keys {
        let mut entries = table.into_iter().flat_map(DeTable::iter);
        let Some((key, value)) = entries.find(|(key, _)| key.get_ref() == wanted) else { break };
        span = key.span();
        table = value.get_ref().as_table();
    }
    span
}
