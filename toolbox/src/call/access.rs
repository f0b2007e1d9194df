//! What every request of an agent starts from: approved files, and a caller in their policy.

use std::sync::Arc;

use serde_json::Value;

use super::Context;
use super::prepared::Prepared;
use crate::folder::{POLICY_FILE, Snapshot};
use crate::model::{Approval, Bar, Barred, CallError, Identity};
use crate::policy::{self, Caller};

/// The files as they are now, which may run, and the rights of one caller among them.
pub(crate) struct Access {
    pub(super) snapshot: Snapshot,
    pub(super) approval: Arc<Approval>,
    pub(super) prepared: Arc<Prepared>,
    pub(crate) caller: Caller,
}

impl Access {
    /// Hashes the files and reads the approval afresh. `from` is that of the agent's ctx.
    pub(crate) fn read(
        context: &Context,
        identity: &Identity,
        from: Option<&Value>,
    ) -> Result<Self, Barred> {
        let mut snapshot = context.snapshot();
        let approval = context.require_approval(&mut snapshot)?;
        let prepared = context.prepared.get(&snapshot);
        let policy = prepared.policy()?;
        if policy.is_none() && context.server.is_some_and(|server| server.requires_policy) {
            let reason = format!("the toolbox has no `{POLICY_FILE}`, so no user has a caller");
            return Err(Bar::NoCaller.because(CallError::Refused(reason)));
        }
        let caller = policy::find_caller(&snapshot, policy, identity, from, &context.user)
            .map_err(|refusal| Bar::NoCaller.because(refusal))?;
        Ok(Self { snapshot, approval, prepared, caller })
    }
}
