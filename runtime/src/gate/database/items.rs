//! Connections and the items of `parallel_map`, each of which starts with none.

use std::mem;
use std::rc::Rc;

use super::{Connections, Databases};
use crate::error::Result;
use crate::gate::Gate;

/// The connections of the code that called `parallel_map`, while its items run.
pub(crate) struct CallerConnections(Connections);

impl Connections {
    /// No connections, with the same deadline and the same server for tests.
    pub(in crate::gate) fn none_open(&self) -> Self {
        Self {
            test_server: Rc::clone(&self.test_server),
            is_testing: self.is_testing,
            deadline: self.deadline,
            ..Self::default()
        }
    }
}

impl Gate {
    pub(crate) fn set_connections_aside(&mut self) -> CallerConnections {
        let none = self.connections.none_open();
        CallerConnections(mem::replace(&mut self.connections, none))
    }

    pub(crate) fn swap_connections(&mut self, caller: &mut CallerConnections) {
        mem::swap(&mut self.connections, &mut caller.0);
    }

    /// Asks for the writes that a caller's transaction has tried, which come before an item's step.
    pub(crate) fn ask_for_writes_of(&mut self, caller: &mut CallerConnections) -> Result<()> {
        self.swap_connections(caller);
        let asked = self.ask_for_tried_writes();
        self.swap_connections(caller);
        asked
    }

    /// Closes what an item has left open.
    pub(crate) fn close_item_connections(&self) -> Result<()> {
        for mut database in self.connections.open.take() {
            database.engine.close(&Databases::new(self, "db_close")?)?;
        }
        Ok(())
    }
}
