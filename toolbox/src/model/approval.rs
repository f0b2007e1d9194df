//! What a person approved.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use synsema_compiler::manifest::Permission;

use super::HexDigest;

/// The approval in force.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Approval {
    /// The digest of all the covered files.
    pub(crate) digest: HexDigest,
    /// Each covered file's hash, by its path from the toolbox.
    pub(crate) files: BTreeMap<String, HexDigest>,
    /// Each tool, by its name.
    pub(crate) tools: BTreeMap<String, ApprovedTool>,
}

/// A statement whose signatures a host trusts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SignedApproval {
    /// The name that it was signed under.
    pub toolbox: String,
    /// The time of signing, in milliseconds since 1970. Revocations go by it.
    pub serial: i64,
    /// The same time, in UTC.
    pub time: String,
    /// When it stops approving, in UTC.
    pub expires: Option<String>,
    /// Who signed it, as the signers file names them.
    pub signers: Vec<String>,
}

/// The bytes of covered files, by their paths from the toolbox.
pub(crate) type Sources = BTreeMap<String, Vec<u8>>;

/// What the approval in force holds of one tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ApprovedTool {
    /// Its approval hash, unless it did not load.
    pub(crate) hash: Option<HexDigest>,
    pub(crate) ceiling: Vec<Permission>,
    pub(crate) broken: bool,
}

impl ApprovedTool {
    /// How a text with this approval hash compares. One that does not load has none.
    pub fn state_of(&self, hash: Option<&str>) -> State {
        if self.hash != hash.map(HexDigest::from_hex) {
            State::Changed
        } else if self.broken {
            State::Broken
        } else {
            State::Approved
        }
    }

    /// What it was allowed, unless it was broken and so was never allowed to run.
    pub fn ceiling(&self) -> Option<&[Permission]> {
        if self.broken { None } else { Some(&self.ceiling) }
    }
}

/// What became of a tool since the approval. Even an approved one runs only in a ready toolbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum State {
    /// It and its modules have the bytes that were approved.
    Approved,
    /// The approval does not have it.
    New,
    /// It or one of its modules has other bytes.
    Changed,
    /// Its file is gone.
    Removed,
    /// It has check errors, or cannot be read.
    Broken,
}

impl From<State> for &'static str {
    fn from(state: State) -> Self {
        match state {
            State::Approved => "approved",
            State::New => "new",
            State::Changed => "changed",
            State::Removed => "removed",
            State::Broken => "broken",
        }
    }
}
