//! `synsema tools new`

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use serde_json::json;
use synsema_bytecode::escape::visible;
use synsema_toolbox::{NewToolError, Toolbox};

use super::ToolsFlags;
use crate::failure::Failure;

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools new greet")]
pub(super) struct New {
    /// What the model will call it
    name: String,
}

impl New {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let name = self.name;
        let folder = flags.folder()?.unwrap_or_else(|| Toolbox::FOLDER.into());
        let path = Toolbox::new_tool(&folder, &name).map_err(|error| match error {
            NewToolError::Name(message) => Failure::Usage(message),
            other => Failure::Unreadable(other.to_string()),
        })?;
        let path = path.to_string_lossy();
        let mut out = io::stdout();
        if flags.json {
            writeln!(out, "{}", json!({"name": name, "path": path}))?;
        } else {
            writeln!(out, "Wrote {}", visible(&path))?;
            writeln!(out, "Try it with `synsema tools test {name}`.")?;
            writeln!(out, "No tool here can be called until `synsema tools approve`.")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
