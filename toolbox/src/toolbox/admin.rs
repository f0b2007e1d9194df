//! The side of a toolbox that only a person reaches.

use std::path::Path;
use std::time::SystemTime;
use std::{fmt, io};

use synsema_runtime::Host;

use super::shared::Shared;
use crate::approval::{
    ApprovalOptions, Approver, Base, Candidate, Comparison, Contents, Lampson, Refusal, Status,
};
use crate::folder::{Snapshot, Suite, tool_name};
use crate::model::{
    Actor, Answer, ApprovedTool, Error, Plan, PlanError, PlanFilter, PlanId, SignedApproval,
};
use crate::plan::{self, Preview, Pruned};
use crate::policy;
use crate::store::{AuditLog, Revocation, Store, StoreAddress, StorePlace};
use crate::worker::{Protected, rehearsal_host};

/// Approves and revokes a toolbox, commits, rejects and undoes its plans, and reads its log. Whoever holds
/// one has the say of a person, so no server for agents is given one.
#[derive(Clone)]
pub struct Admin(pub(super) Shared);

impl Admin {
    /// Checks every tool of a snapshot, and compares its files with the approval in force. It makes
    /// no store.
    pub fn status(&self, snapshot: &Snapshot) -> Result<Status, Error> {
        let store = self.0.existing_context()?.map(|context| context.store);
        let mut status = self.status_in(store.as_deref(), snapshot)?;
        if self.0.store_place()?.is_shared() {
            status.note_shared_store(snapshot);
        }
        Ok(status)
    }

    /// As [`Self::status`], by the signatures alone. No store is read, so no revocation counts. With
    /// `unlock_in_lampson`, a toolbox that is ready is also written into stock Lampson's record.
    pub fn verify(&self, unlock_in_lampson: bool) -> Result<Status, Refusal> {
        let snapshot = self.0.snapshot();
        let status = self.status_in(None, &snapshot)?;
        if status.ready {
            let contents = Contents::check(snapshot)?;
            if unlock_in_lampson {
                self.lampson().approve(&contents)?;
            }
        }
        Ok(status)
    }

    /// What was approved under this name. No source is read, and no file of the toolbox is written.
    pub fn approved_tool(&self, name: &str) -> Result<Option<ApprovedTool>, Error> {
        let Some((mut approval, _)) = self.0.approval()? else { return Ok(None) };
        Ok(approval.tools.remove(name))
    }

    /// Who signed what [`Self::approved_tool`] gives. Without signers, signatures are ignored.
    pub fn signed_approval(&self) -> Result<Option<SignedApproval>, Error> {
        Ok(self.0.approval()?.and_then(|(_, signed)| signed))
    }

    /// Compares the toolbox with `base`, or else with its last approval. It makes no store, and with `base`
    /// reads none.
    pub fn compare(&self, base: Option<&Base>) -> Result<Comparison, Refusal> {
        let contents = Contents::check(self.0.snapshot())?;
        let store = if base.is_some() { None } else { self.0.store_as_it_is()? };
        let variables = &self.0.settings.variables;
        self.0.with_approvals(store.as_deref(), |approvals| {
            Comparison::new(contents, base, approvals, variables)
        })
    }

    /// Reads and checks all that an approval by `actor` would cover.
    pub fn candidate(&self, actor: &Actor) -> Result<Candidate, Refusal> {
        self.candidate_with(actor, &ApprovalOptions::default())
    }

    /// As [`Self::candidate`], to be signed, or reviewed against another base.
    pub fn candidate_with(
        &self,
        actor: &Actor,
        options: &ApprovalOptions,
    ) -> Result<Candidate, Refusal> {
        // No store is opened for a folder that cannot be approved.
        let contents = Contents::check(self.0.snapshot())?;
        let settings = &*self.0.settings;
        let approver = Approver {
            actor,
            store: self.0.lenient_context()?.store,
            trust: settings.trust(),
            toolbox_name: settings.toolbox_name.as_deref(),
            lampson: self.lampson(),
            variables: &settings.variables,
            clock: &settings.clock,
        };
        Candidate::new(contents, options, approver)
    }

    /// Withdraws the approval, with every signed one up to the folder's own. Tells whether there was one.
    pub fn revoke(&self, actor: &Actor) -> Result<bool, Error> {
        let context = self.0.lenient_context()?;
        // Whoever forgets the signers, or has a damaged folder, still means to stop what has been running.
        let serial = context.approvals().serial(self.0.folder.root());
        context.store.revoke(serial.map_or(Revocation::All, Revocation::UpTo), actor)
    }

    /// Withdraws the signed approvals before the folder's own. Tells whether any had been left.
    pub fn revoke_older(&self, actor: &Actor) -> Result<bool, Refusal> {
        let context = self.0.lenient_context()?;
        let serial =
            context.approvals().serial(self.0.folder.root()).map_err(Refusal::Signature)?;
        Ok(context.store.revoke(Revocation::Before(serial), actor)?)
    }

    /// Empties stock Lampson's record, so that it runs none of these tools.
    pub fn revoke_in_lampson(&self) -> Result<(), Refusal> {
        self.lampson().revoke(self.0.folder.root())
    }

    /// The plans of the last 30 days that pass a filter, oldest first.
    pub fn plans(&self, filter: &PlanFilter) -> Result<Vec<Plan>, Error> {
        let Some(context) = self.0.existing_context()? else { return Ok(Vec::new()) };
        plan::list(&context, filter)
    }

    /// What a plan did, or else what it would do to the files as they are now.
    pub fn plan(&self, id: &PlanId) -> Result<Preview, PlanError> {
        plan::show(&self.0.lenient_context()?, id)
    }

    /// What [`Self::commit`] would do, or why it would refuse.
    pub fn preview_commit(&self, id: &PlanId) -> Result<Preview, PlanError> {
        plan::preview_commit(&self.0.context()?, id)
    }

    /// Makes a plan's writes. If it stopped at an irreversible step, its call runs again instead, and is
    /// refused unless it reaches the same step. That call's answer is given.
    pub fn commit(&self, id: &PlanId, actor: &Actor) -> Result<Option<Answer>, PlanError> {
        plan::commit(&self.0.context()?, id, actor)
    }

    /// Declines a pending plan, for good. Its caller can learn the reason.
    pub fn reject(
        &self,
        id: &PlanId,
        actor: &Actor,
        reason: Option<&str>,
    ) -> Result<(), PlanError> {
        plan::reject(&self.0.lenient_context()?, id, actor, reason)
    }

    /// What [`Self::undo`] would do, or why it would refuse.
    pub fn preview_undo(&self, id: &PlanId) -> Result<Preview, PlanError> {
        plan::preview_undo(&self.0.context()?, id)
    }

    /// Puts back the bytes that a plan replaced, unless its files have been edited since.
    pub fn undo(&self, id: &PlanId, actor: &Actor) -> Result<(), PlanError> {
        plan::undo(&self.0.context()?, id, actor)
    }

    /// Opens the log of what was approved and called here.
    pub fn audit_log(&self) -> Result<AuditLog, Error> {
        Ok(AuditLog::new(self.0.lenient_context()?.store))
    }

    /// Removes the plans that have ended and the audit entries, from before a time. With `archive`, they are
    /// first added to that file.
    pub fn prune(
        &self,
        before: SystemTime,
        archive: Option<&Path>,
        actor: &Actor,
    ) -> Result<Pruned, Error> {
        plan::prune(&self.0.context()?, before, archive, actor)
    }

    /// Copies the whole store into an empty one, and opens the copy's log.
    pub fn copy_store(&self, to: &StoreAddress) -> Result<AuditLog, Error> {
        let Shared { folder, settings, patience, .. } = &self.0;
        let target = StorePlace::named(to, folder.root(), settings.toolbox_name.as_deref())?;
        let place = self.0.store_place()?;
        if !place.exists()? {
            return Err(Error::cannot("copy the store", place.shown())(
                io::ErrorKind::NotFound.into(),
            ));
        }
        // Writes that a killed call left are finished first, since the copy may be used on another machine.
        self.0.context()?;

        let target = target.open(&settings.clock)?;
        self.0.open_store(&place)?.copy_into(&target)?;
        Ok(AuditLog::new(target.store(patience)))
    }

    /// The surroundings in which a [suite](Snapshot::suites) runs. It fails if the store, which no
    /// test may read, cannot be placed.
    pub fn test_host(&self, snapshot: &Snapshot) -> Result<Host, Error> {
        let private_paths = self.0.settings.private_paths(self.0.store_place()?.file());
        Ok(rehearsal_host(Protected::new(snapshot, private_paths)))
    }

    /// As [`test_host`](Self::test_host), with what the policy says of the requests of the suite's tool.
    #[doc(hidden)]
    pub fn suite_host(&self, snapshot: &Snapshot, suite: &Suite) -> Result<Host, Error> {
        let mut host = self.test_host(snapshot)?;
        // An invalid policy lets no call run, and is for `check` and the review to report.
        let policy = policy::read(snapshot).unwrap_or_default();
        if let Some(tool) = tool_name(&suite.path) {
            host.request_rules = policy::rules_for(policy.as_ref(), tool).requests;
        }
        Ok(host)
    }

    fn status_in(&self, store: Option<&dyn Store>, snapshot: &Snapshot) -> Result<Status, Error> {
        let variables = self.0.settings.current_variables()?;
        self.0.with_approvals(store, |approvals| Status::read(snapshot, approvals, &variables))
    }

    fn lampson(&self) -> Lampson {
        Lampson::new(&self.0.settings.variables, &self.0.settings.home)
    }
}

impl fmt::Debug for Admin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Admin").field(&self.0.folder).finish()
    }
}
