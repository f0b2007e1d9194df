//! Moving the running binary's code to huge pages.
//!
//! A fork does not inherit the page tables of a mapped file. So each worker faults in the code that it
//! runs, about a hundred times, and unmaps it again as it ends. It does inherit the page tables of
//! anonymous memory, where one entry covers a whole huge page.
//!
//! Invariant: each address of the code holds the same byte before and after, and is never writable.

use std::ffi::c_void;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::{fs, ptr};

/// On x86-64, and on Arm with 4 KiB pages. With another size the kernel refuses, and nothing moves.
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Since Linux 6.1. The `libc` crate does not name it for musl.
const MADV_COLLAPSE: libc::c_int = 25;

/// Replaces the whole huge pages inside the code with a copy, which costs their size in memory.
/// If it fails, the code is where it was.
pub(super) fn move_code_to_huge_pages() -> io::Result<()> {
    let maps = fs::read_to_string("/proc/self/maps")?;
    let own_address = (move_code_to_huge_pages as *const ()).addr();
    let code = mapping_around(own_address, &maps).ok_or(ErrorKind::NotFound)?;
    let start = code.start.next_multiple_of(HUGE_PAGE_BYTES);
    let length = code.end.saturating_sub(start) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;

    let scratch = Scratch::map(length + HUGE_PAGE_BYTES)?;
    let copy = scratch.start.map_addr(|address| address.next_multiple_of(HUGE_PAGE_BYTES));
    let original = ptr::with_exposed_provenance_mut::<c_void>(start);

    // SAFETY: `copy` and `original` each start `length` mapped bytes, and do not overlap. Only the last
    // call changes the code, and it swaps in equal bytes within one system call.
    unsafe {
        check(libc::madvise(copy, length, libc::MADV_HUGEPAGE))?;
        ptr::copy_nonoverlapping(original.cast::<u8>(), copy.cast::<u8>(), length);
        // Small anonymous pages would make each fork slower, and only this call says which we got.
        check(libc::madvise(copy, length, MADV_COLLAPSE))?;
        check(libc::mprotect(copy, length, libc::PROT_READ | libc::PROT_EXEC))?;
        let flags = libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED;
        check_address(libc::mremap(copy, length, length, flags, original))?;
    }
    Ok(())
}

/// The line of `/proc/self/maps` that holds an address. Each starts with `START-END`, in hexadecimal.
fn mapping_around(address: usize, maps: &str) -> Option<Range<usize>> {
    let range_of = |line: &str| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        Some(usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?)
    };
    maps.lines().filter_map(range_of).find(|range| range.contains(&address))
}

/// Anonymous memory. Whatever has not been moved away is unmapped on drop.
struct Scratch {
    start: *mut c_void,
    length: usize,
}

impl Scratch {
    fn map(length: usize) -> io::Result<Self> {
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the kernel chooses the address, so no existing mapping is replaced.
        let start = unsafe { libc::mmap(ptr::null_mut(), length, protection, flags, -1, 0) };
        Ok(Self { start: check_address(start)?, length })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // SAFETY: nothing refers to this range. The process has one thread, and has mapped nothing into
        // the part that was moved away.
        unsafe { libc::munmap(self.start, self.length) };
    }
}

fn check(status: libc::c_int) -> io::Result<()> {
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

fn check_address(address: *mut c_void) -> io::Result<*mut c_void> {
    if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_holds_its_start_and_not_its_end() {
        let maps =
            "1000-3000 r--p 00000000 fe:00 7 /a-b c\n3000-a000 r-xp 00002000 fe:00 7 /a-b c\n";
        assert_eq!(mapping_around(0x2fff, maps), Some(0x1000..0x3000));
        assert_eq!(mapping_around(0x3000, maps), Some(0x3000..0xa000));
        assert_eq!(mapping_around(0xa000, maps), None);
    }
}
