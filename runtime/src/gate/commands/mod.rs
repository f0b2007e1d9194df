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
use super::{Gate, Step, StepDetail};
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

impl Invocation<'_> {
    fn describe(&self) -> StepDetail {
        StepDetail::Command {
            arguments: self.arguments.clone(),
            folder: self.cwd.to_owned(),
            input: self.input.to_vec(),
            variables: self.variables.clone(),
            inherits_variables: self.inherits_variables,
        }
    }
}

/// What a command left, having ended within its time.
pub(crate) struct Ending {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: Captured,
    pub(crate) stderr: Captured,
}

/// A command that is running.
pub(crate) struct Started<'a> {
    name: String,
    group: Group,
    invocation: &'a Invocation<'a>,
}

impl Started<'_> {
    pub(crate) fn wait(self) -> Result<Ending> {
        let shown = visible(&self.name);
        match run_to_end(self.group, self.invocation) {
            Ok(ending) => Ok(ending),
            Err(fault) if fault.kind() == ErrorKind::TimedOut => {
                fail!("run: \"{shown}\" timed out after {:?}", self.invocation.timeout)
            }
            Err(fault) => fail!("run: lost touch with \"{shown}\": {fault}"),
        }
    }
}

impl Gate {
    /// Judges a command, and starts it.
    pub(crate) fn start_command<'a>(&self, invocation: &'a Invocation) -> Result<Started<'a>> {
        // A relative path is judged together with the folder that it starts from.
        let name = command_in(invocation.cwd, invocation.command);
        refuse_ambiguous_text(&name, invocation)?;

        // The use is recorded as granted only once the variables have passed too.
        let wanted = Use::name(Capability::Exec, &name);
        self.check(BUILTIN, &wanted)?;
        self.check_variables(&invocation.variables)?;
        self.permit(BUILTIN, &wanted)?;
        // This comes before the search, since a staged write may be what the command needs.
        self.ask_to_take(Step::Command { command: name.clone() }, || invocation.describe())?;
        self.note_if_private(&wanted)?;

        let shown = visible(&name);
        let cannot_start = |fault| Error::new(format!("run: cannot start \"{shown}\": {fault}"));
        let command = self.prepare(&name, invocation).map_err(cannot_start)?;
        let group = Group::start(command).map_err(cannot_start)?;
        Ok(Started { name, group, invocation })
    }

    fn prepare(&self, name: &str, invocation: &Invocation) -> io::Result<Command> {
        let folder = self.host.working_directory.join(invocation.cwd);
        if !folder.is_dir() {
            return Err(io::Error::other(format!("\"{}\" is no folder", visible(invocation.cwd))));
        }
        let mut command = Command::new(self.find_program(name)?);
        command.args(&invocation.arguments);
        command.current_dir(folder);
        // This process's variables may hold secrets, so the command starts from none.
        command.env_clear();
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
        let path = path.as_deref().unwrap_or(DEFAULT_PATH);
        for folder in path.split(':').map(Path::new) {
            // A relative entry would let a file in the working directory pose as the command.
            if !folder.is_absolute() {
                continue;
            }
            let file = folder.join(name);
            if file.is_file() && rustix::fs::access(&file, Access::EXEC_OK).is_ok() {
                return Ok(file);
            }
        }
        Err(io::Error::other("there is no such program in PATH"))
    }
}

/// If this fails, as at a timeout, dropping the group kills all that is in it.
fn run_to_end(mut group: Group, invocation: &Invocation) -> io::Result<Ending> {
    let [stdout, stderr] = streams::communicate(&mut group, invocation)?;
    let status = group.end()?;
    Ok(Ending { status, stdout, stderr })
}

/// Refuses what the system would read otherwise than a grant does.
fn refuse_ambiguous_text(name: &str, invocation: &Invocation) -> Result<()> {
    for path in [invocation.cwd, name] {
        // If `a` is a link, `a/..` is not the folder that holds `a`. A leading `..` has no such trap.
        let mut after_leading_dots = path.split('/').skip_while(|&part| part == "..");
        if after_leading_dots.any(|part| part == "..") {
            fail!("run: `..` may not follow a folder's name, as in \"{}\"", visible(path));
        }
    }
    // The system takes a NUL for the end of a text.
    let variables = invocation.variables.iter().flat_map(|(name, value)| [name, value]);
    let words = invocation.arguments.iter().chain(variables).map(String::as_str);
    if words.chain([name, invocation.cwd]).any(|word| word.contains('\0')) {
        fail!("run: a command, argument, folder or variable cannot hold a NUL character");
    }
    Ok(())
}
