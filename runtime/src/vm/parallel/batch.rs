//! The items of one call of `parallel_map`, and how far each has come.
//!
//! Invariant: items start in the order of the input, and an error stops only the items after its
//! own. So the error that is left at the end is the first in that order.

use std::cell::{Cell, RefCell};
use std::iter;
use std::ops::Range;
use std::rc::Rc;

use crate::error::{Cause, Error, Result};
use crate::gate::database::CallerConnections;
use crate::value::Value;

pub(super) struct Batch {
    /// Each item's argument, and later its result.
    values: RefCell<Vec<Value>>,
    /// The position of the next item to start.
    next: Cell<usize>,
    workers: Vec<Cell<Worker>>,
    /// The items from this position on are stopped.
    stopped_from: Cell<usize>,
    error: Cell<Option<Error>>,
    /// The item that called `parallel_map`, if one did.
    caller: Option<Place>,
    pub(super) caller_connections: RefCell<CallerConnections>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Worker {
    Unstarted,
    /// It has the item at this position.
    Running(usize),
    Retired,
}

impl Batch {
    pub(super) fn new(
        items: Vec<Value>,
        workers: usize,
        caller: Option<Place>,
        caller_connections: CallerConnections,
    ) -> Self {
        Self {
            values: RefCell::new(items),
            next: Cell::new(0),
            workers: vec![Cell::new(Worker::Unstarted); workers],
            stopped_from: Cell::new(usize::MAX),
            error: Cell::new(None),
            caller,
            caller_connections: RefCell::new(caller_connections),
        }
    }

    pub(super) fn workers(&self) -> Range<usize> {
        0..self.workers.len()
    }

    /// Gives a worker the next item's position and argument, unless none is left to run.
    pub(super) fn start_next(&self, worker: usize) -> Option<(usize, Value)> {
        let position = self.next.get();
        if self.is_stopped(position) {
            return None;
        }
        let argument = self.values.borrow_mut().get_mut(position)?.take();
        self.workers.get(worker)?.set(Worker::Running(position));
        self.next.set(position + 1);
        Some((position, argument))
    }

    pub(super) fn retire(&self, worker: usize) {
        if let Some(worker) = self.workers.get(worker) {
            worker.set(Worker::Retired);
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.workers.iter().all(|worker| worker.get() == Worker::Retired)
    }

    pub(super) fn is_worker_stopped(&self, worker: usize) -> bool {
        match self.workers.get(worker).map(Cell::get) {
            Some(Worker::Running(position)) => self.is_stopped(position),
            _ => false,
        }
    }

    pub(super) fn take_results(&self) -> Result<Vec<Value>> {
        match self.error.take() {
            Some(error) => Err(error),
            None => Ok(self.values.take()),
        }
    }

    fn is_stopped(&self, position: usize) -> bool {
        position >= self.stopped_from.get() || self.caller.as_ref().is_some_and(Place::is_stopped)
    }

    fn is_running_before(&self, position: usize) -> bool {
        self.workers
            .iter()
            .any(|worker| matches!(worker.get(), Worker::Running(at) if at < position))
    }

    fn stop_from(&self, position: usize, error: Error) {
        self.stopped_from.set(position);
        self.error.set(Some(error));
    }
}

/// One item of a batch.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) batch: Rc<Batch>,
    pub(super) position: usize,
}

impl Place {
    /// This item, the one that called its `parallel_map`, and so on outwards.
    pub(super) fn lineage(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |place| place.batch.caller.as_ref())
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.batch.is_stopped(self.position)
    }

    /// Whether every earlier item has ended, also in the calls around this one.
    pub(super) fn has_turn(&self) -> bool {
        self.lineage().all(|place| !place.batch.is_running_before(place.position))
    }

    pub(super) fn finish(&self, outcome: Result<Value>) {
        if self.is_stopped() {
            return;
        }
        match outcome {
            Ok(result) => {
                if let Some(value) = self.batch.values.borrow_mut().get_mut(self.position) {
                    value.set(result);
                }
            }
            // No item may run on after these, nor hide them behind an error that can be caught.
            Err(error) if matches!(error.cause(), Cause::Limit(_) | Cause::Fatal(_)) => {
                let outermost = self.lineage().last().unwrap_or(self);
                outermost.batch.stop_from(0, error);
            }
            Err(error) => self.batch.stop_from(self.position, error),
        }
    }
}
