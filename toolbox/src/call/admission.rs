//! All that must hold before a call starts.
//!
//! Invariant: an [`Admitted`] tool was compiled from bytes whose digest is the approved one.

use std::collections::HashMap;

use serde_json::Value;
use synsema_bytecode::Program;
use synsema_bytecode::capability::{Capability, Grant};
use synsema_compiler::compile_portable;
use synsema_compiler::manifest::{Manifest, Permission};

use super::log::CallLog;
use super::variables::Declared;
use super::{Context, arguments};
use crate::approval::require_approval;
use crate::files::Lock;
use crate::folder::{Snapshot, Tool};
use crate::model::{Approval, ApprovedTool, CallError, HexDigest, PlanError, PlanId, Request};
use crate::policy::{self, Caller, Mode};
use crate::redact::Mask;
use crate::worker::Protected;

/// A tool that may run now, with these arguments.
pub(super) struct Admitted {
    /// The toolbox's digest.
    pub(super) digest: HexDigest,
    pub(super) program: Program,
    pub(super) manifest: Manifest,
    pub(super) arguments: Value,
    pub(super) variables: HashMap<String, String>,
    pub(super) caller: Caller,
    pub(super) mode: Mode,
    pub(super) protected: Protected,
    /// Held if the tool can change anything.
    pub(super) lock: Option<Lock>,
}

/// What makes a call the run of a plan that a person has committed.
pub(crate) struct Commit<'a> {
    pub(crate) plan: PlanId,
    /// The caps on spending that the plan was made under.
    pub(crate) spending_caps: Option<String>,
    /// Uses the plan up, if it still stands for these bytes. It is called under the lock.
    pub(crate) claim: &'a dyn Fn(&Lock, &mut Snapshot) -> Result<(), PlanError>,
}

/// Also tells `log` of the caller, the tool's hash and the secrets as soon as each is known, since
/// a refusal is logged with them too.
pub(super) fn admit(
    context: &Context,
    request: &Request,
    commit: Option<&Commit>,
    log: &mut CallLog,
) -> Result<Admitted, CallError> {
    let mut snapshot = context.snapshot();
    let approval = require_approval(&mut snapshot, &*context.store)?;
    let caller = identify(context, &snapshot, request, log)?;
    let (approved, tool) = find_tool(&snapshot, &approval, &caller, &request.tool)?;
    log.subject.tool_hash.clone_from(&approved.hash);

    let tool_grants = grants_of(&tool, &snapshot);
    let caller_grants = caller.limits();
    let declared = Declared {
        host: context.variables,
        request,
        tool_grants: &tool_grants,
        caller_grants: caller_grants.as_deref(),
    };
    log.redactor.set_secrets(&declared.secrets()).map_err(CallError::failed)?;
    log.redact_subject();

    let broken =
        || CallError::Refused(format!("`{}` is broken, so it is not offered", request.tool));
    if approved.broken || tool.is_broken() {
        return Err(broken());
    }
    let manifest = tool.manifest.ok_or_else(broken)?;
    let arguments = arguments::parse_object("the arguments", &request.arguments)?;
    arguments::check(&arguments, manifest.input_schema.as_ref().ok_or_else(broken)?)?;
    let program = compile_portable(&tool.project).map_err(|_| broken())?;

    let mut lock = None;
    if takes_lock(&manifest.ceiling) || commit.is_some() {
        lock = Some(wait_for_lock(context, &mut snapshot, commit)?);
    }
    let planned_caps = commit.and_then(|commit| commit.spending_caps.as_deref());
    Ok(Admitted {
        digest: approval.digest.clone(),
        program,
        manifest,
        arguments: Value::Object(arguments),
        variables: declared.for_worker(planned_caps),
        mode: if commit.is_some() { Mode::Unattended } else { mode_of(request, &caller) },
        caller,
        protected: Protected::new(&snapshot, context.state_folder.clone()),
        lock,
    })
}

/// Whether a call under this ceiling waits for the toolbox's lock.
pub(crate) fn takes_lock(ceiling: &[Permission]) -> bool {
    use Capability::{Db, Exec, File, FileWrite};
    ceiling.iter().any(|line| matches!(line.cap, File | FileWrite | Db | Exec))
}

/// Finds the caller, and puts its mask on the log.
fn identify(
    context: &Context,
    snapshot: &Snapshot,
    request: &Request,
    log: &mut CallLog,
) -> Result<Caller, CallError> {
    let from = log.subject.from.as_ref();
    let caller = policy::find_caller(snapshot, &request.caller, from, &context.user)?;
    log.subject.caller.clone_from(&caller.name);

    // A masked field of the arguments or the ctx is known from the start.
    let mut mask = Mask::new(caller.mask.clone());
    mask.learn(&request.arguments).map_err(CallError::failed)?;
    mask.learn(&request.ctx).map_err(CallError::failed)?;
    log.redactor.mask = mask;
    log.redact_subject();
    Ok(caller)
}

fn find_tool<'a>(
    snapshot: &Snapshot,
    approval: &'a Approval,
    caller: &Caller,
    name: &str,
) -> Result<(&'a ApprovedTool, Tool), CallError> {
    let unknown = || CallError::Refused(format!("there is no tool named `{name}`"));
    // Another caller's tool is not even loaded, so that nothing tells it from a missing one.
    if !caller.tools.contains(name) {
        return Err(unknown());
    }
    let approved = approval.tools.get(name).ok_or_else(unknown)?;
    let tool = snapshot.tool(name).ok_or_else(unknown)?;
    Ok((approved, tool))
}

fn grants_of(tool: &Tool, snapshot: &Snapshot) -> Vec<Grant> {
    let anchors = snapshot.anchors();
    tool.ceiling().iter().filter_map(|line| line.grant(&anchors)).collect()
}

fn wait_for_lock(
    context: &Context,
    snapshot: &mut Snapshot,
    commit: Option<&Commit>,
) -> Result<Lock, CallError> {
    let lock = context.journal.lock().map_err(CallError::refused)?;
    // The wait may have been long, and a revocation must stop the calls that are queued.
    require_approval(snapshot, &*context.store)?;
    if let Some(commit) = commit {
        (commit.claim)(&lock, snapshot).map_err(CallError::refused)?;
    }
    Ok(lock)
}

/// A preview asks a person even where the caller's mode would not. It never loosens `strict`.
fn mode_of(request: &Request, caller: &Caller) -> Mode {
    let mode = caller.mode_for(&request.tool);
    if request.preview { mode.min(Mode::Ask) } else { mode }
}
