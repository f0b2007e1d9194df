//! Dropping values of any depth on a bounded stack.
//!
//! Invariant: every value that holds others keeps them in [`Values`]. Its drop recurses only to a
//! fixed depth; what lies deeper waits in a list that the outermost drop empties.

use std::cell::{Cell, RefCell};
use std::mem;

use super::Value;

const MAX_DROP_DEPTH: u32 = 64;

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    static ANY_WAITING: Cell<bool> = const { Cell::new(false) };
    static WAITING: RefCell<Vec<Vec<Value>>> = const { RefCell::new(Vec::new()) };
}

#[derive(Clone, Default)]
pub(crate) struct Values(pub(crate) Vec<Value>);

impl Drop for Values {
    #[inline]
    fn drop(&mut self) {
        let depth = DEPTH.get();
        if depth == MAX_DROP_DEPTH {
            return postpone(mem::take(&mut self.0));
        }
        DEPTH.set(depth + 1);
        while let Some(value) = self.0.pop() {
            value.discard();
        }
        if depth == 0 && ANY_WAITING.get() {
            drop_waiting();
        }
        DEPTH.set(depth);
    }
}

#[cold]
fn postpone(values: Vec<Value>) {
    WAITING.with_borrow_mut(|waiting| waiting.push(values));
    ANY_WAITING.set(true);
}

#[cold]
fn drop_waiting() {
    while let Some(values) = WAITING.with_borrow_mut(Vec::pop) {
        drop(values);
    }
    ANY_WAITING.set(false);
}
