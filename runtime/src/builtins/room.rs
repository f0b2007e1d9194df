//! Space for results whose size is a product of their inputs' sizes.
//!
//! Invariant: a size that cannot be had ends the run as a spent memory budget, before any of it is
//! filled. Callers work sizes out with saturating arithmetic, since no request for `usize::MAX`
//! succeeds.

use crate::error::{Limit, Result};

/// An empty vector that holds `count` items without growing.
pub(super) fn for_items<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(count).map_err(|_| Limit::Memory)?;
    Ok(items)
}

/// An empty string that holds `bytes` without growing.
pub(super) fn for_text(bytes: usize) -> Result<String> {
    let mut text = String::new();
    text.try_reserve_exact(bytes).map_err(|_| Limit::Memory)?;
    Ok(text)
}

/// Appends to a text whose final size is not known beforehand.
#[inline]
pub(super) fn push_text(text: &mut String, more: &str) -> Result<()> {
    text.try_reserve(more.len()).map_err(|_| Limit::Memory)?;
    text.push_str(more);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Cause;

    #[test]
    fn a_size_that_cannot_be_had_is_the_memory_limit() {
        for refused in [for_items::<u64>(usize::MAX).err(), for_text(usize::MAX).err()] {
            assert_eq!(refused.unwrap().cause(), &Cause::Limit(Limit::Memory));
        }
        assert!(for_items::<u64>(1000).is_ok_and(|items| items.capacity() >= 1000));
        assert!(for_text(1000).is_ok_and(|text| text.capacity() >= 1000));
    }
}
