//! The life of a worker's process.
//!
//! Invariant: however a call ends, its worker has been killed and waited for once it is dropped.

use std::io::{self, BufReader, BufWriter, ErrorKind, PipeReader, PipeWriter, Read};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use synsema_runtime::Limit;

use super::pipe::TimedPipe;
use super::program::worker_command;
use super::protocol::{self, Hello, Job, Leave, Message, Ruling};
use super::{Launcher, WarmProcesses, Worker};
use crate::model::{CallError, Environment};

/// A worker keeps its own time. One that overstays by this much has stopped doing so.
const GRACE: Duration = Duration::from_secs(2);

/// Gives each job a new process.
pub(crate) struct ProcessLauncher<'a> {
    pub(crate) program: &'a Path,
    pub(crate) variables: &'a Environment,
    /// With these a worker is forked. Without, the program is started again.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux forks"))]
    pub(crate) warm: Option<&'a WarmProcesses>,
}

/// A worker's ends of its pipes.
pub(super) struct Streams {
    pub(super) stdin: PipeReader,
    pub(super) stdout: PipeWriter,
    pub(super) stderr: PipeWriter,
}

impl ProcessLauncher<'_> {
    fn start(&self, job: &Job) -> io::Result<WorkerProcess> {
        let (stdin, input) = io::pipe()?;
        let (output, stdout) = io::pipe()?;
        let (errors, stderr) = io::pipe()?;
        let process = KillOnDrop::new(self.spawn(job, Streams { stdin, stdout, stderr })?)?;

        let deadline = Instant::now() + job.timeout + GRACE;
        Ok(WorkerProcess {
            process,
            input: BufWriter::new(TimedPipe::new(input, deadline)?),
            output: BufReader::new(TimedPipe::new(output, deadline)?),
            errors,
            timeout: job.timeout,
        })
    }

    /// Gives the id of a new child. The streams are closed here, so that they end when it does.
    fn spawn(&self, job: &Job, streams: Streams) -> io::Result<u32> {
        let command = || worker_command(self.program, self.variables);
        #[cfg(target_os = "linux")]
        if let Some(warm) = self.warm {
            return warm.fork(job.filter, &streams, &command);
        }
        let child = command()?
            .current_dir(&job.protected.toolbox)
            .stdin(streams.stdin)
            .stdout(streams.stdout)
            .stderr(streams.stderr)
            .spawn()?;
        Ok(child.id())
    }
}

impl Launcher for ProcessLauncher<'_> {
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
    errors: PipeReader,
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
        // The exit status is reported with whatever could be read.
        _ = self.errors.read_to_end(&mut bytes);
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

    fn rule(&mut self, is_held: bool) -> Result<(), CallError> {
        protocol::send(&mut self.input, &Ruling { is_held }).map_err(|fault| self.explain(&fault))
    }
}

/// A child of this process. Its id stays its own until it has been waited for.
struct KillOnDrop {
    id: Pid,
    status: Option<ExitStatus>,
}

impl KillOnDrop {
    fn new(id: u32) -> io::Result<Self> {
        let id = Pid::from_raw(id.cast_signed()).ok_or(ErrorKind::InvalidData)?;
        Ok(Self { id, status: None })
    }

    /// A process that has already ended keeps the status that it ended with.
    fn kill(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        kill_process(self.id, Signal::KILL)?;
        let ended = rustix::io::retry_on_intr(|| waitpid(Some(self.id), WaitOptions::empty()))?;
        let (_, status) = ended.ok_or(ErrorKind::NotFound)?;
        Ok(*self.status.insert(ExitStatus::from_raw(status.as_raw())))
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

    use synsema_runtime::internal::SystemCallFilter;
    use tempfile::TempDir;

    use super::*;
    use crate::worker::{Protected, Reads, WORKER_COMMAND};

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
            private: Vec::new(),
            trusted: Vec::new(),
            protected: Protected::of_folder(folder.path()),
            reads: Reads::Unreported,
            first_step: Default::default(),
            no_kernel_wall: false,
            protects_stores: false,
            filter: SystemCallFilter::Offline,
            timeout: Duration::from_secs(1),
            max_memory_bytes: 0,
        };
        let variables = &Environment::default();
        ProcessLauncher { program: Path::new("/bin/sh"), variables, warm: None }
            .launch(&job)?
            .receive()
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
