//! `synsema tools status`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{State, describe_ceiling};

use super::ToolsFlags;
use crate::failure::Failure;
use crate::render::{self, defused};

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools status --json")]
pub(super) struct Status {
    /// Also fail on a warning or a broken tool
    #[arg(long)]
    strict: bool,
}

impl Status {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let toolbox = flags.toolbox()?;
        let status = toolbox.admin().status(&toolbox.snapshot())?;
        let mut out = io::stdout().lock();
        if flags.json {
            render::json(&mut out, &status)?;
        } else {
            for line in lines(&status) {
                writeln!(out, "{}", defused(&visible(&line)))?;
            }
            render::warnings(&status.warnings)?;
        }

        let is_flawless = status.warnings.is_empty()
            && status.tools.iter().all(|tool| tool.state != State::Broken);
        let passes = status.ready && (is_flawless || !self.strict);
        Ok(ExitCode::from(u8::from(!passes)))
    }
}

fn lines(status: &synsema_toolbox::Status) -> Vec<String> {
    let mut lines = Vec::new();
    for tool in &status.tools {
        let state = <&str>::from(tool.state);
        let hash = tool.hash.as_deref().unwrap_or("-");
        lines.push(format!("{state:8}  {hash:12.12}  {}", tool.name));
        if tool.hash.is_some() {
            lines.push(format!("{:10}it can touch: {}", "", describe_ceiling(&tool.ceiling)));
        }
        if tool.state == State::Changed && !tool.widened.is_empty() {
            lines.push(format!("{:10}WIDENED: {}", "", describe_ceiling(&tool.widened)));
        }
    }
    lines.push(String::new());
    lines.extend(status.callers.as_ref().map(|names| match names.as_slice() {
        [] => "The policy has no callers, so every call is refused.".to_owned(),
        names => format!("callers {}", names.join(", ")),
    }));
    lines.extend(verdict(status));
    lines
}

/// The digest, who signed it, and whether the toolbox can run.
pub(super) fn verdict(status: &synsema_toolbox::Status) -> Vec<String> {
    let mut lines = vec![format!("digest {}", status.digest)];
    if let Some(signed) = &status.signed {
        let expiry =
            signed.expires.as_ref().map(|time| format!(", until {time}")).unwrap_or_default();
        let signers = signed.signers.join(" and ");
        lines.push(format!(
            "signed by {signers} at {}{expiry}, serial {}",
            signed.time, signed.serial
        ));
    }
    let Some(notice) = &status.notice else {
        lines.push("The toolbox is approved, and can run.".to_owned());
        return lines;
    };
    lines.push(format!("Every tool is stopped until {}:", notice.remedy()));
    lines.extend(notice.reasons().iter().map(|reason| format!("  {reason}")));
    lines
}
