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
        match HEAP.with(|heap| heap.take_spare(layout)) {
            Some(block) => block.as_ptr(),
            // SAFETY: the caller's promises are passed on.
            None => unsafe { alloc_new(layout) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(0, layout.size(), || {
            // SAFETY: the caller's promises are the ones that `System` asks for.
            NonNull::new(unsafe { System.alloc_zeroed(rounded(layout)?) })
        })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let Ok(new) = Layout::from_size_align(size, layout.align()) else { return ptr::null_mut() };
        if let Some(spare) = HEAP.with(|heap| heap.take_spare(new)) {
            // SAFETY: the two blocks are distinct and this long, and the caller gives up the old.
            unsafe {
                ptr::copy_nonoverlapping(block, spare.as_ptr(), size.min(layout.size()));
                self.dealloc(block, layout);
            }
            return spare.as_ptr();
        }
        counted(layout.size(), size, || {
            // SAFETY: as in `alloc_zeroed`, and the block came from `System`.
            NonNull::new(unsafe { System.realloc(block, rounded(layout)?, rounded(new)?.size()) })
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HEAP.with(|heap| {
            heap.held.set(heap.without(layout.size()));
            // SAFETY: the block came from `System` with the rounded form of this layout, and the
            // caller gives it up.
            unsafe {
                if !heap.spares.keep(block, layout) {
                    System.dealloc(block, rounded(layout).unwrap_or(layout));
                }
            }
        });
    }
}

/// # Safety
///
/// The layout's size is not zero.
#[inline(never)]
unsafe fn alloc_new(layout: Layout) -> *mut u8 {
    // SAFETY: that is all that `System` asks for.
    counted(0, layout.size(), || NonNull::new(unsafe { System.alloc(rounded(layout)?) }))
}

impl Heap {
    /// A spare block, counted, if there is one and the cap allows it.
    #[inline(always)]
    fn take_spare(&self, layout: Layout) -> Option<NonNull<u8>> {
        let held = self.held.get().wrapping_add(layout.size());
        if held > self.cap.get() {
            return None;
        }
        let block = self.spares.take(layout)?;
        self.held.set(held);
        Some(block)
    }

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

/// Has the process keep freed memory for reuse, for a main thread that builds and drops much the
/// same data again and again.
pub fn reuse_freed_memory() {
    keep_spares();
    // glibc would give the memory back after each round, and fault it in again for the next.
    #[cfg(target_env = "gnu")]
    for threshold in [libc::M_TRIM_THRESHOLD, libc::M_MMAP_THRESHOLD] {
        const KEPT_BYTES: libc::c_int = 4 << 20;
        // SAFETY: it takes two integers, and only changes when glibc asks the kernel for memory.
        unsafe { libc::mallopt(threshold, KEPT_BYTES) };
    }
}

/// The layout that the system is asked for, so that blocks of nearly one size can stand in for each
/// other. The system rounds at least this much anyway. `None` is too large to be had.
#[inline]
fn rounded(layout: Layout) -> Option<Layout> {
    Some(layout.align_to(STEP).ok()?.pad_to_align())
}

/// Makes a request that puts a block of `new` bytes in the place of one of `old`.
#[inline]
fn counted(old: usize, new: usize, request: impl FnOnce() -> Option<NonNull<u8>>) -> *mut u8 {
    HEAP.with(|heap| {
        let held = heap.without(old).wrapping_add(new);
        let block = if held <= heap.cap.get() { request() } else { None };
        let Some(block) = block else {
            exceed(Limit::Memory);
            return ptr::null_mut();
        };
        heap.held.set(held);
        block.as_ptr()
    })
}
