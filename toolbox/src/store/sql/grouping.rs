//! Logging the entries of several calls in one transaction, which is known as group commit.
//!
//! Whoever gets the writer's turn also writes the entries of the threads that wait behind it.
//!
//! Invariant: a thread goes on only once its entry is committed, and no entry is written twice.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{io, mem};

use super::audit::Appender;
use super::{Durability, Fault, Tables};
use crate::model::{EntryNumber, Event, Patience, Result, Subject};

/// The entries that no transaction has taken up yet.
#[derive(Default)]
pub(super) struct WaitingEntries(Mutex<Vec<Arc<Entry>>>);

struct Entry {
    subject: Subject,
    events: Vec<Event>,
    /// The number of its last event, set by the thread that took it up. It has no number if that transaction failed.
    outcome: OnceLock<Option<EntryNumber>>,
}

impl WaitingEntries {
    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Entry>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remove(&self, entry: &Arc<Entry>) {
        self.lock().retain(|waiting| !Arc::ptr_eq(waiting, entry));
    }
}

/// Appends events that change nothing else in the store, and need not outlast a power cut. Gives the
/// last one's number.
pub(super) fn append(
    tables: &Tables,
    patience: &Patience,
    subject: &Subject,
    events: Vec<Event>,
) -> Result<EntryNumber> {
    let entry = Entry { subject: subject.clone(), events, outcome: OnceLock::new() };
    let entry = Arc::new(entry);
    tables.waiting_entries.lock().push(Arc::clone(&entry));

    let result = tables.with_turn(patience, |patience| match entry.outcome.get() {
        None => write_group(tables, patience, &entry),
        Some(Some(number)) => Ok(*number),
        // A commit whose answer was lost may have happened, so the entry is not written again.
        Some(None) => Err(tables.explain(io::Error::other("an entry could not be logged").into())),
    });
    if result.is_err() {
        tables.waiting_entries.remove(&entry);
    }
    result
}

fn write_group(tables: &Tables, patience: &Patience, own: &Arc<Entry>) -> Result<EntryNumber> {
    let mut others = Vec::new();
    let mut numbers = Vec::new();
    let written = tables.transact(patience, Durability::Kill, |transaction| {
        let mut chain = Appender::new(transaction)?;
        let own_number = own.append_to(&mut chain)?;

        tables.waiting_entries.remove(own);
        others = mem::take(&mut *tables.waiting_entries.lock());
        for entry in &others {
            numbers.push(entry.append_to(&mut chain)?);
        }
        Ok(own_number)
    });
    if written.is_err() {
        numbers.clear();
    }
    for (position, entry) in others.iter().enumerate() {
        entry.outcome.get_or_init(|| numbers.get(position).copied());
    }
    written
}

impl Entry {
    fn append_to(&self, chain: &mut Appender) -> Result<EntryNumber, Fault> {
        let mut last = 0;
        for event in &self.events {
            last = chain.append(&self.subject, event)?;
        }
        Ok(last)
    }
}
