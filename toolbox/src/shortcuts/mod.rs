//! The entry points of 0.1.0, which do a whole job on a [`Toolbox`] in one call.
//!
//! Invariant: each only picks a side of the toolbox, and acts as the user of this process.

#[cfg(feature = "serve")]
mod servers;

use std::path::{Path, PathBuf};

#[cfg(feature = "serve")]
pub use servers::{HttpSettings, McpServer};
use synsema_compiler::Digest;
use synsema_runtime::Host;

use crate::approval::{Candidate, Refusal, Status};
use crate::call::Offer;
use crate::folder::Snapshot;
use crate::model::{
    Answer, ApprovedTool, CallError, Error, Identity, Plan, PlanError, PlanFilter, Request,
};
use crate::plan::Preview;
use crate::store::AuditLog;
use crate::toolbox::{Settings, Toolbox};

/// A [`Request`], with the worker that is to run it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Call {
    /// As [`Settings::worker`].
    pub worker: PathBuf,
    /// As [`Request::tool`].
    pub tool: String,
    /// As [`Request::arguments`].
    pub arguments: String,
    /// As [`Request::ctx`].
    pub ctx: String,
    /// As [`Request::withheld_variable`].
    pub withheld_variable: Option<String>,
    /// As [`Request::caller`].
    pub caller: Identity,
    /// As [`Request::preview`].
    pub preview: bool,
}

impl Call {
    /// A call with no arguments, an empty ctx and no caller.
    pub fn new(worker: PathBuf, tool: String) -> Self {
        let Request { tool, arguments, ctx, caller, preview, withheld_variable } =
            Request::new(tool);
        Self { worker, tool, arguments, ctx, withheld_variable, caller, preview }
    }
}

impl Toolbox {
    /// [`Calls::call`](crate::toolbox::Calls::call), in the call's worker.
    pub fn call(&self, call: &Call) -> Answer {
        let Call { worker, tool, arguments, ctx, withheld_variable, caller, preview } =
            call.clone();
        let request = Request { tool, arguments, ctx, caller, preview, withheld_variable };
        self.with_worker(&worker).calls().call(&request)
    }

    /// [`Calls::offer`](crate::toolbox::Calls::offer).
    pub fn offer(&self, identity: &Identity) -> Result<Offer, CallError> {
        self.calls().offer(identity)
    }

    /// [`Admin::candidate`](crate::toolbox::Admin::candidate).
    pub fn candidate(&self) -> Result<Candidate, Refusal> {
        self.admin().candidate(&self.settings().user)
    }

    /// [`Admin::revoke`](crate::toolbox::Admin::revoke).
    pub fn revoke(&self) -> Result<bool, Error> {
        self.admin().revoke(&self.settings().user)
    }

    /// [`Admin::revoke_in_lampson`](crate::toolbox::Admin::revoke_in_lampson).
    pub fn revoke_in_lampson(&self) -> Result<(), Refusal> {
        self.admin().revoke_in_lampson()
    }

    /// [`Admin::approved_tool`](crate::toolbox::Admin::approved_tool).
    pub fn approved_tool(&self, name: &str) -> Result<Option<ApprovedTool>, Error> {
        self.admin().approved_tool(name)
    }

    /// [`Self::that_approved_with`], under this process's settings.
    pub fn that_approved(file: &Path, sha256: Digest) -> Result<Option<&Path>, Error> {
        Self::that_approved_with(file, sha256, &Settings::from_process())
    }

    /// [`Admin::plans`](crate::toolbox::Admin::plans).
    pub fn plans(&self) -> Result<Vec<Plan>, Error> {
        self.admin().plans(&PlanFilter::default())
    }

    /// [`Admin::plan`](crate::toolbox::Admin::plan).
    pub fn plan(&self, id: &str) -> Result<Preview, PlanError> {
        self.admin().plan(&id.into())
    }

    /// [`Admin::preview_commit`](crate::toolbox::Admin::preview_commit).
    pub fn preview_commit(&self, id: &str) -> Result<Preview, PlanError> {
        self.admin().preview_commit(&id.into())
    }

    /// [`Admin::commit`](crate::toolbox::Admin::commit), with this program as the worker.
    pub fn commit(&self, id: &str, worker: PathBuf) -> Result<Option<Answer>, PlanError> {
        self.with_worker(&worker).admin().commit(&id.into(), &self.settings().user)
    }

    /// [`Admin::preview_undo`](crate::toolbox::Admin::preview_undo).
    pub fn preview_undo(&self, id: &str) -> Result<Preview, PlanError> {
        self.admin().preview_undo(&id.into())
    }

    /// [`Admin::undo`](crate::toolbox::Admin::undo).
    pub fn undo(&self, id: &str) -> Result<(), PlanError> {
        self.admin().undo(&id.into(), &self.settings().user)
    }

    /// [`Admin::audit_log`](crate::toolbox::Admin::audit_log).
    pub fn audit_log(&self) -> Result<AuditLog, Error> {
        self.admin().audit_log()
    }
}

impl Snapshot {
    /// [`Admin::status`](crate::toolbox::Admin::status), under this process's settings.
    pub fn status(&self) -> Result<Status, Error> {
        Toolbox::at_root(self.root(), None).admin().status(self)
    }

    /// [`Admin::test_host`](crate::toolbox::Admin::test_host), under this process's settings.
    pub fn test_host(&self) -> Result<Host, Error> {
        Toolbox::at_root(self.root(), None).admin().test_host(self)
    }
}
