//! All that must hold before a call starts.
//!
//! Invariant: an [`Admitted`] tool was compiled from bytes whose digest is the approved one.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;
use synsema_bytecode::Program;
use synsema_bytecode::capability::Capability;
use synsema_compiler::compile_portable;
use synsema_compiler::manifest::{Manifest, Permission};

use super::masking::Masking;
use super::{Call, CallError, arguments, variables};
use crate::approval::approval_of;
use crate::policy::Mode;
use crate::store::{Lock, Store, Subject};
use crate::{Caller, Snapshot, plan};

/// A tool that may run now, with these arguments.
pub(super) struct Admitted {
    /// The toolbox's real path.
    pub(super) root: PathBuf,
    /// The toolbox's digest.
    pub(super) digest: String,
    pub(super) program: Program,
    pub(super) manifest: Manifest,
    pub(super) variables: HashMap<String, String>,
    pub(super) caller: Caller,
    pub(super) logged_arguments: Value,
    pub(super) mode: Mode,
    /// Held if the tool can change anything.
    pub(super) lock: Option<Lock>,
}

impl Admitted {
    /// Gives `subject` its caller, the tool's hash and the secrets, which the log needs even for a
    /// refusal.
    pub(super) fn new(
        snapshot: &Snapshot,
        store: &Store,
        call: &Call,
        subject: &mut Subject,
        masking: &mut Masking,
    ) -> Result<Self, CallError> {
        let name = &call.tool;
        let approval = approval_of(snapshot, store)?;
        let caller = snapshot.caller(&call.caller, subject.from.as_ref())?;
        subject.caller.clone_from(&caller.name);
        *masking = Masking::new(&caller, call, subject)?;
        subject.from = subject.from.take().map(|from| subject.secrets.conceal_in(from));

        // Another caller's tool is not even loaded, so that nothing tells it from a missing one.
        let recorded = approval.tools.get(name).filter(|_| caller.tools.contains(name));
        let Some((recorded, tool)) = recorded.and_then(|it| Some((it, snapshot.tool(name)?)))
        else {
            return Err(CallError::Refused(format!("there is no tool named `{name}`")));
        };
        let anchors = snapshot.anchors();
        let grants: Vec<_> = tool.ceiling().iter().filter_map(|it| it.grant(&anchors)).collect();
        let caller_grants = caller.limits();
        let variables =
            variables::declared(&grants, caller_grants.as_deref(), call, &mut subject.secrets);
        subject.tool_hash.clone_from(&recorded.hash);
        subject.from = subject.from.take().map(|from| subject.secrets.conceal_in(from));

        let broken = || CallError::Refused(format!("`{name}` is broken, so it is not offered"));
        let is_sound = !recorded.broken && !tool.is_broken();
        let schema = tool.manifest.as_ref().and_then(|manifest| manifest.input_schema.as_ref());
        let schema = schema.filter(|_| is_sound).ok_or_else(broken)?;
        let arguments = arguments::object("the arguments", &call.arguments)?;
        arguments::check(&arguments, schema)?;
        let program = compile_portable(&tool.project).map_err(|_| broken())?;

        let lock = if takes_lock(tool.ceiling()) {
            let lock = store.lock().map_err(CallError::refused)?;
            // The wait may have been long, and a revocation must stop those that are queued.
            approval_of(snapshot, store)?;
            Some(lock)
        } else {
            None
        };
        let logged_arguments = if masking.is_active() {
            Value::Null
        } else {
            subject.secrets.conceal_in(Value::Object(arguments))
        };
        let mode =
            caller.mode_for(name).min(if call.preview { Mode::Ask } else { Mode::Unattended });
        let root = snapshot.root().to_owned();
        let (digest, manifest) = (approval.digest.clone(), tool.manifest.ok_or_else(broken)?);
        Ok(Self {
            root,
            digest,
            program,
            manifest,
            variables,
            caller,
            logged_arguments,
            mode,
            lock,
        })
    }

    /// Makes this the run of a plan that a person has committed, if that plan still stands.
    pub(super) fn committing(
        mut self,
        id: &str,
        snapshot: &Snapshot,
        store: &Store,
    ) -> Result<Self, CallError> {
        let lock = self.lock.take().map_or_else(|| store.lock(), Ok).map_err(CallError::refused)?;
        plan::claim(store, &lock, snapshot, id).map_err(CallError::refused)?;
        Ok(Self { mode: Mode::Unattended, lock: Some(lock), ..self })
    }
}

/// Whether a call under this ceiling waits for the toolbox's lock.
pub(crate) fn takes_lock(ceiling: &[Permission]) -> bool {
    use Capability::{Db, Exec, File, FileWrite};
    ceiling.iter().any(|line| matches!(line.cap, File | FileWrite | Db | Exec))
}
