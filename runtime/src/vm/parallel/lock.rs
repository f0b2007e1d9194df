//! The right to compute, which one machine has at a time.
//!
//! Invariant: up to the first step of a preview or a commit, the lock goes to those that wait in the
//! order in which they gave it up, whichever wait ends first. Both runs therefore compute in one
//! order, and each item draws the same random bytes and clock readings.

use std::cell::{Cell, RefCell};
use std::mem;
use std::rc::Rc;

use super::batch::{Batch, Place};
use crate::gate::{Gate, fiber};
use crate::value::Value;
use crate::vm::cells::Cells;
use crate::vm::meter::Meter;
use crate::vm::{Budgets, Vm};

pub(super) struct Lock {
    state: RefCell<State>,
    queue: RefCell<Vec<Ticket>>,
    /// What belongs to the whole run, while no machine has it.
    shared: RefCell<Shared>,
    /// How many workers take turns at it.
    pub(super) workers: Cell<usize>,
}

enum State {
    Held,
    Free,
    ReservedFor(Ticket),
}

struct Shared {
    gate: Gate,
    meter: Meter,
    cells: Cells,
    modules: Vec<Option<Value>>,
}

/// A place in the queue for the lock.
#[derive(Clone)]
pub(super) struct Ticket(Rc<Until>);

/// What a ticket waits for. Only the holder of the lock can bring any of these about.
pub(super) enum Until {
    /// The lock alone.
    Free,
    Turn(Place),
    Ended(Rc<Batch>),
}

impl Ticket {
    pub(super) fn new(until: Until) -> Self {
        Self(Rc::new(until))
    }

    fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    fn is_due(&self) -> bool {
        match &*self.0 {
            Until::Free => true,
            Until::Turn(place) => place.has_turn() || place.is_stopped(),
            Until::Ended(batch) => batch.has_ended(),
        }
    }
}

impl Lock {
    /// A lock that its maker holds. `stand_in` takes the place of the gate that the holder has.
    pub(super) fn new(stand_in: Gate) -> Self {
        let shared = Shared {
            gate: stand_in,
            meter: Meter::new(Budgets::default()),
            cells: Cells::default(),
            modules: Vec::new(),
        };
        Self {
            state: RefCell::new(State::Held),
            queue: RefCell::default(),
            shared: RefCell::new(shared),
            workers: Cell::new(0),
        }
    }

    /// Puts new workers at the front, so that they start without waiting for others' responses.
    pub(super) fn admit(&self, workers: &[Ticket]) {
        self.queue.borrow_mut().splice(..0, workers.iter().cloned());
    }

    pub(super) fn acquire(&self, vm: &mut Vm, ticket: &Ticket) {
        fiber::park_until(|| match &*self.state.borrow() {
            State::Held => false,
            State::Free => ticket.is_due(),
            State::ReservedFor(next) => next.is(ticket),
        });
        self.state.replace(State::Held);
        self.queue.borrow_mut().retain(|queued| !queued.is(ticket));
        self.trade(vm);
    }

    pub(super) fn release(&self, vm: &mut Vm) {
        let mut state = State::Free;
        if vm.gate.describes_next_step()
            && let Some(next) = self.queue.borrow().iter().find(|ticket| ticket.is_due())
        {
            state = State::ReservedFor(next.clone());
        }
        self.state.replace(state);
        self.trade(vm);
        fiber::notify_all();
    }

    fn trade(&self, vm: &mut Vm) {
        let mut shared = self.shared.borrow_mut();
        vm.gate.trade(&mut shared.gate);
        mem::swap(&mut vm.meter, &mut shared.meter);
        mem::swap(&mut vm.cells, &mut shared.cells);
        mem::swap(&mut vm.modules, &mut shared.modules);
        if let Some(item) = &mut vm.item {
            item.variables.swap();
        }
    }
}

impl Vm<'_> {
    /// Gives up the lock for as long as `wait` takes, and then until the condition holds.
    pub(super) fn unlocked<T>(&mut self, lock: &Lock, until: Until, wait: impl FnOnce() -> T) -> T {
        let ticket = Ticket::new(until);
        lock.queue.borrow_mut().push(ticket.clone());
        lock.release(self);
        let outcome = wait();
        lock.acquire(self, &ticket);
        outcome
    }
}
