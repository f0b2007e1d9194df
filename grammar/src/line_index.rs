//! From byte offsets to lines and columns.
//!
//! Invariant: a lookup is a few binary searches, however long the line, and needs no source text.

/// A place as people count it: from 1, the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    /// The line. LF, CRLF and a lone CR each end one.
    pub line: u32,
    /// The column. A leading byte order mark is not counted.
    pub column: u32,
}

/// Where the lines and the characters of one source start.
#[derive(Clone, Debug)]
pub struct LineIndex {
    line_starts: Vec<u32>,
    /// The bytes that begin no character. Empty for ASCII.
    continuations: Vec<u32>,
    length: u32,
}

impl LineIndex {
    /// Indexes as much of `source` as a span can point at.
    pub fn new(source: &str) -> Self {
        let mut line_starts = vec![crate::byte_order_mark_length(source)];
        let bytes = source.as_bytes();
        let bytes = bytes.get(..u32::MAX as usize).unwrap_or(bytes);
        for offset in memchr::memchr2_iter(b'\n', b'\r', bytes) {
            let starts_pair = bytes.get(offset..offset + 2) == Some(b"\r\n");
            if !starts_pair {
                line_starts.push(offset as u32 + 1);
            }
        }
        let mut continuations = Vec::new();
        if !bytes.is_ascii() {
            let offsets = (0..u32::MAX).zip(bytes).filter(|(_, byte)| matches!(byte, 0x80..=0xBF));
            continuations.extend(offsets.map(|(offset, _)| offset));
        }
        Self { line_starts, continuations, length: u32::try_from(source.len()).unwrap_or(u32::MAX) }
    }

    /// The position of the byte at `offset`; past the end, that of the end.
    pub fn position(&self, offset: u32) -> Position {
        let line = count_below(&self.line_starts, offset.saturating_add(1)).max(1);
        let start = self.line_start(line).unwrap_or_default();
        let offset = offset.min(self.length).max(start);
        let skipped =
            count_below(&self.continuations, offset) - count_below(&self.continuations, start);
        Position { line, column: (offset - start - skipped).saturating_add(1) }
    }

    /// The offset of column 1 of `line`, which on line 1 lies after a byte order mark.
    pub fn line_start(&self, line: u32) -> Option<u32> {
        self.line_starts.get(line.checked_sub(1)? as usize).copied()
    }
}

fn count_below(sorted: &[u32], limit: u32) -> u32 {
    sorted.partition_point(|&offset| offset < limit) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position_of_x(source: &str) -> (u32, u32) {
        let position = LineIndex::new(source).position(source.find('x').unwrap() as u32);
        (position.line, position.column)
    }

    #[test]
    fn columns_count_characters_and_skip_a_byte_order_mark() {
        assert_eq!(position_of_x("x"), (1, 1));
        assert_eq!(position_of_x("\u{feff}é x"), (1, 3));
        assert_eq!(position_of_x("名前\r\n🍞ñx"), (2, 3));
        assert_eq!(position_of_x("a\r\r\n\n\r x"), (5, 2));
    }

    #[test]
    fn offsets_outside_the_text_stay_inside_it() {
        let index = LineIndex::new("\u{feff}a\nbc");
        assert_eq!(index.position(0), Position { line: 1, column: 1 });
        assert_eq!(index.position(u32::MAX), Position { line: 2, column: 3 });
        assert_eq!([0, 1, 2, 3].map(|line| index.line_start(line)), [None, Some(3), Some(5), None]);
    }
}
