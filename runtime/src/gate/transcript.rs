//! What a run keeps for a report at its end.
//!
//! Invariant: it only grows, and reading it takes no lock and no memory. So it can be read by a
//! [`Watch`](crate::Watch) that has interrupted the run, even in the middle of an addition.

use std::rc::Rc;

use serde::{Serialize, Serializer};

/// A handle on a list that a run adds to. It serialises as the items that are there so far.
pub struct Transcript<T>(Rc<boxcar::Vec<T>>);

impl<T> Transcript<T> {
    /// The items, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, item)| item)
    }

    pub(super) fn push(&self, item: T) {
        self.0.push(item);
    }
}

impl<T> Default for Transcript<T> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<T> Clone for Transcript<T> {
    fn clone(&self) -> Self {
        Self(Rc::clone(&self.0))
    }
}

impl<T: Serialize> Serialize for Transcript<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}
