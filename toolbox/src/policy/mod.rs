//! Who may call what: `policy.toml`.
//!
//! Invariant: a policy only takes away. Where there is one, a call is one of its callers or is
//! refused, and a policy that cannot be read whole has no callers.

mod caller;
mod file;
mod mode;
#[cfg(test)]
mod tests;
mod widening;

pub use caller::{Caller, CallerGrant};
pub use file::PolicyError;
pub use mode::Mode;
pub(crate) use mode::Treatment;
use serde_json::Value;
use synsema_bytecode::capability::glob_matches;
pub(crate) use widening::widenings;
pub use widening::{Gain, PolicyWidening};

use crate::folder::{POLICY_FILE, Snapshot};
use crate::model::{Actor, CallError, Identity};

/// The callers of a toolbox, sorted by name, or `None` if it has no policy.
pub(crate) fn callers(snapshot: &Snapshot) -> Result<Option<Vec<Caller>>, PolicyError> {
    let Some(bytes) = snapshot.file(POLICY_FILE) else { return Ok(None) };
    let is_tool = |name: &str| snapshot.tool_names().any(|tool| tool == name);
    file::read(bytes, &snapshot.anchors(), &is_tool).map(Some)
}

/// The caller that an identity stands for. `from` is that of the call's ctx.
pub(crate) fn find_caller(
    snapshot: &Snapshot,
    identity: &Identity,
    from: Option<&Value>,
    system_user: &Actor,
) -> Result<Caller, CallError> {
    let callers = callers(snapshot).map_err(CallError::refused)?;
    let found = match (callers, identity) {
        (None, Identity::Named(name)) => {
            Err(format!("there is no caller named `{name}`, and no `{POLICY_FILE}`"))
        }
        (None, _) => Ok(Caller::system_user(system_user, snapshot.tool_names())),
        (Some(_), Identity::Unnamed) => {
            Err(format!("the toolbox has a `{POLICY_FILE}`, so name a caller with `--as`"))
        }
        (Some(callers), Identity::Named(name)) => caller_named(callers, name),
        (Some(callers), Identity::FromCtx) => caller_of_user(callers, from),
    };
    found.map_err(CallError::Refused)
}

fn caller_named(callers: Vec<Caller>, name: &str) -> Result<Caller, String> {
    let found = callers.into_iter().find(|caller| caller.name == name);
    found.ok_or_else(|| format!("there is no caller named `{name}`"))
}

fn caller_of_user(mut callers: Vec<Caller>, from: Option<&Value>) -> Result<Caller, String> {
    let id = match from.and_then(|from| from.get("id")) {
        Some(Value::String(id)) if !id.is_empty() => id.clone(),
        Some(Value::Number(id)) if !id.is_f64() => id.to_string(),
        _ => return Err("the call has no `ctx.from.id` to find its caller by".to_owned()),
    };
    callers.retain(|caller| caller.users.iter().any(|users| glob_matches(users, &id)));
    if callers.len() > 1 {
        return Err(format!("several callers match the user `{id}`"));
    }
    callers.pop().ok_or_else(|| format!("no caller matches the user `{id}`"))
}
