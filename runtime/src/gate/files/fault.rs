//! The wording of what goes wrong with a file.
//!
//! Invariant: a message names the path that the program gave, never where a link leads, and shows
//! its control characters escaped.

use std::io::{self, ErrorKind};

use synsema_bytecode::escape::visible;

use crate::error::{Error, Limit};

/// `File not found: menu.txt`.
pub(super) fn error(what: &str, path: &str) -> Error {
    Error::new(format!("{what}: {}", visible(path)))
}

/// `Cannot read file data: it is a directory`.
pub fn cannot(action: &str, path: &str, cause: &io::Error) -> Error {
    let cause = match cause.kind() {
        ErrorKind::OutOfMemory => return Limit::Memory.into(),
        ErrorKind::IsADirectory => "it is a directory".into(),
        ErrorKind::NotADirectory => "a name on its path is a file".into(),
        ErrorKind::DirectoryNotEmpty => "it is not empty".into(),
        _ => cause.to_string(),
    };
    Error::new(format!("Cannot {action} {}: {cause}", visible(path)))
}
