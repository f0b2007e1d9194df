//! From the paths on a command line to the `.syn` files that they stand for.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use synsema_toolbox::search::{is_stray_file, is_volume_folder_link, is_volume_storage};

use crate::failure::{Failure, cannot_read};

/// What a search leaves out. A file that is named is never left out.
#[derive(Clone, Copy)]
pub(crate) enum Skip {
    /// No more than every search does: stray files, and the storage behind a volume's links.
    Nothing,
    /// What `.gitignore` lists, and hidden folders other than `.lampson`.
    Ignored,
    /// Hidden folders, and those that hold dependencies or build output.
    Generated,
}

impl Skip {
    fn folder(self, name: &OsStr) -> bool {
        if is_volume_storage(name) {
            return true;
        }
        let is_hidden = name.as_encoded_bytes().starts_with(b".");
        match self {
            Self::Nothing => false,
            Self::Ignored => is_hidden && name != ".lampson",
            Self::Generated => {
                is_hidden
                    || ["node_modules", "target", "dist", "build"].iter().any(|it| name == *it)
            }
        }
    }
}

/// The file at `path`, or the `.syn` files below it in sorted order. Of linked folders, only a
/// volume's are entered.
pub(crate) fn sources(path: &Path, skip: Skip) -> Result<Vec<PathBuf>, Failure> {
    let metadata = fs::metadata(path).map_err(|error| Failure::Usage(cannot_read(path, error)))?;
    if !metadata.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let honours_gitignore = matches!(skip, Skip::Ignored);
    let walk = WalkBuilder::new(path)
        .standard_filters(false)
        .git_ignore(honours_gitignore)
        .parents(honours_gitignore)
        .require_git(false)
        .filter_entry(move |entry| !(is_folder(entry) && skip.folder(entry.file_name())))
        .sort_by_file_name(Ord::cmp)
        .build();
    let mut found = Vec::new();
    for entry in walk {
        let entry = entry.map_err(|error| Failure::unreadable(path, error))?;
        let file = entry.path();
        if entry.depth() == 0 || is_folder(&entry) {
            continue;
        }
        if entry.path_is_symlink() && is_volume_folder_link(file) {
            if !skip.folder(entry.file_name()) {
                found.extend(sources(file, skip)?);
            }
        } else if file.extension().is_some_and(|it| it == "syn") && !is_stray_file(file) {
            found.push(file.strip_prefix(".").unwrap_or(file).to_owned());
        }
    }
    Ok(found)
}

/// The paths that `pattern` matches, for shells that expand no globs. Any other path is itself.
pub(crate) fn expand(pattern: &Path) -> Vec<PathBuf> {
    let glob = pattern.to_str().filter(|_| !pattern.exists()).and_then(|it| glob::glob(it).ok());
    let mut matches: Vec<_> = glob.into_iter().flatten().flatten().collect();
    // Unlike a shell's, these wildcards match a leading dot.
    let is_unnamed_storage =
        |name: &OsStr| is_volume_storage(name) && !pattern.iter().any(|written| written == name);
    matches.retain(|path| !is_stray_file(path) && !path.iter().any(is_unnamed_storage));
    if matches.is_empty() { vec![pattern.to_owned()] } else { matches }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}
