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
        Ok(call::offer_with_routes(&context, identity)?)
    }

    /// Runs an approved tool in a new worker.
    pub fn call(&self, request: &Request) -> Answer {
        match self.0.context() {
            Ok(context) => call::call(&context, request, None),
            Err(fault) => Answer::barred(fault.into()),
        }
    }
}

impl fmt::Debug for Calls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Calls").field(&self.0.folder).finish()
    }
}
