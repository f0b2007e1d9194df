//! The files of this repository that tests read.

use std::path::PathBuf;
use std::{env, fs};

use walkdir::WalkDir;

use crate::Result;

/// A text file of the repository.
pub struct RepositoryFile {
    /// Its path from the folder that was searched.
    pub path: String,
    /// What it holds.
    pub text: String,
}

/// Every file below `folder` whose name ends in `suffix`, sorted by path.
///
/// Finding none is an error, so that a moved folder cannot turn a test into one that checks nothing.
pub fn repository_files(folder: &str, suffix: &str) -> Result<Vec<RepositoryFile>> {
    let top = repository_path(folder);
    let mut files = Vec::new();
    for entry in WalkDir::new(&top).sort_by_file_name() {
        let entry = entry?;
        let path = entry.path().strip_prefix(&top)?.to_string_lossy().into_owned();
        if entry.file_type().is_file() && path.ends_with(suffix) {
            files.push(RepositoryFile { path, text: fs::read_to_string(entry.path())? });
        }
    }
    if files.is_empty() {
        return Err(format!("{folder} holds no *{suffix} file").into());
    }
    Ok(files)
}

/// The text of one file, given its path from the repository's root.
pub fn repository_text(path: &str) -> Result<String> {
    fs::read_to_string(repository_path(path)).map_err(|error| format!("{path}: {error}").into())
}

/// The full form of a path that starts at the repository's root.
pub fn repository_path(path: &str) -> PathBuf {
    // Asked as the test runs, since a build may be reused by another checkout.
    PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path)
}
