//! Running the binary in a temporary folder.
//!
//! Invariant: a run sees nothing of the developer's machine but `/usr/bin` and `/bin`. Its `HOME`
//! is empty, and it inherits no variable.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;
use std::{env, os};

use serde_json::Value;
use tempfile::{TempDir, tempfile};
use wait_timeout::ChildExt;

use crate::{Result, repository_files};

/// Only a hang should reach this, even in a debug build on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(90);

/// An empty working directory, which is removed when this is dropped.
pub struct Folder {
    _top: TempDir,
    home: PathBuf,
    work: PathBuf,
    variables: Vec<(String, String)>,
}

/// How a run ended.
#[derive(Debug)]
pub struct Output {
    /// The exit status.
    pub status: i32,
    /// Standard output, with U+FFFD for invalid UTF-8.
    pub stdout: String,
    /// Standard error, likewise.
    pub stderr: String,
}

impl Folder {
    /// Makes an empty folder.
    pub fn new() -> Result<Self> {
        let top = TempDir::new()?;
        let real = top.path().canonicalize()?;
        let home = real.join("home");
        let work = real.join("work");
        fs::create_dir(&home)?;
        fs::create_dir(&work)?;
        Ok(Self { _top: top, home, work, variables: Vec::new() })
    }

    /// Makes a folder that holds these paths and texts.
    pub fn holding(files: &[(&str, &str)]) -> Result<Self> {
        let folder = Self::new()?;
        files.iter().try_for_each(|(path, text)| folder.write(path, text))?;
        Ok(folder)
    }

    /// Runs `synsema` here, with empty input. A hang or a death by a signal is an error.
    pub fn run(&self, arguments: &[impl AsRef<str>]) -> Result<Output> {
        self.run_with_input(arguments, "")
    }

    /// As [`Self::run`], with `input` as standard input.
    pub fn run_with_input(&self, arguments: &[impl AsRef<str>], input: &str) -> Result<Output> {
        Self::finish(self.command(arguments)?, input)
    }

    /// Runs a shell script here, in which `synsema` is the binary under test.
    pub fn shell(&self, script: &str) -> Result<Output> {
        let synsema = self.command(&[""; 0])?;
        let binaries = Path::new(synsema.get_program()).parent().ok_or("it is in no folder")?;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-ec", script]).current_dir(&self.work).env_clear();
        shell.envs(synsema.get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.env("PATH", format!("{}:/usr/bin:/bin", binaries.display()));
        Self::finish(shell, "")
    }

    /// Approves the toolbox here as it stands, as a script would, and gives its digest.
    pub fn approve(&self) -> Result<String> {
        let status: Value =
            serde_json::from_str(&self.run(&["tools", "status", "--json"])?.stdout)?;
        let digest = status.get("digest").and_then(Value::as_str).ok_or("it has no digest")?;
        match self.run(&["tools", "approve", "--expect", digest])? {
            Output { status: 0, .. } => Ok(digest.to_owned()),
            refusal => Err(format!("not approved: {refusal:?}").into()),
        }
    }

    fn finish(mut command: Command, input: &str) -> Result<Output> {
        // Files, unlike pipes, need no threads to keep the child from blocking.
        let mut stdin = tempfile()?;
        let stdout = tempfile()?;
        let stderr = tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let status = status_of(&mut command.spawn()?);
        let stdout = written_to(stdout)?;
        let stderr = written_to(stderr)?;
        let status = status.map_err(|fault| format!("{fault}; stderr: {stderr}"))?;
        Ok(Output { status, stdout, stderr })
    }

    /// `synsema` as it is run here, for a test that sets up the standard streams itself.
    pub fn command(&self, arguments: &[impl AsRef<str>]) -> Result<Command> {
        let binary = env::var_os("CARGO_BIN_EXE_synsema").ok_or("run this through `cargo test`")?;
        let mut command = Command::new(binary);
        command
            .args(arguments.iter().map(AsRef::as_ref))
            .current_dir(&self.work)
            .env_clear()
            .envs([("PATH", "/usr/bin:/bin"), ("NO_COLOR", "1")])
            .env("HOME", &self.home)
            .envs(self.variables.iter().map(|(name, value)| (name, value)));
        Ok(command)
    }

    /// The folder's real, absolute path.
    pub fn path(&self) -> &Path {
        &self.work
    }

    /// Sets an environment variable for every later run.
    pub fn set_variable(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result {
        Ok(fs::write(self.make_room_for(path)?, content)?)
    }

    /// Makes a symbolic link, and the folders that lead to it.
    pub fn link(&self, path: &str, target: &str) -> Result {
        Ok(os::unix::fs::symlink(target, self.make_room_for(path)?)?)
    }

    /// Copies all that a folder of the repository holds to the folder `to`.
    pub fn copy_from_repository(&self, from: &str, to: &str) -> Result {
        let files = repository_files(from, "")?;
        files.iter().try_for_each(|file| self.write(&format!("{to}/{}", file.path), &file.text))
    }

    /// The text of a file, with U+FFFD for invalid UTF-8.
    pub fn read(&self, path: &str) -> Result<String> {
        let bytes = fs::read(self.work.join(path)).map_err(|error| format!("{path}: {error}"))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Whether there is an entry at `path`. A dangling link counts.
    pub fn has(&self, path: &str) -> bool {
        fs::symlink_metadata(self.work.join(path)).is_ok()
    }

    fn make_room_for(&self, path: &str) -> Result<PathBuf> {
        let path = self.work.join(path);
        if let Some(parent) = path.parent() {
            fs::create_dir_all(parent)?;
        }
        Ok(path)
    }
}

/// Waits for a process's exit status. A hang or a death by a signal is an error.
pub fn status_of(child: &mut Child) -> Result<i32> {
    // Waiting would close the input, which the test may be holding open on purpose.
    let _input = child.stdin.take();
    let Some(ending) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        return Err(format!("no answer in {TIME_LIMIT:?}").into());
    };
    Ok(ending.code().ok_or_else(|| ending.to_string())?)
}

fn written_to(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
