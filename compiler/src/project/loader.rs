//! The compiler's only way to a file.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::SourceFile;

/// The file that marks its folder as the root of a project.
const ROOT_MARKER: &str = "synsema.json";

/// Finds and reads modules. The compiler decides which of them a program may use.
pub trait Loader {
    /// Where an existing file or folder really is: an absolute path with no link in it.
    fn locate(&self, path: &Path) -> io::Result<PathBuf>;

    /// The source at a path that [`locate`](Self::locate) gave. Giving the same `Arc` each time
    /// lets projects share the work, and tells [`check`](crate::check) that two files are one.
    fn load(&self, located: &Path) -> io::Result<Arc<SourceFile>>;

    /// The folder that modules must stay in, given the located folder of the entry file.
    fn root<'a>(&self, folder: &'a Path) -> &'a Path {
        let is_marked = |candidate: &&Path| self.locate(&candidate.join(ROOT_MARKER)).is_ok();
        folder.ancestors().find(is_marked).unwrap_or(folder)
    }
}
