//! The kind of run that a gate serves.
//!
//! Invariant: the mode is fixed when the gate is made, so every effect of a run sees the same one.

use super::Supervisor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    /// There is no supervisor, and the gate performs each effect itself.
    Unsupervised,
    /// Writes are staged, and the supervisor is asked before each irreversible step.
    Supervised,
    /// Supervised, and a person may be shown the changes first, so each step is outlined too.
    Preview,
    /// Supervised, and the code is not approved, so it reads nothing private and sends no request.
    Rehearsal,
    /// A rehearsal that reports what a preview does, for a supervisor that asks for both.
    PreviewedRehearsal,
}

impl Mode {
    pub(super) fn of(supervisor: Option<&dyn Supervisor>) -> Self {
        let Some(supervisor) = supervisor else { return Self::Unsupervised };
        match (supervisor.is_rehearsal(), supervisor.is_preview()) {
            (false, false) => Self::Supervised,
            (false, true) => Self::Preview,
            (true, false) => Self::Rehearsal,
            (true, true) => Self::PreviewedRehearsal,
        }
    }

    pub(super) fn is_supervised(self) -> bool {
        self != Self::Unsupervised
    }

    pub(super) fn is_rehearsal(self) -> bool {
        matches!(self, Self::Rehearsal | Self::PreviewedRehearsal)
    }

    pub(super) fn is_preview(self) -> bool {
        matches!(self, Self::Preview | Self::PreviewedRehearsal)
    }
}
