//! Databases under tests.
//!
//! Invariant: in a rehearsal, each test starts with the databases as the top level left them, and
//! nothing that it writes outlasts it.

use super::{Database, Databases};
use crate::error::Result;
use crate::gate::Gate;

impl Gate {
    /// Says that the run is one of tests, so that no server is connected to before a statement needs it.
    pub(crate) fn expect_tests(&mut self) {
        self.connections.is_testing = true;
    }

    /// Gives a rehearsal's next test the databases as the top level left them.
    pub(in crate::gate) fn reset_databases(&mut self) -> Result<()> {
        if !self.mode.is_rehearsal() {
            return Ok(());
        }
        self.connections.test_server.begin_test()?;
        let open = self.connections.open.take();
        // Before the first test, what is open is what the top level left.
        let mut set_up = self.connections.set_up.take().unwrap_or(open);
        let mut copies = Vec::new();
        for database in &mut set_up {
            // Not made before the loop: it fails in the pure profile, where nothing is open.
            let call = Databases::new(self, "db_open")?;
            copies
                .push(Database::new(database.name.clone(), database.engine.copy_for_test(&call)?));
        }
        self.connections.open.replace(copies);
        self.connections.set_up = Some(set_up);
        Ok(())
    }
}
