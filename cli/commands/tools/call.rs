//! `synsema tools call`

use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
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

/// Run an approved tool in a confined process, and print what it gives
#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools call order_status --args '{\"id\": \"P-101\"}' \
    --ctx '{\"from\": {\"id\": \"c-ana\"}}'\n\n\
    Exit status: 0 done, 1 failed, 2 bad arguments, 3 over a budget, 4 refused")]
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
}

impl Call {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let worker =
            env::current_exe().map_err(|it| Failure::unreadable(Path::new("synsema"), it))?;
        let mut call = toolbox::Call::new(worker, self.name);
        (call.arguments, call.ctx) = (self.args, self.ctx);
        call.caller = self.caller.map_or(Identity::Unnamed, Identity::Named);
        let answer = flags.toolbox()?.call(&call);
        if flags.json { write_json(&answer) } else { write_plain(&answer) }?;
        Ok(ExitCode::from(match answer.result {
            Ok(_) => 0,
            Err(CallError::BadArguments(_)) => 2,
            Err(CallError::OverBudget(_)) => 3,
            Err(CallError::Refused(_)) => REFUSED,
            Err(_) => 1,
        }))
    }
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
fn write_json(Answer { result, log, .. }: &Answer) -> io::Result<()> {
    let quoted = |text: &str| Value::from(text).to_string();
    let (status, output, error) = match result {
        Ok(Output::Text(text)) => ("done", quoted(text), "null".into()),
        Ok(Output::Json(json)) => ("done", json.clone(), "null".into()),
        Err(error) => (error.status(), "null".into(), quoted(&error.to_string())),
    };
    let log = quoted(log);
    let report = format!(
        r#"{{"status": "{status}", "output": {output}, "error": {error}, "log": {log}, "plan": null}}"#
    );
    render::json_text(&mut io::stdout().lock(), &report)
}
