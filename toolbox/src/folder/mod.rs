//! A toolbox's folder, and the one reading of it that everything else is made from.
//!
//! Invariant: a covered file is read once, into a [`Snapshot`]. Its hash, its review and its
//! bytecode all come from those bytes.

mod git;
mod links;
mod listing;
mod names;
mod new_tool;
mod obstacle;
pub mod search;
mod snapshot;
mod suite;
mod tool;
mod walk;

use std::path::{self, Path, PathBuf};
use std::{fs, io};

pub(crate) use names::{
    APPROVAL_FOLDER, COVERED_DOCUMENTS, POLICY_FILE, README_FILE, USUAL_FOLDER, is_apple_double,
    may_be_apple_double, tool_name,
};
pub use new_tool::NewToolError;
pub(crate) use new_tool::write_new_tool;
pub(crate) use obstacle::MAX_WRITTEN_ENTRIES;
pub use obstacle::Obstacle;

pub use snapshot::Snapshot;
pub use suite::{Suite, UnknownSuite};
pub use tool::Tool;
pub(crate) use walk::Layout;

use crate::model::Environment;

/// Where a toolbox is on this machine's disk.
#[derive(Clone, Debug)]
pub(crate) struct Folder {
    /// The path as it was named, so that a link put in its place is seen.
    named: PathBuf,
    root: PathBuf,
}

impl Folder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let root = fs::canonicalize(path)?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        // Collecting the components drops a final `/`, which would make the system look through a link.
        let named = path::absolute(path)?.components().collect();
        Ok(Self { named, root })
    }

    /// The folder at a path that is known to be real.
    pub(crate) fn at_root(root: &Path) -> Self {
        Self { named: root.to_owned(), root: root.to_owned() }
    }

    /// The nearest [`USUAL_FOLDER`] at or above the absolute path `start`.
    pub(crate) fn nearest(start: &Path) -> Option<PathBuf> {
        let mut candidates = start.ancestors().map(|project| project.join(USUAL_FOLDER));
        // A dangling link counts: passing over it would run the tools of another project.
        candidates.find(|candidate| candidate.symlink_metadata().is_ok())
    }

    /// The folder's real, absolute path.
    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// The files at its top that are nearly named as the policy is, sorted.
    pub(crate) fn misnamed_policies(&self) -> Vec<String> {
        // A folder that cannot be listed is an obstacle, which is reported as such.
        let entries = fs::read_dir(&self.root).into_iter().flatten().flatten();
        let mut found = Vec::new();
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            if names::is_nearly_policy(&name) && !entry.path().is_dir() {
                found.push(name);
            }
        }
        found.sort();
        found
    }

    /// Whether anything has the policy's name. Unlike a snapshot, this lists no folder.
    pub(crate) fn has_policy(&self) -> bool {
        self.root.join(POLICY_FILE).symlink_metadata().is_ok()
    }

    /// The covered files as a Git revision has them. There are none if it lacks this folder.
    pub(crate) fn snapshot_at(
        &self,
        revision: &str,
        variables: &Environment,
    ) -> io::Result<Snapshot> {
        let mut walk = walk::Walk::default();
        walk.files = git::covered_files(&self.root, revision, variables)?;
        Ok(Snapshot::new(self.root.clone(), variables.text("HOME"), walk))
    }

    /// How many files, folders and links it holds now.
    pub(crate) fn count_entries(&self) -> usize {
        walk::read(&self.named).layout.entries
    }

    /// Reads and hashes the covered files as they are now. Nothing is parsed.
    pub(crate) fn snapshot(&self, variables: &Environment) -> Snapshot {
        Snapshot::new(self.root.clone(), variables.text("HOME"), walk::read(&self.named))
    }
}
