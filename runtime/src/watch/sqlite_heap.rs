//! SQLite's memory, taken from the global allocator so that it is counted with the rest.
//!
//! Invariant: each block starts with its size, which SQLite does not give back when it frees one.

use std::alloc::{self, Layout};
use std::ffi::{c_int, c_void};
use std::ptr;
use std::sync::Once;
use std::sync::atomic::Ordering;

use rusqlite::ffi;

use super::WATCHING;

/// The room for the size, which is also the alignment that SQLite needs.
const HEADER: usize = 8;

/// Makes SQLite's memory count in a watched process. It must come before the first connection.
pub(crate) fn count_sqlite_memory() {
    static INSTALL: Once = Once::new();
    if !WATCHING.with(|watching| watching.load(Ordering::SeqCst)) {
        return;
    }
    INSTALL.call_once(|| {
        let methods = ffi::sqlite3_mem_methods {
            xMalloc: Some(allocate),
            xFree: Some(free),
            xRealloc: Some(resize),
            xSize: Some(size_of_block),
            xRoundup: Some(round_up),
            xInit: Some(start),
            xShutdown: None,
            pAppData: ptr::null_mut(),
        };
        // SAFETY: a watched process runs programs on this one thread, so no other is in SQLite,
        // which copies the table, or leaves it alone if it has already made blocks of its own.
        unsafe { ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods) };
    });
}

fn layout(size: c_int) -> Option<Layout> {
    Layout::from_size_align(usize::try_from(size).ok()? + HEADER, HEADER).ok()
}

/// Writes the size at the start of a block, and gives the part after it.
///
/// # Safety
///
/// `start` is null, or was allocated with the [`layout`] of `size`.
unsafe fn hand_over(start: *mut u8, size: c_int) -> *mut c_void {
    if start.is_null() {
        return ptr::null_mut();
    }
    // SAFETY: the block is aligned for the size, and at least as long as the header.
    unsafe {
        start.cast::<c_int>().write(size);
        start.add(HEADER).cast()
    }
}

extern "C" fn allocate(size: c_int) -> *mut c_void {
    // SAFETY: the header keeps the layout from being empty.
    layout(size).map_or(ptr::null_mut(), |it| unsafe { hand_over(alloc::alloc(it), size) })
}

unsafe extern "C" fn size_of_block(block: *mut c_void) -> c_int {
    // SAFETY: SQLite passes only live blocks that came from `hand_over`.
    unsafe { block.byte_sub(HEADER).cast::<c_int>().read() }
}

unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: as in `size_of_block`, and the size gives the layout that the block was made with.
    unsafe {
        if let Some(layout) = layout(size_of_block(block)) {
            alloc::dealloc(block.byte_sub(HEADER).cast(), layout);
        }
    }
}

unsafe extern "C" fn resize(block: *mut c_void, size: c_int) -> *mut c_void {
    // SAFETY: as in `free`, and the new size is that of a valid layout.
    unsafe {
        let Some((old, new)) = layout(size_of_block(block)).zip(layout(size)) else {
            return ptr::null_mut();
        };
        hand_over(alloc::realloc(block.byte_sub(HEADER).cast(), old, new.size()), size)
    }
}

extern "C" fn round_up(size: c_int) -> c_int {
    size.saturating_add(7) & !7
}

extern "C" fn start(_: *mut c_void) -> c_int {
    ffi::SQLITE_OK
}
