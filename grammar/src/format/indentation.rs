//! How many levels deep each line stands.

use crate::tokens::{Kind, margin_width};

#[derive(Default)]
pub(super) struct Indentation {
    /// How many blocks the next statement is in.
    depth: usize,
    /// The width in the source of each block that the last statement is in.
    widths: Vec<usize>,
    /// For each open bracket, the level of the line that opened it.
    brackets: Vec<usize>,
    /// The level of the line that is being written.
    level: usize,
    after_opener: bool,
}

impl Indentation {
    pub(super) fn open_block(&mut self) {
        self.depth += 1;
        self.after_opener = true;
    }

    pub(super) fn close_block(&mut self) {
        self.depth -= 1;
    }

    /// Takes note of a token that is written.
    pub(super) fn track(&mut self, kind: Kind) {
        self.after_opener = kind.closer().is_some();
        if self.after_opener {
            self.brackets.push(self.level);
        } else if kind.is_closer() {
            // What follows a bracket that spanned lines carries on from the line that opened it.
            self.level = self.brackets.pop().unwrap_or(self.level);
        }
    }

    /// Whether the next token is the first in its block or bracket.
    pub(super) fn has_just_opened(&self) -> bool {
        self.after_opener
    }

    /// The level of a line that starts with `first`, after `margin` in the source.
    pub(super) fn start_line(&mut self, first: Kind, margin: &str) -> usize {
        self.level = match self.brackets.last() {
            Some(&opener) => opener + usize::from(!first.is_closer()),
            None => {
                self.widths.resize(self.depth, margin_width(margin));
                self.depth
            }
        };
        self.level
    }

    /// The level of a comment on a line of its own. It goes with the code under it, unless the
    /// author put it inside a block that ends here.
    pub(super) fn of_comment(&self, margin: &str) -> usize {
        let width = margin_width(margin);
        match self.brackets.last() {
            Some(opener) => opener + 1,
            None => self.widths.partition_point(|&block| block <= width).max(self.depth),
        }
    }
}
