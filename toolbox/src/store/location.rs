//! Where a toolbox's store is.

use std::fs::DirBuilder;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, path};

use etcetera::BaseStrategy;

use super::sha256;
use crate::error::{Error, Result};

/// The absolute path of the folder that holds every store. It need not exist yet.
pub(crate) fn state_folder() -> Result<PathBuf> {
    let folder = match env::var_os("SYNSEMA_STATE_DIR").filter(|named| !named.is_empty()) {
        Some(named) => PathBuf::from(named),
        None => {
            let user = etcetera::choose_base_strategy().ok().and_then(|user| user.state_dir());
            user.ok_or(Error::NoStateFolder)?.join("synsema")
        }
    };
    path::absolute(&folder).map_err(Error::cannot("find", &folder))
}

/// The real path of a toolbox's store. The folder is made, and the file is not.
pub(super) fn store_file(state: &Path, toolbox: &Path) -> Result<PathBuf> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(state);
    let state = (made.and_then(|()| state.canonicalize()))
        .map_err(Error::cannot("use the state folder", state))?;
    if state.starts_with(toolbox) {
        return Err(Error::StateInsideToolbox(state));
    }
    Ok(state.join(store_name(toolbox)))
}

pub(super) fn store_name(toolbox: &Path) -> String {
    format!("{}.sqlite", sha256(toolbox.as_os_str().as_bytes()))
}
