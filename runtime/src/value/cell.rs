//! A variable that closures share.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::{Rc, Weak};

use super::Value;

/// Invariant: no borrow of a cell outlives the instruction that took it.
#[derive(Clone)]
pub(crate) struct Cell(Rc<RefCell<Value>>);

impl Cell {
    pub(crate) fn new(value: Value) -> Self {
        Self(Rc::new(RefCell::new(value)))
    }

    #[inline]
    pub(crate) fn borrow(&self) -> Ref<'_, Value> {
        self.0.borrow()
    }

    #[inline]
    pub(crate) fn borrow_mut(&self) -> RefMut<'_, Value> {
        self.0.borrow_mut()
    }

    pub(crate) fn downgrade(&self) -> Weak<RefCell<Value>> {
        Rc::downgrade(&self.0)
    }
}
