//! A line, or the rest of one, that holds no token.

use crate::line_ends;

const WHITE_SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Default)]
pub(super) struct Gap<'source> {
    /// The white space before the comment.
    pub(super) margin: &'source str,
    /// Empty if there is none.
    pub(super) comment: &'source str,
    /// The last line of a source may have none.
    pub(super) line_end: Option<&'static str>,
}

impl<'source> Gap<'source> {
    pub(super) fn new(line: &'source str) -> Self {
        let rest = line.trim_start_matches(WHITE_SPACE);
        Self {
            margin: line.strip_suffix(rest).unwrap_or_default(),
            comment: rest.trim_end_matches(WHITE_SPACE),
            line_end: line_ends::ending(line),
        }
    }

    /// What parts the comment from the code before it. Spaces stay, as they may line up a column.
    pub(super) fn distance(&self) -> &'source str {
        let is_spaces = !self.margin.is_empty() && self.margin.bytes().all(|byte| byte == b' ');
        if is_spaces { self.margin } else { " " }
    }
}
