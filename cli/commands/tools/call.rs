//! `synsema tools call`

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use clap::Args;
use serde::Serialize;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{Answer, CallError, Identity, Output, Request};

use super::ToolsFlags;
use crate::commands::wall_flag::WallFlag;
use crate::failure::Failure;
use crate::render;

/// The exit status of a call that may not be made.
pub(super) const REFUSED: u8 = 4;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools call order_status --args '{\"id\": \"P-101\"}' \
    --ctx '{\"from\": {\"id\": \"c-ana\"}}'\n\n\
    Exit status: 0 done, 1 failed, 2 bad arguments, 3 over a budget, 4 refused, 5 waiting for a person")]
pub(super) struct Call {
    /// The tool's name
    name: String,
    /// Its arguments, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}")]
    args: String,
    /// What the application says of the call, as a JSON object. No argument can set it
    #[arg(long, value_name = "JSON", default_value = "{}")]
    ctx: String,
    /// The caller in `policy.toml` whose rights the call has
    #[arg(long = "as", value_name = "CALLER")]
    caller: Option<String>,
    /// Change nothing: keep the changes as a plan, for `tools commit`
    #[arg(long)]
    preview: bool,
    #[command(flatten)]
    wall: WallFlag,
}

impl Call {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let mut request = Request::new(self.name);
        request.arguments = self.args;
        request.ctx = self.ctx;
        request.caller = self.caller.map_or(Identity::Unnamed, Identity::Named);
        request.preview = self.preview;
        let answer = flags.toolbox_for_calls(&self.wall)?.calls().call(&request);
        report(&answer, flags)
    }
}

pub(super) fn report(answer: &Answer, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
    if flags.json {
        write_json(answer)?;
    } else {
        write_plain(answer)?;
    }
    Ok(ExitCode::from(match answer.result {
        Ok(_) if answer.is_pending() => 5,
        Ok(_) => 0,
        Err(CallError::BadArguments(_)) => 2,
        Err(CallError::OverBudget(_)) => 3,
        Err(CallError::Refused(_)) => REFUSED,
        Err(_) => 1,
    }))
}

fn write_plain(answer: &Answer) -> io::Result<()> {
    // The result matters more than a log that cannot be written.
    _ = pass_on(io::stderr(), &answer.log);
    match &answer.result {
        Ok(Output::Text(text) | Output::Json(text)) => pass_on(io::stdout(), &format!("{text}\n")),
        Err(error) => writeln!(io::stderr(), "{}", render::command_error(&error.to_string())),
    }
}

/// A program gets the text as it is. A terminal would obey its control characters.
fn pass_on(mut stream: impl Write + IsTerminal, text: &str) -> io::Result<()> {
    if stream.is_terminal() {
        text.lines().try_for_each(|line| writeln!(stream, "{}", visible(line)))
    } else {
        stream.write_all(text.as_bytes())
    }
}

fn write_json(answer: &Answer) -> io::Result<()> {
    #[derive(Serialize)]
    struct Report<'a> {
        status: &'a str,
        output: Option<&'a Output>,
        error: Option<String>,
        log: &'a str,
        plan: Option<&'a str>,
    }

    let report = Report {
        status: answer.status(),
        output: answer.result.as_ref().ok(),
        error: answer.result.as_ref().err().map(CallError::to_string),
        log: &answer.log,
        plan: answer.plan.as_ref().map(|plan| plan.id.as_str()),
    };
    render::spaced_json_line(&mut io::stdout().lock(), &report)
}
