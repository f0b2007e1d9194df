//! Starting a tool.
//!
//! Invariant: what is written has passed `check` as a tool, and replaces nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::walk::Walk;
use super::{Snapshot, Toolbox};

const TEMPLATE: &str = include_str!("new_tool.syn");

/// Why a tool was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NewToolError {
    /// No tool can have that name.
    #[error("{0}")]
    Name(String),
    /// Something already has its place.
    #[error("{} already exists", .0.display())]
    Taken(PathBuf),
    /// The system refused.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Unwritable(PathBuf, io::Error),
}

impl Toolbox {
    /// Writes a small working tool with its tests, making `folder` if need be, and gives its path.
    pub fn new_tool(folder: &Path, name: &str) -> Result<PathBuf, NewToolError> {
        let (file, source) = (format!("{name}.syn"), TEMPLATE.replace("NAME", name));
        check(folder, name, &file, &source).map_err(NewToolError::Name)?;

        let path = folder.join(file);
        fs::create_dir_all(folder).map_err(|it| NewToolError::Unwritable(folder.into(), it))?;
        match File::create_new(&path).and_then(|mut file| file.write_all(source.as_bytes())) {
            Ok(()) => Ok(path),
            Err(it) if it.kind() == io::ErrorKind::AlreadyExists => Err(NewToolError::Taken(path)),
            Err(cause) => Err(NewToolError::Unwritable(path, cause)),
        }
    }
}

/// The template is sound, so whatever the compiler finds is the fault of the name.
fn check(folder: &Path, name: &str, file: &str, source: &str) -> Result<(), String> {
    let refusal = |reason| format!("a tool cannot be called `{name}`: {reason}");
    let mut draft = Walk::default();
    draft.files.insert(file.to_owned(), source.into());
    let tool = Snapshot::new(folder.to_owned(), draft).tool(name);
    let errors =
        tool.ok_or_else(|| refusal("a leading `_` or a `/` would make it a module"))?.errors;
    match errors.iter().find(|error| error.rule.name == "tool-shape") {
        Some(error) => Err(error.message.clone()),
        None if errors.is_empty() => Ok(()),
        None => Err(refusal("the language has a use for that word")),
    }
}
