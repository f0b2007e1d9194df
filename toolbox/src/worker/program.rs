//! The command that starts a worker, or a warm process.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, io};

use super::WORKER_COMMAND;
use crate::model::Environment;

/// What the libraries under the runtime read for themselves: the certificates, the time zone and the
/// resolver's settings. The worker's process has these, and a tool cannot read them.
const SYSTEM_VARIABLES: [&str; 6] =
    ["SSL_CERT_FILE", "SSL_CERT_DIR", "TZ", "TZDIR", "LOCALDOMAIN", "RES_OPTIONS"];

/// Linux's name for the very file that this process runs, even if an upgrade has replaced it.
const RUNNING_EXECUTABLE: &str = "/proc/self/exe";

/// The program that this process runs, to be started again as a worker. Outside Linux that is a
/// path, where an upgrade may put another release; the protocol's version then tells.
pub(crate) fn this_executable() -> PathBuf {
    if cfg!(target_os = "linux") {
        return RUNNING_EXECUTABLE.into();
    }
    // Without a path, each call fails and says that no worker can be started.
    env::current_exe().unwrap_or_default()
}

/// The program's worker command, with no variable but the system's own.
pub(super) fn worker_command(program: &Path, variables: &Environment) -> io::Result<Command> {
    let mut command = Command::new(program);
    if program == Path::new(RUNNING_EXECUTABLE) {
        command.arg0("synsema");
    }
    command.arg(WORKER_COMMAND).env_clear();
    for name in SYSTEM_VARIABLES {
        let Some(value) = variables.get(name) else { continue };
        let value = with_absolute_paths(name, value)
            .map_err(|fault| io::Error::other(format!("{name}: {fault}")))?;
        command.env(name, value);
    }
    Ok(command)
}

/// A relative path starts from the host's working directory, and the worker's is the toolbox.
fn with_absolute_paths(name: &str, value: &OsStr) -> io::Result<OsString> {
    match name {
        "SSL_CERT_FILE" | "TZDIR" if !value.is_empty() => Ok(path::absolute(value)?.into()),
        "SSL_CERT_DIR" => {
            let folders = env::split_paths(value).filter(|folder| !folder.as_os_str().is_empty());
            let folders: Vec<_> = folders.map(path::absolute).collect::<io::Result<_>>()?;
            env::join_paths(folders).map_err(io::Error::other)
        }
        _ => Ok(value.to_owned()),
    }
}
