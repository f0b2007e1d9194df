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
        Ok(call::offer(&context, identity, None)?)
    }

    /// Runs an approved tool in a new worker.
    pub fn call(&self, request: &Request) -> Answer {
        match self.0.context() {
            Ok(context) => call::call(&context, request, None),
            Err(fault) => Answer::not_started(CallError::before_start(fault)),
        }
    }
}

/// What the servers need besides.
#[cfg(feature = "serve")]
mod for_servers {
    use std::sync::Arc;
    use std::time::Duration;

    use serde_json::Value;

    use super::Calls;
    use crate::call::{self, Access, Barred, Offer, ServerTerms};
    use crate::model::{
        CallError, Clock, Environment, Error, HexDigest, Identity, Patience, PlanId, Result,
    };
    use crate::plan::{self, PlanStatus};

    fn stopped(fault: Error) -> Barred {
        Barred::Stopped(CallError::refused(fault))
    }

    fn from_of(ctx: &str) -> Option<Value> {
        serde_json::from_str::<Value>(ctx).ok()?.get("from").cloned()
    }

    impl Calls {
        /// The same, under terms that it shares with its clones.
        pub(crate) fn for_server(mut self, terms: ServerTerms) -> Self {
            self.0.server = Some(Arc::new(terms));
            self
        }

        /// As [`Self::offer`], for the user of this ctx.
        pub(crate) fn offer_to(&self, identity: &Identity, ctx: &str) -> Result<Offer, Barred> {
            let context = self.0.context().map_err(stopped)?;
            call::offer(&context, identity, from_of(ctx).as_ref())
        }

        /// Why the user of this ctx has no tools at all, if that is so.
        pub(crate) fn why_barred(&self, identity: &Identity, ctx: &str) -> Option<Barred> {
            match self.0.context() {
                Ok(context) => Access::read(&context, identity, from_of(ctx).as_ref()).err(),
                Err(fault) => Some(stopped(fault)),
            }
        }

        /// What every call would be told now. Where each call's ctx chooses the caller, that is not known.
        pub(crate) fn first_refusal(&self, identity: &Identity) -> Option<CallError> {
            if *identity == Identity::FromCtx { None } else { self.offer(identity).err() }
        }

        pub(crate) fn has_policy(&self) -> bool {
            self.0.folder.has_policy()
        }

        /// The same, for one request, all of whose waiting is within this limit.
        pub(crate) fn within(&self, patience: &Patience) -> Self {
            let mut calls = self.clone();
            calls.0.patience = patience.clone();
            calls
        }

        pub(crate) fn plan_status(
            &self,
            identity: &Identity,
            ctx: &str,
            id: &PlanId,
        ) -> Result<PlanStatus, CallError> {
            plan::status_for_caller(
                &self.0.context().map_err(CallError::refused)?,
                identity,
                ctx,
                id,
            )
        }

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
            let store = self.0.store_as_it_is().ok()?;
            let standing = self.0.with_approvals(store.as_deref(), |approvals| {
                approvals.standing(&mut self.0.snapshot())
            });
            Some(standing.ok()?.in_force()?.digest.clone())
        }

        /// Lets a call that was refused as busy be sent again.
        pub(crate) fn release_call_id(&self, id: &str) -> Result<()> {
            self.0.context()?.store.release_call_id(id)
        }
    }
}

impl fmt::Debug for Calls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Calls").field(&self.0.folder).finish()
    }
}
