//! The hashes that approvals refer to.

use std::fmt;

use sha2::{Digest as _, Sha256};

/// A SHA-256 hash. It displays as 64 lower-case hex digits, as `sha256sum` prints it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    /// The hash of these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// No source that loads holds a NUL, so an entry file cannot pose as a shorter one with modules.
    pub(crate) fn of_program(entry: &[u8], modules: impl Iterator<Item = Self>) -> Self {
        let start = Sha256::new().chain_update(entry).chain_update([0]);
        Self(modules.fold(start, |hash, module| hash.chain_update(module.0)).finalize().into())
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
