//! The flags with which `run` and `test` set a program's surroundings.

use std::env;
use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueEnum};
use synsema_runtime::{Audit, EnvFile, Host, Profile};

use crate::failure::Failure;

#[derive(Args)]
#[command(group(ArgGroup::new("ceiling").args(["cap_set", "sandbox", "deterministic"])))]
pub(super) struct HostFlags {
    /// Keep only the grants that LIST covers, such as `stdout,net=shop.example`, or `none`
    #[arg(long, value_name = "LIST")]
    cap_set: Option<String>,
    /// Keep only `stdout` and `time`
    #[arg(long)]
    sandbox: bool,
    /// Keep only `stdout`, and use the pure profile
    #[arg(long)]
    deterministic: bool,
    /// Which builtins exist, whatever is granted [default: native]
    #[arg(long, value_enum)]
    profile: Option<ProfileName>,
    /// Read variables from this file instead of `.env`
    #[arg(long, value_name = "PATH", overrides_with = "no_env_file")]
    env_file: Option<PathBuf>,
    /// Read no file of variables
    #[arg(long)]
    no_env_file: bool,
    /// Record each capability check: `json` (standard error), a path, `fd:N` or `unix:PATH`
    #[arg(long, value_name = "TARGET")]
    audit: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProfileName {
    /// All of them
    Native,
    /// None that reaches files, commands or databases
    Pure,
}

impl HostFlags {
    /// This process as the flags narrow it, with no audit stream yet.
    pub(super) fn host(&self) -> Result<Host, Failure> {
        let mut host = Host::from_process()
            .map_err(|error| Failure::unreadable("the working directory".as_ref(), error))?;
        host.profile = match (self.profile, self.deterministic) {
            (Some(ProfileName::Native), true) => {
                let message = "`--deterministic` cannot be used with `--profile native`";
                return Err(Failure::Usage(message.to_owned()));
            }
            (Some(ProfileName::Pure), _) | (None, true) => Profile::Pure,
            (_, false) => Profile::Native,
        };
        let preset =
            self.sandbox.then_some("stdout,time").or(self.deterministic.then_some("stdout"));
        if let Some(list) = self.cap_set.as_deref().or(preset) {
            host.limit_to(list).map_err(|error| Failure::Usage(format!("--cap-set: {error}")))?;
        }
        if let Some(path) = &self.env_file {
            host.env_file = EnvFile::Named(path.clone());
        } else if self.no_env_file {
            host.env_file = EnvFile::Off;
        }
        Ok(host)
    }

    /// Opening a file empties it, so call this only once the other flags have been accepted.
    pub(super) fn open_audit(&self) -> Result<Audit, Failure> {
        let from_variable = || env::var("SYNSEMA_AUDIT").ok().filter(|target| !target.is_empty());
        let Some(target) = self.audit.clone().or_else(from_variable) else {
            return Ok(Audit::default());
        };
        Audit::open(&target).map_err(|error| {
            Failure::Usage(format!("cannot open the audit target {target}: {error}"))
        })
    }
}
