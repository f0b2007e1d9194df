//! All that must hold before a call starts.
//!
//! Invariant: an [`Admitted`] tool was compiled from bytes whose digest is the approved one.

use std::collections::HashMap;

use serde_json::Value;
use synsema_bytecode::Program;
use synsema_bytecode::capability::Grant;
use synsema_compiler::compile_portable;
use synsema_compiler::internal::Type;
use synsema_compiler::manifest::Manifest;

use super::arguments::Arguments;
use super::log::CallLog;
use super::variables::Declared;
use super::{Commit, Context, arguments, claims, offer};
use crate::approval::Trust;
use crate::files::{Claim, Ticket};
use crate::folder::{Snapshot, Tool};
use crate::model::{Approval, ApprovedTool, CallError, HexDigest, Request, Slot, user_id};
use crate::policy::{self, Caller, Mode, Policy, ToolRules};
use crate::redact::Mask;
use crate::worker::Protected;

/// A tool that may run now, with these arguments.
pub(super) struct Admitted<'a> {
    /// The toolbox's digest.
    pub(super) digest: HexDigest,
    /// What a plan of this call rests on: see [`policy::terms`].
    pub(super) terms: HexDigest,
    pub(super) program: Program,
    pub(super) manifest: Manifest,
    pub(super) rules: ToolRules,
    pub(super) arguments: Value,
    /// The same, as the task is given them.
    pub(super) arguments_json: String,
    /// The type of result that this caller was promised, if any.
    pub(super) promised_result: Option<Type>,
    pub(super) variables: HashMap<String, String>,
    pub(super) caller: Caller,
    pub(super) mode: Mode,
    pub(super) protected: Protected,
    /// Whether its turn keeps writers away from the files that it reads.
    pub(super) has_claims_on_files: bool,
    pub(super) turn: Turn<'a>,
}

/// What a call has waited for, and holds until it ends.
pub(super) struct Turn<'a> {
    /// A call with no claims has none.
    pub(super) ticket: Option<Ticket>,
    _slot: Option<Slot<'a>>,
    /// Whether it had to ask for anything that another call could have been holding.
    has_waited: bool,
}

/// Also tells `log` of the caller, the tool's hash and the secrets as soon as each is known, since
/// a refusal is logged with them too.
pub(super) fn admit<'a>(
    context: &Context<'a>,
    request: &Request,
    commit: Option<&Commit>,
    log: &mut CallLog,
) -> Result<Admitted<'a>, CallError> {
    let mut snapshot = context.snapshot();
    let approval = context.require_approval(&mut snapshot)?;
    let policy = policy::read(&snapshot).map_err(CallError::refused)?;
    // This is read before the mask can change it.
    let user = user_id(log.subject.from.as_ref());
    let caller = identify(context, &snapshot, policy.as_ref(), request, log)?;
    let (approved, tool) = find_tool(&snapshot, &approval, &caller, &request.tool)?;
    log.subject.tool_hash = tool.hash().map(HexDigest::from_hex);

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
    let interface = tool.project.interface().ok_or_else(broken)?;
    let Arguments { json: arguments_json, value: arguments } =
        arguments::read(&request.arguments, interface)?;
    // A masked value may have another spelling now.
    log.redactor.mask.learn(&arguments_json).map_err(CallError::failed)?;
    let program = compile_portable(&tool.project).map_err(|_| broken())?;

    let rules = policy::rules_for(policy.as_ref(), &request.tool);
    let mut claims = claims::on_files(&tool_grants, &manifest);
    let has_claims_on_files = !claims.is_empty();
    claims.extend(claims::turn(&rules, &tool_grants, &manifest, user.as_deref(), &arguments));
    claims.extend(commit.map(|commit| Claim::of_plan(commit.plan)));
    let turn = wait_for_turn(context, &claims).map_err(CallError::before_start)?;

    if turn.has_waited {
        // A revocation must stop the calls that are queued.
        context.require_approval(&mut snapshot)?;
    }
    if let Some(commit) = commit {
        (commit.recheck)(&mut snapshot).map_err(CallError::refused)?;
    }
    let planned_caps = commit.and_then(|commit| commit.proposal.spending_caps.as_deref());
    Ok(Admitted {
        digest: approval.digest.clone(),
        terms: policy::terms(policy.as_ref(), &request.tool, &manifest.hash, &caller.name),
        program,
        promised_result: offer::promised_result(interface, &manifest, &caller, &rules)
            .map(|it| it.ty),
        manifest,
        rules,
        arguments,
        arguments_json,
        variables: declared.for_worker(planned_caps),
        mode: if commit.is_some() { Mode::Unattended } else { mode_of(request, &caller) },
        caller,
        protected: Protected::new(&snapshot, context.state_folder.clone()).with_trusted_files(
            context.trust.iter().filter_map(Trust::real_signers_path).collect(),
        ),
        has_claims_on_files,
        turn,
    })
}

/// The slot is taken last, so that calls which are only waiting keep no other from running.
fn wait_for_turn<'a>(context: &Context<'a>, claims: &[Claim]) -> crate::model::Result<Turn<'a>> {
    let ticket = if claims.is_empty() { None } else { Some(context.take_turn(claims)?) };
    let Some(slots) = context.slots else {
        return Ok(Turn { has_waited: ticket.is_some(), ticket, _slot: None });
    };
    let slot = context.patience.wait_for("its turn", || {
        context.patience.check_not_cancelled()?;
        Ok(slots.try_take())
    })?;
    Ok(Turn { ticket, _slot: Some(slot), has_waited: true })
}

/// Finds the caller, and puts its mask on the log.
fn identify(
    context: &Context,
    snapshot: &Snapshot,
    policy: Option<&Policy>,
    request: &Request,
    log: &mut CallLog,
) -> Result<Caller, CallError> {
    let from = log.subject.from.as_ref();
    let caller = policy::find_caller(snapshot, policy, &request.caller, from, &context.user)?;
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

/// A preview asks a person even where the caller's mode would not. It never loosens `strict`.
fn mode_of(request: &Request, caller: &Caller) -> Mode {
    let mode = caller.mode_for(&request.tool);
    if request.preview { mode.min(Mode::Ask) } else { mode }
}
