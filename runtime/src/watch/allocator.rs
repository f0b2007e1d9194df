//! The system's allocator, with a count of the bytes that are held.
//!
//! Invariant: a request is judged before the system sees it. Each thread keeps its own count, which
//! needs no locked instruction; a program runs on one thread, and only that one has a cap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

use super::exceed;
use crate::error::Limit;

struct Heap {
    held: Cell<usize>,
    cap: Cell<usize>,
}

thread_local! {
    static HEAP: Heap = const { Heap { held: Cell::new(0), cap: Cell::new(usize::MAX) } };
}

/// The global allocator that a [`Watch`](super::Watch) needs in order to see memory.
pub struct CountingAllocator;

// SAFETY: every block comes from `System` and goes back to it with the caller's own arguments. The
// counting does not allocate, and a refusal gives null or ends the process.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `System` asks for.
        counted(0, layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        counted(0, layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as in `alloc`, and the block came from `System`.
        counted(layout.size(), size, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP.with(|heap| heap.held.set(heap.without(layout.size())));
        // SAFETY: as in `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

impl Heap {
    /// It saturates because a block may have been counted by the thread that made it.
    #[inline]
    fn without(&self, bytes: usize) -> usize {
        self.held.get().saturating_sub(bytes)
    }
}

pub(super) fn set_cap(bytes: Option<usize>) {
    HEAP.with(|heap| heap.cap.set(bytes.unwrap_or(usize::MAX)));
}

/// Makes a request that puts a block of `new` bytes in the place of one of `old`.
#[inline]
fn counted(old: usize, new: usize, request: impl FnOnce() -> *mut u8) -> *mut u8 {
    HEAP.with(|heap| {
        let held = heap.without(old).wrapping_add(new);
        let block = if held <= heap.cap.get() { request() } else { ptr::null_mut() };
        if block.is_null() {
            exceed(Limit::Memory);
        } else {
            heap.held.set(held);
        }
        block
    })
}
