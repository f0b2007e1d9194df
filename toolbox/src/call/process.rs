//! The life of a worker's process.
//!
//! Invariant: however the conversation ends, the worker has been killed and waited for by the time
//! that [`converse`] returns.

use std::io::{self, BufReader, BufWriter, ErrorKind, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use synsema_runtime::Limit;

use super::CallError;
use crate::WORKER_COMMAND;
use crate::worker::protocol::{self, Job, Message, Reply};

/// Where the system keeps certificates. A tool cannot read these variables.
const SYSTEM_VARIABLES: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];

/// A worker keeps its own time. One that overstays by this much has stopped doing so.
const GRACE: Duration = Duration::from_secs(2);

/// The pipes to a running worker.
pub(super) struct Worker {
    input: BufWriter<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Worker {
    pub(super) fn receive(&mut self) -> io::Result<Message> {
        protocol::receive(&mut self.output)
    }

    pub(super) fn allow(&mut self) -> io::Result<()> {
        protocol::send(&mut self.input, &Reply::Ok(()))
    }
}

/// Why a conversation broke off.
pub(super) enum Interruption {
    /// The worker is gone, or sent something that is no message.
    Pipe(io::Error),
    /// The call ends with this error.
    Call(CallError),
}

impl From<io::Error> for Interruption {
    fn from(fault: io::Error) -> Self {
        Self::Pipe(fault)
    }
}

impl From<CallError> for Interruption {
    fn from(error: CallError) -> Self {
        Self::Call(error)
    }
}

/// Starts a worker on a job, and lets `conversation` talk to it.
pub(super) fn converse<T>(
    program: &Path,
    job: &Job,
    conversation: impl FnOnce(&mut Worker) -> Result<T, Interruption>,
) -> Result<T, CallError> {
    let cannot_start = |fault| CallError::Failed(format!("cannot start a worker: {fault}"));
    let mut child = start(program, &job.protected.toolbox).map_err(cannot_start)?;
    let pipes = child.stdin.take().zip(child.stdout.take());

    let mut is_late = false;
    let result = thread::scope(|scope| {
        // Dropping the sender, at the end of this block, wakes the watchdog.
        let (_talking, ended) = mpsc::channel::<()>();
        let (child, is_late) = (&mut child, &mut is_late);
        thread::Builder::new().spawn_scoped(scope, move || {
            *is_late = ended.recv_timeout(job.timeout + GRACE) == Err(RecvTimeoutError::Timeout);
            child.kill()
        })?;
        let (input, output) = pipes.ok_or(io::Error::from(ErrorKind::BrokenPipe))?;
        let mut worker = Worker { input: BufWriter::new(input), output: BufReader::new(output) };
        protocol::send(&mut worker.input, job)?;
        conversation(&mut worker)
    });
    let status = child.kill().and_then(|()| child.wait());

    result.map_err(|interruption| match interruption {
        Interruption::Call(error) => error,
        Interruption::Pipe(_) if is_late => {
            CallError::OverBudget(format!("the tool ran for more than {:?}", job.timeout))
        }
        Interruption::Pipe(fault) => match (status, last_words(&mut child)) {
            (Ok(status), words) if status.code() == Some(Limit::STATUS.into()) => {
                CallError::OverBudget(words)
            }
            (Ok(status), words) => {
                let cause = if words.is_empty() { fault.to_string() } else { words };
                CallError::Failed(format!("the worker ended with no answer ({status}): {cause}"))
            }
            (Err(fault), _) => CallError::Failed(format!("the worker was lost: {fault}")),
        },
    })
}

fn start(program: &Path, toolbox: &Path) -> io::Result<Child> {
    Command::new(program)
        .arg(WORKER_COMMAND)
        .current_dir(toolbox)
        .env_clear()
        .envs(SYSTEM_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
}

/// What a dead worker wrote to standard error, which is no more than a pipe holds.
fn last_words(child: &mut Child) -> String {
    let mut words = Vec::new();
    if let Some(stream) = &mut child.stderr {
        // The exit status is reported with whatever could be read.
        _ = stream.read_to_end(&mut words);
    }
    String::from_utf8_lossy(&words).trim().to_owned()
}
