//! The life of a command's process group.
//!
//! Invariant: the group does not outlive its [`Group`], even if this process is ended with no
//! chance to drop it, as by a budget or `SIGKILL`. For that a watchdog, a small process of its
//! own, waits on a pipe that the kernel closes when this one is gone.
#![expect(unsafe_code, reason = "the watchdog is forked, and a command is set up before its exec")]

use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, ExitStatus, Stdio};

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions};

/// A command, as the leader of a new process group, and all that it starts there.
pub(super) struct Group {
    pub(super) leader: Child,
    /// Present until the group has been killed.
    watchdog: Option<Watchdog>,
}

impl Group {
    /// Starts a command with three pipes, and no other descriptor.
    pub(super) fn start(mut command: Command) -> io::Result<Self> {
        // The watchdog starts first, so that the command is never without one.
        let watchdog = Watchdog::start()?;
        let mut pipe = watchdog.pipe.try_clone()?;
        // A group of its own lets one signal reach all that the command starts.
        command.process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // The child names itself to the watchdog, so that it never runs unknown to it.
        let set_up = move || {
            close_from(libc::STDERR_FILENO + 1, Closing::OnExec);
            pipe.write_all(&process::id().to_ne_bytes())
        };
        // SAFETY: `set_up` makes only system calls that are allowed between a fork and an exec.
        let leader = unsafe { command.pre_exec(set_up) }.spawn()?;
        Ok(Self { leader, watchdog: Some(watchdog) })
    }

    /// The leader is not reaped, so no other process can take the group's number yet.
    pub(super) fn has_leader_exited(&self) -> io::Result<bool> {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let leader = WaitId::Pid(Pid::from_child(&self.leader));
        let status = rustix::process::waitid(leader, options)?;
        Ok(status.is_some())
    }

    /// Kills whatever is left of the group, and gives the leader's status.
    pub(super) fn end(&mut self) -> io::Result<ExitStatus> {
        // The watchdog is dropped only after the kill, in case this process dies before that.
        if let Some(_watchdog) = self.watchdog.take() {
            // This fails if nobody is left, and the leader may have moved to another group.
            _ = rustix::process::kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
            if !self.has_leader_exited()? {
                self.leader.kill()?;
            }
        }
        self.leader.wait()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if self.watchdog.is_some() {
            // The fault that cut the command short is the one to report.
            _ = self.end();
        }
    }
}

/// Kills the group whose id is written to its pipe, once that closes. Dropping it stops it.
struct Watchdog {
    id: Pid,
    pipe: PipeWriter,
}

impl Watchdog {
    fn start() -> io::Result<Self> {
        let (watched, pipe) = io::pipe()?;
        // SAFETY: the new process runs only `run_watchdog`, which is fit to follow a fork.
        let forked = unsafe { libc::fork() };
        if forked == -1 {
            return Err(io::Error::last_os_error());
        }
        // `fork` gives the new process 0, which is no process's id.
        let Some(id) = Pid::from_raw(forked) else { run_watchdog(watched.as_raw_fd()) };
        let watchdog = Self { id, pipe };
        // In a group of its own, it survives a Ctrl-C that ends this process.
        rustix::process::setpgid(Some(id), Some(id))?;
        Ok(watchdog)
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // These fail only if it is gone already.
        _ = rustix::process::kill_process(self.id, Signal::KILL);
        _ = retry_on_intr(|| rustix::process::waitpid(Some(self.id), WaitOptions::empty()));
    }
}

/// The watchdog's whole life. Another thread may have held a lock at the fork, so it takes none, and
/// does not allocate.
fn run_watchdog(watched: RawFd) -> ! {
    // SAFETY: it replaces a descriptor of this new process, in which no owner will use it again.
    unsafe { libc::dup2(watched, libc::STDIN_FILENO) };
    // Its own copy of the writing end would keep the pipe open for ever.
    close_from(libc::STDIN_FILENO + 1, Closing::Now);
    // SAFETY: that descriptor stays open until the process ends.
    let watched = unsafe { BorrowedFd::borrow_raw(libc::STDIN_FILENO) };
    let read = |bytes: &mut [u8]| retry_on_intr(|| rustix::io::read(watched, &mut *bytes));

    // The first read gives the group's id. The second ends only when the last writer has gone.
    let mut id = [0; size_of::<u32>()];
    if read(&mut id) == Ok(id.len())
        && read(&mut [0]) == Ok(0)
        && let Some(group) = Pid::from_raw(i32::from_ne_bytes(id))
    {
        // Nobody is left to hear of a failure.
        _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
    // SAFETY: `_exit` runs none of this process's code.
    unsafe { libc::_exit(0) }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Closing {
    Now,
    /// The standard library still needs one of its own, to report an exec that fails.
    OnExec,
}

/// Closes every descriptor from `first` up. It is only for a process that has just been forked.
fn close_from(first: RawFd, closing: Closing) {
    #[cfg(target_os = "linux")]
    {
        let flags = if closing == Closing::OnExec { libc::CLOSE_RANGE_CLOEXEC } else { 0 };
        // SAFETY: it takes integers only, and no owner of these descriptors will use them again.
        if unsafe { libc::syscall(libc::SYS_close_range, first, RawFd::MAX, flags) } == 0 {
            return;
        }
    }
    // Without `close_range`, every possible descriptor is tried in turn.
    // SAFETY: as above.
    unsafe {
        for descriptor in first..libc::getdtablesize() {
            match closing {
                Closing::Now => libc::close(descriptor),
                Closing::OnExec => libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC),
            };
        }
    }
}
