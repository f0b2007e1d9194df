//! Turns that hold across replicas, as advisory locks.
//!
//! All of a process's turns are locks of one session, so a replica needs one connection for any number of
//! them. A session can take a lock that it has, so its threads also take turns among themselves.
//!
//! Invariant: the server frees a session's locks when it ends. So a replica that dies holds no turn, and a
//! turn whose connection was lost is never taken to be held.

use std::collections::BTreeSet;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use super::Address;
use super::link::Link;
use crate::model::{Error, HexDigest, Patience, Result, WAIT_SLICE, lock};
use crate::store::sql::Fault;

/// A lock is asked for and not waited for, since a wait would hold up the session's other turns.
const FIRST_PAUSE: Duration = Duration::from_millis(2);

pub(crate) struct SharedTurns {
    address: Arc<Address>,
    link: Link,
    /// The keys that a thread of this process holds, or is asking the server for.
    reserved: Mutex<BTreeSet<i64>>,
    released: Condvar,
}

/// Given up when it is dropped.
pub(crate) struct HeldTurns(Vec<Turn>);

struct Turn {
    turns: Arc<SharedTurns>,
    key: i64,
    /// The connection on which it is locked, once it is.
    generation: Option<u64>,
}

impl SharedTurns {
    pub(in crate::store) fn new(address: Arc<Address>) -> Self {
        Self {
            link: Link::new(Arc::clone(&address)),
            address,
            reserved: Mutex::default(),
            released: Condvar::new(),
        }
    }

    pub(crate) fn take(
        self: &Arc<Self>,
        names: &[HexDigest],
        patience: &Patience,
    ) -> Result<HeldTurns> {
        // Everyone takes keys in one order, so no two can wait for each other.
        let keys: BTreeSet<_> =
            names.iter().map(|name| self.address.lock_key(name.as_str())).collect();
        let mut held = Vec::new();
        for key in keys {
            let mut turn = patience.wait_for("its turn", || {
                patience.check_not_cancelled()?;
                Ok(self.try_to_reserve(key))
            })?;
            let mut pause = FIRST_PAUSE;
            turn.generation = Some(patience.wait_for("its turn", || {
                patience.check_not_cancelled()?;
                let generation = self.try_to_lock(key).map_err(|fault| self.explain(fault))?;
                if generation.is_none() {
                    thread::sleep(pause);
                    pause = WAIT_SLICE.min(pause * 2);
                }
                Ok(generation)
            })?);
            held.push(turn);
        }
        Ok(HeldTurns(held))
    }

    /// Whether a living process holds this turn.
    pub(crate) fn is_taken(&self, name: &HexDigest) -> Result<bool> {
        let key = self.address.lock_key(name.as_str());
        // The view splits a key into its two halves, and marks that with a 1.
        let query = format!(
            "SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1
             AND (classid::bigint << 32 | objid::bigint) = {key}
             AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        );
        // A commit of this process that lost its connection is still running, and will store its own result.
        if self.reserved().contains(&key) {
            return Ok(true);
        }
        let asked = self.link.start(|connection| connection.run_script(&query));
        Ok(asked.map_err(|fault| self.explain(fault))?.0 == ["t"])
    }

    fn try_to_reserve(self: &Arc<Self>, key: i64) -> Option<Turn> {
        let waited = self
            .released
            .wait_timeout_while(self.reserved(), WAIT_SLICE, |keys| keys.contains(&key));
        let (mut reserved, _) = waited.unwrap_or_else(PoisonError::into_inner);
        if !reserved.insert(key) {
            return None;
        }
        Some(Turn { turns: Arc::clone(self), key, generation: None })
    }

    fn try_to_lock(&self, key: i64) -> Result<Option<u64>, Fault> {
        let lock = format!("SELECT pg_try_advisory_lock({key})");
        let (answer, link) = self.link.start(|connection| connection.run_script(&lock))?;
        Ok(if answer == ["t"] { Some(link.generation) } else { None })
    }

    fn reserved(&self) -> MutexGuard<'_, BTreeSet<i64>> {
        lock(&self.reserved)
    }

    fn explain(&self, fault: Fault) -> Error {
        fault.at(&self.address.shown)
    }
}

impl HeldTurns {
    /// Fails unless the server still has the session on which they were taken.
    pub(crate) fn confirm(&self) -> Result<()> {
        for Turn { turns, generation, .. } in &self.0 {
            let mut link = turns.link.lock();
            let is_held = *generation == Some(link.generation)
                && link
                    .connection()
                    .and_then(|connection| connection.run_script("SELECT 1"))
                    .is_ok();
            if !is_held {
                return Err(turns.explain(
                    io::Error::other("the call lost its connection, and so its turn").into(),
                ));
            }
        }
        Ok(())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut link = self.turns.link.lock();
        if self.generation == Some(link.generation) {
            let unlock = format!("SELECT pg_advisory_unlock({})", self.key);
            if link.connection().and_then(|connection| connection.run_script(&unlock)).is_err() {
                link.disconnect();
            }
        }
        drop(link);
        self.turns.reserved().remove(&self.key);
        self.turns.released.notify_all();
    }
}
