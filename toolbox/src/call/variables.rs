//! The variables that a worker is sent.
//!
//! Invariant: ctx comes from the call alone, never from this process's environment.

use std::collections::HashMap;
use std::env;

use synsema_bytecode::capability::{Capability, Grant, Use};
use synsema_runtime::internal::{SPEND_CEILING_VARIABLE, is_inherited_by_commands};

use super::Call;
use crate::store::Secrets;

const CTX: &str = "LAMPSON_CTX";

/// Those that the tool's grants and its caller's both name. `HOME` goes too, to place `~`, and so
/// do the caps on spending and what the tool's commands inherit; reading those still takes a grant.
/// The tool's secrets are added to `secrets`, even those that this caller lacks.
pub(super) fn declared(
    grants: &[Grant],
    caller_grants: Option<&[Grant]>,
    call: &Call,
    secrets: &mut Secrets,
) -> HashMap<String, String> {
    let is_granted = |capability, name: &str| {
        covers(grants, capability, name)
            && caller_grants.is_none_or(|grants| covers(grants, capability, name))
    };
    let runs_commands = grants.iter().any(|grant| grant.capability() == Capability::Exec);
    let is_withheld = |name: &str| name == CTX || call.withheld_variable.as_deref() == Some(name);
    let mut variables = HashMap::new();
    for (name, value) in env::vars_os() {
        let Some(name) = name.to_str().filter(|name| !is_withheld(name)) else { continue };
        let (value, is_secret) = (value.to_string_lossy(), is_granted(Capability::Secret, name));
        if covers(grants, Capability::Secret, name) {
            secrets.add(&value);
        }
        let is_needed = ["HOME", SPEND_CEILING_VARIABLE].contains(&name)
            || (runs_commands && is_inherited_by_commands(name));
        if is_secret || is_needed || is_granted(Capability::Env, name) {
            variables.insert(name.to_owned(), value.into_owned());
        }
    }
    if let Some(planned) = &call.spending_caps {
        // Of two caps on one unit, the lower holds.
        let caps = variables.entry(SPEND_CEILING_VARIABLE.to_owned());
        caps.and_modify(|own| own.extend([",", planned])).or_insert_with(|| planned.clone());
    }
    if is_granted(Capability::Env, CTX) {
        variables.insert(CTX.to_owned(), call.ctx.clone());
    }
    variables
}

fn covers(grants: &[Grant], capability: Capability, name: &str) -> bool {
    let mut relevant = grants.iter().filter(|grant| grant.capability() == capability);
    relevant.any(|grant| grant.covers(&Use::name(capability, name)))
}
