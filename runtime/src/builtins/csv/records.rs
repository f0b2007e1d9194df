//! Cutting text into records and fields.
//!
//! Invariant: a field is copied only if its quotes must be undone. Lines are counted only for an
//! error, from the offset that it names.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::error::Result;

pub(super) const LINE_ENDS: [char; 2] = ['\r', '\n'];
const FIRST_BUFFER_BYTES: usize = 256;

pub(super) struct Field<'t> {
    pub(super) text: Cow<'t, str>,
    pub(super) is_quoted: bool,
}

impl Field<'_> {
    pub(super) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

pub(super) struct Records<'t> {
    text: &'t str,
    /// The end of `text`, which is still to be read.
    rest: &'t str,
    /// What `rest` was at the start of the latest record.
    latest: &'t str,
    reader: Reader,
    /// Where the reader writes a field's content.
    buffer: Vec<u8>,
}

impl<'t> Records<'t> {
    /// Reads `rest`, which is the end of `text`. Lines are counted from the start of `text`.
    pub(super) fn new(text: &'t str, rest: &'t str, delimiter: u8) -> Self {
        let mut reader = ReaderBuilder::new().delimiter(delimiter).build();
        let mut buffer = vec![0; FIRST_BUFFER_BYTES];
        // The reader drops a byte order mark from its first input, where by now one would be data.
        reader.read_field(b"\n", &mut buffer);
        Self { text, rest, latest: rest, reader, buffer }
    }

    /// Replaces `fields` with those of the next record, and tells whether there was one.
    pub(super) fn read(&mut self, fields: &mut Vec<Field<'t>>) -> Result<bool> {
        fields.clear();
        self.rest = self.rest.trim_start_matches(LINE_ENDS);
        self.latest = self.rest;
        let mut is_complete = self.rest.is_empty();
        while !is_complete {
            let field;
            (field, is_complete) = self.field()?;
            fields.push(field);
        }
        Ok(!fields.is_empty())
    }

    /// The line, from 1, on which the latest record starts.
    pub(super) fn line(&self) -> usize {
        line_of(self.text, self.latest)
    }

    /// The next field, and whether it ends its record.
    #[inline]
    fn field(&mut self) -> Result<(Field<'t>, bool)> {
        let start = self.rest;
        let mut read = 0;
        let mut written = 0;
        let ends_record = loop {
            // A line end stands for the end of the text, at which the reader would close a quote.
            let unread = start.as_bytes().get(read..).filter(|unread| !unread.is_empty());
            let room = self.buffer.get_mut(written..).unwrap_or_default();
            let (result, taken, given) = self.reader.read_field(unread.unwrap_or(b"\n"), room);
            read += taken;
            written += given;
            match result {
                ReadFieldResult::Field { record_end } => break record_end,
                ReadFieldResult::OutputFull => self.buffer.resize(2 * self.buffer.len(), 0),
                _ if unread.is_some() => {}
                _ => {
                    fail!("csv_parse: unclosed quote, opened on line {}", line_of(self.text, start))
                }
            }
        };
        self.rest = start.get(read..).unwrap_or_default();

        let content = self.buffer.get(..written).unwrap_or_default();
        let is_quoted = start.starts_with('"');
        let text = match start.get(usize::from(is_quoted)..usize::from(is_quoted) + written) {
            Some(same) if !is_quoted || same.as_bytes() == content => Cow::Borrowed(same),
            _ => Cow::Owned(String::from_utf8_lossy(content).into_owned()),
        };
        Ok((Field { text, is_quoted }, ends_record))
    }
}

/// The line of `text`, from 1, on which its end `rest` starts.
#[cold]
pub(super) fn line_of(text: &str, rest: &str) -> usize {
    let before = text.get(..text.len() - rest.len()).unwrap_or_default();
    1 + before.matches(LINE_ENDS).count() - before.matches("\r\n").count()
}
