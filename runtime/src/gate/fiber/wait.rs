//! Waiting for descriptors and for time, which blocks only the fiber that waits.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;

use super::NOTICES;
use super::stack::{self, Signal};

/// Where there is no `ppoll`, as on macOS, a wait must fit a C `int` of milliseconds.
const MAX_POLL: Duration = Duration::from_millis(i32::MAX as u64);

/// A descriptor, and what it should become ready for.
#[derive(Clone, Copy)]
pub(in crate::gate) struct Interest<'a> {
    descriptor: BorrowedFd<'a>,
    events: PollFlags,
}

impl<'a> Interest<'a> {
    pub(in crate::gate) fn read(descriptor: &'a impl AsFd) -> Self {
        Self { descriptor: descriptor.as_fd(), events: PollFlags::IN }
    }

    pub(in crate::gate) fn write(descriptor: &'a impl AsFd) -> Self {
        Self { descriptor: descriptor.as_fd(), events: PollFlags::OUT }
    }
}

/// A wait, which is over as soon as any one of its parts is.
#[derive(Clone)]
pub(in crate::gate) struct Wait<'a> {
    interests: Vec<Interest<'a>>,
    deadline: Option<Instant>,
    /// This part is over once there have been more notices than these.
    notices: Option<u64>,
}

impl<'a> Wait<'a> {
    pub(in crate::gate) fn new(
        interests: impl IntoIterator<Item = Interest<'a>>,
        timeout: Duration,
    ) -> Self {
        Self {
            interests: Vec::from_iter(interests),
            // A time that the clock cannot hold never comes.
            deadline: Instant::now().checked_add(timeout),
            notices: None,
        }
    }

    pub(super) fn for_notice_after(notices: u64) -> Self {
        Self { interests: Vec::new(), deadline: None, notices: Some(notices) }
    }

    /// Makes it end at another's descriptors and deadline too.
    pub(super) fn include(&mut self, other: &Self) {
        self.interests.extend(&other.interests);
        self.deadline = self.deadline.into_iter().chain(other.deadline).min();
    }

    /// Returns when it is over or, as after a signal, sooner. It fails if its fiber is cancelled.
    pub(in crate::gate) fn block(&self) -> io::Result<()> {
        if self.has_had_notice() {
            return Ok(());
        }
        match stack::suspend(self) {
            Some(Signal::Continue) => Ok(()),
            Some(Signal::Cancel) => Err(io::Error::other("the wait was cancelled")),
            None => poll(&self.interests, self.time_left()).map(drop),
        }
    }

    /// Blocks until a descriptor is ready, and fails with `TimedOut` at the deadline.
    pub(in crate::gate) fn until_ready(&self) -> io::Result<()> {
        loop {
            self.block()?;
            if self.ready()?.contains(&true) {
                return Ok(());
            }
            if self.is_late() {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }

    /// Which descriptors are ready now, in the order given.
    pub(in crate::gate) fn ready(&self) -> io::Result<Vec<bool>> {
        poll(&self.interests, Duration::ZERO)
    }

    pub(in crate::gate) fn is_late(&self) -> bool {
        self.time_left().is_zero()
    }

    fn has_had_notice(&self) -> bool {
        self.notices.is_some_and(|notices| NOTICES.get() > notices)
    }

    fn time_left(&self) -> Duration {
        match self.deadline {
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        }
    }
}

/// Tells which waits are over, with one system call for them all.
pub(super) fn which_are_over<'a>(
    waits: impl Iterator<Item = Option<&'a Wait<'a>>> + Clone,
) -> Vec<bool> {
    let all = waits.clone().flatten().flat_map(|wait| wait.interests.iter().copied());
    // If this fails, every fiber is woken, and so meets the fault in a `poll` of its own.
    let mut ready = poll(&Vec::from_iter(all), Duration::ZERO).unwrap_or_default().into_iter();
    let mut over = Vec::new();
    for wait in waits {
        let mut is_over = false;
        if let Some(wait) = wait {
            is_over = wait.has_had_notice() || wait.is_late();
            for _ in &wait.interests {
                is_over |= ready.next().unwrap_or(true);
            }
        }
        over.push(is_over);
    }
    over
}

/// Tells which descriptors are ready. None is if the time passes or a signal comes.
fn poll(interests: &[Interest], timeout: Duration) -> io::Result<Vec<bool>> {
    if interests.is_empty() && timeout.is_zero() {
        return Ok(Vec::new());
    }
    let entries = interests.iter().map(|it| PollFd::from_borrowed_fd(it.descriptor, it.events));
    let mut entries = Vec::from_iter(entries);
    let timeout = Timespec::try_from(timeout.min(MAX_POLL)).map_err(io::Error::other)?;
    match rustix::event::poll(&mut entries, Some(&timeout)) {
        Ok(_) | Err(Errno::INTR) => {}
        Err(fault) => return Err(fault.into()),
    }
    // A hang-up or an error counts as ready too, so that the next read or write meets it.
    Ok(entries.iter().map(|entry| !entry.revents().is_empty()).collect())
}
