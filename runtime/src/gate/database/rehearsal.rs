//! Databases under the tests of a toolbox.
//!
//! Invariant: SQLite never opens a program's file there. It works on a copy in memory, which goes
//! to the stage when it is closed, and so is discarded with the test's other writes.

use super::{Database, Databases, Origin};
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::files::DatabaseFile;

/// A connection's database at one moment.
#[derive(Clone)]
pub(super) struct Snapshot {
    origin: Origin,
    /// The bytes that it would have as a file.
    image: Vec<u8>,
}

impl Databases<'_> {
    /// Lets a test find its own rows when it opens the database again.
    pub(super) fn keep_if_rehearsed(&self, mut database: Database) -> Result<()> {
        match &database.origin.file {
            Some(file) if file.is_writable() && self.gate.mode.is_rehearsal() => {
                let image = database.session.image().map_err(|fault| self.failed(fault))?;
                self.files.stage_database(file, &image)
            }
            _ => Ok(()),
        }
    }

    fn save(&self, database: &mut Database) -> Result<Snapshot> {
        let image = database.session.image().map_err(|fault| self.failed(fault))?;
        Ok(Snapshot { origin: database.origin.clone(), image })
    }

    fn restore(&self, Snapshot { origin, image }: Snapshot) -> Result<Database> {
        let is_writable = origin.file.as_ref().is_none_or(DatabaseFile::is_writable);
        let session = self.in_memory(image, is_writable)?;
        Ok(Database::new(origin, session))
    }
}

impl Gate {
    /// Gives a rehearsal's next test the databases as the top level left them.
    pub(in crate::gate) fn reset_databases(&mut self) -> Result<()> {
        if !self.mode.is_rehearsal() {
            return Ok(());
        }
        let open = self.connections.open.take();
        // Before the first test, what is open is what the top level left.
        let snapshots = match self.connections.snapshots.take() {
            Some(snapshots) => snapshots,
            None => self.save_databases(open)?,
        };
        let mut restored = Vec::new();
        for snapshot in &snapshots {
            restored.push(Databases::new(self, "db_open")?.restore(snapshot.clone())?);
        }
        self.connections.open.replace(restored);
        self.connections.snapshots = Some(snapshots);
        Ok(())
    }

    fn save_databases(&self, open: Vec<Database>) -> Result<Vec<Snapshot>> {
        let mut snapshots = Vec::new();
        for mut database in open {
            // Not made before the loop: it fails in the pure profile, where nothing is open.
            let databases = Databases::new(self, "db_open")?;
            snapshots.push(databases.save(&mut database)?);
        }
        Ok(snapshots)
    }
}
