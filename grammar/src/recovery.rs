//! Cuts a line that does not parse out of the tokens, so that the rest can be read.
//!
//! Invariant: one mistake gives one error. What only makes sense after the line goes with it.

use std::ops::Range;

use crate::tokens::{Kind, Lines, Token, kind_at};

/// The line that holds the token at `index`, with the `Newline` or `Indent` that ends it.
pub(crate) fn line_around(tokens: &[Token], index: usize) -> Range<usize> {
    let (before, after) = tokens.split_at_checked(index).unwrap_or((tokens, &[]));
    let start = before.iter().rposition(|token| token.kind.ends_line()).map_or(0, |end| end + 1);
    let rest = after.iter().position(|token| token.kind.ends_line());
    start..rest.map_or(tokens.len(), |rest| index + rest + 1)
}

/// Replaces `line`, which failed at the token `at`, and each `otherwise` or `recover` line of the
/// same statement, with a `Broken` token. A block of statements stays, to be searched for errors.
pub(crate) fn cut(tokens: &mut Vec<Token>, mut line: Range<usize>, at: usize) {
    let start = line.start;
    let mut kept = Vec::new();
    let end = loop {
        let header = tokens.get(line.clone()).unwrap_or_default();
        kept.extend(header.first().map(|&first| Token { kind: Kind::Broken, ..first }));
        let block = block_at(tokens, line.end - 1);
        // An indentation that was itself the mistake is most often a continued expression.
        if block.start != at && Lines::under(header) == Lines::Statements {
            kept.extend(tokens.get(block.clone()).unwrap_or_default());
        }
        let end = block.end.max(line.end);
        // After an arm, `otherwise` is the next branch of the `match`.
        if kind_at(header, 0) == Kind::Is || !kind_at(tokens, end).continues_statement() {
            break end;
        }
        line = line_around(tokens, end);
    };
    tokens.splice(start..end, kept);
}

/// The block from the `Indent` at `start` to its `Dedent`; empty if there is no `Indent` there.
fn block_at(tokens: &[Token], start: usize) -> Range<usize> {
    if kind_at(tokens, start) != Kind::Indent {
        return start..start;
    }
    let mut depth = 0;
    let length = tokens.iter().skip(start).position(|token| {
        depth += i32::from(token.kind == Kind::Indent) - i32::from(token.kind == Kind::Dedent);
        depth == 0
    });
    start..length.map_or(tokens.len(), |length| start + length + 1)
}
