//! `synsema tools approve`

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{Candidate, Refusal, State, Status, Toolbox};

use super::{ToolsFlags, lampson_link, question};
use crate::failure::Failure;
use crate::render::{self, defused};

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools approve")]
pub(super) struct Approve {
    /// A tool or a file, for a link named `lampson`. The whole toolbox is reviewed all the same
    #[arg(hide = true)]
    name: Option<String>,
    /// Approve without asking, if the toolbox has this digest
    #[arg(long, value_name = "DIGEST")]
    expect: Option<String>,
    /// Approve without asking, if `synsema compile` wrote this folder from the same files
    #[arg(long, value_name = "DIR")]
    manifest: Option<PathBuf>,
    /// Also write stock Lampson's record, so that the tools run there
    #[arg(long)]
    lampson: bool,
}

impl Approve {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        if let Some(name) = &self.name {
            accept_name(name, &toolbox)?;
        }
        let must_ask = self.expect.is_none() && self.manifest.is_none();
        if must_ask && !question::can_ask(flags) {
            return Err(not_approved(
                "there is no terminal to ask on; say what is being approved, with \
                 `--expect DIGEST` or `--manifest DIR`",
            ));
        }
        let admin = toolbox.admin();
        let mut candidate = admin.candidate(&toolbox.settings().user).map_err(not_approved)?;
        self.apply_flags(&mut candidate).map_err(not_approved)?;
        if must_ask {
            let review = candidate.review().map_err(not_approved)?;
            question::show(&review.report(), flags)?;
        }
        // After the review, which may be long, so that they are on the screen with the question.
        if self.lampson {
            for warning in candidate.lampson_warnings() {
                writeln!(io::stderr(), "warning: {}", defused(&visible(&warning)))?;
            }
        }
        if must_ask && !question::is_yes("Approve", flags).map_err(not_approved)? {
            return Err(not_approved("the answer was not `y`"));
        }
        let status =
            candidate.approve().map_err(|refusal| Failure::Refused(refusal.to_string()))?;

        // The folder may have been edited while the question was open.
        let now = toolbox.snapshot();
        if flags.json {
            render::json(&mut io::stdout(), &admin.status(&now)?)?;
        } else {
            self.confirm(&status)?;
        }
        if now.digest().to_string() != status.digest || !now.obstacles().is_empty() {
            writeln!(
                io::stderr(),
                "warning: the toolbox has changed since it was read. That change is not approved, \
                 so every tool is stopped; `synsema tools status` names it"
            )?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn apply_flags(&self, candidate: &mut Candidate) -> Result<(), Refusal> {
        if let Some(digest) = &self.expect {
            candidate.expect(digest)?;
        }
        if let Some(folder) = &self.manifest {
            candidate.expect_manifests(folder)?;
        }
        if self.lampson {
            candidate.include_lampson()?;
        }
        Ok(())
    }

    fn confirm(&self, status: &Status) -> io::Result<()> {
        let mut out = io::stdout().lock();
        let (broken, working): (Vec<_>, Vec<_>) =
            status.tools.iter().partition(|tool| tool.state == State::Broken);
        let count = working.len();
        let plural = if count == 1 { "" } else { "s" };
        let place = if self.lampson { ", here and in Lampson" } else { "" };
        writeln!(out, "Approved {count} tool{plural}{place}.\ndigest {}", status.digest)?;
        for tool in broken {
            writeln!(out, "`{}` is broken, and will not run.", defused(&visible(&tool.name)))?;
        }
        Ok(())
    }
}

/// Lampson approves one file at a time. Here a name narrows nothing, and the person is told so.
fn accept_name(name: &str, toolbox: &Toolbox) -> Result<(), Failure> {
    lampson_link::require("tools approve NAME", "synsema tools approve")?;
    if !lampson_link::names_a_file(&toolbox.snapshot(), name) {
        return Err(not_approved(format!("the toolbox has no tool or source named `{name}`")));
    }
    let name = defused(&visible(name));
    writeln!(io::stderr(), "note: an approval covers the whole toolbox, and not only `{name}`")?;
    Ok(())
}

fn not_approved(cause: impl Display) -> Failure {
    Failure::Refused(format!("nothing was approved: {cause}"))
}
