//! Refusing the write that would give a toolbox too many entries, before that stops every tool.

use std::cell::Cell;

use crate::folder::{Folder, MAX_WRITTEN_ENTRIES};
use crate::model::{Content, Error, Result, Revision};

/// The entries of a toolbox, for one holder of its lock.
pub(super) struct Room {
    folder: Folder,
    max_entries: usize,
    /// Counted when it is first needed, since that lists the whole toolbox.
    entries: Cell<Option<usize>>,
}

impl Room {
    pub(super) fn new(folder: Folder) -> Self {
        Self { folder, max_entries: MAX_WRITTEN_ENTRIES, entries: Cell::new(None) }
    }

    /// Counts what a revision adds to the toolbox and removes from it.
    pub(super) fn reserve_for(&self, revision: &Revision) -> Result<()> {
        let mut growth = 0;
        for difference in &revision.differences {
            if difference.path.starts_with(self.folder.root()) {
                growth += isize::from(difference.old == Content::Absent);
                growth -= isize::from(difference.new == Content::Absent);
            }
        }
        self.reserve(growth)
    }

    pub(super) fn reserve(&self, growth: isize) -> Result<()> {
        let entries = match self.entries.get() {
            Some(entries) => entries,
            None if growth <= 0 => return Ok(()),
            None => self.folder.count_entries(),
        };
        let entries = entries.saturating_add_signed(growth);
        if growth > 0 && entries > self.max_entries {
            return Err(Error::NotWritten(format!(
                "the toolbox would have over {} files and folders; remove some, or keep data outside it",
                self.max_entries
            )));
        }
        self.entries.set(Some(entries));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use synsema_runtime::{FileAction, FileChange};
    use tempfile::TempDir;

    use super::*;
    use crate::files::revision;

    #[test]
    fn only_a_write_that_adds_past_the_limit_is_refused() {
        let top = TempDir::new().unwrap();
        std::fs::create_dir(top.path().join("tools")).unwrap();
        let folder = Folder::open(&top.path().join("tools")).unwrap();
        std::fs::write(folder.root().join("old"), "").unwrap();
        let write = |names: &[&str]| {
            let change = |name: &&str| FileChange {
                path: folder.root().with_file_name(name),
                action: FileAction::Write(Vec::new()),
            };
            let revision = revision::prepare(names.iter().map(change).collect(), None).unwrap();
            Room { max_entries: 3, ..Room::new(folder.clone()) }.reserve_for(&revision)
        };
        assert!(write(&["tools/old", "tools/data/a", "outside/b"]).is_ok());
        let refusal = write(&["tools/data/a", "tools/data/b"]).unwrap_err().to_string();
        assert!(
            refusal.starts_with("the toolbox would have over 3 files and folders"),
            "{refusal}"
        );
    }
}
