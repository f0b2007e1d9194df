//! What a search for sources must know about the entries that other programs leave in a folder.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::names::APPLE_DOUBLE_MAGIC;

/// Whether this is an editor's lock link or a Mac's `._` file. A name alone never makes it one,
/// so a source cannot hide under such a name.
pub fn is_stray_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    if name.starts_with(b".#") {
        return path.is_symlink() && !path.exists();
    }
    name.starts_with(b"._") && is_apple_double(path)
}

/// Whether a folder of this name holds the real files of a Kubernetes volume, such as a ConfigMap.
/// Links beside the folder give those files their names.
pub fn is_volume_storage(name: &OsStr) -> bool {
    name != ".." && name.as_encoded_bytes().starts_with(b"..")
}

/// Whether this is a volume's link to one of its folders, as `lib -> ..data/lib` is. Each such link
/// leads deeper than the folder that holds it, so following them cannot loop.
pub fn is_volume_folder_link(path: &Path) -> bool {
    if !path.is_symlink() || path.file_name().is_none_or(is_volume_storage) {
        return false;
    }
    let Ok(target) = fs::canonicalize(path) else { return false };
    let Ok(holder) = fs::canonicalize(path.with_file_name(".")) else { return false };
    let Ok(below) = target.strip_prefix(holder) else { return false };
    below.iter().next().is_some_and(is_volume_storage) && target.is_dir()
}

fn is_apple_double(path: &Path) -> bool {
    // Opening a named pipe would wait for a writer for ever.
    if !path.is_file() {
        return false;
    }
    let mut start = [0; APPLE_DOUBLE_MAGIC.len()];
    let read = File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == APPLE_DOUBLE_MAGIC
}
