//! Tells the brackets of patterns from those of lists and maps, which one token of lookahead cannot.

use super::{Kind, Token, kind_at};

/// Marks the brackets that open a pattern in `line`, which starts with `is`.
pub(super) fn mark(line: &mut [Token]) {
    use Kind::*;
    let mut open = Vec::new();
    for index in 1..line.len() {
        let starts_pattern = matches!(
            (kind_at(line, index - 1), open.last()),
            (Is | OpenListPattern, _)
                | (Comma, Some(OpenListPattern))
                | (Colon, Some(OpenMapPattern))
        );
        let has_fields = matches!(kind_at(line, index + 1), Name | CloseBrace);
        let Some(token) = line.get_mut(index) else { return };
        match token.kind {
            OpenSquare if starts_pattern => token.kind = OpenListPattern,
            OpenBrace if starts_pattern && has_fields => token.kind = OpenMapPattern,
            _ => {}
        }
        if token.kind.closer().is_some() {
            open.push(token.kind);
        } else if token.kind.is_closer() {
            open.pop();
        }
    }
}
