//! Following the chain: to verify it, and to remove its oldest part.
//!
//! Invariant: a log starts at entry 1, or just after the entry that its last checkpoint names. Only
//! entries that verify are removed, so pruning cannot hide an edit.

use std::time::SystemTime;

use super::AuditLog;
use super::filter::Heading;
use crate::model::{Actor, EntryNumber, Error, LogEntry, Result, Verdict};
use crate::store::Direction;
use crate::store::chain::{ChainEnd, StoredEntry};

/// How many entries are removed at a time. Calls wait for the store meanwhile.
const BATCH: EntryNumber = 50_000;

/// Where entries are kept before they are removed.
pub(crate) trait Archive {
    fn add(&mut self, entry: &LogEntry) -> Result<()>;

    /// Once this returns, a power cut cannot lose what was added.
    fn sync(&mut self) -> Result<()>;
}

impl AuditLog {
    /// Follows the whole chain. `expected` is a last hash from an earlier verdict.
    pub fn verify(&self, expected: Option<&str>) -> Result<Verdict> {
        let is_expected = |end: &ChainEnd| expected.is_none_or(|hash| end.hash.matches_typed(hash));
        let start = self.start()?;
        let mut end = start.clone();
        let mut has_expected = is_expected(&end);
        // From the lowest number, so that an entry which was slipped in before the first is seen.
        for entry in self.entries(Direction::Forwards, EntryNumber::MIN) {
            match follow(&end, &entry?) {
                Ok(next) => end = next,
                Err(verdict) => return Ok(verdict),
            }
            has_expected |= is_expected(&end);
        }
        if !has_expected {
            return Ok(Verdict::CutOrRewritten);
        }
        Ok(Verdict::Intact { entries: end.number - start.number, hash: end.hash.to_string() })
    }

    /// The number that its first entry should have. That is 1 unless it has been pruned.
    pub fn first_number(&self) -> Result<i64> {
        Ok(self.start()?.number.saturating_add(1))
    }

    /// Removes the entries from before a time, and tells how many there were.
    pub(crate) fn prune(
        &self,
        before: SystemTime,
        archive: &mut dyn Archive,
        actor: &Actor,
    ) -> Result<usize> {
        let mut end = self.start()?;
        let mut removed_through = end.number;
        let mut removed = 0;
        // The time may lie ahead, and the checkpoints that are logged here must stay.
        let Some(last) = self.entries(Direction::Backwards, EntryNumber::MAX).next() else {
            return Ok(0);
        };
        let last = last?.number;

        for entry in self.entries(Direction::Forwards, EntryNumber::MIN) {
            let entry = entry?;
            let next = follow(&end, &entry).map_err(|_| Error::LogNotIntact(end.number + 1))?;
            let heading = Heading::of(&entry).map_err(|cause| self.damaged(&cause))?;
            if entry.number > last || !heading.is_before(before) {
                break;
            }
            archive.add(&self.parse(&entry)?)?;
            end = next;
            if end.number - removed_through == BATCH {
                removed += self.remove_through(&end, archive, actor)?;
                removed_through = end.number;
            }
        }
        if end.number > removed_through {
            removed += self.remove_through(&end, archive, actor)?;
        }
        Ok(removed)
    }

    fn remove_through(
        &self,
        end: &ChainEnd,
        archive: &mut dyn Archive,
        actor: &Actor,
    ) -> Result<usize> {
        archive.sync()?;
        self.store.remove_entries(end.number, &end.hash, actor)
    }

    /// What the first entry must follow from. The checkpoint is itself in the chain that follows from it.
    fn start(&self) -> Result<ChainEnd> {
        let first = self.entries(Direction::Forwards, EntryNumber::MIN).next().transpose()?;
        let mut start = ChainEnd::of_empty_log();
        let Some(first) = first.filter(|first| first.number > 1) else { return Ok(start) };

        for entry in self.entries(Direction::Backwards, EntryNumber::MAX) {
            // An entry that does not parse has been edited, which following the chain will tell.
            let Some(removed) = Heading::of(&entry?).ok().and_then(Heading::into_removed_end)
            else {
                continue;
            };
            if removed.number.saturating_add(1) == first.number {
                return Ok(removed);
            }
            // Two prunings at once may log their checkpoints in either order.
            if removed.number > start.number {
                start = removed;
            }
        }
        Ok(start)
    }
}

/// The end of the chain with one more entry, or else what is wrong with that entry.
fn follow(end: &ChainEnd, entry: &StoredEntry) -> Result<ChainEnd, Verdict> {
    let next = end.followed_by(&entry.json);
    if entry.number != next.number {
        return Err(Verdict::Missing(next.number));
    }
    if entry.hash != next.hash.as_str().as_bytes() {
        return Err(Verdict::Edited(next.number));
    }
    Ok(next)
}
