//! Switching between stacks.
//!
//! Invariant: `RUNNING` names a fiber only while the code that runs is on one of that fiber's stacks.
#![expect(unsafe_code, reason = "a fiber borrows from its maker, and is suspended from any depth")]

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};
use std::time::Duration;
use std::{io, mem};

use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, Yielder};

use super::Wait;

/// Only the pages that are touched take memory, and [`with_stack_room`] adds more.
const FIRST_STACK_BYTES: usize = 2 << 20;

thread_local! {
    static RUNNING: Cell<Option<Running>> = const { Cell::new(None) };
}

#[derive(Clone, Copy)]
struct Running {
    yielder: NonNull<Yielder<Signal, Wait<'static>>>,
    /// The lowest address of the stack in use.
    stack_limit: usize,
}

/// What a fiber is told when it is resumed.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    Continue,
    Cancel,
}

/// It must not be leaked, since its stack may hold borrows.
pub(super) struct Fiber<'a> {
    /// `None` once it has ended. The descriptors in it are borrowed by the suspended code.
    wait: Option<Wait<'static>>,
    coroutine: Coroutine<Signal, Wait<'static>, ()>,
    body: PhantomData<Box<dyn FnOnce() + 'a>>,
}

impl<'a> Fiber<'a> {
    pub(super) fn new(body: impl FnOnce() + 'a) -> io::Result<Self> {
        let stack = DefaultStack::new(FIRST_STACK_BYTES)?;
        let stack_limit = stack.limit().get();
        // corosensei takes only a small closure.
        let body = Box::new(body);
        let start = move |yielder: &Yielder<_, _>, _| {
            RUNNING.set(Some(Running { yielder: NonNull::from(yielder), stack_limit }));
            body();
        };
        // SAFETY: what `body` borrows outlives `'a`, within which the fiber is dropped.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, start) };
        Ok(Self { wait: Some(Wait::new([], Duration::ZERO)), coroutine, body: PhantomData })
    }

    /// What it waits for, unless it has ended.
    pub(super) fn wait(&self) -> Option<&Wait<'_>> {
        self.wait.as_ref()
    }

    /// Runs it up to its next wait, unless it has ended.
    pub(super) fn resume(&mut self, signal: Signal) {
        if self.wait.take().is_some() {
            let _resumer = Restore(RUNNING.take());
            self.wait = self.coroutine.resume(signal).as_yield();
        }
    }
}

/// Hands a wait to whoever resumed this fiber. Outside a fiber it does nothing, and gives `None`.
pub(super) fn suspend(wait: &Wait) -> Option<Signal> {
    let running = RUNNING.take()?;
    // SAFETY: the borrows in `wait` last until this call returns, and `Fiber` lends the copy out
    // only until it is resumed.
    let wait = unsafe { mem::transmute::<Wait<'_>, Wait<'static>>(wait.clone()) };
    // SAFETY: by the invariant, the yielder is the running fiber's, and lasts until that ends.
    let signal = unsafe { running.yielder.as_ref() }.suspend(wait);
    RUNNING.set(Some(running));
    Some(signal)
}

/// Runs `work` with `red_zone` bytes of stack, on a new one of `new_size` if there are fewer left.
pub(crate) fn with_stack_room<T>(
    red_zone: usize,
    new_size: usize,
    work: impl FnOnce() -> T,
) -> io::Result<T> {
    // `stacker` knows only the thread's stack, and those that it made.
    let Some(running) = RUNNING.get() else {
        return Ok(stacker::maybe_grow(red_zone, new_size, work));
    };
    let here = ptr::from_ref(&running).addr();
    if here.saturating_sub(running.stack_limit) >= red_zone {
        return Ok(work());
    }
    let stack = DefaultStack::new(new_size)?;
    let on_new_stack = Running { stack_limit: stack.limit().get(), ..running };
    let _old_stack = Restore(RUNNING.replace(Some(on_new_stack)));
    Ok(corosensei::on_stack(stack, work))
}

/// Puts back what was running, even after a panic.
struct Restore(Option<Running>);

impl Drop for Restore {
    fn drop(&mut self) {
        RUNNING.set(self.0);
    }
}
