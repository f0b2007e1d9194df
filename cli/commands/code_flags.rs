//! The flags that the `code` commands share.

use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use clap::Args;
use serde::Serialize;

use crate::failure::{Failure, cannot_read};
use crate::render;

#[derive(Args)]
pub(super) struct CodeFlags {
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
    /// The folder that paths start at [default: the working directory]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl CodeFlags {
    /// Makes the root the working directory, so that paths are read and printed from there.
    pub(super) fn enter_root(&self) -> Result<(), Failure> {
        let Some(root) = &self.root else { return Ok(()) };
        env::set_current_dir(root).map_err(|error| Failure::Usage(cannot_read(root, error)))
    }
}

/// A path as the output gives it: from the root, with `/` and no `./`.
pub(super) fn name_from_root(path: &Path) -> String {
    if path.is_absolute() {
        let root = fs::canonicalize(".").ok();
        let inside = root.and_then(|root| path.strip_prefix(root).ok());
        return inside.map_or_else(|| path.display().to_string(), name_from_root);
    }
    let parts = path.components().filter(|part| *part != Component::CurDir);
    parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}

pub(super) fn print_json(result: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    render::json(&mut out, result)?;
    out.flush()
}
