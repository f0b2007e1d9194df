//! The run up to its first irreversible step, which a preview describes and a commit repeats.

use super::{FirstStep, Gate, StepDescription, StepDetail};

/// What becomes of an SQL write that is made before the supervisor hears of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trial {
    /// It is rolled back first, because the run will be stopped.
    RolledBack,
    /// It is held uncommitted until the supervisor has answered.
    Held,
}

impl Gate {
    /// How a write is tried, if it would be a first step that the supervisor wants described.
    pub(super) fn trial(&self) -> Option<Trial> {
        match *self.first_step.borrow() {
            FirstStep::Undescribed => None,
            FirstStep::Preview { .. } => Some(Trial::RolledBack),
            FirstStep::Commit { .. } => Some(Trial::Held),
        }
    }

    /// Describes a step if it is the first, and the supervisor wants that.
    pub(super) fn describe_if_first(
        &self,
        detail: impl FnOnce() -> StepDetail,
    ) -> Option<StepDescription> {
        if self.first_step.take() == FirstStep::Undescribed {
            return None;
        }
        Some(StepDescription { detail: detail(), clock: Vec::new() })
    }
}
