//! Starting a tool.
//!
//! Invariant: what is written has passed `check` as a tool, and replaces nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::Snapshot;
use super::walk::Walk;

const TEMPLATE: &str = include_str!("new_tool.syn");

const GIT_ATTRIBUTES: &str =
    "# An approval covers exact bytes, so Git must not convert line ends.\n* -text\n";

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

/// Writes a small working tool with its tests, making `folder` if need be, and gives its path.
pub(crate) fn write_new_tool(folder: &Path, name: &str) -> Result<PathBuf, NewToolError> {
    let file_name = format!("{name}.syn");
    let source = TEMPLATE.replace("NAME", name);
    check_name(folder, name, &file_name, &source).map_err(NewToolError::Name)?;

    fs::create_dir_all(folder).map_err(|cause| NewToolError::Unwritable(folder.into(), cause))?;
    let path = folder.join(file_name);
    create(&path, &source)?;

    // Attributes that are there already are their author's choice.
    match create(&folder.join(".gitattributes"), GIT_ATTRIBUTES) {
        Ok(()) | Err(NewToolError::Taken(_)) => Ok(path),
        Err(error) => Err(error),
    }
}

fn create(path: &Path, text: &str) -> Result<(), NewToolError> {
    let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => NewToolError::Taken(path.to_owned()),
        _ => NewToolError::Unwritable(path.to_owned(), cause),
    })
}

/// The template is sound, so whatever the compiler finds is the fault of the name.
fn check_name(folder: &Path, name: &str, file_name: &str, source: &str) -> Result<(), String> {
    let refusal = |reason| format!("a tool cannot be called `{name}`: {reason}");
    let mut draft = Walk::default();
    draft.files.insert(file_name.to_owned(), source.into());
    let Some(tool) = Snapshot::new(folder.to_owned(), None, draft).tool(name) else {
        return Err(refusal("a leading `_` or a `/` would make it a module"));
    };
    if let Some(error) = tool.errors.iter().find(|error| error.rule.name == "tool-shape") {
        return Err(error.message.clone());
    }
    if tool.is_broken() {
        return Err(refusal("the language has a use for that word"));
    }
    Ok(())
}
