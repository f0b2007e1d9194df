//! Recursion over a deep tree without overflowing the stack.

/// Levels that fit any thread's stack. Asking how much is left costs start-up time, and ordinary
/// programs never go deeper.
const UNCHECKED_LEVELS: usize = 24;
const RED_ZONE: usize = 128 * 1024;
const NEW_SEGMENT: usize = 4 * 1024 * 1024;

/// How deep a walk is: `depth.enter().run(|| …)`, then `depth.leave()`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Depth(usize);

impl Depth {
    pub(crate) fn enter(&mut self) -> Self {
        self.0 += 1;
        *self
    }

    pub(crate) fn is_outermost(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn leave(&mut self) {
        self.0 -= 1;
    }

    #[inline]
    pub(crate) fn run<T>(self, level: impl FnOnce() -> T) -> T {
        if self.0 <= UNCHECKED_LEVELS {
            level()
        } else {
            stacker::maybe_grow(RED_ZONE, NEW_SEGMENT, level)
        }
    }
}
