//! The life of a worker's process.
//!
//! Invariant: however a call ends, its worker has been killed and waited for once it is dropped.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read};
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use synsema_runtime::Limit;

use super::pipe::TimedPipe;
use super::protocol::{self, Hello, Job, Leave, Message};
use super::{Launcher, WORKER_COMMAND, Worker};
use crate::model::{CallError, Environment};

/// What the libraries under the runtime read for themselves: the certificates, the time zone and the
/// resolver's settings. The worker's process has these, and a tool cannot read them.
const SYSTEM_VARIABLES: [&str; 6] =
    ["SSL_CERT_FILE", "SSL_CERT_DIR", "TZ", "TZDIR", "LOCALDOMAIN", "RES_OPTIONS"];

/// A worker keeps its own time. One that overstays by this much has stopped doing so.
const GRACE: Duration = Duration::from_secs(2);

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

/// Starts a new process for each job.
pub(crate) struct ProcessLauncher {
    program: PathBuf,
    system_variables: Vec<(&'static str, OsString)>,
}

impl ProcessLauncher {
    pub(crate) fn new(program: &Path, variables: &Environment) -> Self {
        let value_of = |name| Some((name, variables.get(name)?.to_owned()));
        Self {
            program: program.to_owned(),
            system_variables: SYSTEM_VARIABLES.into_iter().filter_map(value_of).collect(),
        }
    }

    fn start(&self, job: &Job) -> io::Result<WorkerProcess> {
        let mut command = Command::new(&self.program);
        if self.program == Path::new(RUNNING_EXECUTABLE) {
            command.arg0("synsema");
        }
        command.env_clear();
        for (name, value) in &self.system_variables {
            let value = with_absolute_paths(name, value)
                .map_err(|fault| io::Error::other(format!("{name}: {fault}")))?;
            command.env(name, value);
        }
        let child = command
            .arg(WORKER_COMMAND)
            .current_dir(&job.protected.toolbox)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;

        let mut process = KillOnDrop(child);
        let deadline = Instant::now() + job.timeout + GRACE;
        let input = process.0.stdin.take().ok_or(ErrorKind::BrokenPipe)?;
        let output = process.0.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
        Ok(WorkerProcess {
            process,
            input: BufWriter::new(TimedPipe::new(input, deadline)?),
            output: BufReader::new(TimedPipe::new(output, deadline)?),
            timeout: job.timeout,
        })
    }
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

impl Launcher for ProcessLauncher {
    fn launch(&self, job: &Job) -> Result<Box<dyn Worker>, CallError> {
        let mut worker = self
            .start(job)
            .map_err(|fault| CallError::Failed(format!("cannot start a worker: {fault}")))?;
        worker.send_job(job).map_err(|fault| worker.explain(&fault))?;
        Ok(Box::new(worker))
    }
}

struct WorkerProcess {
    /// This comes first, so the worker is dead before the pipes close and never sees that happen.
    process: KillOnDrop,
    input: BufWriter<TimedPipe>,
    output: BufReader<TimedPipe>,
    timeout: Duration,
}

impl WorkerProcess {
    fn send_job(&mut self, job: &Job) -> io::Result<()> {
        Hello::send(&mut self.input)?;
        protocol::send(&mut self.input, job)?;
        Hello::receive(&mut self.output)
    }

    /// Ends a worker whose pipe has failed, and says why that was.
    fn explain(&mut self, fault: &io::Error) -> CallError {
        if fault.kind() == ErrorKind::TimedOut {
            return CallError::OverBudget(format!("the tool ran for more than {:?}", self.timeout));
        }
        let status = match self.process.kill() {
            Ok(status) => status,
            Err(fault) => return CallError::Failed(format!("the worker was lost: {fault}")),
        };
        let stderr = self.read_stderr();
        if status.code() == Some(Limit::STATUS.into()) {
            return CallError::OverBudget(stderr);
        }
        let cause = if stderr.is_empty() { fault.to_string() } else { stderr };
        CallError::Failed(format!("the worker ended with no answer ({status}): {cause}"))
    }

    /// What a dead worker wrote to standard error, which is no more than a pipe holds.
    fn read_stderr(&mut self) -> String {
        let mut bytes = Vec::new();
        if let Some(stderr) = &mut self.process.0.stderr {
            // The exit status is reported with whatever could be read.
            _ = stderr.read_to_end(&mut bytes);
        }
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }
}

impl Worker for WorkerProcess {
    fn is_ready_within(&mut self, time: Duration) -> bool {
        !self.output.buffer().is_empty() || self.output.get_ref().is_readable_within(time)
    }

    fn receive(&mut self) -> Result<Message, CallError> {
        protocol::receive(&mut self.output).map_err(|fault| self.explain(&fault))
    }

    fn allow(&mut self) -> Result<(), CallError> {
        protocol::send(&mut self.input, &Leave).map_err(|fault| self.explain(&fault))
    }
}

struct KillOnDrop(Child);

impl KillOnDrop {
    /// A process that has already ended keeps the status that it ended with.
    fn kill(&mut self) -> io::Result<ExitStatus> {
        self.0.kill()?;
        self.0.wait()
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        // The call has its answer by now, and a child of this process can always be killed.
        _ = self.kill();
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;
    use crate::worker::{Protected, Reads};

    /// The first message of a worker that is this shell script. `hello` is a file that it can send.
    fn first_message(script: &str) -> Result<Message, CallError> {
        let folder = TempDir::new().unwrap();
        Hello::send(fs::File::create(folder.path().join("hello")).unwrap()).unwrap();
        let printed = fs::File::create(folder.path().join("printed")).unwrap();
        protocol::send(printed, &Message::Printed("rye".into())).unwrap();
        // The worker is started as `PROGRAM worker`, so `sh` runs the script of that name.
        fs::write(folder.path().join(WORKER_COMMAND), script).unwrap();
        let job = Job {
            bytecode: Vec::new(),
            task: String::new(),
            arguments: String::new(),
            variables: Default::default(),
            caller_grants: None,
            request_rules: Default::default(),
            protected: Protected::of_folder(folder.path()),
            reads: Reads::Unreported,
            first_step: Default::default(),
            no_kernel_wall: false,
            timeout: Duration::from_secs(1),
            max_memory_bytes: 0,
        };
        ProcessLauncher::new(Path::new("/bin/sh"), &Environment::default()).launch(&job)?.receive()
    }

    #[test]
    fn a_worker_must_greet_and_then_send_messages() {
        let sending =
            |files: &str| first_message(&format!("cat {files}; exec cat 3>&1 >/dev/null"));
        assert_eq!(sending("hello printed"), Ok(Message::Printed("rye".into())));
        for files in ["printed", "hello hello"] {
            let error = sending(files).unwrap_err().to_string();
            assert!(error.starts_with("the worker ended with no answer"), "{error}");
        }
    }

    #[test]
    fn a_worker_that_stops_keeping_time_is_killed() {
        let silent = first_message("cat hello; exec cat 3>&1 >/dev/null");
        assert_eq!(silent, Err(CallError::OverBudget("the tool ran for more than 1s".into())));
    }
}
