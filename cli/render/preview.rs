//! The change that a person reads before committing or undoing a plan.
//!
//! Invariant: it is written on the review's page, so it is escaped and folded, and nothing is cut.

use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;

use synsema_toolbox::{Plan, PlannedStep, Preview};

use super::page::{ALARM, CAUTION, HEADING, Page};

/// Why a plan is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Show,
    Commit,
    Undo,
}

pub(crate) fn preview(
    out: &mut (impl Write + IsTerminal + AsFd),
    Preview { plan, files, .. }: &Preview,
    purpose: Purpose,
) -> io::Result<()> {
    let Plan { id, state, time, tool, caller, call, .. } = plan;
    let mut page = Page::on(out);
    page.line(None, &format!("Plan {id}, {}, made {time}", state.name()))?;
    page.field(None, "tool", [tool.clone()])?;
    page.field(None, "caller", [caller.clone()])?;
    page.field(None, "arguments", [call.arguments.to_string()])?;
    page.field(None, "ctx", [call.ctx.to_string()])?;
    for file in files {
        page.heading(HEADING, &format!("--- {} ({})", file.path, file.change))?;
        page.hunks(&file.hunks, file.change == "changed")?;
    }
    if purpose == Purpose::Undo {
        page.heading(None, "Only these files are restored.")?;
    } else if let Some(step) = &call.step {
        irreversible(&mut page, step)?;
    }
    page.line(None, "")
}

fn irreversible(page: &mut Page<'_, impl Write>, step: &PlannedStep) -> io::Result<()> {
    page.heading(ALARM, &format!("!! This cannot be undone: {}", step.summary))?;
    page.field(None, "step", [step.outline.clone()])?;
    page.field(CAUTION, "may change", step.possible_changes.iter().cloned())?;
    page.heading(None, "The preview stopped before that step. A commit approves the call, which")?;
    page.line(None, "runs afresh and to its end, so it may do more than is shown here.")
}
