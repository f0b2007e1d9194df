//! What the application is told of, without asking.

use super::HexDigest;

/// Whether a toolbox's tools can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Readiness {
    Ready {
        digest: HexDigest,
    },
    Stopped {
        /// The digest of the files, if there is an approval and it is of other ones.
        changed_to: Option<HexDigest>,
        /// Which file changed and what it can touch now, or why there is no approval.
        reasons: Vec<String>,
    },
}

/// A notice whose turn to be sent has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct DueNotice {
    /// It is the same in every attempt, so that a receiver can tell a repeat.
    pub(crate) id: String,
    pub(crate) body: String,
    pub(crate) failures: u32,
}
