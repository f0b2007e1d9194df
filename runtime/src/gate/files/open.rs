//! A file that was judged and is open for reading.
//!
//! Invariant: it is a regular file, and its handle never leaves this module.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::rc::Rc;

use super::fault;
use crate::error::{Error, Result};

pub(crate) struct OpenFile {
    path: String,
    content: Content,
}

pub(super) enum Content {
    Disk(File),
    Staged(Rc<Vec<u8>>),
}

trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

impl OpenFile {
    pub(super) fn new(path: String, content: Content) -> Self {
        Self { path, content }
    }

    /// The normalised path, as the program would write it.
    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    pub(crate) fn text(&self) -> Result<String> {
        String::from_utf8(self.bytes()?).map_err(|_| {
            self.failed(&io::Error::other("it is not valid UTF-8; read_file_bytes reads any file"))
        })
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

    /// Visits each line, with its number from 1 and its line end. Invalid UTF-8 becomes U+FFFD.
    pub(crate) fn lines(&self, mut visit: impl FnMut(u64, &str) -> ControlFlow<()>) -> Result<()> {
        let mut reader = BufReader::new(self.source());
        let mut line = Vec::new();
        for number in 1.. {
            line.clear();
            let length =
                reader.read_until(b'\n', &mut line).map_err(|cause| self.failed(&cause))?;
            if length == 0 {
                break;
            }
            if visit(number, &String::from_utf8_lossy(&line)).is_break() {
                break;
            }
        }
        Ok(())
    }

    fn source(&self) -> Box<dyn Source + '_> {
        match &self.content {
            Content::Disk(file) => Box::new(file),
            Content::Staged(bytes) => Box::new(Cursor::new(bytes.as_slice())),
        }
    }

    fn failed(&self, cause: &io::Error) -> Error {
        fault::cannot("read file", &self.path, cause)
    }
}
