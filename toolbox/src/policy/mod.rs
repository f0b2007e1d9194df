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

use crate::{CallError, Snapshot};

/// The policy's path from its toolbox.
pub(crate) const POLICY_FILE: &str = "policy.toml";

/// How a call or a listing says whom it is for. With no policy, all but `Named` are the system user.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Identity {
    /// It does not say, which a policy refuses.
    #[default]
    Unnamed,
    /// The caller with this name.
    Named(String),
    /// The one caller whose `users` match the call's `ctx.from.id`.
    FromCtx,
}

impl Snapshot {
    /// The callers of its policy by name, or `None` if it has no policy.
    pub(crate) fn callers(&self) -> Result<Option<Vec<Caller>>, PolicyError> {
        let is_tool = |name: &str| self.tool_names().any(|tool| tool == name);
        self.file(POLICY_FILE).map(|bytes| file::read(bytes, &self.anchors(), is_tool)).transpose()
    }

    /// The caller that an identity stands for. `from` is that of the call's ctx.
    pub(crate) fn caller(
        &self,
        identity: &Identity,
        from: Option<&Value>,
    ) -> Result<Caller, CallError> {
        let found = match (self.callers().map_err(CallError::refused)?, identity) {
            (None, Identity::Named(name)) => {
                Err(format!("there is no caller named `{name}`, and no `{POLICY_FILE}`"))
            }
            (None, _) => Ok(Caller::system_user(self.tool_names())),
            (Some(_), Identity::Unnamed) => {
                Err(format!("the toolbox has a `{POLICY_FILE}`, so name a caller with `--as`"))
            }
            (Some(callers), Identity::Named(name)) => (callers.into_iter())
                .find(|caller| caller.name == *name)
                .ok_or_else(|| format!("there is no caller named `{name}`")),
            (Some(callers), Identity::FromCtx) => caller_of_user(callers, from),
        };
        found.map_err(CallError::Refused)
    }
}

fn caller_of_user(mut callers: Vec<Caller>, from: Option<&Value>) -> Result<Caller, String> {
    let id = match from.and_then(|from| from.get("id")) {
        Some(Value::String(id)) if !id.is_empty() => id.clone(),
        Some(Value::Number(id)) if !id.is_f64() => id.to_string(),
        _ => return Err("the call has no `ctx.from.id` to find its caller by".to_owned()),
    };
    callers.retain(|caller| caller.users.iter().any(|users| glob_matches(users, &id)));
    match (callers.pop(), callers.is_empty()) {
        (Some(caller), true) => Ok(caller),
        (Some(_), false) => Err(format!("several callers match the user `{id}`")),
        (None, _) => Err(format!("no caller matches the user `{id}`")),
    }
}
