//! What the servers need of a toolbox besides listing and calling.
//!
//! Invariant: as on the rest of [`Calls`], nothing here approves, commits or undoes.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::Calls;
use crate::call::{self, Offer, ServerTerms};
use crate::model::{
    Barred, CallError, Clock, DueNotice, Environment, Error, HexDigest, Identity, Patience, PlanId,
    Readiness, Result,
};
use crate::plan::{self, PlanStatus};

impl Calls {
    /// The same, under terms that it shares with its clones.
    pub(crate) fn for_server(mut self, terms: ServerTerms) -> Self {
        self.0.server = Some(Arc::new(terms));
        self
    }

    /// The same, for one request, all of whose waiting is within this limit.
    pub(crate) fn within(&self, patience: &Patience) -> Self {
        let mut calls = self.clone();
        calls.0.patience = patience.clone();
        calls
    }

    /// As [`Self::offer`], for the user of this ctx.
    pub(crate) fn offer_to(&self, identity: &Identity, ctx: &str) -> Result<Offer, Barred> {
        let ctx: Value = serde_json::from_str(ctx).unwrap_or_default();
        call::offer(&self.0.context()?, identity, ctx.get("from"))
    }

    /// What every call would be told now. Where each call's ctx chooses the caller, that is not known.
    pub(crate) fn first_refusal(&self, identity: &Identity) -> Option<CallError> {
        if *identity == Identity::FromCtx { None } else { self.offer(identity).err() }
    }

    pub(crate) fn plan_status(
        &self,
        identity: &Identity,
        ctx: &str,
        id: &PlanId,
    ) -> Result<PlanStatus, CallError> {
        plan::status_for_caller(&self.0.context().map_err(CallError::refused)?, identity, ctx, id)
    }

    pub(crate) fn has_policy(&self) -> bool {
        self.0.folder.has_policy()
    }

    pub(crate) fn variables(&self) -> Result<Cow<'_, Environment>> {
        self.0.settings.current_variables()
    }

    pub(crate) fn clock(&self) -> &Clock {
        &self.0.settings.clock
    }

    /// Opens the store now, so that a server which could never keep a log does not start. A database that is
    /// only away does not stop it, since replicas are restarted during an outage too.
    pub(crate) fn open_store(&self) -> Result<()> {
        match self.0.context() {
            Ok(_) | Err(Error::StoreUnreachable { .. }) => Ok(()),
            Err(fault) => Err(fault),
        }
    }

    /// Records a remote call's id, and tells whether it is new.
    pub(crate) fn claim_call_id(&self, id: &str, lifetime: Duration) -> Result<bool> {
        self.0.store()?.claim_call_id(id, lifetime)
    }

    /// Lets a call that was refused as busy be sent again.
    pub(crate) fn release_call_id(&self, id: &str) -> Result<()> {
        self.0.store()?.release_call_id(id)
    }

    /// The toolbox's digest, if it is the approved one. Nothing is compiled.
    pub(crate) fn approved_digest(&self) -> Option<HexDigest> {
        let store = self.0.store_as_it_is().ok()?;
        let standing = self.0.with_approvals(store.as_deref(), |approvals| {
            approvals.standing(&mut self.0.snapshot())
        });
        Some(standing.ok()?.in_force()?.digest.clone())
    }

    /// It fails if the store does not answer.
    pub(crate) fn readiness(&self) -> Result<Readiness> {
        let context = self.0.context()?;
        context.approvals().readiness(&mut context.snapshot())
    }

    pub(crate) fn count_pending_plans(&self) -> Result<i64> {
        self.0.store()?.count_pending_plans()
    }

    /// Keeps a notice of a change that this server has seen.
    pub(crate) fn note_readiness(&self, readiness: &Readiness) -> Result<()> {
        self.0.store()?.note_readiness(readiness)
    }

    /// Keeps the notices of plans that have ended with nobody there to say so.
    pub(crate) fn settle_plans(&self) -> Result<()> {
        plan::settle_all(&self.0.context()?)
    }

    pub(crate) fn take_due_notices(&self, most: u32, lease: Duration) -> Result<Vec<DueNotice>> {
        self.0.store()?.take_due_notices(most, lease)
    }

    pub(crate) fn postpone_notice(&self, notice: &DueNotice, by: Duration) -> Result<()> {
        self.0.store()?.postpone_notice(notice, by)
    }

    pub(crate) fn forget_notice(&self, notice: &DueNotice) -> Result<()> {
        self.0.store()?.forget_notice(notice)
    }
}
