//! The runs of lines that an editor can fold away.
//!
//! Blocks are told by their indentation and not by the tree, so that a fold stays where it is while
//! a line in it does not parse.

use synsema_grammar::ast::Span;
use synsema_grammar::{Lexeme, lexemes, line_ends, margin_width};

use crate::SourceFile;

/// Two or more lines, of which the first stays in view.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fold {
    /// From the first line's first word to the last line's last.
    pub span: Span,
    /// What the lines are.
    pub kind: FoldKind,
}

/// What the lines of a [`Fold`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    /// A line and those indented under it.
    Block,
    /// Comments.
    Comment,
    /// `use` lines. A header's `require` lines are never folded, because they are there to be read.
    Imports,
}

/// A line that is not blank.
struct Line {
    span: Span,
    indentation: usize,
    kind: FoldKind,
    follows_blank: bool,
}

/// The folds of a file, by their start.
pub fn folds(source: &SourceFile) -> Vec<Fold> {
    let lines = lines(source);
    let mut folds = blocks(&lines);
    for run in lines.chunk_by(|above, line| above.kind == line.kind && !line.follows_blank) {
        if let [first, .., last] = run
            && first.kind != FoldKind::Block
        {
            folds.push(Fold { span: Span { end: last.span.end, ..first.span }, kind: first.kind });
        }
    }
    folds.sort_unstable_by_key(|fold| fold.span);
    folds
}

fn blocks(lines: &[Line]) -> Vec<Fold> {
    let mut folds = Vec::new();
    let mut open = Vec::<&Line>::new();
    let mut end = 0;
    let code = lines.iter().filter(|line| line.kind != FoldKind::Comment);
    for line in code.map(Some).chain([None]) {
        let indentation = line.map_or(0, |line| line.indentation);
        while let Some(head) = open.pop_if(|head| head.indentation >= indentation) {
            if head.span.end < end {
                folds.push(Fold { span: Span { end, ..head.span }, kind: FoldKind::Block });
            }
        }
        end = line.map_or(end, |line| line.span.end);
        open.extend(line);
    }
    folds
}

fn lines(source: &SourceFile) -> Vec<Line> {
    let texts = lexemes(source.text()).into_iter().filter(|&(_, it)| it == Lexeme::Text);
    let mut texts = texts.map(|(span, _)| span).peekable();
    let mut lines = Vec::new();
    let mut follows_blank = false;
    let mut next = source.lines().line_start(1).unwrap_or_default();
    for text in line_ends::split_inclusive(source.text().get(next as usize..).unwrap_or_default()) {
        let line_start = next;
        next += text.len() as u32;
        let words = text.trim_ascii();
        let margin = text.strip_suffix(text.trim_ascii_start()).unwrap_or_default();
        if words.is_empty() {
            follows_blank = true;
            continue;
        }
        while texts.next_if(|span| span.end < line_start).is_some() {}
        let in_template = texts.peek().is_some_and(|span| span.start < line_start);
        let kind = match words {
            _ if in_template => FoldKind::Block,
            _ if words.starts_with("--") => FoldKind::Comment,
            _ if words.starts_with("use ") => FoldKind::Imports,
            _ => FoldKind::Block,
        };
        let start = line_start + margin.len() as u32;
        lines.push(Line {
            span: Span { start, end: start + words.len() as u32 },
            // The text of a template belongs to the line that opens it, wherever it stands.
            indentation: if in_template { usize::MAX } else { margin_width(margin) },
            kind,
            follows_blank: std::mem::take(&mut follows_blank),
        });
    }
    lines
}
