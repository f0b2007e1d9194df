//! Which approval an edit to a file would end.
//!
//! Invariant: asking makes no store, and reads no file of the toolbox.

use std::path::Path;

use synsema_compiler::Digest;

use crate::store::Store;
use crate::{Error, Toolbox};

impl Toolbox {
    /// The nearest toolbox whose approval has the file at this real path, with this hash.
    ///
    /// Any folder can be a toolbox, so each one above the file is tried.
    pub fn that_approved(file: &Path, sha256: Digest) -> Result<Option<&Path>, Error> {
        for root in file.ancestors().skip(1) {
            let Some(store) = Store::open_existing(root)? else { continue };
            let files = store.approval()?.map(|approval| approval.files).unwrap_or_default();
            let path = file.strip_prefix(root).ok().and_then(Path::to_str);
            if path.and_then(|path| files.get(path)) == Some(&sha256.to_string()) {
                return Ok(Some(root));
            }
        }
        Ok(None)
    }
}
