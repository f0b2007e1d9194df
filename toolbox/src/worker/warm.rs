//! The warm processes from which a server's workers are forked, one for each seccomp filter.
//!
//! Invariant: a job never passes through a warm process. It goes down the worker's own pipe.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};
use std::{env, thread};

use synsema_runtime::internal::{SystemCallFilter, fork_workers, request_worker};

use super::process::Streams;
use crate::model::lock;

/// The variable that makes the worker command a warm process, and names its filter.
const FILTER_VARIABLE: &str = "SYNSEMA_WARM_FILTER";

const FILTERS: [(SystemCallFilter, &str); 3] = [
    (SystemCallFilter::Offline, "offline"),
    (SystemCallFilter::Online, "online"),
    (SystemCallFilter::Absent, "absent"),
];

/// An older warm process is replaced. Its workers all have its root certificates and its addresses in
/// memory, so this bounds how stale the first get, and how long a guess at the second stays good.
const MAX_AGE: Duration = Duration::from_secs(60);

/// A warm process that takes longer to answer has been stopped or is stuck, and is replaced.
const MAX_WAIT: Duration = Duration::from_secs(10);

/// If this process was started as a warm one, this returns only in each of its workers.
pub(super) fn fork_if_warm() -> io::Result<()> {
    let name = env::var_os(FILTER_VARIABLE).unwrap_or_default();
    match FILTERS.iter().find(|(_, known)| name == *known) {
        Some(&(filter, _)) => fork_workers(filter),
        None => Ok(()),
    }
}

/// Each is started when it is first needed. Dropping this kills them, and their workers.
#[derive(Default)]
pub(crate) struct WarmProcesses(Mutex<Pool>);

#[derive(Default)]
struct Pool {
    processes: Vec<WarmProcess>,
    starter: Option<Starter>,
}

struct WarmProcess {
    filter: SystemCallFilter,
    child: Child,
    socket: UnixStream,
    started: Instant,
}

impl WarmProcesses {
    /// Gives the id of a new worker, which is a child of this process.
    pub(super) fn fork(
        &self,
        filter: SystemCallFilter,
        streams: &Streams,
        command: &dyn Fn() -> io::Result<Command>,
    ) -> io::Result<u32> {
        let streams = [streams.stdin.as_fd(), streams.stdout.as_fd(), streams.stderr.as_fd()];
        let mut pool = lock(&self.0);
        pool.processes.retain_mut(WarmProcess::is_usable);

        let process = match pool.processes.iter().position(|it| it.filter == filter) {
            Some(position) => pool.processes.swap_remove(position),
            None => pool.start(filter, command()?)?,
        };
        // One that fails is dropped, since a late answer would be taken for that to the next request.
        let worker = request_worker(&process.socket, streams)?;
        pool.processes.push(process);
        Ok(worker)
    }
}

impl Pool {
    fn start(&mut self, filter: SystemCallFilter, mut command: Command) -> io::Result<WarmProcess> {
        let (socket, other_end) = UnixStream::pair()?;
        socket.set_read_timeout(Some(MAX_WAIT))?;
        if let Some((_, name)) = FILTERS.iter().find(|(known, _)| *known == filter) {
            command.env(FILTER_VARIABLE, name);
        }
        command.stdin(OwnedFd::from(other_end)).stdout(Stdio::null());

        let starter = match &self.starter {
            Some(starter) => starter,
            None => self.starter.insert(Starter::new()?),
        };
        Ok(WarmProcess { filter, child: starter.spawn(command)?, socket, started: Instant::now() })
    }
}

impl WarmProcess {
    fn is_usable(&mut self) -> bool {
        self.started.elapsed() < MAX_AGE && matches!(self.child.try_wait(), Ok(None))
    }
}

/// The workers that it forked are not its children, and carry on.
impl Drop for WarmProcess {
    fn drop(&mut self) {
        // A child of this process can always be killed.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// A thread that lasts as long as the pool. A worker is killed when the thread that started its warm
/// process ends, and the threads of calls come and go.
struct Starter {
    commands: mpsc::Sender<Command>,
    children: mpsc::Receiver<io::Result<Child>>,
}

impl Starter {
    fn new() -> io::Result<Self> {
        let (commands, to_start) = mpsc::channel::<Command>();
        let (started, children) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            for mut command in to_start {
                _ = started.send(command.spawn());
            }
        })?;
        Ok(Self { commands, children })
    }

    fn spawn(&self, command: Command) -> io::Result<Child> {
        self.commands.send(command).map_err(io::Error::other)?;
        self.children.recv().map_err(io::Error::other)?
    }
}
