//! What differs when this binary is started through a link named `lampson`, where it stands in for
//! Lampson's own `tools` commands.

use std::env;
use std::path::{Path, PathBuf};

use synsema_toolbox::{Settings, Snapshot, lampson_tools_folder};

use crate::failure::Failure;

pub(super) fn is_in_use() -> bool {
    let program = PathBuf::from(env::args_os().next().unwrap_or_default());
    program.file_name().is_some_and(|name| name == "lampson")
}

/// Refuses a form that only the link takes, unless the link is in use.
pub(super) fn require(form: &str, instead: &str) -> Result<(), Failure> {
    if is_in_use() {
        return Ok(());
    }
    Err(Failure::Usage(format!("only a link named `lampson` takes `{form}`; use `{instead}`")))
}

/// The tools folder of the nearest project that has one, or else where it would be in this one.
pub(super) fn tools_folder(here: &Path) -> PathBuf {
    let settings = Settings::from_process();
    let relative = lampson_tools_folder(&settings.variables);
    let mut candidates = here.ancestors().map(|project| project.join(relative));
    candidates.find(|folder| folder.is_dir()).unwrap_or_else(|| relative.into())
}

/// Whether a name is that of a tool, or the path of a file that an approval covers.
pub(super) fn names_a_file(snapshot: &Snapshot, name: &str) -> bool {
    let as_tool = format!("{name}.syn");
    snapshot.files().any(|(path, _)| path == name || path == as_tool)
}
