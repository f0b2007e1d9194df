//! Feeding a command and reading what it prints.
//!
//! Invariant: all three pipes are served at once, so a full one never stalls the others. They are
//! served on the program's own thread, where what is kept counts against its memory budget.

use std::io::{self, ErrorKind, Read, Write};
use std::process::ChildStdin;
use std::time::{Duration, Instant};

use super::Invocation;
use super::group::Group;
use crate::gate::fiber::{Interest, Wait};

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
pub(super) fn communicate(group: &mut Group, invocation: &Invocation) -> io::Result<[Captured; 2]> {
    let started = Instant::now();
    let leader = &mut group.leader;
    let mut input = InputPipe { pipe: leader.stdin.take(), rest: invocation.input };
    let mut output = OutputPipe { pipe: leader.stdout.take(), captured: Captured::default() };
    let mut errors = OutputPipe { pipe: leader.stderr.take(), captured: Captured::default() };
    if let Some(pipe) = &input.pipe {
        // `poll` promises room for some bytes only, and a blocking write would wait to send all.
        rustix::io::ioctl_fionbio(pipe, true)?;
    }

    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        // An exit is not enough: a process that the command started may still be printing.
        let has_output_ended = output.pipe.is_none() && errors.pipe.is_none();
        if has_output_ended && group.has_leader_exited()? {
            return Ok([output.captured, errors.captured]);
        }
        let Some(time_left) = invocation.timeout.checked_sub(started.elapsed()) else {
            return Err(ErrorKind::TimedOut.into());
        };
        let timeout = if has_output_ended { EXIT_CHECK_INTERVAL } else { time_left };
        let pipes = [
            input.pipe.as_ref().map(Interest::write),
            output.pipe.as_ref().map(Interest::read),
            errors.pipe.as_ref().map(Interest::read),
        ];
        let [takes_input, has_output, has_errors] = wait_for(&pipes, timeout)?;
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
struct InputPipe<'a> {
    pipe: Option<ChildStdin>,
    rest: &'a [u8],
}

impl InputPipe<'_> {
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
            // Closing the pipe tells the command that its input has ended.
            self.pipe = None;
        }
        Ok(())
    }
}

/// A pipe from the command, until it ends.
struct OutputPipe<Pipe> {
    pipe: Option<Pipe>,
    captured: Captured,
}

impl<Pipe: Read> OutputPipe<Pipe> {
    fn read_some(&mut self, chunk: &mut [u8], max_bytes: usize) -> io::Result<()> {
        let Some(pipe) = &mut self.pipe else { return Ok(()) };
        let count = pipe.read(chunk)?;
        // What does not fit is read and dropped, so that the command is never left blocked.
        let room = max_bytes - self.captured.bytes.len();
        self.captured.bytes.extend(chunk.iter().take(count.min(room)));
        self.captured.is_truncated |= count > room;
        if count == 0 {
            self.pipe = None;
        }
        Ok(())
    }
}

/// Tells which pipes are ready. None is if the time passes or a signal comes.
fn wait_for(pipes: &[Option<Interest>; 3], timeout: Duration) -> io::Result<[bool; 3]> {
    let wait = Wait::new(pipes.iter().flatten().copied(), timeout);
    wait.block()?;

    let mut results = wait.ready()?.into_iter();
    let mut ready = [false; 3];
    for (is_ready, pipe) in ready.iter_mut().zip(pipes) {
        if pipe.is_some() {
            *is_ready = results.next() == Some(true);
        }
    }
    Ok(ready)
}
