//! Databases as ways out for private data.
//!
//! Invariant: a server that is held is sent nothing, not even a connection, until a statement has been
//! allowed as a step. So that statement cannot be tried, and a transaction there cannot be shown at all.

use super::description::{self, TriedWrite};
use super::engine::{Access, Answer, Executed, Request};
use super::{Database, Databases};
use crate::error::Result;
use crate::gate::{Step, WayOut};

/// What is about to go to a database.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sent {
    Query,
    Write,
    /// Something that cannot be shown to a person first.
    Unshown,
}

impl Databases<'_> {
    /// Whether the supervisor holds what would go to a database. One in memory has no target.
    pub(super) fn is_held(&self, target: Option<&str>, sent: Sent) -> Result<bool> {
        let Some(target) = target else { return Ok(false) };
        if self.gate.flow_rules().is_none() {
            return Ok(false);
        }
        self.gate.is_held(WayOut {
            step: Step::SqlWrite { database: target.to_owned() },
            is_read: sent == Sent::Query,
            can_wait: sent != Sent::Unshown,
        })
    }

    /// Fails if the database is on a server that is held.
    pub(super) fn require_free_server(&self, database: &Database) -> Result<()> {
        if self.is_held(database.engine.server(), Sent::Unshown)? {
            fail!("{}: private data may not go to this server", self.builtin);
        }
        Ok(())
    }

    /// Runs a statement as a step of its own, if its server is held.
    pub(super) fn run_if_held(
        &self,
        database: &mut Database,
        access: Access,
        request: Request,
    ) -> Result<Option<Executed>> {
        if database.is_in_transaction() {
            self.require_free_server(database)?;
            // The leave that a transaction was given does not cover what has been read since.
            if database.is_announced && self.is_held(database.engine.target(), Sent::Write)? {
                database.is_announced = false;
            }
            return Ok(None);
        }

        let Some(server) = database.engine.server() else { return Ok(None) };
        let is_query = access == Access::ReadOnly || request.answer == Answer::Rows;
        if !self.is_held(Some(server), if is_query { Sent::Query } else { Sent::Write })? {
            return Ok(None);
        }
        self.announce(server, description::statements(&[TriedWrite::uncounted(request)]))?;
        let outcome = match access {
            Access::ReadWrite => database.engine.run(self, request),
            Access::ReadOnly => database.engine.run_read_only(self, request),
        };
        database.settle(outcome).map(Some)
    }
}
