//! A variable that closures share.

use std::cell::RefCell;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use super::Value;

/// Invariant: no borrow of a cell outlives the instruction that took it.
#[derive(Clone)]
pub(crate) struct Cell(Rc<RefCell<Value>>);

impl Cell {
    pub(crate) fn new(value: Value) -> Self {
        Self(Rc::new(RefCell::new(value)))
    }

    pub(crate) fn downgrade(&self) -> Weak<RefCell<Value>> {
        Rc::downgrade(&self.0)
    }
}

impl Deref for Cell {
    type Target = RefCell<Value>;

    #[inline(always)]
    fn deref(&self) -> &RefCell<Value> {
        &self.0
    }
}
