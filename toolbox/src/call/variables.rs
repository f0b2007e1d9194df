//! The variables that a worker is sent.
//!
//! Invariant: ctx comes from the request alone, never from the host's variables.

use std::collections::HashMap;

use synsema_bytecode::capability::{Capability, Grant, Use};
use synsema_runtime::internal::{SPEND_CEILING_VARIABLE, is_inherited_by_commands};

use super::{Commit, Context};
use crate::model::{CTX_VARIABLE, Environment, Request, STORE_VARIABLE};

/// The host's own variables, which no tool or command gets even if it declares them. A commit runs in
/// another process than its call did, so the plan remembers those of that call.
pub(super) fn withheld_variables(
    context: &Context,
    request: &Request,
    commit: Option<&Commit>,
) -> Vec<String> {
    let mut names = vec![STORE_VARIABLE.to_owned()];
    names.extend(request.withheld_variable.clone());
    if let Some(server) = context.server {
        names.extend_from_slice(&server.withheld_variables);
    }
    if let Some(commit) = commit {
        names.extend_from_slice(&commit.proposal.withheld_variables);
    }
    names
}

/// The host's variables, as one call may have them.
pub(super) struct Declared<'a> {
    pub(super) host: &'a Environment,
    pub(super) withheld: &'a [String],
    pub(super) request: &'a Request,
    pub(super) tool_grants: &'a [Grant],
    pub(super) caller_grants: Option<&'a [Grant]>,
}

impl Declared<'_> {
    /// The values of the tool's secrets, even of those that this caller lacks.
    pub(super) fn secrets(&self) -> Vec<String> {
        let variables = self.available();
        let secrets =
            variables.filter(|(name, _)| covers(self.tool_grants, Capability::Secret, name));
        secrets.map(|(_, value)| value).collect()
    }

    /// All that the worker is sent. `planned_caps` are the caps on spending that a plan was made
    /// under, which hold beside the host's own.
    pub(super) fn for_worker(&self, planned_caps: Option<&str>) -> HashMap<String, String> {
        let mut variables = HashMap::new();
        for (name, value) in self.available() {
            let is_granted =
                self.is_granted(Capability::Secret, name) || self.is_granted(Capability::Env, name);
            if is_granted || self.is_needed_by_runtime(name) {
                variables.insert(name.to_owned(), value);
            }
        }
        if let Some(planned) = planned_caps {
            // Of two caps on one unit, the lower holds.
            let caps = match variables.remove(SPEND_CEILING_VARIABLE) {
                Some(own) => format!("{own},{planned}"),
                None => planned.to_owned(),
            };
            variables.insert(SPEND_CEILING_VARIABLE.to_owned(), caps);
        }
        if self.is_granted(Capability::Env, CTX_VARIABLE) {
            variables.insert(CTX_VARIABLE.to_owned(), self.request.ctx.clone());
        }
        variables
    }

    fn available(&self) -> impl Iterator<Item = (&str, String)> {
        let is_withheld =
            |name: &str| name == CTX_VARIABLE || self.withheld.iter().any(|it| it == name);
        let variables = self.host.texts().filter(move |(name, _)| !is_withheld(name));
        variables.map(|(name, value)| (name, value.into_owned()))
    }

    fn is_granted(&self, capability: Capability, name: &str) -> bool {
        covers(self.tool_grants, capability, name)
            && self.caller_grants.is_none_or(|grants| covers(grants, capability, name))
    }

    /// `HOME` places `~`, the caps bound `spend`, and commands inherit a few more. The tool itself
    /// still needs a grant to read any of them.
    fn is_needed_by_runtime(&self, name: &str) -> bool {
        let runs_commands =
            self.tool_grants.iter().any(|grant| grant.capability() == Capability::Exec);
        name == "HOME"
            || name == SPEND_CEILING_VARIABLE
            || (runs_commands && is_inherited_by_commands(name))
    }
}

fn covers(grants: &[Grant], capability: Capability, name: &str) -> bool {
    let mut of_this_kind = grants.iter().filter(|grant| grant.capability() == capability);
    of_this_kind.any(|grant| grant.covers(&Use::name(capability, name)))
}
