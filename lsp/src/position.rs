//! Between the compiler's byte offsets and the editor's lines and columns.
//!
//! Invariant: any position gives an offset that is inside the text and between two characters. As
//! in the language, LF, CRLF and a lone CR each end a line.

use synsema_compiler::SourceFile;
use synsema_grammar::ast::Span;
use synsema_grammar::line_ends;
use tower_lsp::lsp_types::{ClientCapabilities, Position, PositionEncodingKind, Range};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    #[default]
    Utf16,
}

impl Encoding {
    pub(crate) fn agreed_with(client: &ClientCapabilities) -> Self {
        let mut offered = client.general.iter().flat_map(|it| &it.position_encodings).flatten();
        if offered.any(|it| *it == PositionEncodingKind::UTF8) { Self::Utf8 } else { Self::Utf16 }
    }

    pub(crate) fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf16 => PositionEncodingKind::UTF16,
        }
    }

    pub(crate) fn range(self, source: &SourceFile, span: Span) -> Range {
        Range::new(self.position(source, span.start), self.position(source, span.end))
    }

    pub(crate) fn position(self, source: &SourceFile, offset: u32) -> Position {
        let text = source.text();
        let place = source.lines().position(offset);
        let line = place.line - 1;
        let start = line_start(source, line);
        let before = text.get(start..text.floor_char_boundary(offset as usize)).unwrap_or_default();
        // As many bytes as characters is ASCII, and a long line of it need not be read.
        let is_ascii = before.len() + 1 == place.column as usize;
        Position::new(line, if is_ascii { before.len() as u32 } else { self.width(before) })
    }

    pub(crate) fn span(self, source: &SourceFile, range: Range) -> Span {
        let start = self.offset(source, range.start);
        let end = self.offset(source, range.end);
        Span { start: start.min(end), end: start.max(end) }
    }

    pub(crate) fn offset(self, source: &SourceFile, position: Position) -> u32 {
        self.advance(source.text(), line_start(source, position.line), position.character) as u32
    }

    /// As [`Self::offset`], in a text that is not parsed yet.
    pub(crate) fn offset_in(self, text: &str, position: Position) -> usize {
        let start =
            line_ends::split_inclusive(text).take(position.line as usize).map(str::len).sum();
        self.advance(text, start, position.character)
    }

    /// The number of columns that a text takes.
    pub(crate) fn width(self, text: &str) -> u32 {
        match self {
            Self::Utf8 => text.len() as u32,
            Self::Utf16 => text.encode_utf16().count() as u32,
        }
    }

    /// The offset so many columns into the line at `start`, or that of the line's end.
    fn advance(self, text: &str, start: usize, columns: u32) -> usize {
        let line =
            text.get(start..).and_then(|rest| line_ends::lines(rest).next()).unwrap_or_default();
        let mut passed = 0;
        let beyond = line.char_indices().find(|&(_, character)| {
            passed += self.width(character.encode_utf8(&mut [0; 4]));
            passed > columns
        });
        start + beyond.map_or(line.len(), |(offset, _)| offset)
    }
}

/// An editor that sends a byte order mark also counts it, so the first line starts before one.
fn line_start(source: &SourceFile, line: u32) -> usize {
    if line == 0 {
        return 0;
    }
    let start = source.lines().line_start(line.saturating_add(1));
    start.map_or(source.text().len(), |start| start as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\u{feff}é\r\n🍞 x\nend";

    #[test]
    fn every_place_between_characters_comes_back_as_it_went() {
        let source = SourceFile::new(TEXT.into());
        for encoding in [Encoding::Utf8, Encoding::Utf16] {
            for (offset, _) in TEXT.char_indices().filter(|&(at, _)| !TEXT[..at].ends_with('\r')) {
                let position = encoding.position(&source, offset as u32);
                assert_eq!(encoding.offset(&source, position), offset as u32);
                assert_eq!(encoding.offset_in(TEXT, position), offset);
            }
        }
    }

    #[test]
    fn a_position_that_is_nowhere_moves_back_to_one_that_is() {
        let source = SourceFile::new(TEXT.into());
        for (line, column, rest) in
            [(0, 99, "\r\n🍞 x\nend"), (1, 1, "🍞 x\nend"), (u32::MAX, 0, "")]
        {
            let position = Position::new(line, column);
            assert_eq!(&TEXT[Encoding::Utf16.offset(&source, position) as usize..], rest);
            assert_eq!(&TEXT[Encoding::Utf16.offset_in(TEXT, position)..], rest);
        }
    }
}
