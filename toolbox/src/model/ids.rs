//! Ids and hashes, as types that cannot be mixed up with other text.

use std::fmt;

use serde::{Deserialize, Serialize};
use synsema_compiler::Digest;

/// What a person commits or undoes a plan by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanId(String);

impl PlanId {
    /// An id of twelve hex digits, which is short enough to type.
    pub(crate) fn from_random(random: u64) -> Self {
        Self(format!("{:012x}", random >> 16))
    }

    /// The id as it is shown.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Any text can be looked up. One that is no plan's id is simply not found.
impl From<&str> for PlanId {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl From<String> for PlanId {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A SHA-256 hash in lower-case hex: a file's, a tool's, a toolbox's or an audit entry's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct HexDigest(String);

impl HexDigest {
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        Digest::of(bytes.as_ref()).into()
    }

    /// A hash that the compiler or the store has already spelt in hex.
    pub(crate) fn from_hex(hex: impl Into<String>) -> Self {
        Self(hex.into())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// Compares with a hash that a person has typed or pasted, in either letter case.
    pub(crate) fn matches_typed(&self, typed: &str) -> bool {
        self.0.eq_ignore_ascii_case(typed.trim())
    }
}

impl From<Digest> for HexDigest {
    fn from(digest: Digest) -> Self {
        Self(digest.to_string())
    }
}

impl fmt::Display for HexDigest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
