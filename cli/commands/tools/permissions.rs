//! `synsema tools permissions`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{Identity, Offer, describe_ceiling};

use super::ToolsFlags;
use super::call::REFUSED;
use crate::failure::Failure;
use crate::render::{self, defused};

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools permissions --as support")]
pub(super) struct Permissions {
    /// The caller in `policy.toml`
    #[arg(long = "as", value_name = "CALLER")]
    caller: Option<String>,
}

impl Permissions {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let identity = self.caller.map_or(Identity::Unnamed, Identity::Named);
        let offer = match flags.toolbox()?.calls().offer(&identity) {
            Ok(offer) => offer,
            Err(refusal) => {
                writeln!(io::stderr(), "{}", render::command_error(&refusal.to_string()))?;
                return Ok(ExitCode::from(REFUSED));
            }
        };
        let mut out = io::stdout().lock();
        if flags.json {
            render::json(&mut out, &offer)?;
        } else {
            for line in lines(&offer) {
                writeln!(out, "{}", defused(&visible(&line)))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn lines(offer: &Offer) -> Vec<String> {
    if offer.tools.is_empty() {
        return vec![format!("{} has no tools.", offer.caller)];
    }
    let mut lines = Vec::new();
    for tool in &offer.tools {
        lines.push(tool.name.clone());
        lines.push(format!("  granted: {}", describe_ceiling(&tool.granted)));
        if !tool.missing.is_empty() {
            lines.push(format!("  missing: {}", describe_ceiling(&tool.missing)));
        }
        match tool.requests.as_deref() {
            Some([]) => lines.push("  requests: none".to_owned()),
            Some(requests) => lines.push(format!("  requests: {}", requests.join(", "))),
            None => {}
        }
        if !tool.reads.is_empty() {
            lines.push(format!("  reads: {}", tool.reads.join(", ")));
        }
    }
    for route in &offer.routes {
        if route.is_guarded {
            lines.push(format!("route, guarded: {route}"));
        } else {
            lines.push(format!("route, unguarded: {route}"));
            lines.push(format!("  to guard it, add to the caller: private = [{:?}]", route.source));
        }
    }
    lines
}
