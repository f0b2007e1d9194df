//! `synsema tools call`

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use serde_json::Value;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{self as toolbox, Answer, CallError, Identity, Output};

use super::ToolsFlags;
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
}

impl Call {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let mut call = toolbox::Call::new(worker()?, self.name);
        (call.arguments, call.ctx) = (self.args, self.ctx);
        call.caller = self.caller.map_or(Identity::Unnamed, Identity::Named);
        call.preview = self.preview;
        let answer = flags.toolbox()?.call(&call);
        report(&answer, flags)
    }
}

/// This binary, which is also its own worker.
pub(super) fn worker() -> Result<PathBuf, Failure> {
    env::current_exe().map_err(|it| Failure::unreadable(Path::new("synsema"), it))
}

pub(super) fn report(answer: &Answer, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
    if flags.json { write_json(answer) } else { write_plain(answer) }?;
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

/// A structured result is set in as text, since parsing it would round its large numbers.
fn write_json(answer: &Answer) -> io::Result<()> {
    let quoted = |text: &str| Value::from(text).to_string();
    let (output, error) = match &answer.result {
        Ok(Output::Text(text)) => (quoted(text), "null".into()),
        Ok(Output::Json(json)) => (json.clone(), "null".into()),
        Err(error) => ("null".into(), quoted(&error.to_string())),
    };
    let (status, log) = (answer.status(), quoted(&answer.log));
    let plan = Value::from(answer.plan.as_ref().map(|plan| plan.id.as_str()));
    let report = format!(
        r#"{{"status": "{status}", "output": {output}, "error": {error}, "log": {log}, "plan": {plan}}}"#
    );
    render::json_text(&mut io::stdout().lock(), &report)
}
