//! The system's allocator, with a count of the bytes that are held.
//!
//! Invariant: a request is judged before the system sees it. Each thread keeps its own count, which
//! needs no locked instruction; a program runs on one thread, and only that one has a cap and keeps
//! [`Spares`].

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr::{self, NonNull};

use super::exceed;
use super::spares::{STEP, Spares};
use crate::error::Limit;

struct Heap {
    held: Cell<usize>,
    cap: Cell<usize>,
    spares: Spares,
}

thread_local! {
    static HEAP: Heap = const {
        Heap { held: Cell::new(0), cap: Cell::new(usize::MAX), spares: Spares::closed() }
    };
}

/// The global allocator that a [`Watch`](super::Watch) needs in order to see memory.
pub struct CountingAllocator;

// SAFETY: every block comes from `System` with the `rounded` form of the caller's layout, and goes
// back to it, or to another caller, with that form. The counting does not allocate, and a refusal
// gives null or ends the process.
unsafe impl GlobalAlloc for CountingAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(0, layout.size(), |heap| {
            let layout = rounded(layout)?;
            // SAFETY: the caller's promises are the ones that `System` asks for.
            heap.spares.take(layout).or_else(|| NonNull::new(unsafe { System.alloc(layout) }))
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(0, layout.size(), |_| {
            // SAFETY: as in `alloc`.
            NonNull::new(unsafe { System.alloc_zeroed(rounded(layout)?) })
        })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        counted(layout.size(), size, |_| {
            let new = rounded(Layout::from_size_align(size, layout.align()).ok()?)?;
            // SAFETY: as in `alloc`, and the block came from `System`.
            NonNull::new(unsafe { System.realloc(block, rounded(layout)?, new.size()) })
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP.with(|heap| {
            heap.held.set(heap.without(layout.size()));
            let Some(layout) = rounded(layout) else { return };
            // SAFETY: the block came from `System` with this layout, and the caller gives it up.
            unsafe {
                if !heap.spares.keep(block, layout) {
                    System.dealloc(block, layout);
                }
            }
        });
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

pub(super) fn keep_spares() {
    HEAP.with(|heap| heap.spares.open());
}

/// The layout that the system is asked for, so that blocks of nearly one size can stand in for each
/// other. The system rounds at least this much anyway. `None` is too large to be had.
#[inline]
fn rounded(layout: Layout) -> Option<Layout> {
    Some(layout.align_to(STEP).ok()?.pad_to_align())
}

/// Makes a request that puts a block of `new` bytes in the place of one of `old`.
#[inline]
fn counted(old: usize, new: usize, request: impl FnOnce(&Heap) -> Option<NonNull<u8>>) -> *mut u8 {
    HEAP.with(|heap| {
        let held = heap.without(old).wrapping_add(new);
        let block = if held <= heap.cap.get() { request(heap) } else { None };
        let Some(block) = block else {
            exceed(Limit::Memory);
            return ptr::null_mut();
        };
        heap.held.set(held);
        block.as_ptr()
    })
}
