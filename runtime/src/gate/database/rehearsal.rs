//! Databases under the tests of a toolbox.
//!
//! Invariant: SQLite never opens a file there. It works on a copy in memory, which goes to the
//! stage when it is closed, and so is discarded with the test's other writes.

use super::{Database, Databases, Origin};
use crate::error::Result;
use crate::gate::Gate;
use crate::gate::files::DatabaseFile;

impl Databases<'_> {
    /// Lets a test find its own rows when it opens the database again.
    pub(super) fn keep_if_rehearsed(&self, mut database: Database) -> Result<()> {
        match &database.origin.file {
            Some(file) if file.is_writable() && self.gate.mode.is_rehearsal() => {
                let image = database.session.image().map_err(|it| self.failed(it))?;
                self.files.stage_database(file, &image)
            }
            _ => Ok(()),
        }
    }

    fn save(&self, database: &mut Database) -> Result<(Origin, Vec<u8>)> {
        Ok((database.origin.clone(), database.session.image().map_err(|it| self.failed(it))?))
    }

    fn restore(&self, (origin, image): (Origin, Vec<u8>)) -> Result<Database> {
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
        let (mut open, set_up) = (self.connections.open.take(), self.connections.set_up.take());
        let databases = || Databases::new(self, "db_open");
        let set_up: Vec<_> = match set_up {
            Some(set_up) => set_up,
            None => open.iter_mut().map(|it| databases()?.save(it)).collect::<Result<_>>()?,
        };
        let restored = set_up.iter().map(|it| databases()?.restore(it.clone()));
        self.connections.open.replace(restored.collect::<Result<_>>()?);
        self.connections.set_up = Some(set_up);
        Ok(())
    }
}
