//! Feeding a command and reading what it prints.
//!
//! Invariant: all three pipes are served at once, so a full one never stalls the others. They are
//! served on the program's own thread, where what is kept counts against its memory budget.
#![expect(unsafe_code, reason = "the standard library cannot wait on several pipes")]

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsRawFd;
use std::process::ChildStdin;
use std::time::{Duration, Instant};

use super::Invocation;
use super::group::Group;

/// As much as a pipe holds.
const CHUNK_BYTES: usize = 64 << 10;

/// An exit wakes no pipe, so a command that has closed its output is looked at this often.
const EXIT_CHECK_INTERVAL: Duration = Duration::from_millis(1);

/// The start of a stream.
#[derive(Default)]
pub(crate) struct Captured {
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_truncated: bool,
}

/// Gives standard output and standard error, once both have ended and the command has exited.
pub(super) fn exchange(group: &mut Group, invocation: &Invocation) -> io::Result<[Captured; 2]> {
    let started = Instant::now();
    let leader = &mut group.leader;
    let mut input = Feed { pipe: leader.stdin.take(), rest: invocation.input };
    let mut output = Drain { pipe: leader.stdout.take(), captured: Captured::default() };
    let mut errors = Drain { pipe: leader.stderr.take(), captured: Captured::default() };
    input.pipe.iter().try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;

    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        let is_silent = output.pipe.is_none() && errors.pipe.is_none();
        if is_silent && group.has_leader_exited()? {
            return Ok([output.captured, errors.captured]);
        }
        let left = invocation.timeout.checked_sub(started.elapsed()).ok_or(ErrorKind::TimedOut)?;
        let pipes = [
            interest(input.pipe.as_ref(), libc::POLLOUT),
            interest(output.pipe.as_ref(), libc::POLLIN),
            interest(errors.pipe.as_ref(), libc::POLLIN),
        ];
        let [takes_input, has_output, has_errors] =
            wait_for(pipes, if is_silent { EXIT_CHECK_INTERVAL } else { left })?;
        if takes_input {
            input.write_some()?;
        }
        if has_output {
            output.read_some(&mut chunk, invocation.max_output)?;
        }
        if has_errors {
            errors.read_some(&mut chunk, invocation.max_output)?;
        }
    }
}

/// A pipe to the command, until all is written.
struct Feed<'a> {
    pipe: Option<ChildStdin>,
    rest: &'a [u8],
}

impl Feed<'_> {
    fn write_some(&mut self) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let written = match pipe.write(self.rest) {
            // A command is free not to read its input.
            Err(fault) if fault.kind() == ErrorKind::BrokenPipe => self.rest.len(),
            Err(fault) if fault.kind() == ErrorKind::WouldBlock => 0,
            written => written?,
        };
        self.rest = self.rest.get(written..).unwrap_or_default();
        if self.rest.is_empty() {
            self.pipe = None;
        }
        Ok(())
    }
}

/// A pipe from the command, until it ends.
struct Drain<Pipe> {
    pipe: Option<Pipe>,
    captured: Captured,
}

impl<Pipe: Read> Drain<Pipe> {
    fn read_some(&mut self, chunk: &mut [u8], max_bytes: usize) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let count = pipe.read(chunk)?;
        let room = max_bytes - self.captured.bytes.len();
        self.captured.bytes.extend(chunk.iter().take(count.min(room)));
        self.captured.is_truncated |= count > room;
        if count == 0 {
            self.pipe = None;
        }
        Ok(())
    }
}

/// `poll` skips a negative descriptor.
fn interest(pipe: Option<&impl AsRawFd>, events: libc::c_short) -> libc::pollfd {
    libc::pollfd { fd: pipe.map_or(-1, AsRawFd::as_raw_fd), events, revents: 0 }
}

/// Tells which pipes are ready. None is if the time passes or a signal comes.
fn wait_for(mut pipes: [libc::pollfd; 3], time: Duration) -> io::Result<[bool; 3]> {
    let milliseconds = time.as_micros().div_ceil(1000).try_into().unwrap_or(libc::c_int::MAX);
    // SAFETY: the pointer and the count are those of a live array.
    if unsafe { libc::poll(pipes.as_mut_ptr(), pipes.len() as libc::nfds_t, milliseconds) } < 0 {
        let fault = io::Error::last_os_error();
        if fault.kind() != ErrorKind::Interrupted {
            return Err(fault);
        }
    }
    Ok(pipes.map(|pipe| pipe.revents != 0))
}
