//! A toolbox between its review and its approval.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::in_force::approval_without_apple_doubles;
use super::lampson::{Draft, Lampson, misread_signatures, refused_layouts};
use super::{Refusal, Review, Status, compiled};
use crate::folder::{Snapshot, Tool, is_apple_double};
use crate::model::{Actor, Approval, ApprovedTool, Error, HexDigest};
use crate::policy::{self, Policy};
use crate::store::Store;

/// A toolbox as it was read for approval.
pub struct Candidate {
    snapshot: Snapshot,
    tools: Vec<Tool>,
    policy: Option<Policy>,
    previous: Option<Approval>,
    store: Arc<dyn Store>,
    /// Who is asked.
    actor: Actor,
    lampson: Lampson,
    /// Set if Lampson's record is to be written too.
    lampson_workspace: Option<PathBuf>,
}

impl Candidate {
    /// Checks all that an approval would cover. No store is opened for a folder that cannot be
    /// approved.
    pub(crate) fn new(
        snapshot: Snapshot,
        open_store: impl FnOnce() -> Result<Arc<dyn Store>, Error>,
        actor: Actor,
        lampson: Lampson,
    ) -> Result<Self, Refusal> {
        if !snapshot.obstacles().is_empty() {
            return Err(Refusal::Obstacles(snapshot.obstacles().to_vec()));
        }
        let tools = snapshot.tools();
        let policy = policy::read_for_approval(&snapshot, &tools)?;
        let store = open_store()?;
        Ok(Self {
            tools,
            snapshot,
            policy,
            previous: approval_without_apple_doubles(&*store)?,
            store,
            actor,
            lampson,
            lampson_workspace: None,
        })
    }

    /// What approving it would change.
    pub fn review(&self) -> Result<Review<'_>, Error> {
        let mut approved_sources = self.store.approved_sources()?;
        approved_sources.retain(|path, bytes| !is_apple_double(path, bytes));
        Ok(Review::new(
            &self.snapshot,
            &self.tools,
            self.policy.as_ref(),
            self.previous.as_ref(),
            &approved_sources,
        ))
    }

    /// Refuses any digest but the one that the files have. Letter case does not count.
    pub fn expect(&self, digest: &str) -> Result<(), Refusal> {
        let found = HexDigest::from(self.snapshot.digest());
        if found.matches_typed(digest) {
            return Ok(());
        }
        Err(Refusal::OtherDigest { expected: digest.to_owned(), found: found.to_string() })
    }

    /// Refuses a folder of manifests that compiling these files would not have written.
    pub fn expect_manifests(&self, folder: &Path) -> Result<(), Refusal> {
        compiled::verify(folder, &self.snapshot, &self.tools)
    }

    /// Makes the approval write stock Lampson's record too. That record cannot mark a tool as
    /// broken, and Lampson would run some that are, so none may be.
    pub fn include_lampson(&mut self) -> Result<(), Refusal> {
        if let Some(tool) = self.tools.iter().find(|tool| tool.is_broken()) {
            return Err(Refusal::BrokenForLampson(tool.name().to_owned()));
        }
        self.lampson_workspace = Some(self.lampson.workspace(self.snapshot.root())?);
        Ok(())
    }

    /// What will not work under stock Lampson as it does here, for the person to read before
    /// approving. A line may quote a source, so it must be escaped for a terminal.
    #[doc(hidden)]
    pub fn lampson_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.policy.is_some() {
            warnings.push(
                "Lampson reads no policy: the callers, masks and modes of `policy.toml` do not \
                 apply to its calls"
                    .to_owned(),
            );
        }
        warnings.extend(refused_layouts(self.snapshot.layout()));
        warnings.extend(self.tools.iter().flat_map(misread_signatures));
        warnings
    }

    /// Records the approval, and gives the status of the files that were read.
    pub fn approve(self) -> Result<Status, Refusal> {
        // Lampson's record is written first and published last, so that a fault in writing either
        // record approves nothing.
        let lampson_draft = match &self.lampson_workspace {
            Some(workspace) => Some(Draft::new(workspace, self.snapshot.hashes())?),
            None => None,
        };
        let approval = self.approval();
        let sources: Vec<_> = self.snapshot.files().collect();
        self.store.approve(&approval, &sources, &self.actor)?;
        if let Some(draft) = lampson_draft {
            draft.publish()?;
        }
        Ok(Status::of(&self.snapshot, &self.tools, Some(&approval), self.store.location()))
    }

    fn approval(&self) -> Approval {
        let files = self.snapshot.hashes().map(|(path, hash)| (path.to_owned(), hash.into()));
        let tools = self.tools.iter().map(|tool| (tool.name().to_owned(), approved_tool(tool)));
        Approval {
            digest: self.snapshot.digest().into(),
            files: files.collect(),
            tools: tools.collect(),
        }
    }
}

fn approved_tool(tool: &Tool) -> ApprovedTool {
    ApprovedTool {
        hash: tool.hash().map(HexDigest::from_hex),
        ceiling: tool.ceiling().to_vec(),
        broken: tool.is_broken(),
    }
}
