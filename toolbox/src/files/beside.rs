//! The files that lie beside a store's.

use std::path::{Path, PathBuf};

/// The file or folder of one kind, such as `lock`.
pub(super) fn beside(store_file: &Path, kind: &str) -> PathBuf {
    // This is where 0.1.0 locks the usual store. Any other name is kept whole, since `shop.lock` may be taken.
    if store_file.extension().is_some_and(|extension| extension == "sqlite") {
        return store_file.with_extension(kind);
    }
    store_file.with_added_extension(kind)
}

/// The store's file, and all that SQLite and the toolbox keep beside it.
pub(crate) fn store_files(store_file: &Path) -> Vec<PathBuf> {
    let mut files = vec![beside(store_file, "lock"), beside(store_file, "queue")];
    for suffix in ["", "-journal", "-shm", "-wal"] {
        let mut name = store_file.as_os_str().to_owned();
        name.push(suffix);
        files.push(name.into());
    }
    files
}
