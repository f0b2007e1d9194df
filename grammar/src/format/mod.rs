//! The formatter, which rewrites what lies between tokens.
//!
//! Invariant: every token is copied as written and stays on the line of its neighbours, and a
//! template is copied whole. So only white space changes, and the syntax tree cannot.

mod gap;
mod indentation;
mod spacing;

use gap::Gap;
use indentation::Indentation;
use spacing::Spacing;

use crate::ast::Span;
use crate::line_ends;
use crate::tokens::{Batches, Kind, Token};

const INDENT: &str = "    ";

/// Sets the indentation, spacing and blank lines of a source.
///
/// Gives `None` if it does not parse, or if the result would be longer than `max_bytes`: indenting
/// can multiply the size of a deeply nested source.
///
/// ```
/// let formatted = synsema_grammar::format("each n in[ 1,2 ]\n\tprint (n*2)", 1024);
/// assert_eq!(formatted.unwrap(), "each n in [1, 2]\n    print(n * 2)\n");
/// ```
pub fn format(source: &str, max_bytes: usize) -> Option<String> {
    if !crate::parse(source).errors.is_empty() {
        return None;
    }
    let mut printer = Printer::new(source, max_bytes);
    let mut batches = Batches::new(source);
    let mut batch = Vec::new();
    while batches.fill(&mut batch) {
        let mut tokens = batch.iter().copied();
        while let Some(token) = tokens.next() {
            match token.kind {
                Kind::Indent => {
                    printer.indentation.open_block();
                    printer.spacing = Spacing::default();
                }
                Kind::Dedent => printer.indentation.close_block(),
                Kind::Newline => printer.spacing = Spacing::default(),
                Kind::End => {}
                Kind::TemplateStart => printer.token(whole_template(token, &mut tokens)?)?,
                _ => printer.token(token)?,
            }
        }
    }
    printer.finish()
}

/// The template that begins at `start`, as one text. Its holes are part of what the author wrote.
fn whole_template(start: Token, rest: &mut impl Iterator<Item = Token>) -> Option<Token> {
    let mut open = 1;
    let end = rest.find(|token| {
        open += usize::from(token.kind == Kind::TemplateStart);
        open -= usize::from(token.kind == Kind::TemplateEnd);
        open == 0
    })?;
    Some(Token { kind: Kind::Text, span: Span { end: end.span.end, ..start.span } })
}

/// Each method gives `None` once the output is too long.
struct Printer<'source> {
    source: &'source str,
    output: String,
    max_bytes: usize,
    /// Where the last token ended.
    read: usize,
    /// Whether a token has been written.
    has_code: bool,
    /// The last line end that was seen, which also serves a last line that has none.
    line_end: &'static str,
    indentation: Indentation,
    spacing: Spacing,
}

impl<'source> Printer<'source> {
    fn new(source: &'source str, max_bytes: usize) -> Self {
        let read = crate::byte_order_mark_length(source) as usize;
        Self {
            source,
            output: source.get(..read).unwrap_or_default().to_owned(),
            max_bytes,
            read,
            has_code: false,
            line_end: "\n",
            indentation: Indentation::default(),
            spacing: Spacing::default(),
        }
    }

    fn token(&mut self, token: Token) -> Option<()> {
        let between = self.source.get(self.read..token.span.start as usize)?;
        let wants_space = self.spacing.before(token.kind, between.is_empty());
        let line_start = between.rfind(line_ends::CHARACTERS).map_or(0, |at| at + 1);
        let (lines, margin) = between.split_at(line_start);
        if self.has_code && lines.is_empty() {
            self.write(if wants_space { " " } else { "" })?;
        } else {
            if let Some(blank) = self.lines(lines)?.filter(|_| !token.kind.is_closer()) {
                self.write(blank)?;
            }
            let level = self.indentation.start_line(token.kind, margin);
            self.write(&INDENT.repeat(level))?;
        }
        self.indentation.track(token.kind);
        self.read = token.span.end as usize;
        self.has_code = true;
        self.write(token.text(self.source))
    }

    fn finish(mut self) -> Option<String> {
        self.lines(self.source.get(self.read..)?)?;
        Some(self.output)
    }

    /// Ends the line of code and writes the comments under it. Gives the blank line that is due
    /// before whatever follows, if any is.
    fn lines(&mut self, text: &str) -> Option<Option<&'static str>> {
        let mut gaps = line_ends::split_inclusive(text).map(Gap::new);
        if self.has_code {
            let rest = gaps.next().unwrap_or_default();
            if !rest.comment.is_empty() {
                self.write(rest.distance())?;
            }
            self.end_line(&rest)?;
        }
        let mut takes_blank = self.has_code && !self.indentation.has_just_opened();
        let mut blank = None;
        for gap in gaps {
            if gap.comment.is_empty() {
                blank = gap.line_end.filter(|_| takes_blank);
                continue;
            }
            self.write(blank.take().unwrap_or_default())?;
            self.write(&INDENT.repeat(self.indentation.of_comment(gap.margin)))?;
            self.end_line(&gap)?;
            takes_blank = true;
        }
        Some(blank)
    }

    fn end_line(&mut self, gap: &Gap) -> Option<()> {
        self.line_end = gap.line_end.unwrap_or(self.line_end);
        self.write(gap.comment)?;
        self.write(self.line_end)
    }

    fn write(&mut self, text: &str) -> Option<()> {
        self.output.push_str(text);
        (self.output.len() <= self.max_bytes).then_some(())
    }
}
