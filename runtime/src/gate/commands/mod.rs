//! Commands.
//!
//! Invariant: the name that was judged chooses the file that starts. The command's own folder and
//! variables have no further say in that.

mod environment;
mod group;
mod streams;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use rustix::fs::Access;
use synsema_bytecode::capability::{Capability, Use, command_in};
use synsema_bytecode::escape::visible;

pub use environment::is_inherited_by_commands;

use self::group::Group;
use self::streams::Captured;
use super::{Gate, Step};
use crate::error::{Error, Result};

const BUILTIN: &str = "run";

/// Where a bare name is looked for when the host has no `PATH`.
const DEFAULT_PATH: &str = "/usr/bin:/bin";

/// One call of `run`.
pub(crate) struct Invocation<'a> {
    pub(crate) command: &'a str,
    pub(crate) arguments: Vec<String>,
    pub(crate) timeout: Duration,
    /// Empty for the run's own working directory.
    pub(crate) cwd: &'a str,
    pub(crate) input: &'a [u8],
    /// These go on top of the inherited ones.
    pub(crate) variables: Vec<(String, String)>,
    pub(crate) inherits_variables: bool,
    /// The bytes to keep of each stream.
    pub(crate) max_output: usize,
}

/// What a command left, having ended within its time.
pub(crate) struct Ending {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: Captured,
    pub(crate) stderr: Captured,
}

impl Gate {
    /// Judges a command, starts it and waits for it.
    pub(crate) fn run_command(&self, invocation: &Invocation) -> Result<Ending> {
        let name = command_in(invocation.cwd, invocation.command);
        refuse_unclear_text(&name, invocation)?;
        let wanted = Use::name(Capability::Exec, &name);
        self.check(BUILTIN, &wanted)?;
        self.check_variables(&invocation.variables)?;
        self.permit(BUILTIN, &wanted)?;
        // This comes before the search, since a staged write may be what the command needs.
        self.ask_to_take(Step::Command { command: name.clone() })?;

        let shown = visible(&name);
        let mut group = (self.prepare(&name, invocation).and_then(Group::start))
            .map_err(|fault| Error::new(format!("run: cannot start \"{shown}\": {fault}")))?;
        let ending = streams::exchange(&mut group, invocation)
            .and_then(|[stdout, stderr]| Ok(Ending { status: group.end()?, stdout, stderr }));
        ending.map_err(|fault| {
            Error::new(match fault.kind() {
                ErrorKind::TimedOut => {
                    format!("run: \"{shown}\" timed out after {:?}", invocation.timeout)
                }
                _ => format!("run: lost touch with \"{shown}\": {fault}"),
            })
        })
    }

    fn prepare(&self, name: &str, invocation: &Invocation) -> io::Result<Command> {
        let folder = self.host.working_directory.join(invocation.cwd);
        if !folder.is_dir() {
            return Err(io::Error::other(format!("\"{}\" is no folder", visible(invocation.cwd))));
        }
        let mut command = Command::new(self.find_program(name)?);
        command.args(&invocation.arguments).current_dir(folder).env_clear();
        if invocation.inherits_variables {
            command.envs(self.inherited_variables());
        }
        command.envs(invocation.variables.iter().map(|(name, value)| (name, value)));
        Ok(command)
    }

    fn find_program(&self, name: &str) -> io::Result<PathBuf> {
        if name.contains('/') {
            return Ok(self.host.working_directory.join(name));
        }
        let path = self.host.variables.get("PATH");
        // A relative entry would let a file in the working directory pose as the command.
        (path.as_deref().unwrap_or(DEFAULT_PATH).split(':').map(Path::new))
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(name))
            .find(|file| file.is_file() && rustix::fs::access(file, Access::EXEC_OK).is_ok())
            .ok_or_else(|| io::Error::other("there is no such program in PATH"))
    }
}

/// Refuses what the system would read otherwise than a grant does.
fn refuse_unclear_text(name: &str, invocation: &Invocation) -> Result<()> {
    for path in [invocation.cwd, name] {
        if path.split('/').skip_while(|&part| part == "..").any(|part| part == "..") {
            fail!("run: `..` may not follow a folder's name, as in \"{}\"", visible(path));
        }
    }
    let variables = invocation.variables.iter().flat_map(|(name, value)| [name, value]);
    let words = invocation.arguments.iter().chain(variables).map(String::as_str);
    if words.chain([name, invocation.cwd]).any(|word| word.contains('\0')) {
        fail!("run: a command, argument, folder or variable cannot hold a NUL character");
    }
    Ok(())
}
