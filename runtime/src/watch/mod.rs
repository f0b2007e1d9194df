//! The budgets that belong to a whole process: its memory and its wall time.
//!
//! Invariant: either one ends the process from wherever it is, inside an allocation or a signal
//! handler, so the way out neither allocates nor takes a lock. No thread is started, since one that
//! ran while a program loads would stay outside the kernel's confinement.
#![expect(unsafe_code, reason = "an allocator and a signal handler cannot be written without it")]

mod allocator;
mod spares;
mod sqlite_heap;
mod timer;

use std::cell::Cell;
use std::io;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

pub use allocator::{CountingAllocator, reuse_freed_memory};
pub(crate) use sqlite_heap::count_sqlite_memory;

use crate::error::Limit;
use crate::gate::postgres::cancel_running_statement;

type LastWords = &'static mut dyn FnMut(Limit);

thread_local! {
    static LAST_WORDS: Cell<Option<LastWords>> = const { Cell::new(None) };
    /// Whoever clears this owns `LAST_WORDS`. It is atomic because a signal may come at any point.
    static WATCHING: AtomicBool = const { AtomicBool::new(false) };
}

/// Ends this process with status 3 when it passes a budget, or when the system refuses it memory.
///
/// It is for a process that exists to run programs, on its main thread, and is started once. It
/// takes over `SIGALRM`, and sees memory only if [`CountingAllocator`] is the global allocator.
#[must_use = "the watch is over when this is dropped"]
pub struct Watch(PhantomData<LastWords>);

impl Watch {
    /// Starts the clock and caps the heap. `last_words` is called just before the process is ended.
    ///
    /// It interrupts other code, the system's allocator included, so it must not allocate, free or
    /// lock, or it may hang. It may write to a `File`, serialise a [`Transcript`](crate::Transcript)
    /// and finish an [`Audit`](crate::Audit) that was opened by name.
    pub fn start(
        timeout: Option<Duration>,
        max_memory: Option<usize>,
        last_words: impl FnMut(Limit) + 'static,
    ) -> io::Result<Self> {
        LAST_WORDS.set(Some(Box::leak(Box::new(last_words))));
        WATCHING.with(|watching| watching.store(true, Ordering::SeqCst));
        let watch = Self(PhantomData);
        timeout.map_or(Ok(()), timer::start)?;
        allocator::set_cap(max_memory);
        allocator::keep_spares();
        Ok(watch)
    }

    /// Ends the process at once. Nothing is flushed and no library tidies up, which a process that
    /// starts for one call would pay for each time.
    #[expect(clippy::disallowed_methods, reason = "the host calls this, and no program can")]
    pub fn exit(status: u8) -> ! {
        // SAFETY: `_exit` runs none of this process's code, and may be called from a signal handler.
        unsafe { libc::_exit(status.into()) }
    }
}

/// Leaves the process to tell its own ending. The timeout still cuts that short, a little late, so
/// a reader that has stopped reading cannot keep the process alive.
impl Drop for Watch {
    fn drop(&mut self) {
        allocator::set_cap(None);
        stop_watching();
    }
}

/// Whether this thread was being watched.
fn stop_watching() -> bool {
    WATCHING.with(|watching| watching.swap(false, Ordering::SeqCst))
}

/// Ends the process, if this thread is being watched.
#[cold]
fn exceed(limit: Limit) {
    if stop_watching() {
        if let Some(last_words) = LAST_WORDS.take() {
            last_words(limit);
        }
        cancel_running_statement();
        exit();
    }
}

fn exit() -> ! {
    Watch::exit(Limit::STATUS)
}
