//! The rights of one caller.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use synsema_bytecode::capability::{Capability, Grant, glob_matches};

use super::Mode;
use crate::model::{Actor, Rate};

/// One `[callers.NAME]` table, or the system user of a toolbox with no policy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Caller {
    /// What `--as` and the audit log call it.
    pub name: String,
    /// Globs for the values of `ctx.from.id` that are this caller.
    pub users: BTreeSet<String>,
    /// The values in `ctx.from.groups` whose users are this caller too.
    pub groups: BTreeSet<String>,
    /// The only tools that exist for it.
    pub tools: BTreeSet<String>,
    /// What must also cover each use. `None` leaves each tool its own ceiling.
    pub grants: Option<Vec<CallerGrant>>,
    /// The fields of a result that it gets as `***`.
    pub mask: BTreeSet<String>,
    /// When a person is asked about its changes.
    pub mode: Mode,
    /// Those of its tools whose changes need no person.
    pub unattended: BTreeSet<String>,
    /// How often each of its users may call, all tools together.
    pub(crate) rate: Option<Rate>,
    /// The places that hold private data.
    pub(crate) private: Vec<CallerGrant>,
    /// The other places where that may go.
    pub(crate) trusted: Vec<CallerGrant>,
    /// Who may decide its plans in the console.
    pub(crate) approvers: BTreeSet<String>,
}

/// One item of a caller's `grants`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CallerGrant {
    /// As the policy has it, such as `file.read=data/**`.
    pub written: String,
    pub(crate) grant: Grant,
}

/// Each item as the policy has it.
pub(crate) fn spell_grants(items: &[CallerGrant]) -> Vec<String> {
    items.iter().map(|item| item.written.clone()).collect()
}

impl Caller {
    /// The caller of a toolbox with no policy, who has every tool and needs no other person.
    pub(super) fn system_user<'a>(user: &Actor, tools: impl Iterator<Item = &'a str>) -> Self {
        Self {
            tools: tools.map(str::to_owned).collect(),
            grants: None,
            mode: Mode::Unattended,
            ..Self::without_rights(user.to_string())
        }
    }

    pub(super) fn without_rights(name: String) -> Self {
        Self {
            name,
            users: BTreeSet::new(),
            groups: BTreeSet::new(),
            tools: BTreeSet::new(),
            grants: Some(Vec::new()),
            mask: BTreeSet::new(),
            mode: Mode::Strict,
            unattended: BTreeSet::new(),
            rate: None,
            private: Vec::new(),
            trusted: Vec::new(),
            approvers: BTreeSet::new(),
        }
    }

    /// All of its rights. Plans keep a hash of this, so a new key must be left out while it has its default.
    pub(super) fn to_json(&self) -> Value {
        // Neither a rate nor who may decide has a bearing on what a commit does.
        let Self {
            name,
            users,
            groups,
            tools,
            grants: _,
            mask,
            mode,
            unattended,
            rate: _,
            approvers: _,
            private,
            trusted,
        } = self;
        let rights =
            json!([name, users, tools, self.written_grants(), mask, *mode as u8, unattended]);
        let rights = if groups.is_empty() { rights } else { json!([rights, groups]) };
        if private.is_empty() {
            return rights;
        }
        json!({"rights": rights, "private": spell_grants(private), "trusted": spell_grants(trusted)})
    }

    /// Whether a user with this id and these groups is this caller.
    pub(super) fn includes(&self, id: &str, groups: &[&str]) -> bool {
        self.users.iter().any(|users| glob_matches(users, id))
            || groups.iter().any(|group| self.groups.contains(*group))
    }

    pub(crate) fn mode_for(&self, tool: &str) -> Mode {
        if self.unattended.contains(tool) { Mode::Unattended } else { self.mode }
    }

    /// Its grants as a host takes them.
    pub(crate) fn limits(&self) -> Option<Vec<Grant>> {
        Some(self.grants.as_ref()?.iter().map(|item| item.grant.clone()).collect())
    }

    /// Its grants as a worker is sent them.
    pub(crate) fn written_grants(&self) -> Option<Vec<String>> {
        self.grants.as_deref().map(spell_grants)
    }

    /// Whether its grants have `db.read` and no `db`.
    pub(crate) fn only_reads_databases(&self) -> bool {
        let has = |kind| self.grants.iter().flatten().any(|item| item.grant.capability() == kind);
        has(Capability::DbRead) && !has(Capability::Db)
    }

    /// Whether its grants stop no use that `wanted` allows.
    pub(crate) fn holds(&self, wanted: &Grant) -> bool {
        // The clock, randomness and printing pass as the tool declares them.
        if wanted.capability().is_process_local() {
            return true;
        }
        self.limits().is_none_or(|limits| wanted.is_within(&limits))
    }
}
