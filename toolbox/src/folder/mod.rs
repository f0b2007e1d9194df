//! A toolbox on disk, and the one reading of it that everything else is made from.
//!
//! Invariant: a covered file is read once, into a [`Snapshot`]. Its hash, its review and its
//! bytecode all come from those bytes.

mod new_tool;
mod snapshot;
mod tool;
mod walk;

use std::path::{Path, PathBuf};
use std::{fs, io};

pub use new_tool::NewToolError;
pub use snapshot::Snapshot;
pub use tool::Tool;
pub use walk::Obstacle;

use crate::policy::POLICY_FILE;

/// The file that a model is given as its instructions.
pub(crate) const README_FILE: &str = "README.md";

/// The covered files that are not sources.
pub(crate) const COVERED_DOCUMENTS: [&str; 2] = [README_FILE, POLICY_FILE];

/// A folder of tools.
#[derive(Clone, Debug)]
pub struct Toolbox {
    /// As it was named, so that a link put in its place is seen.
    named: PathBuf,
    root: PathBuf,
}

impl Toolbox {
    /// Where a project keeps its tools.
    pub const FOLDER: &str = ".lampson/tools";

    /// The toolbox that `folder` is.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let root = fs::canonicalize(folder)?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        // A final `/` would make the system look through a link.
        Ok(Self { named: std::path::absolute(folder)?.components().collect(), root })
    }

    /// The nearest [`Self::FOLDER`] at or above the absolute path `start`.
    pub fn nearest(start: &Path) -> Option<PathBuf> {
        // A dangling link counts: passing over it would run the tools of another project.
        start.ancestors().map(|it| it.join(Self::FOLDER)).find(|it| it.symlink_metadata().is_ok())
    }

    /// The folder's real, absolute path.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Reads and hashes the covered files as they are now. Nothing is parsed.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.root.clone(), walk::read(&self.named))
    }
}

/// Whether the file at this path from a toolbox decides what a tool does or a model reads.
fn is_covered(path: &str) -> bool {
    path.ends_with(".syn") || COVERED_DOCUMENTS.contains(&path)
}

/// The name of the tool at this path from a toolbox. Modules and other files have none.
pub(crate) fn tool_name(path: &str) -> Option<&str> {
    path.strip_suffix(".syn").filter(|name| !name.starts_with('_') && !name.contains('/'))
}
