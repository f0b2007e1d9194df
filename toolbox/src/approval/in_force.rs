//! The approval in force, as it bears on a folder.
//!
//! Invariant: an approval of 0.1.0 still stands. That release also covered a Mac's `._` files, and
//! sources in folders whose names start with `..`.

use crate::folder::{Snapshot, is_apple_double, may_be_apple_double, tool_name};
use crate::model::{Approval, Result};
use crate::store::Store;

/// Reads the approval, and adds to `snapshot` the files that only this approval covers.
pub(crate) fn approval_for(snapshot: &mut Snapshot, store: &dyn Store) -> Result<Option<Approval>> {
    let Some(approval) = approval_without_apple_doubles(store)? else { return Ok(None) };
    snapshot.cover_hidden_sources(approval.files.keys());
    Ok(Some(approval))
}

/// A `._` file never ran, so it may change or go.
pub(super) fn approval_without_apple_doubles(store: &dyn Store) -> Result<Option<Approval>> {
    let Some(mut approval) = store.approval()? else { return Ok(None) };
    // Only then are the sources worth reading.
    if approval.files.keys().any(|path| may_be_apple_double(path)) {
        for (path, bytes) in store.approved_sources()? {
            if is_apple_double(&path, &bytes) {
                approval.files.remove(&path);
                approval.tools.retain(|name, _| tool_name(&path) != Some(name));
            }
        }
    }
    Ok(Some(approval))
}
