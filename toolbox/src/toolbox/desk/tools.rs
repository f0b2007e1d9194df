//! Reading the tools, and approving them.

use super::{Desk, DeskError};
use crate::approval::{self, Comparison, Reach, Report, Status};
use crate::model::Actor;

impl Desk {
    /// How the toolbox and each tool stand.
    pub fn status(&self) -> Result<Status, DeskError> {
        self.require_approver()?;
        Ok(self.admin.status(&self.admin.0.snapshot())?)
    }

    /// The files as they are now, beside the last approval.
    pub fn comparison(&self) -> Result<Comparison, DeskError> {
        self.require_approver()?;
        Ok(self.admin.compare(None)?)
    }

    /// What the files as they are now would allow.
    pub fn reach(&self) -> Result<Reach, DeskError> {
        Ok(self.comparison()?.reach())
    }

    /// One tool as it is now.
    pub fn tool(&self, name: &str) -> Result<Report, DeskError> {
        self.require_approver()?;
        approval::tool_report(&self.admin.0.snapshot(), name).ok_or(DeskError::NotFound("tool"))
    }

    /// Why the actor cannot approve here, if they cannot.
    pub fn hindrance_to_approval(&self) -> Option<&'static str> {
        if self.admin.0.settings.signers.is_some() {
            return Some("signers are set, so only a signature approves");
        }
        match self.actor {
            Actor::SystemUser(_) => None,
            Actor::Person(_) => {
                Some("tools are approved on their own machine, and not by signing in")
            }
        }
    }

    /// The command that approves and signs.
    pub fn signing_command(&self) -> String {
        let is_plain = |name: &&str| {
            name.chars().all(|character| character.is_alphanumeric() || "-_.".contains(character))
        };
        // A name that a shell would take apart is left for the person to quote.
        let name = self.admin.0.settings.toolbox_name.as_deref().filter(is_plain).unwrap_or("NAME");
        format!("synsema tools approve --sign KEY --toolbox {name}")
    }

    /// Approves the files, if they still have the digest that was shown.
    pub fn approve(&self, shown_digest: &str) -> Result<(), DeskError> {
        if let Some(hindrance) = self.hindrance_to_approval() {
            return Err(DeskError::Forbidden(hindrance));
        }
        let candidate = self.admin.candidate(&self.actor)?;
        if candidate.expect(shown_digest).is_err() {
            let cause = "the toolbox has changed since that review was shown; read this one";
            return Err(DeskError::Conflict(cause.to_owned()));
        }
        candidate.approve()?;
        Ok(())
    }
}
