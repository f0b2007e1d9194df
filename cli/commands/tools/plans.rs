//! `synsema tools plans`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Args;
use serde::Serialize;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{Plan, PlanFilter, PlanId, PlanState, Purpose};

use super::ToolsFlags;
use crate::failure::Failure;
use crate::render;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools plans --state pending")]
pub(super) struct Plans {
    /// Show this plan with its diff and its step
    #[arg(conflicts_with_all = ["state", "tool", "from"])]
    id: Option<PlanId>,
    /// Only plans in this state, such as `pending`
    #[arg(long, value_parser = state)]
    state: Option<PlanState>,
    /// Only plans of this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only plans whose ctx had this `from.id`
    #[arg(long, value_name = "ID")]
    from: Option<String>,
}

#[derive(Serialize)]
struct Listing {
    plans: Vec<Plan>,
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
            return Ok(ExitCode::SUCCESS);
        }

        let mut filter = PlanFilter::default();
        filter.state = self.state;
        filter.tool = self.tool;
        filter.from = self.from;
        let plans = admin.plans(&filter)?;
        if flags.json {
            render::json(&mut out, &Listing { plans })?;
        } else {
            write_list(&mut BufWriter::new(out), &plans)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn state(name: &str) -> Result<PlanState, String> {
    let found = PlanState::ALL.iter().find(|state| state.name() == name);
    found.copied().ok_or_else(|| {
        let names: Vec<_> = PlanState::ALL.iter().map(|state| state.name()).collect();
        format!("the states are {}", names.join(", "))
    })
}

fn write_list(out: &mut impl Write, plans: &[Plan]) -> io::Result<()> {
    if plans.is_empty() {
        writeln!(out, "There are no plans.")?;
    }
    for plan in plans {
        let Plan { id, state, time, tool, caller, call, .. } = plan;
        let user = plan.user().map(|user| format!(" for {user}")).unwrap_or_default();
        let line = format!(
            "{id}  {:<9}  {time}  {tool}  {caller}{user}  {}  {}",
            state.name(),
            call.arguments,
            plan.describe_change()
        );
        writeln!(out, "{}", visible(&line))?;
    }
    out.flush()
}
