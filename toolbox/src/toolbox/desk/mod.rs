//! The side of a toolbox that one person reaches in the console.
//!
//! Invariant: each method holds its actor to the rights that the last approved policy gave them when the desk
//! was opened. Nothing tells a plan or a call that they may not see from one that does not exist.

mod decisions;
mod log;
mod plans;
mod tools;

use std::sync::Arc;

pub use plans::{OpenedPlan, PlanGroup};

use super::Admin;
use crate::approval::Refusal;
use crate::call::ServerTerms;
use crate::model::{Actor, Error, Slots};
use crate::policy::Rights;

/// How many plans or calls make a page.
const PAGE_SIZE: usize = 20;
/// How many commits run their calls at once.
const MAX_RUNNING_COMMITS: usize = 32;

/// One actor's view of a toolbox, for one request.
pub struct Desk {
    admin: Admin,
    actor: Actor,
    rights: Rights,
    is_stopped: bool,
}

/// Why something was not shown or done.
#[derive(Debug, thiserror::Error)]
pub enum DeskError {
    /// It does not exist, or the actor may not see it.
    #[error("there is no such {0}, or it is not yours to see")]
    NotFound(&'static str),
    /// The actor may not do this.
    #[error("{0}")]
    Forbidden(&'static str),
    /// It could be asked for, but not as things stand. The text is not escaped.
    #[error("{0}")]
    Conflict(String),
    /// The store or the disk failed.
    #[error(transparent)]
    Toolbox(#[from] Error),
}

impl From<Refusal> for DeskError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Store(fault) => fault.into(),
            other => Self::Conflict(other.to_string()),
        }
    }
}

impl Admin {
    /// The same, for a console whose own secrets are in these variables. No tool is given them.
    #[doc(hidden)]
    pub fn withholding(mut self, variables: Vec<String>) -> Self {
        self.0.server = Some(Arc::new(ServerTerms {
            slots: Slots::new(MAX_RUNNING_COMMITS),
            requires_policy: false,
            trusted_files: Vec::new(),
            withheld_variables: variables,
            console_url: None,
        }));
        self
    }

    /// Reads what an actor may do now.
    #[doc(hidden)]
    pub fn desk(&self, actor: Actor) -> Result<Desk, Error> {
        let context = self.0.lenient_context()?;
        let mut snapshot = context.snapshot();
        let approvals = context.approvals();
        let is_stopped = approvals.standing(&mut snapshot)?.in_force().is_none();
        let rights = Rights::of(&actor, || approvals.approved_policy(&snapshot))?;
        Ok(Desk { admin: self.clone(), actor, rights, is_stopped })
    }
}

impl Desk {
    /// Whose desk it is.
    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// Whether no tool can run, since the files are not the approved ones.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Whether the actor may read the tools, and some of the log.
    pub fn is_approver(&self) -> bool {
        self.rights.oversees_any()
    }

    /// Fails unless [`Self::is_approver`].
    pub fn require_approver(&self) -> Result<(), DeskError> {
        if self.is_approver() {
            return Ok(());
        }
        Err(DeskError::Forbidden("no caller lists you among its approvers"))
    }
}
