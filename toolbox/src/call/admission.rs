//! All that must hold before a call starts.
//!
//! Invariant: an [`Admitted`] tool was compiled from bytes whose digest is the approved one.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;
use synsema_bytecode::Program;
use synsema_bytecode::capability::{Capability, Grant};
use synsema_compiler::compile_portable;

use super::{Call, CallError, arguments, variables};
use crate::policy::Mode;
use crate::store::{Approval, Lock, Store, Subject};
use crate::{Notice, Snapshot};

/// A tool that may run now, with these arguments.
pub(super) struct Admitted {
    /// The toolbox's real path.
    pub(super) root: PathBuf,
    pub(super) program: Program,
    pub(super) variables: HashMap<String, String>,
    pub(super) logged_arguments: Value,
    pub(super) mode: Mode,
    /// Held if the tool can change anything.
    pub(super) lock: Option<Lock>,
}

impl Admitted {
    /// Gives `subject` the tool's hash and secrets, which the log needs even for a refusal.
    pub(super) fn new(
        snapshot: &Snapshot,
        store: &Store,
        call: &Call,
        subject: &mut Subject,
    ) -> Result<Self, CallError> {
        let name = &call.tool;
        let approval = approval_of(snapshot, store)?;
        refuse_policy(snapshot)?;
        let (Some(recorded), Some(tool)) = (approval.tools.get(name), snapshot.tool(name)) else {
            return Err(CallError::Refused(format!("there is no tool named `{name}`")));
        };
        let anchors = snapshot.anchors();
        let grants: Vec<_> = tool.ceiling().iter().filter_map(|it| it.grant(&anchors)).collect();
        let (variables, secrets) = variables::declared(&grants, &call.ctx);
        subject.tool_hash.clone_from(&recorded.hash);
        subject.from = subject.from.take().map(|from| secrets.conceal_in(from));
        subject.secrets = secrets;

        let broken = || CallError::Refused(format!("`{name}` is broken, so it is not offered"));
        let is_sound = !recorded.broken && !tool.is_broken();
        let schema = tool.manifest.as_ref().and_then(|manifest| manifest.input_schema.as_ref());
        let schema = schema.filter(|_| is_sound).ok_or_else(broken)?;
        let arguments = arguments::object("the arguments", &call.arguments)?;
        arguments::check(&arguments, schema)?;
        let program = compile_portable(&tool.project).map_err(|_| broken())?;

        let lock = if grants.iter().any(can_change) {
            let lock = store.lock().map_err(CallError::refused)?;
            // The wait may have been long, and a revocation must stop those that are queued.
            approval_of(snapshot, store)?;
            Some(lock)
        } else {
            None
        };
        let logged_arguments = subject.secrets.conceal_in(Value::Object(arguments));
        let mode = if call.preview { Mode::Ask } else { Mode::Unattended };
        let root = snapshot.root().to_owned();
        Ok(Self { root, program, variables, logged_arguments, mode, lock })
    }
}

pub(crate) fn approval_of(snapshot: &Snapshot, store: &Store) -> Result<Approval, CallError> {
    let approval = store.approval().map_err(CallError::refused)?;
    match Notice::of(snapshot, approval.as_ref()) {
        Some(notice) => Err(CallError::refused(notice)),
        None => approval.ok_or_else(|| CallError::refused("the toolbox has no approval")),
    }
}

/// A policy narrows what callers may do, so to ignore one would allow more than was approved.
fn refuse_policy(snapshot: &Snapshot) -> Result<(), CallError> {
    if snapshot.files().any(|(path, _)| path == "policy.toml") {
        return Err(CallError::refused(
            "the toolbox has a `policy.toml`, which this toolchain does not enforce",
        ));
    }
    Ok(())
}

fn can_change(grant: &Grant) -> bool {
    use Capability::{Db, Exec, File, FileWrite};
    matches!(grant.capability(), File | FileWrite | Db | Exec)
}
