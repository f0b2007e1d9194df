//! The side of a toolbox that an agent reaches.
//!
//! Invariant: nothing here approves, commits or undoes, and nothing leads to what does.

use std::fmt;

use super::shared::Shared;
use crate::call::{self, Offer};
use crate::model::{Answer, CallError, Identity, Request};

/// Lists and calls tools. It remembers no approval: each use judges the files afresh. Any number of
/// threads may use it at once.
#[derive(Clone)]
pub struct Calls(pub(super) Shared);

impl Calls {
    /// The tools that this caller has now, or the refusal that each of its calls would get. It
    /// logs nothing. A listing has no ctx, so [`Identity::FromCtx`] matches no caller.
    pub fn offer(&self, identity: &Identity) -> Result<Offer, CallError> {
        let context = self.0.context().map_err(CallError::refused)?;
        call::offer(&context, identity)
    }

    /// Runs an approved tool in a new worker.
    pub fn call(&self, request: &Request) -> Answer {
        match self.0.context() {
            Ok(context) => call::call(&context, request, None),
            Err(fault) => Answer::not_started(CallError::refused(fault)),
        }
    }
}

/// What the servers need besides.
#[cfg(feature = "serve")]
mod for_servers {
    use std::time::Duration;

    use super::Calls;
    use crate::approval::approval_for;
    use crate::call::takes_lock;
    use crate::model::{Clock, Environment, HexDigest, Result};

    impl Calls {
        pub(crate) fn variables(&self) -> &Environment {
            &self.0.settings.variables
        }

        pub(crate) fn clock(&self) -> &Clock {
            &self.0.settings.clock
        }

        /// Opens the store now, so that a server which could keep no log does not start.
        pub(crate) fn open_store(&self) -> Result<()> {
            self.0.context()?;
            Ok(())
        }

        /// Records a remote call's id, and tells whether it is new.
        pub(crate) fn claim_call_id(&self, id: &str, lifetime: Duration) -> Result<bool> {
            self.0.context()?.store.claim_call_id(id, lifetime)
        }

        /// The toolbox's digest, if it is the approved one. Nothing is compiled.
        pub(crate) fn approved_digest(&self) -> Option<HexDigest> {
            let store = self.0.store_as_it_is().ok()??;
            let mut snapshot = self.0.snapshot();
            let approval = approval_for(&mut snapshot, &*store).ok()??;
            if snapshot.is_covered_by(&approval) { Some(approval.digest) } else { None }
        }

        /// Whether a call of this tool would wait for the toolbox's lock. Whatever is wrong with
        /// the tool or the store, the call itself will say.
        pub(crate) fn would_take_lock(&self, tool: &str) -> bool {
            let Ok(Some(approval)) = self.0.approval() else { return false };
            approval.tools.get(tool).and_then(|tool| tool.ceiling()).is_some_and(takes_lock)
        }
    }
}

impl fmt::Debug for Calls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Calls").field(&self.0.folder).finish()
    }
}
