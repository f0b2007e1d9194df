//! One item, and the points at which it lets the others compute.
//!
//! Outside `parallel_map` there is no item, and nothing here holds a builtin up.

use std::mem;
use std::rc::Rc;

use super::batch::Place;
use super::lock::{Lock, Until};
use super::variables::{Copies, Snapshot};
use crate::error::{Cause, Result};
use crate::value::Value;
use crate::vm::Vm;

pub(in crate::vm) struct Item {
    pub(super) place: Place,
    pub(super) lock: Rc<Lock>,
    pub(super) variables: Copies,
    /// Whether it keeps the lock even while it waits.
    pub(super) keeps_lock: bool,
}

impl Item {
    pub(super) fn new(place: Place, lock: &Rc<Lock>, variables: &Rc<Snapshot>) -> Self {
        Self { place, lock: Rc::clone(lock), variables: Copies::of(variables), keeps_lock: false }
    }
}

impl Vm<'_> {
    pub(super) fn run_item(&mut self, item: Item, f: &Value, argument: Value) -> Result<Value> {
        self.item.insert(item).variables.swap();
        let outcome = self.call_back(f, [argument]);
        if let Some(mut item) = self.item.take() {
            item.variables.swap();
        }
        let closed = self.gate.close_item_connections();
        let result = outcome?;
        closed.map(|()| result)
    }

    /// Runs a wait that the gate has allowed. Other items compute meanwhile.
    pub(crate) fn wait_for<T>(&mut self, wait: impl FnOnce() -> T) -> Result<T> {
        self.give_way(Until::Free, wait)
    }

    /// Whether this is an item of a tool's call, and an earlier item has yet to end.
    pub(crate) fn is_ahead_of_turn(&self) -> bool {
        self.item.as_ref().is_some_and(|item| self.gate.orders_changes() && !item.place.has_turn())
    }

    /// In a tool's call, waits until every earlier item has ended.
    pub(crate) fn wait_for_turn(&mut self) -> Result<()> {
        match &self.item {
            Some(item) if self.is_ahead_of_turn() => {
                self.give_way(Until::Turn(item.place.clone()), || ())
            }
            _ => Ok(()),
        }
    }

    /// As [`wait_for_turn`](Self::wait_for_turn), before what may be an irreversible step.
    pub(crate) fn wait_to_take_step(&mut self) -> Result<()> {
        self.wait_for_turn()?;
        let Some(item) = &self.item else { return Ok(()) };
        for place in item.place.lineage() {
            self.gate.ask_for_writes_of(&mut place.batch.caller_connections.borrow_mut())?;
        }
        Ok(())
    }

    /// Runs work during which no other item computes. It starts in its turn, since it could not
    /// wait for that later.
    pub(crate) fn exclusively<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.wait_for_turn()?;
        let Some(item) = &mut self.item else { return work(self) };
        let kept_lock = mem::replace(&mut item.keeps_lock, true);
        let outcome = work(self);
        if let Some(item) = &mut self.item {
            item.keeps_lock = kept_lock;
        }
        outcome
    }

    fn give_way<T>(&mut self, until: Until, wait: impl FnOnce() -> T) -> Result<T> {
        let outcome = match &self.item {
            Some(item) if !item.keeps_lock => {
                let lock = Rc::clone(&item.lock);
                self.unlocked(&lock, until, wait)
            }
            _ => wait(),
        };
        self.end_if_stopped()?;
        Ok(outcome)
    }

    /// Ends an item that another's error has stopped. No `try` catches this, and nobody sees it.
    pub(super) fn end_if_stopped(&self) -> Result<()> {
        if self.item.as_ref().is_some_and(|item| item.place.is_stopped()) {
            return Err(Cause::Fatal("another item of parallel_map has failed".into()).into());
        }
        Ok(())
    }
}
