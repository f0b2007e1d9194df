//! `synsema tools plans`, `commit` and `undo`

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{Plan, PlanError, PlanId, Preview, Purpose};

use super::{ToolsFlags, call, question};
use crate::commands::wall_flag::WallFlag;
use crate::failure::Failure;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools plans")]
pub(super) struct Plans {
    /// Show this plan with its diff
    id: Option<PlanId>,
}

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools commit 3f9c0a71b2de\n\n\
    Exit status: 0 done, 4 refused; a call that runs afresh ends as `tools call` does")]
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
struct Decision {
    /// The plan's id, from the call or from `tools plans`
    id: PlanId,
    /// Do it without asking
    #[arg(long)]
    yes: bool,
}

impl Plans {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let admin = flags.toolbox()?.admin();
        let mut out = io::stdout().lock();
        if let Some(id) = &self.id {
            let preview = admin.plan(id).map_err(|error| Failure::Refused(error.to_string()))?;
            if flags.json {
                render::json(&mut out, &preview)?;
            } else {
                render::report(&mut out, &preview.report(Purpose::Show))?;
            }
        } else if flags.json {
            render::json(&mut out, &json!({"plans": admin.plans()?}))?;
        } else {
            write_list(&mut BufWriter::new(out), &admin.plans()?)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn write_list(out: &mut impl Write, plans: &[Plan]) -> io::Result<()> {
    if plans.is_empty() {
        writeln!(out, "There are no plans.")?;
    }
    for Plan { id, state, time, tool, caller, paths, call, .. } in plans {
        let step = call.step.iter().map(|step| format!("{} (cannot be undone)", step.summary));
        let changes = Vec::from_iter(paths.iter().cloned().chain(step)).join(", ");
        let line = format!("{id}  {:<9}  {time}  {tool}  {caller}  {changes}", state.name());
        writeln!(out, "{}", visible(&line))?;
    }
    out.flush()
}

impl Commit {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let admin = flags.toolbox_for_calls(&self.wall)?.admin();
        let decision = self.decision;
        let preview = admin.preview_commit(&decision.id);
        if let Some(cause) = decision.objection(preview, Purpose::Commit, flags)? {
            return decision.refused(cause, flags);
        }
        match admin.commit(&decision.id) {
            Ok(Some(answer)) => call::report(&answer, flags),
            Ok(None) => decision.done("Committed", flags),
            Err(error) => decision.refused(error, flags),
        }
    }
}

impl Undo {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let admin = flags.toolbox()?.admin();
        let decision = self.decision;
        let preview = admin.preview_undo(&decision.id);
        if let Some(cause) = decision.objection(preview, Purpose::Undo, flags)? {
            return decision.refused(cause, flags);
        }
        match admin.undo(&decision.id) {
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
