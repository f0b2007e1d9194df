//! Making the file of a database that was opened while it was missing.
//!
//! Invariant: a supervised call makes the file only after the supervisor has allowed a write to it.

use super::description::TriedWrite;
use super::{Database, Databases};
use crate::error::Result;
use crate::gate::files::Presence;

impl Databases<'_> {
    /// Asks to make the file that a placeholder stands for, and connects to it.
    pub(super) fn materialise(&self, database: &mut Database) -> Result<()> {
        if !database.is_placeholder {
            return Ok(());
        }
        let Some(file) = &database.origin.file else { return Ok(()) };
        self.announce_write(file)?;
        let replaced = self.replace_placeholder(database, &[]);
        replaced.inspect_err(|error| database.abandon_transaction(error))?;
        // That announcement also covers the statement or transaction that needed the file.
        database.is_announced.set(true);
        Ok(())
    }

    /// Makes the file, and brings it to where the placeholder's transaction is, if it has one.
    pub(super) fn replace_placeholder(
        &self,
        database: &mut Database,
        tried: &[TriedWrite],
    ) -> Result<()> {
        let Some(file) = &database.origin.file else { return Ok(()) };
        database.session = self.connect(file, Presence::Missing)?;
        database.is_placeholder = false;
        database.session.hold_back(false);

        let mut remaining = tried;
        let mut levels = database.levels.iter().peekable();
        while let Some(level) = levels.next() {
            self.start_level(database)?;
            let own_count = match levels.peek() {
                Some(inner) => inner.first_write - level.first_write,
                None => remaining.len(),
            };
            let (own, later) = remaining.split_at(own_count.min(remaining.len()));
            for write in own {
                self.repeat(database, write)?;
            }
            remaining = later;
        }
        Ok(())
    }
}
