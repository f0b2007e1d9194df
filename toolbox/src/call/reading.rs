//! Letting a tool read beside the writers, and never see half of their writes.
//!
//! A tool that cannot write takes no turn. It runs, and before anything comes of that run, the paths
//! written meanwhile are compared with those that it read. If they meet, it is run again.

use std::collections::BTreeSet;

use synsema_runtime::Read;

use crate::files::{Journal, Position, WriteLog, read_set};
use crate::model::Result;

/// After this many runs were spoilt, the next keeps the writers waiting, so a reader cannot starve.
const MAX_SPOILT_RUNS: usize = 3;

/// What one run has read.
pub(super) struct Reading {
    since: Position,
    reads: BTreeSet<Read>,
    /// While this is held, no write can be made.
    barrier: Option<WriteLog>,
}

impl Reading {
    /// Waits only while writes are being made.
    pub(super) fn start(journal: &Journal, spoilt_runs: usize) -> Result<Self> {
        loop {
            let (log, since) = journal.pause_writes()?;
            // With writes paused, any that are unfinished were left by a process that died.
            if !journal.has_unfinished_writes()? {
                let barrier = if spoilt_runs >= MAX_SPOILT_RUNS { Some(log) } else { None };
                return Ok(Self { since, reads: BTreeSet::new(), barrier });
            }
            drop(log);
            journal.recover()?;
        }
    }

    pub(super) fn note(&mut self, read: Read) {
        self.reads.insert(read);
    }

    /// Whether all that was read is still as it was.
    pub(super) fn is_consistent(&self, journal: &Journal) -> Result<bool> {
        if self.barrier.is_some() || self.reads.is_empty() {
            return Ok(true);
        }
        let Some(written) = journal.paths_written_since(self.since)? else { return Ok(false) };
        Ok(written.is_empty() || !self.reads.iter().any(|read| read_set::is_among(read, &written)))
    }
}
