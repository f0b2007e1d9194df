//! The encodings that a text file can announce with a byte order mark.
//!
//! Invariant: nothing is guessed or replaced. A file with no mark is UTF-8.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// The most bytes that [`FileEncoding::of`] looks at.
pub(crate) const MAX_MARK_BYTES: u64 = 4;

/// It starts with the mark of UTF-16LE, which is not what such a file holds.
const UTF_32LE_MARK: &[u8] = b"\xff\xfe\0\0";

#[derive(Clone, Copy)]
pub(crate) struct FileEncoding {
    encoding: &'static Encoding,
    /// 0 if the file has no mark.
    pub(crate) mark_length: usize,
}

impl FileEncoding {
    /// The encoding of a file that starts with these bytes.
    pub(crate) fn of(start: &[u8]) -> Self {
        let marked = Encoding::for_bom(start).filter(|_| !start.starts_with(UTF_32LE_MARK));
        let (encoding, mark_length) = marked.unwrap_or((UTF_8, 0));
        Self { encoding, mark_length }
    }

    pub(crate) fn name(self) -> &'static str {
        self.encoding.name()
    }

    pub(crate) fn is_utf8(self) -> bool {
        self.encoding == UTF_8
    }

    /// Decodes bytes that come after the mark, if they are valid.
    pub(crate) fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        self.encoding.decode_without_bom_handling_and_without_replacement(bytes)
    }

    /// Encodes text with no mark. `encoding_rs` does not write UTF-16.
    pub(crate) fn encode(self, text: &str) -> Cow<'_, [u8]> {
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            text.as_bytes().into()
        }
    }

    /// A whole file that holds this text, with the mark if there was one.
    pub(crate) fn file_of(self, text: &str) -> Cow<'_, [u8]> {
        if self.mark_length == 0 {
            return self.encode(text);
        }
        [self.encode("\u{feff}"), self.encode(text)].concat().into()
    }
}
