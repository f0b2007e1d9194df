//! `parallel_map`: items that compute one at a time, and wait side by side.
//!
//! Each worker is a fiber with a machine of its own, which runs one item after another. The gate and
//! the meter go to whoever holds the [`Lock`], which an item gives up only in order to wait.
//!
//! Invariant: an item that waits holds no borrow of the machine, so it cannot act until it has the
//! lock again.

mod batch;
mod item;
mod lock;
mod variables;

use std::rc::Rc;

pub(super) use item::Item;

use self::batch::{Batch, Place};
use self::lock::{Lock, Ticket, Until};
use self::variables::Snapshot;
use super::meter::Meter;
use super::tables::Tables;
use super::{Budgets, Frame, Vm};
use crate::error::{Limit, Result};
use crate::gate::Gate;
use crate::gate::fiber::Fibers;
use crate::value::Value;

/// The most workers of a run, since each may hold descriptors. A nested call always gets one.
const MAX_WORKERS: usize = 512;
/// How many calls of `parallel_map` may be inside each other.
const MAX_DEPTH: usize = 100;

impl Vm<'_> {
    /// Calls `f` for each item, with at most `limit` of the calls under way at once.
    pub(crate) fn parallel_map(
        &mut self,
        f: &Value,
        items: Vec<Value>,
        limit: usize,
    ) -> Result<Value> {
        if items.is_empty() {
            return Ok(items.into());
        }
        let caller = self.item.as_ref().map(|item| item.place.clone());
        if caller.as_ref().is_some_and(|caller| caller.lineage().count() >= MAX_DEPTH) {
            fail!("maximum recursion depth exceeded: parallel_map nests at most {MAX_DEPTH} deep");
        }
        let lock = match &self.item {
            Some(item) if !item.keeps_lock => Rc::clone(&item.lock),
            _ => Rc::new(Lock::new(self.gate.for_item())),
        };
        let room = MAX_WORKERS.saturating_sub(lock.workers.get());
        let workers = limit.min(items.len()).min(room).max(1);

        let batch = Rc::new(Batch::new(items, workers, caller, self.gate.set_connections_aside()));
        lock.workers.update(|count| count + workers);
        let ran = self.run_workers(f, &batch, &lock);
        lock.workers.update(|count| count - workers);
        self.gate.swap_connections(&mut batch.caller_connections.borrow_mut());

        ran?;
        self.end_if_stopped()?;
        batch.take_results().map(Value::from)
    }

    fn run_workers(&mut self, f: &Value, batch: &Rc<Batch>, lock: &Rc<Lock>) -> Result<()> {
        let job = Job {
            f,
            batch,
            lock,
            variables: Rc::new(Snapshot::of(self)),
            tables: self.tables,
            frame: Frame { base: 0, ..self.frame },
            callers: self.callers.len(),
            nesting: self.nesting,
        };
        let tickets = Vec::from_iter(batch.workers().map(|_| Ticket::new(Until::Free)));
        let bodies = tickets.iter().enumerate().map(|(worker, ticket)| {
            let gate = self.gate.for_item();
            let job = &job;
            move || job.work(worker, gate, ticket)
        });
        let fibers = Fibers::new(bodies).map_err(|_| Limit::Memory)?;

        lock.admit(&tickets);
        self.unlocked(lock, Until::Ended(Rc::clone(batch)), || {
            fibers.run(|worker| batch.is_worker_stopped(worker));
        });
        Ok(())
    }
}

/// What the workers of one call share.
struct Job<'a> {
    f: &'a Value,
    batch: &'a Rc<Batch>,
    lock: &'a Rc<Lock>,
    variables: Rc<Snapshot>,
    tables: &'a Tables<'a>,
    /// The call of `parallel_map`, which is the site of the effects if `f` is a builtin.
    frame: Frame<'a>,
    /// With `nesting`, how deep that call is. The items' own calls count on from there.
    callers: usize,
    nesting: usize,
}

impl Job<'_> {
    /// A worker's whole life.
    fn work(&self, worker: usize, mut gate: Gate, ticket: &Ticket) {
        let mut vm = Vm {
            gate: &mut gate,
            tables: self.tables,
            stack: Vec::new(),
            frame: self.frame,
            callers: vec![self.frame; self.callers],
            nesting: self.nesting,
            sandboxes: Vec::new(),
            // The lock brings the run's own meter, cells and modules.
            meter: Meter::new(Budgets::default()),
            cells: Default::default(),
            modules: Vec::new(),
            item: None,
        };
        self.lock.acquire(&mut vm, ticket);
        while let Some((position, argument)) = self.batch.start_next(worker) {
            let place = Place { batch: Rc::clone(self.batch), position };
            let item = Item::new(place.clone(), self.lock, &self.variables);
            place.finish(vm.run_item(item, self.f, argument));
        }
        self.batch.retire(worker);
        self.lock.release(&mut vm);
    }
}
