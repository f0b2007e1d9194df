//! Fibers: stacks that share one thread, so that their waits overlap.
//!
//! Invariant: a fiber gives way only inside [`Wait::block`] and [`park_until`]. No thread is started,
//! so the memory cap, the alarm and the kernel's wall hold for a fiber as for the rest of the run.

mod stack;
mod wait;

use std::cell::Cell;
use std::io;

pub(crate) use stack::with_stack_room;
pub(super) use wait::{Interest, Wait};

use self::stack::{Fiber, Signal};

thread_local! {
    /// How often [`notify_all`] has been called.
    static NOTICES: Cell<u64> = const { Cell::new(0) };
}

/// Fibers that run together. One of them may run a set of its own.
pub(crate) struct Fibers<'a>(Vec<Fiber<'a>>);

impl<'a> Fibers<'a> {
    /// Gives each body a stack. None of them starts yet.
    pub(crate) fn new(bodies: impl IntoIterator<Item = impl FnOnce() + 'a>) -> io::Result<Self> {
        bodies.into_iter().map(Fiber::new).collect::<io::Result<_>>().map(Self)
    }

    /// Runs them all to their ends. `is_cancelled` is given a fiber's position, and makes its
    /// [`Wait::block`] fail. It is asked again after each [`notify_all`].
    pub(crate) fn run(mut self, is_cancelled: impl Fn(usize) -> bool) {
        loop {
            let notices = NOTICES.get();
            let due = wait::which_are_over(self.0.iter().map(Fiber::wait));
            for (position, (fiber, is_due)) in self.0.iter_mut().zip(due).enumerate() {
                if is_cancelled(position) {
                    fiber.resume(Signal::Cancel);
                } else if is_due {
                    fiber.resume(Signal::Continue);
                }
            }
            if self.0.iter().all(|fiber| fiber.wait().is_none()) {
                return;
            }

            let mut any = Wait::for_notice_after(notices);
            for wait in self.0.iter().filter_map(Fiber::wait) {
                any.include(wait);
            }
            // Every fiber must reach its end, even if the one that runs this set is cancelled.
            _ = any.block();
        }
    }
}

/// Lets the other fibers run until a condition holds. Whoever makes it hold calls [`notify_all`].
pub(crate) fn park_until(condition: impl Fn() -> bool) {
    while !condition() {
        // A cancelled fiber still needs what it waits for, in order to end tidily.
        _ = Wait::for_notice_after(NOTICES.get()).block();
    }
}

/// Has every parked fiber look at its condition again.
pub(crate) fn notify_all() {
    NOTICES.set(NOTICES.get() + 1);
}
