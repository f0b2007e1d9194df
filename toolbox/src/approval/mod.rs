//! Approving a toolbox, and telling whether the folder is still what was approved.
//!
//! Invariant: an approval is made from a [`Candidate`], which never reads the folder again, so what
//! is recorded is what was shown.

mod compiled;
mod covering;
mod lampson;
mod notice;
mod refusal;
mod status;

use std::path::{Path, PathBuf};

pub(crate) use notice::approval_of;
pub use notice::{Notice, describe_ceiling};
pub use refusal::Refusal;
pub(crate) use status::ceiling_change;
pub use status::{State, Status, ToolStatus};

use crate::store::{Approval, ApprovedTool, Store};
use crate::{Caller, Error, Snapshot, Tool, Toolbox};

/// A toolbox as it was read for approval.
pub struct Candidate {
    pub(crate) snapshot: Snapshot,
    pub(crate) tools: Vec<Tool>,
    /// Those of its policy, if it has one.
    pub(crate) callers: Option<Vec<Caller>>,
    pub(crate) previous: Option<Approval>,
    pub(crate) store: Store,
    lampson_workspace: Option<PathBuf>,
}

impl Toolbox {
    /// Reads and checks all that an approval would cover.
    pub fn candidate(&self) -> Result<Candidate, Refusal> {
        let snapshot = self.snapshot();
        if !snapshot.obstacles().is_empty() {
            return Err(Refusal::Obstacles(snapshot.obstacles().to_vec()));
        }
        let callers = snapshot.callers()?;
        let store = Store::open(self.root())?;
        let (tools, previous) = (snapshot.tools(), store.approval()?);
        Ok(Candidate { snapshot, tools, callers, previous, store, lampson_workspace: None })
    }

    /// Withdraws the approval, and tells whether there was one.
    pub fn revoke(&self) -> Result<bool, Error> {
        Store::open(self.root())?.revoke()
    }

    /// Empties stock Lampson's record, so that it runs none of these tools.
    pub fn revoke_in_lampson(&self) -> Result<(), Refusal> {
        lampson::Draft::new(&lampson::workspace(self.root())?, [])?.publish()
    }
}

impl Candidate {
    /// Refuses any digest but the one that the files have. Letter case does not count.
    pub fn expect(&self, digest: &str) -> Result<(), Refusal> {
        let found = self.snapshot.digest().to_string();
        if found.eq_ignore_ascii_case(digest.trim()) {
            return Ok(());
        }
        Err(Refusal::OtherDigest { expected: digest.to_owned(), found })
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
        self.lampson_workspace = Some(lampson::workspace(self.snapshot.root())?);
        Ok(())
    }

    /// Records the approval, and gives the status of the files that were read.
    pub fn approve(self) -> Result<Status, Refusal> {
        let Self { snapshot, tools, store, lampson_workspace, .. } = self;
        let draft = lampson_workspace.map(|it| lampson::Draft::new(&it, snapshot.hashes()));
        let draft = draft.transpose()?;
        let recorded = |tool: &Tool| ApprovedTool {
            hash: tool.hash().map(str::to_owned),
            ceiling: tool.ceiling().to_vec(),
            broken: tool.is_broken(),
        };
        let approval = Approval {
            digest: snapshot.digest().to_string(),
            files: snapshot.hashes().map(|(path, it)| (path.to_owned(), it.to_string())).collect(),
            tools: tools.iter().map(|tool| (tool.name().to_owned(), recorded(tool))).collect(),
        };
        store.approve(&approval, snapshot.files())?;
        draft.map_or(Ok(()), lampson::Draft::publish)?;
        Ok(Status::of(&snapshot, &tools, Some(&approval)))
    }
}
