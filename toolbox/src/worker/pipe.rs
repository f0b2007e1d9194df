//! A pipe that gives up at a deadline.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// The parent's end of a pipe. Past the deadline each use fails with [`ErrorKind::TimedOut`], even
/// if bytes are waiting, so a worker gains no time by talking.
pub(super) struct TimedPipe {
    pipe: OwnedFd,
    deadline: Instant,
}

impl TimedPipe {
    pub(super) fn new(pipe: impl Into<OwnedFd>, deadline: Instant) -> io::Result<Self> {
        let pipe = pipe.into();
        // A large write would otherwise block until the worker had read all of it.
        rustix::io::ioctl_fionbio(&pipe, true)?;
        Ok(Self { pipe, deadline })
    }

    /// Whether a read would give bytes or fail, at once or within this time.
    pub(super) fn is_readable_within(&self, time: Duration) -> bool {
        let timeout = Timespec::try_from(time).unwrap_or_default();
        let ready = poll(&mut [PollFd::new(&self.pipe, PollFlags::IN)], Some(&timeout));
        ready != Ok(0) || Instant::now() > self.deadline
    }

    /// Repeats `attempt` until it need not wait.
    fn when_ready(
        &self,
        readiness: PollFlags,
        mut attempt: impl FnMut() -> rustix::io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            let Some(time_left) = self.deadline.checked_duration_since(Instant::now()) else {
                return Err(ErrorKind::TimedOut.into());
            };
            match attempt() {
                Err(Errno::AGAIN | Errno::INTR) => {}
                result => return Ok(result?),
            }
            let timeout = Timespec::try_from(time_left).map_err(io::Error::other)?;
            match poll(&mut [PollFd::new(&self.pipe, readiness)], Some(&timeout)) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(fault) => return Err(fault.into()),
            }
        }
    }
}

impl Read for TimedPipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::IN, || rustix::io::read(&self.pipe, &mut *buffer))
    }
}

impl Write for TimedPipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::OUT, || rustix::io::write(&self.pipe, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
