//! Logging the entries of several calls in one transaction, which is known as group commit.
//!
//! Whoever gets the writer's turn also writes the entries of the threads that wait behind it.
//!
//! Invariant: a thread goes on only once its entry is committed, and no entry is written twice.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::audit;
use super::connections::{Connections, WritersTurn};
use super::schema::Durability;
use crate::model::{Clock, EntryNumber, Event, Patience, Result, Subject};

/// The entries that no transaction has taken up yet.
#[derive(Default)]
pub(super) struct WaitingEntries(Mutex<Vec<Arc<Entry>>>);

struct Entry {
    subject: Subject,
    event: Event,
    /// Set once it is committed.
    number: OnceLock<EntryNumber>,
}

impl WaitingEntries {
    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Entry>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remove(&self, entry: &Arc<Entry>) {
        self.lock().retain(|waiting| !Arc::ptr_eq(waiting, entry));
    }
}

/// Appends an entry that changes nothing else in the store, and need not outlast a power cut.
pub(super) fn append(
    connections: &Connections,
    patience: &Patience,
    clock: &Clock,
    subject: &Subject,
    event: &Event,
) -> Result<EntryNumber> {
    let waiting = &connections.waiting_entries;
    let entry = Entry { subject: subject.clone(), event: event.clone(), number: OnceLock::new() };
    let entry = Arc::new(entry);
    waiting.lock().push(Arc::clone(&entry));

    let result = connections.with_turn(patience, |turn| match entry.number.get() {
        Some(&number) => Ok(number),
        None => write_group(turn, waiting, clock, &entry),
    });
    if result.is_err() {
        waiting.remove(&entry);
    }
    result
}

/// If this fails, each of the others finds that it has no number, and tries again in its own turn.
fn write_group(
    mut turn: WritersTurn,
    waiting: &WaitingEntries,
    clock: &Clock,
    own: &Arc<Entry>,
) -> Result<EntryNumber> {
    let (own_number, others) = turn.write(Durability::Kill, |transaction| {
        let append =
            |entry: &Entry| audit::append(transaction, clock.now(), &entry.subject, &entry.event);
        waiting.remove(own);
        let own_number = append(own)?;

        let group = mem::take(&mut *waiting.lock());
        let mut others = Vec::new();
        for entry in group {
            others.push((append(&entry)?, entry));
        }
        Ok((own_number, others))
    })?;
    for (number, entry) in others {
        entry.number.get_or_init(|| number);
    }
    Ok(own_number)
}
