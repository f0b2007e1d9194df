//! `synsema tools commit`, `reject` and `undo`

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use synsema_toolbox::{PlanError, PlanId, Preview, Purpose};

use super::{ToolsFlags, call, question};
use crate::commands::wall_flag::WallFlag;
use crate::failure::Failure;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools commit 3f9c0a71b2de\n\n\
    Exit status: 0 done, 4 refused or stale; a call that runs again ends as `tools call` does")]
pub(super) struct Commit {
    #[command(flatten)]
    decision: Decision,
    #[command(flatten)]
    wall: WallFlag,
}

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools undo 3f9c0a71b2de\n\n\
    Exit status: 0 done, 4 refused")]
pub(super) struct Undo {
    #[command(flatten)]
    decision: Decision,
}

#[derive(Args)]
#[command(
    after_help = "Example:\n  synsema tools reject 3f9c0a71b2de --reason 'already refunded'\n\n\
    Exit status: 0 done, 4 refused"
)]
pub(super) struct Reject {
    /// The plan's id, from the call or from `tools plans`
    id: PlanId,
    /// Why, in words that the agent can read
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Changes nothing, since declining needs no confirmation
    #[arg(long, hide = true)]
    yes: bool,
}

#[derive(Args)]
struct Decision {
    /// The plan's id, from the call or from `tools plans`
    id: PlanId,
    /// Do it without asking
    #[arg(long)]
    yes: bool,
}

impl Commit {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox_for_calls(&self.wall)?;
        let admin = toolbox.admin();
        let decision = self.decision;
        let preview = admin.preview_commit(&decision.id);
        if let Some(cause) = decision.objection(preview, Purpose::Commit, flags)? {
            return decision.refused(cause, flags);
        }
        match admin.commit(&decision.id, &toolbox.settings().user) {
            Ok(Some(answer)) => call::report(&answer, flags),
            Ok(None) => decision.done("Committed", flags),
            Err(error) => decision.refused(error, flags),
        }
    }
}

impl Reject {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        let decision = Decision { id: self.id, yes: self.yes };
        match toolbox.admin().reject(&decision.id, &toolbox.settings().user, self.reason.as_deref())
        {
            Ok(()) => decision.done("Rejected", flags),
            Err(error) => decision.refused(error, flags),
        }
    }
}

impl Undo {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        let admin = toolbox.admin();
        let decision = self.decision;
        let preview = admin.preview_undo(&decision.id);
        if let Some(cause) = decision.objection(preview, Purpose::Undo, flags)? {
            return decision.refused(cause, flags);
        }
        match admin.undo(&decision.id, &toolbox.settings().user) {
            Ok(()) => decision.done("Undid", flags),
            Err(error) => decision.refused(error, flags),
        }
    }
}

impl Decision {
    /// Shows the change, and gives the reason not to go on, if there is one.
    fn objection(
        &self,
        preview: Result<Preview, PlanError>,
        purpose: Purpose,
        flags: &ToolsFlags,
    ) -> io::Result<Option<String>> {
        let preview = match preview {
            Ok(preview) => preview,
            Err(error) => return Ok(Some(error.to_string())),
        };
        if !self.yes && !question::can_ask(flags) {
            return Ok(Some("there is no terminal to ask on; pass `--yes` to go ahead".into()));
        }
        question::show(&preview.report(purpose), flags)?;
        let verb = if purpose == Purpose::Undo { "Undo" } else { "Commit" };
        if self.yes || question::is_yes(verb, flags)? {
            return Ok(None);
        }
        Ok(Some("the answer was not `y`, so nothing was changed".into()))
    }

    fn done(&self, verb: &str, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        if flags.json {
            self.write_json("done", None)?;
        } else {
            writeln!(io::stdout(), "{verb} plan {}.", self.id)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn refused(&self, cause: impl Display, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        if flags.json {
            self.write_json("refused", Some(cause.to_string()))?;
        } else {
            writeln!(io::stderr(), "{}", render::command_error(&cause.to_string()))?;
        }
        Ok(ExitCode::from(call::REFUSED))
    }

    /// In the shape of a call's report, which a commit may give instead.
    fn write_json(&self, status: &str, error: Option<String>) -> io::Result<()> {
        let report = json!({"status": status, "output": null, "error": error, "log": "", "plan": self.id.as_str()});
        render::json_line(&mut io::stdout(), &report)
    }
}
