//! A file that was judged and is open for reading.
//!
//! Invariant: it is a regular file, and its handle never leaves the gate.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::rc::Rc;

use super::fault;
use super::locks::Handle;
use crate::error::{Error, Result};

pub(crate) struct OpenFile {
    path: String,
    content: Content,
}

pub(super) enum Content {
    Disk(Handle),
    Staged(Rc<Vec<u8>>),
}

pub(super) trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

impl OpenFile {
    pub(super) fn new(path: String, content: Content) -> Self {
        Self { path, content }
    }

    /// The normalised path, as the program would write it.
    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.source().read_to_end(&mut bytes).map_err(|cause| self.failed(&cause))?;
        Ok(bytes)
    }

    /// The bytes of a range that lie within the file.
    pub(crate) fn range(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let mut file = self.source();
        let mut bytes = Vec::new();
        let mut read = || {
            // Systems refuse to seek far past the end.
            let size = file.seek(SeekFrom::End(0))?;
            file.seek(SeekFrom::Start(offset.min(size)))?;
            (&mut file).take(length).read_to_end(&mut bytes)
        };
        read().map_err(|cause| self.failed(&cause))?;
        Ok(bytes)
    }

    pub(super) fn source(&self) -> Box<dyn Source + '_> {
        match &self.content {
            Content::Disk(file) => Box::new(file),
            Content::Staged(bytes) => Box::new(Cursor::new(bytes.as_slice())),
        }
    }

    pub(super) fn failed(&self, cause: &io::Error) -> Error {
        fault::cannot("read file", &self.path, cause)
    }
}
