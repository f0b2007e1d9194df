//! `synsema tools`
//!
//! Invariant: these commands parse and render. What may run is decided in the toolbox crate.

mod approve;
mod audit;
mod call;
mod console;
mod decisions;
mod lampson_link;
mod new;
mod operating;
mod permissions;
mod plans;
mod prune;
mod question;
mod review;
mod revoke;
mod serve;
mod status;
mod store;
mod test;
mod verify;

use std::env;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand};
use synsema_toolbox::{Settings, StoreAddress, Toolbox};

use super::wall_flag::WallFlag;
use crate::failure::{Failure, cannot_read};

#[derive(Args)]
#[command(after_help = "Example:\n  synsema tools status")]
pub(crate) struct Tools {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    flags: ToolsFlags,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Write a small working tool with its tests, and a toolbox for it if there is none
    New(new::New),
    /// Run the `test` blocks of tools and modules under their ceilings, with no lasting effect
    Test(test::Test),
    /// Show each tool's state, hash and ceiling, and whether the toolbox can run
    Status(status::Status),
    /// As `status`, for a link named `lampson`
    #[command(hide = true)]
    List(status::Status),
    /// Print what changed in the toolbox, as for a pull request, and approve nothing
    Review(review::Review),
    /// Review what changed in the toolbox, and approve exactly those bytes
    Approve(approve::Approve),
    /// Check the signatures of the toolbox, with no store
    Verify(verify::Verify),
    /// Withdraw the approval, which stops every tool
    Revoke(revoke::Revoke),
    /// Run an approved tool in a confined process, and print what it gives
    Call(call::Call),
    /// List a caller's tools, with the grants of each that it has and lacks
    Permissions(permissions::Permissions),
    /// List the changes that wait for a person or can be undone, or show one
    Plans(plans::Plans),
    /// Show a pending plan, and carry it out
    Commit(decisions::Commit),
    /// Decline a pending plan, for good
    Reject(decisions::Reject),
    /// Show how a plan's files would be restored, and restore them
    Undo(decisions::Undo),
    /// List what was approved, called, denied and changed, or verify that log
    Audit(audit::Audit),
    /// Offer the approved tools to an agent: by MCP on standard input and output, or over HTTP
    Serve(Box<serve::Serve>),
    /// Review tools and decide plans in a browser
    Console(Box<console::OpenConsole>),
    /// Remove old audit entries, and old plans that have ended
    Prune(prune::Prune),
    /// Copy the store to another file or to PostgreSQL
    #[command(
        subcommand,
        after_help = "Example:\n  synsema tools store copy --to /var/lib/synsema/shop.sqlite"
    )]
    Store(store::Store),
}

impl Tools {
    pub(crate) fn execute(self) -> Result<ExitCode, Failure> {
        match self.command {
            Command::Approve(command) => command.execute(&self.flags),
            Command::Review(command) => command.execute(&self.flags),
            Command::Verify(command) => command.execute(&self.flags),
            Command::Call(command) => command.execute(&self.flags),
            Command::Permissions(command) => command.execute(&self.flags),
            Command::Revoke(command) => command.execute(&self.flags),
            Command::New(command) => command.execute(&self.flags),
            Command::Test(command) => command.execute(&self.flags),
            Command::Status(command) => command.execute(&self.flags),
            Command::List(command) => {
                lampson_link::require("tools list", "synsema tools status")?;
                // A list is no verdict, so it succeeds even if the toolbox is stopped.
                command.execute(&self.flags).map(|_| ExitCode::SUCCESS)
            }
            Command::Plans(command) => command.execute(&self.flags),
            Command::Commit(command) => command.execute(&self.flags),
            Command::Reject(command) => command.execute(&self.flags),
            Command::Undo(command) => command.execute(&self.flags),
            Command::Audit(command) => command.execute(&self.flags),
            Command::Prune(command) => command.execute(&self.flags),
            Command::Store(command) => command.execute(&self.flags),
            Command::Console(command) => command.execute(&self.flags),
            Command::Serve(command) => command.execute(&self.flags),
        }
    }
}

// Every subcommand takes these. A doc comment here would replace the summary in `--help`.
#[derive(Args)]
struct ToolsFlags {
    /// The toolbox [default: the nearest `.lampson/tools` at or above the working directory]
    #[arg(long, global = true, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,

    /// An OpenSSH `allowed_signers` file; with it, only a signature approves [env: SYNSEMA_SIGNERS]
    #[arg(long, global = true, value_name = "FILE")]
    signers: Option<PathBuf>,

    /// The name that the toolbox is signed under, and kept under on PostgreSQL [env: SYNSEMA_TOOLBOX]
    #[arg(long, global = true, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    toolbox: Option<String>,

    /// How many different people must have signed [env: SYNSEMA_QUORUM] [default: 1]
    #[arg(long, global = true, value_name = "N")]
    quorum: Option<NonZeroUsize>,
    /// The store: an SQLite file, or a `postgres://` URL [env: SYNSEMA_STORE]
    #[arg(long, global = true, value_name = "URL|FILE")]
    store: Option<OsString>,
    /// A folder whose files are variables and secrets, read for each call [env: SYNSEMA_SECRETS_DIR]
    #[arg(long, global = true, value_name = "DIR")]
    secrets_dir: Option<PathBuf>,
}

impl ToolsFlags {
    /// The folder that was named, or else the nearest one, if there is any.
    fn folder(&self) -> Result<Option<PathBuf>, Failure> {
        if self.dir.is_some() {
            return Ok(self.dir.clone());
        }
        let here =
            env::current_dir().map_err(|cause| Failure::unreadable(Path::new("."), cause))?;
        if lampson_link::is_in_use() {
            return Ok(Some(lampson_link::tools_folder(&here)));
        }
        Ok(Toolbox::nearest(&here))
    }

    /// Each command opens its toolbox once, so the environment is read once.
    fn toolbox(&self) -> Result<Toolbox, Failure> {
        self.open(Settings::from_process())
    }

    /// As [`Self::toolbox`], for a command that runs tools.
    fn toolbox_for_calls(&self, wall: &WallFlag) -> Result<Toolbox, Failure> {
        self.open(settings_for_calls(wall))
    }

    /// As [`Self::toolbox_for_calls`], for a command that makes many.
    fn toolbox_for_server(&self, wall: &WallFlag) -> Result<Toolbox, Failure> {
        let mut settings = settings_for_calls(wall);
        settings.warm_workers = true;
        self.open(settings)
    }

    /// A flag takes the place of its variable.
    fn apply_to(&self, settings: &mut Settings) -> Result<(), Failure> {
        settings.signers = self.signers.clone().or(settings.signers.take());
        settings.toolbox_name = self.toolbox.clone().or(settings.toolbox_name.take());
        settings.store = self.store.clone().map(StoreAddress::from).or(settings.store.take());
        settings.secrets_folder = self.secrets_dir.clone().or(settings.secrets_folder.take());
        settings.quorum = self.quorum.map_or(settings.quorum, NonZeroUsize::get);

        let fault = match (&settings.signers, &settings.toolbox_name) {
            (Some(_), None) => {
                "signers are set, so name the toolbox with `--toolbox NAME` or SYNSEMA_TOOLBOX"
            }
            (None, _) if self.quorum.is_some() => {
                "`--quorum` counts signers, so it needs `--signers FILE`"
            }
            _ => return Ok(()),
        };
        Err(Failure::Usage(fault.to_owned()))
    }

    fn open(&self, mut settings: Settings) -> Result<Toolbox, Failure> {
        self.apply_to(&mut settings)?;
        let folder = self.folder()?.ok_or_else(|| {
            Failure::Usage(format!(
                "there is no `{}` here or above; name a toolbox with `--dir`, or start one with \
                 `synsema tools new NAME`",
                Toolbox::FOLDER
            ))
        })?;
        Toolbox::open_with(&folder, settings)
            .map_err(|error| Failure::Usage(cannot_read(&folder, error)))
    }
}

fn settings_for_calls(wall: &WallFlag) -> Settings {
    let mut settings = Settings::from_process();
    settings.no_kernel_wall = wall.no_kernel_wall;
    settings
}
