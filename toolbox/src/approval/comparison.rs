//! A toolbox that could be approved, beside what it is compared with.

use super::baseline::{Base, Baseline};
use super::in_force::Approvals;
use super::{Refusal, Review};
use crate::folder::{Snapshot, Tool};
use crate::model::{Approval, ApprovedTool, Environment, HexDigest};
use crate::policy::{self, Policy};

/// The covered files, read whole and with a valid policy.
pub(crate) struct Contents {
    pub(super) snapshot: Snapshot,
    pub(super) tools: Vec<Tool>,
    pub(super) policy: Option<Policy>,
}

impl Contents {
    pub(crate) fn check(snapshot: Snapshot) -> Result<Self, Refusal> {
        if !snapshot.obstacles().is_empty() {
            return Err(Refusal::Obstacles(snapshot.obstacles().to_vec()));
        }
        let tools = snapshot.tools();
        let policy = policy::read_for_approval(&snapshot, &tools)?;
        Ok(Self { snapshot, tools, policy })
    }

    pub(super) fn approval(&self) -> Approval {
        approval_of(&self.snapshot, &self.tools)
    }
}

/// All that a review is made from. It can approve nothing.
pub struct Comparison {
    pub(super) contents: Contents,
    pub(super) baseline: Baseline,
}

impl Comparison {
    pub(crate) fn new(
        contents: Contents,
        base: Option<&Base>,
        approvals: &Approvals,
        variables: &Environment,
    ) -> Result<Self, Refusal> {
        let baseline = Baseline::choose(&contents.snapshot, base, approvals, None, variables)?;
        Ok(Self { contents, baseline })
    }

    /// What has changed.
    pub fn review(&self) -> Review<'_> {
        Review::new(&self.contents, &self.baseline)
    }
}

/// What approving these files would record. `tools` are those of the snapshot, checked.
pub(super) fn approval_of(snapshot: &Snapshot, tools: &[Tool]) -> Approval {
    let files = snapshot.hashes().map(|(path, hash)| (path.to_owned(), hash.into()));
    let tools = tools.iter().map(|tool| (tool.name().to_owned(), approved_tool(tool)));
    Approval { digest: snapshot.digest().into(), files: files.collect(), tools: tools.collect() }
}

pub(super) fn approved_tool(tool: &Tool) -> ApprovedTool {
    ApprovedTool {
        hash: tool.hash().map(HexDigest::from_hex),
        ceiling: tool.ceiling().to_vec(),
        broken: tool.is_broken(),
    }
}
