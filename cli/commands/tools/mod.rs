//! `synsema tools`
//!
//! Invariant: these commands parse and render. What may run is decided in the toolbox crate.

mod approve;
mod audit;
mod call;
mod new;
mod permissions;
mod plans;
mod question;
mod revoke;
mod serve;
mod serve_http;
mod status;
mod test;

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Subcommand};
use synsema_toolbox::Toolbox;

use crate::failure::{Failure, cannot_read};

/// Approve a folder of tools, call them, and read what they did
#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools status")]
pub(crate) struct Tools {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: ToolsFlags,
}

#[derive(Subcommand)]
enum Command {
    New(new::New),
    Test(test::Test),
    Status(status::Status),
    Approve(approve::Approve),
    Revoke(revoke::Revoke),
    Call(call::Call),
    Permissions(permissions::Permissions),
    Plans(plans::Plans),
    Commit(plans::Commit),
    Undo(plans::Undo),
    Audit(audit::Audit),
    Serve(serve::Serve),
}

impl Tools {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        match self.command {
            Command::Approve(command) => command.execute(&self.flags),
            Command::Call(command) => command.execute(&self.flags),
            Command::Permissions(command) => command.execute(&self.flags),
            Command::Revoke(command) => command.execute(&self.flags),
            Command::New(command) => command.execute(&self.flags),
            Command::Test(command) => command.execute(&self.flags),
            Command::Status(command) => command.execute(&self.flags),
            Command::Plans(command) => command.execute(&self.flags),
            Command::Commit(command) => command.execute(&self.flags),
            Command::Undo(command) => command.execute(&self.flags),
            Command::Audit(command) => command.execute(&self.flags),
            Command::Serve(command) => command.execute(&self.flags),
        }
    }
}

/// The flags that every subcommand takes.
#[derive(Args)]
struct ToolsFlags {
    /// The toolbox [default: the nearest `.lampson/tools` at or above the working directory]
    #[arg(long, global = true, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

impl ToolsFlags {
    /// The folder that was named, or else the nearest one, if there is any.
    fn folder(&self) -> Result<Option<PathBuf>, Failure> {
        if self.dir.is_some() {
            return Ok(self.dir.clone());
        }
        let here = env::current_dir().map_err(|it| Failure::unreadable(Path::new("."), it))?;
        Ok(Toolbox::nearest(&here))
    }

    fn toolbox(&self) -> Result<Toolbox, Failure> {
        let folder = self.folder()?.ok_or_else(|| {
            Failure::Usage(format!(
                "there is no `{}` here or above; name a toolbox with `--dir`, or start one with \
                 `synsema tools new NAME`",
                Toolbox::FOLDER
            ))
        })?;
        Toolbox::open(&folder).map_err(|error| Failure::Usage(cannot_read(&folder, error)))
    }
}
