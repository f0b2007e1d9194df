//! Small blocks that were freed, kept for the next request of their size.
//!
//! Programs make and drop short texts, lists and records all the time, and taking a block from a
//! chain costs less than asking the system. `docs/performance.md` has the figures.
//!
//! Invariant: every spare block is one of the system's, and there are never more than
//! [`MAX_PER_SIZE`] of a size. So the memory that a budget does not see is a few megabytes at most.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::NonNull;

/// Blocks are aligned to this, and their sizes go up in steps of it, so that each can hold a link.
pub(super) const STEP: usize = 8;
const SIZES: usize = 16;
const MAX_PER_SIZE: usize = 4096;

type Link = Option<NonNull<u8>>;

/// One chain for each size. It keeps nothing until it is opened.
pub(super) struct Spares([Chain; SIZES]);

/// Blocks of one layout, each of which starts with the link to the next.
struct Chain {
    first: Cell<Link>,
    /// How many more blocks it takes.
    room: Cell<usize>,
}

impl Spares {
    pub(super) const fn closed() -> Self {
        Self([const { Chain { first: Cell::new(None), room: Cell::new(0) } }; SIZES])
    }

    /// Starts keeping blocks. They are never given back, so this suits only a thread that lasts.
    pub(super) fn open(&self) {
        for chain in self.0.iter().filter(|chain| chain.first.get().is_none()) {
            chain.room.set(MAX_PER_SIZE);
        }
    }

    /// A block that was kept with a layout of the same size, once both are rounded up to a [`STEP`].
    #[inline]
    pub(super) fn take(&self, layout: Layout) -> Option<NonNull<u8>> {
        let chain = self.chain(layout)?;
        let block = chain.first.get()?;
        // SAFETY: `keep` wrote a link there, and the block has been the chain's alone since.
        chain.first.set(unsafe { block.cast::<Link>().read() });
        chain.room.set(chain.room.get() + 1);
        Some(block)
    }

    /// Takes over a block if there is room for it, and tells whether there was.
    ///
    /// # Safety
    ///
    /// The block was allocated with this layout's size and alignment rounded up to a [`STEP`], and
    /// the caller has finished with it.
    #[inline]
    pub(super) unsafe fn keep(&self, block: *mut u8, layout: Layout) -> bool {
        let Some(chain) = self.chain(layout).filter(|chain| chain.room.get() > 0) else {
            return false;
        };
        chain.room.set(chain.room.get() - 1);
        // SAFETY: a block of at least one step is large enough for a link, and aligned for one.
        unsafe { block.cast::<Link>().write(chain.first.replace(NonNull::new(block))) };
        true
    }

    #[inline]
    fn chain(&self, layout: Layout) -> Option<&Chain> {
        if layout.align() > STEP {
            return None;
        }
        self.0.get(layout.size().wrapping_sub(1) / STEP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Offers a block that is never freed, and gives it if it was kept.
    fn offer<T: Default>(spares: &Spares) -> Link {
        let block = Box::into_raw(Box::<T>::default()).cast();
        // SAFETY: the box was allocated with the layout of `T`, and is gone.
        NonNull::new(block).filter(|_| unsafe { spares.keep(block, Layout::new::<T>()) })
    }

    fn opened() -> Spares {
        let spares = Spares::closed();
        spares.open();
        spares
    }

    #[test]
    fn a_block_is_given_out_once_and_only_for_a_layout_that_rounds_to_its_own() {
        let spares = opened();
        let layout = Layout::new::<[u64; 2]>();
        let first = offer::<[u64; 2]>(&spares);
        let second = offer::<[u64; 2]>(&spares);
        assert!(first.is_some());
        for (size, align) in [(8, 8), (8, 1), (17, 8), (24, 8), (16, 16)] {
            assert_eq!(spares.take(Layout::from_size_align(size, align).unwrap()), None);
        }
        assert_eq!(spares.take(Layout::new::<[u8; 9]>()), second);
        assert_eq!([(); 2].map(|()| spares.take(layout)), [first, None]);
    }

    #[test]
    fn only_so_many_small_blocks_are_kept_and_only_once_opened() {
        assert_eq!(offer::<u64>(&Spares::closed()), None);
        let spares = opened();
        assert!(offer::<[u64; SIZES]>(&spares).is_some());
        assert_eq!(offer::<[u64; SIZES + 1]>(&spares), None);
        let kept = (0..2 * MAX_PER_SIZE).filter_map(|_| offer::<u64>(&spares));
        assert_eq!(kept.count(), MAX_PER_SIZE);
        spares.take(Layout::new::<u64>());
        assert!(offer::<u64>(&spares).is_some());
    }
}
