//! All that must hold before a call starts.
//!
//! Invariant: an [`Admitted`] tool was compiled from bytes whose digest is the approved one.
#![expect(clippy::disallowed_methods, reason = "it measures how long a call waited")]

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use synsema_compiler::internal::Type;
use synsema_compiler::manifest::Manifest;

use super::arguments::Arguments;
use super::log::CallLog;
use super::prepared::{Code, Prepared, PreparedTool};
use super::variables::{Declared, withheld_variables};
use super::{Access, Commit, Context, arguments, claims, offer, rates};
use crate::files::{Claim, Ticket};
use crate::folder::Tool;
use crate::model::{Approval, ApprovedTool, CallError, HexDigest, Request, Slot, user_id};
use crate::policy::{self, Caller, Mode, ToolRules};
use crate::redact::Mask;
use crate::worker::Protected;

/// A tool that may run now, with these arguments.
pub(super) struct Admitted<'a> {
    /// The toolbox's digest.
    pub(super) digest: HexDigest,
    /// What a plan of this call rests on: see [`policy::terms`].
    pub(super) terms: HexDigest,
    pub(super) code: Arc<Code>,
    pub(super) manifest: Arc<Manifest>,
    pub(super) rules: ToolRules,
    pub(super) arguments: Value,
    /// The same, as the task is given them.
    pub(super) arguments_json: String,
    /// The type of result that this caller was promised, if any.
    pub(super) promised_result: Option<Type>,
    pub(super) variables: HashMap<String, String>,
    pub(super) withheld_variables: Vec<String>,
    pub(super) caller: Caller,
    pub(super) mode: Mode,
    /// Whether its manifest has a way out for its caller's private data.
    pub(super) has_way_out: bool,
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
    // This is read before the mask can change it.
    let user = user_id(log.subject.from.as_ref());
    let Access { mut snapshot, approval, prepared, caller } =
        Access::read(context, &request.caller, log.subject.from.as_ref())
            .map_err(|barred| log.note_bar(barred))?;
    let policy = prepared.policy()?;
    note_caller(&caller, request, log)?;
    let (approved, tool) = find_tool(&prepared, &approval, &caller, &request.tool)?;
    log.subject.tool_hash.clone_from(&tool.hash);
    log.trace.tool = Some(request.tool.clone());

    let caller_grants = caller.limits();
    let withheld = withheld_variables(context, request, commit);
    let declared = Declared {
        host: &context.variables,
        withheld: &withheld,
        request,
        tool_grants: &tool.grants,
        caller_grants: caller_grants.as_deref(),
    };
    log.redactor.set_secrets(&declared.secrets()).map_err(CallError::failed)?;
    log.redact_subject();

    let broken =
        || CallError::Refused(format!("`{}` is broken, so it is not offered", request.tool));
    if approved.broken {
        return Err(broken());
    }
    if tool.writes_to_disk && context.has_shared_store {
        return Err(CallError::Refused(Tool::refusal_on_shared_store(&request.tool)));
    }
    let manifest = tool.manifest.clone().ok_or_else(broken)?;
    let interface = tool.project.interface().ok_or_else(broken)?;
    let Arguments { json: arguments_json, value: arguments } =
        arguments::read(&request.arguments, interface)?;
    // A masked value may have another spelling now.
    log.redactor.mask.learn(&arguments_json).map_err(CallError::failed)?;
    let code = tool.code().ok_or_else(broken)?;

    let rules = policy::rules_for(policy, &request.tool);
    // A commit is a person's act, and its call was counted when the plan was made.
    if commit.is_none() {
        rates::count(context, user.as_deref(), &caller, &request.tool, rules.rate)?;
    }
    let mut claims = claims::on_files(&tool.grants, &manifest);
    let has_claims_on_files = !claims.is_empty();
    claims.extend(claims::turn(&rules, &tool.grants, &manifest, user.as_deref(), &arguments));
    claims.extend(commit.map(|commit| Claim::of_plan(commit.plan)));
    let queued = Instant::now();
    let turn = wait_for_turn(context, &claims);
    log.trace.waited = queued.elapsed();
    let turn = turn.map_err(CallError::before_start)?;

    if turn.has_waited {
        // A revocation must stop the calls that are queued.
        context.require_approval(&mut snapshot).map_err(|barred| log.note_bar(barred))?;
    }
    if let Some(commit) = commit {
        (commit.recheck)(&mut snapshot).map_err(CallError::refused)?;
    }
    let planned_caps = commit.and_then(|commit| commit.proposal.spending_caps.as_deref());
    let has_way_out = caller.has_way_out_in(&manifest, || snapshot.anchors());
    let can_wait = offer::can_wait(&manifest, &caller, &rules, has_way_out);
    Ok(Admitted {
        digest: approval.digest.clone(),
        terms: policy::terms(policy, &request.tool, &manifest.hash, &caller.name),
        code,
        promised_result: offer::promised_result(interface, &caller, can_wait).map(|it| it.ty),
        manifest,
        rules,
        arguments,
        arguments_json,
        variables: declared.for_worker(planned_caps),
        withheld_variables: withheld,
        mode: if commit.is_some() { Mode::Unattended } else { mode_of(request, &caller) },
        caller,
        protected: Protected::new(&snapshot, context.private_paths.clone())
            .with_trusted_files(context.trusted_files()),
        has_claims_on_files,
        has_way_out,
        turn,
    })
}

/// The slot is taken last, so that calls which are only waiting keep no other from running.
fn wait_for_turn<'a>(context: &Context<'a>, claims: &[Claim]) -> crate::model::Result<Turn<'a>> {
    let ticket = if claims.is_empty() { None } else { Some(context.take_turn(claims)?) };
    let Some(slots) = context.server.map(|server| &server.slots) else {
        return Ok(Turn { has_waited: ticket.is_some(), ticket, _slot: None });
    };
    context.patience.check_not_cancelled()?;
    if let Some(slot) = slots.take_if_free() {
        return Ok(Turn { has_waited: ticket.is_some(), ticket, _slot: Some(slot) });
    }
    let slot = context.patience.wait_for("its turn", || {
        context.patience.check_not_cancelled()?;
        Ok(slots.try_take())
    })?;
    Ok(Turn { ticket, _slot: Some(slot), has_waited: true })
}

/// Puts the caller and its mask on the log.
fn note_caller(caller: &Caller, request: &Request, log: &mut CallLog) -> Result<(), CallError> {
    log.subject.caller.clone_from(&caller.name);
    log.trace.caller = Some(caller.name.clone());

    // A masked field of the arguments or the ctx is known from the start.
    let mut mask = Mask::new(caller.mask.clone());
    mask.learn(&request.arguments).map_err(CallError::failed)?;
    mask.learn(&request.ctx).map_err(CallError::failed)?;
    log.redactor.mask = mask;
    log.redact_subject();
    Ok(())
}

fn find_tool<'a>(
    prepared: &'a Prepared,
    approval: &'a Approval,
    caller: &Caller,
    name: &str,
) -> Result<(&'a ApprovedTool, &'a PreparedTool), CallError> {
    let unknown = || CallError::Refused(format!("there is no tool named `{name}`"));
    // Another caller's tool is not even loaded, so that nothing tells it from a missing one.
    if !caller.tools.contains(name) {
        return Err(unknown());
    }
    let approved = approval.tools.get(name).ok_or_else(unknown)?;
    let tool = prepared.tool(name).ok_or_else(unknown)?;
    Ok((approved, tool))
}

/// A preview asks a person even where the caller's mode would not. It never loosens `strict`.
fn mode_of(request: &Request, caller: &Caller) -> Mode {
    let mode = caller.mode_for(&request.tool);
    if request.preview { mode.min(Mode::Ask) } else { mode }
}
