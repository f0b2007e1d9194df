//! Signed approvals: a statement in the toolbox's `.approval` folder, with SSH signatures of it.
//!
//! Invariant: whom to trust is the host's say alone. Nothing in a statement is believed before its
//! signatures verify, and even then it grants nothing: it only names the digest that may run.

mod envelope;
mod signature;
mod signers;
mod signing;
mod statement;
#[cfg(test)]
mod tests;
mod trust;

pub(super) use signing::Signing;
pub(super) use statement::Statement;
pub(crate) use trust::Trust;
pub(super) use trust::Verified;
