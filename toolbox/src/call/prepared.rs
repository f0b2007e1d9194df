//! All that follows from the covered files' bytes, kept from one call to the next.
//!
//! Invariant: this says nothing about approval. It is used only for a snapshot that has just been
//! hashed and matched with the approval, and only if every hash is the same.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use synsema_bytecode::Program;
use synsema_bytecode::capability::{Capability, Grant};
use synsema_compiler::manifest::Manifest;
use synsema_compiler::{Project, compile_portable};
use synsema_runtime::internal::SystemCallFilter;

use crate::folder::Snapshot;
use crate::model::{Bar, Barred, CallError, HexDigest, lock};
use crate::policy::{self, Policy, PolicyError};

/// Holds what was prepared for the latest approved files.
#[derive(Default)]
pub(crate) struct PreparedCache(Mutex<Option<Arc<Prepared>>>);

/// One version of a toolbox. Each tool is checked and compiled when it is first needed.
pub(crate) struct Prepared {
    snapshot: Snapshot,
    policy: Result<Option<Policy>, PolicyError>,
    tools: BTreeMap<String, OnceLock<Option<PreparedTool>>>,
}

pub(super) struct PreparedTool {
    /// A broken tool has a hash and grants too, if it loads.
    pub(super) hash: Option<HexDigest>,
    pub(super) grants: Vec<Grant>,
    /// A broken tool has none.
    pub(super) manifest: Option<Arc<Manifest>>,
    pub(super) writes_to_disk: bool,
    pub(super) project: Project,
    code: OnceLock<Option<Arc<Code>>>,
}

/// A compiled tool, for the parent's judge and for the worker.
pub(super) struct Code {
    pub(super) program: Program,
    pub(super) bytes: Vec<u8>,
    /// The filter that its worker will install, unless a warm process has.
    pub(super) filter: SystemCallFilter,
}

impl PreparedCache {
    pub(super) fn get(&self, snapshot: &Snapshot) -> Arc<Prepared> {
        let latest = lock(&self.0).clone();
        match latest {
            Some(latest) if latest.snapshot.is_same_as(snapshot) => latest,
            _ => Arc::clone(lock(&self.0).insert(Arc::new(Prepared::new(snapshot.clone())))),
        }
    }
}

impl Prepared {
    fn new(snapshot: Snapshot) -> Self {
        let tools = snapshot.tool_names().map(|name| (name.to_owned(), OnceLock::new())).collect();
        Self { policy: policy::read(&snapshot), tools, snapshot }
    }

    pub(super) fn policy(&self) -> Result<Option<&Policy>, Barred> {
        self.policy
            .as_ref()
            .map(Option::as_ref)
            .map_err(|fault| Bar::Stopped.because(CallError::refused(fault)))
    }

    pub(super) fn tool(&self, name: &str) -> Option<&PreparedTool> {
        self.tools.get(name)?.get_or_init(|| self.prepare(name)).as_ref()
    }

    fn prepare(&self, name: &str) -> Option<PreparedTool> {
        let tool = self.snapshot.tool(name)?;
        let anchors = self.snapshot.anchors();
        Some(PreparedTool {
            writes_to_disk: tool.writes_to_disk(&anchors),
            hash: tool.hash().map(HexDigest::from_hex),
            grants: tool.ceiling().iter().filter_map(|line| line.grant(&anchors)).collect(),
            manifest: if tool.is_broken() { None } else { tool.manifest.map(Arc::new) },
            project: tool.project,
            code: OnceLock::new(),
        })
    }
}

impl PreparedTool {
    pub(super) fn code(&self) -> Option<Arc<Code>> {
        let compile = || {
            let program = compile_portable(&self.project).ok()?;
            Some(Arc::new(Code { bytes: program.to_bytes().ok()?, program, filter: self.filter() }))
        };
        self.code.get_or_init(compile).clone()
    }

    /// A worker can add to an inherited filter and cannot lift it, so in doubt this is the looser one.
    fn filter(&self) -> SystemCallFilter {
        let has = |kind| self.grants.iter().any(|grant| grant.capability() == kind);
        let has_computed_scope =
            self.manifest.as_ref().is_some_and(|it| it.ceiling.len() > self.grants.len());
        if has_computed_scope || has(Capability::Exec) {
            SystemCallFilter::Absent
        } else if has(Capability::Net) || self.grants.iter().any(Grant::covers_servers) {
            SystemCallFilter::Online
        } else {
            SystemCallFilter::Offline
        }
    }
}
