//! An open file, read as text.
//!
//! Invariant: a byte order mark names the encoding and is no part of the text. Bytes that are not
//! valid in that encoding are reported, and never replaced.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::ops::ControlFlow;

use super::open::OpenFile;
use crate::charset::{FileEncoding, MAX_MARK_BYTES};
use crate::error::{Error, Result};

/// Stands for a line that is not valid in its file's encoding.
#[derive(Clone, Copy)]
pub(crate) struct Undecodable(FileEncoding);

impl OpenFile {
    pub(crate) fn text(&self) -> Result<String> {
        self.text_and_encoding().map(|(text, _)| text)
    }

    pub(super) fn text_and_encoding(&self) -> Result<(String, FileEncoding)> {
        let mut bytes = self.bytes()?;
        let encoding = FileEncoding::of(&bytes);
        bytes.drain(..encoding.mark_length);
        let text = if encoding.is_utf8() {
            // The buffer becomes the text, so a large file is not held twice.
            String::from_utf8(bytes).ok()
        } else {
            encoding.decode(&bytes).map(String::from)
        };
        let text = text.ok_or_else(|| self.not_text("it", Undecodable(encoding)))?;
        Ok((text, encoding))
    }

    /// Visits each line, with its number from 1 and its line end.
    pub(crate) fn lines(
        &self,
        visit: impl FnMut(u64, Result<&str, Undecodable>) -> ControlFlow<()>,
    ) -> Result<()> {
        visit_lines(self.source(), visit).map_err(|cause| self.failed(&cause))
    }

    /// The error for a `part` of the file, such as `line 3`, that cannot be decoded.
    pub(crate) fn not_text(&self, part: &str, Undecodable(encoding): Undecodable) -> Error {
        let name = encoding.name();
        self.failed(&io::Error::other(format!(
            "{part} is not valid {name}; read_file_bytes reads any file, and decode takes its \
             charset, such as \"windows-1252\""
        )))
    }
}

fn visit_lines(
    mut file: impl Read,
    mut visit: impl FnMut(u64, Result<&str, Undecodable>) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut start = Vec::new();
    file.by_ref().take(MAX_MARK_BYTES).read_to_end(&mut start)?;
    let encoding = FileEncoding::of(&start);
    start.drain(..encoding.mark_length);

    let mut reader = BufReader::new(Cursor::new(start).chain(file));
    let line_feed = encoding.encode("\n");
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        read_line(&mut reader, &line_feed, &mut line)?;
        if line.is_empty() {
            break;
        }
        let text = encoding.decode(&line);
        if visit(number, text.as_deref().ok_or(Undecodable(encoding))).is_break() {
            break;
        }
    }
    Ok(())
}

/// Reads up to and including the code unit `line_feed`, or to the end.
fn read_line(reader: &mut impl BufRead, line_feed: &[u8], line: &mut Vec<u8>) -> io::Result<()> {
    if let [byte] = line_feed {
        reader.read_until(*byte, line)?;
        return Ok(());
    }
    // In UTF-16 the byte of a line feed also occurs inside other characters.
    loop {
        let length = reader.by_ref().take(line_feed.len() as u64).read_to_end(line)?;
        if length < line_feed.len() || line.ends_with(line_feed) {
            return Ok(());
        }
    }
}
