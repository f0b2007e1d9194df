//! `synsema tools plans`, `commit` and `undo`

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{Plan, PlanError, Preview};

use super::{ToolsFlags, call, question};
use crate::failure::Failure;
use crate::render::{self, Purpose};

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools plans")]
pub(super) struct Plans {
    /// Show this plan with its diff
    id: Option<String>,
}

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools commit 3f9c0a71b2de\n\n\
    Exit status: 0 done, 4 refused; a call that runs afresh ends as `tools call` does")]
pub(super) struct Commit {
    #[command(flatten)]
    decision: Decision,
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
    id: String,
    /// Do it without asking
    #[arg(long)]
    yes: bool,
}

impl Plans {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let (toolbox, mut out) = (flags.toolbox()?, io::stdout().lock());
        if let Some(id) = &self.id {
            let preview = toolbox.plan(id).map_err(|it| Failure::Refused(it.to_string()))?;
            match flags.json {
                true => render::json(&mut out, &preview)?,
                false => render::preview(&mut out, &preview, Purpose::Show)?,
            }
        } else if flags.json {
            render::json(&mut out, &json!({"plans": toolbox.plans()?}))?;
        } else {
            write_list(&mut BufWriter::new(out), &toolbox.plans()?)?;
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
        let (toolbox, Self { decision }) = (flags.toolbox()?, self);
        let preview = toolbox.preview_commit(&decision.id);
        if let Some(cause) = decision.objection(preview, Purpose::Commit, flags)? {
            return decision.refused(cause, flags);
        }
        match toolbox.commit(&decision.id, call::worker()?) {
            Ok(Some(answer)) => call::report(&answer, flags),
            Ok(None) => decision.done("Committed", flags),
            Err(error) => decision.refused(error, flags),
        }
    }
}

impl Undo {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let (toolbox, Self { decision }) = (flags.toolbox()?, self);
        let preview = toolbox.preview_undo(&decision.id);
        if let Some(cause) = decision.objection(preview, Purpose::Undo, flags)? {
            return decision.refused(cause, flags);
        }
        match toolbox.undo(&decision.id) {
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
        match flags.json {
            true => render::preview(&mut io::stderr(), &preview, purpose)?,
            false => render::preview(&mut io::stdout(), &preview, purpose)?,
        }
        let verb = if purpose == Purpose::Undo { "Undo" } else { "Commit" };
        let is_agreed = self.yes || question::is_yes(verb, flags)?;
        Ok((!is_agreed).then(|| "the answer was not `y`, so nothing was changed".into()))
    }

    fn done(&self, verb: &str, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        match flags.json {
            true => self.write_json("done", None)?,
            false => writeln!(io::stdout(), "{verb} plan {}.", self.id)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn refused(&self, cause: impl Display, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        match flags.json {
            true => self.write_json("refused", Some(cause.to_string()))?,
            false => writeln!(io::stderr(), "{}", render::command_error(&cause.to_string()))?,
        }
        Ok(ExitCode::from(call::REFUSED))
    }

    /// In the shape of a call's report, which a commit may give instead.
    fn write_json(&self, status: &str, error: Option<String>) -> io::Result<()> {
        let report =
            json!({"status": status, "output": null, "error": error, "log": "", "plan": self.id});
        render::json_line(&mut io::stdout(), &report)
    }
}
