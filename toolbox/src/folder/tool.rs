//! One tool, as the compiler judges it.

use std::path::Path;
use std::slice;

use synsema_bytecode::capability::{Anchors, Capability, is_postgres_url};
use synsema_compiler::manifest::{Manifest, Permission};
use synsema_compiler::{CheckOptions, Diagnostic, Project, Severity, check};

/// A tool of a [`Snapshot`](super::Snapshot). Its paths start at the toolbox.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tool {
    /// Its sources.
    pub project: Project,
    /// What `check` refuses in it. With any, it is broken.
    pub errors: Vec<Diagnostic>,
    /// Its description, which a broken tool also has if it loads.
    pub manifest: Option<Manifest>,
}

impl Tool {
    pub(super) fn check(project: Project, root: &Path) -> Self {
        let mut options = CheckOptions::default();
        options.as_tools = true;
        options.working_directory = Some(root.to_owned());
        let mut findings = check(slice::from_ref(&project), &options);
        let manifest = Manifest::new(&project, &findings).ok();
        findings.retain(|finding| finding.severity == Severity::Error);
        Self { project, errors: findings, manifest }
    }

    /// The name that it is called by.
    pub fn name(&self) -> &str {
        self.project.name()
    }

    /// Whether it has check errors, and so is never offered.
    pub fn is_broken(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Its approval hash, if it loads.
    pub fn hash(&self) -> Option<&str> {
        self.manifest.as_ref().map(|manifest| manifest.hash.as_str())
    }

    /// Whether it can write a file or an SQLite database, which other replicas would not see.
    pub(crate) fn writes_to_disk(&self, anchors: &Anchors) -> bool {
        let effects = self.manifest.iter().flat_map(|manifest| &manifest.effects);
        let mut database_writes =
            effects.filter(|effect| effect.cap == Capability::Db && effect.changes);
        let writes_sqlite =
            database_writes.any(|effect| !effect.scope.as_deref().is_some_and(is_postgres_url));
        let mut grants = self.ceiling().iter().filter_map(|line| line.grant(anchors));
        grants.any(|grant| match grant.capability() {
            Capability::File | Capability::FileWrite => true,
            // A database in memory or on a server has no footprint.
            Capability::Db => writes_sqlite && grant.footprint(|_| None).is_some(),
            _ => false,
        })
    }

    /// Why a tool that [writes to the disk](Self::writes_to_disk) does not run beside a shared store.
    pub(crate) fn refusal_on_shared_store(name: &str) -> String {
        format!(
            "`{name}` can write files or SQLite databases, which are on one machine's disk, so it is refused \
             while the store is on PostgreSQL"
        )
    }

    /// Its `require` lines. One that does not load has none.
    pub fn ceiling(&self) -> &[Permission] {
        self.manifest.as_ref().map_or(&[], |manifest| &manifest.ceiling)
    }
}
