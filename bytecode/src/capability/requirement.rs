//! A `require` line, as bytecode stores it.

use super::Capability;

/// One `require` line.
#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    /// What it asks for.
    pub capability: Capability,
}
