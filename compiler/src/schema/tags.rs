//! Finding the tags in the comments directly above an exported task.
//!
//! Invariant: this reads one file's text and resolves no name, so the result is kept with the file.

use synsema_grammar::ast::{Name, Span, StmtId, StmtKind, Task};
use synsema_grammar::{line_ends, margin_width};

use super::notation::{Notation, NotationError, TypeName};
use crate::SourceFile;

pub(crate) const PARAM: &str = "@param";
pub(crate) const GIVES: &str = "@gives";

/// An exported task of the top level, with the comments above it.
#[derive(Debug)]
pub(crate) struct TaggedTask {
    pub(crate) statement: StmtId,
    /// The whole lines of those comments. It is empty if there are none.
    pub(crate) comments: Span,
    pub(crate) tags: Vec<Tag>,
}

/// `@param NAME TYPE  DESCRIPTION` or `@gives TYPE  DESCRIPTION`
#[derive(Debug)]
pub(crate) struct Tag {
    pub(crate) keyword: Span,
    pub(crate) subject: Subject,
    /// What stands in the place of the type, even if it is none.
    pub(super) type_span: Span,
    pub(crate) notation: Result<Notation, NotationError>,
    /// The rest of the line, and then each line that continues it.
    pub(super) description: Vec<Span>,
}

/// What a tag describes.
#[derive(Debug)]
pub(crate) enum Subject {
    /// The name is empty if the line ends after the keyword.
    Parameter(Name),
    Result,
}

impl TaggedTask {
    /// Every exported task of a file, in order.
    pub(crate) fn all(source: &SourceFile) -> Vec<Self> {
        let mut tasks = Vec::new();
        let mut code_end = 0;
        for &statement in &source.tree().body {
            let span = source.tree()[statement].span;
            if matches!(&source.tree()[statement].kind, StmtKind::Task(task) if task.exported) {
                let comments = comments_above(source, span.start, code_end);
                tasks.push(Self { statement, comments, tags: read_tags(source, comments) });
            }
            code_end = span.end;
        }
        tasks
    }

    pub(crate) fn task<'a>(&self, source: &'a SourceFile) -> Option<&'a Task> {
        match &source.tree()[self.statement].kind {
            StmtKind::Task(task) => Some(task),
            _ => None,
        }
    }
}

impl Tag {
    pub(crate) fn type_name(&self) -> Option<&TypeName> {
        self.notation.as_ref().ok()?.type_name()
    }
}

/// The run of comment lines that ends above the line of `offset`. A line before `code_end` may only
/// look like a comment, inside a template.
fn comments_above(source: &SourceFile, offset: u32, code_end: u32) -> Span {
    let line = source.lines().position(offset).line;
    let end = source.lines().line_start(line).unwrap_or(offset);
    let mut start = end;
    for above in (1..line).filter_map(|number| source.lines().line_start(number)).rev() {
        let text = source.excerpt(Span { start: above, end: start });
        if above < code_end || !text.trim_start().starts_with("--") {
            break;
        }
        start = above;
    }
    Span { start, end }
}

fn read_tags(source: &SourceFile, comments: Span) -> Vec<Tag> {
    let mut tags: Vec<Tag> = Vec::new();
    // The indentation of the tag that the next line may continue.
    let mut open_margin = None;
    let mut line_start = comments.start;
    for whole_line in line_ends::split_inclusive(source.excerpt(comments)) {
        let text = whole_line.trim_end();
        let comment = text.trim_start().strip_prefix("--").unwrap_or_default();
        let line = Line { rest: comment.trim_start(), end: line_start + text.len() as u32 };
        let margin = margin_width(comment.strip_suffix(line.rest).unwrap_or_default());
        line_start += whole_line.len() as u32;

        if let Some(tag) = line.tag() {
            tags.push(tag);
            open_margin = Some(margin);
        } else if open_margin.is_some_and(|open| margin > open)
            && let Some(tag) = tags.last_mut()
        {
            tag.description.push(line.span_of(line.rest.len()));
        } else {
            open_margin = None;
        }
    }
    tags
}

/// What is left of a comment, which stops at the offset `end`.
#[derive(Clone, Copy)]
struct Line<'a> {
    rest: &'a str,
    end: u32,
}

impl<'a> Line<'a> {
    fn tag(mut self) -> Option<Tag> {
        let (word, keyword) = self.take_word();
        let subject = match word {
            PARAM => {
                let (name, span) = self.take_word();
                Subject::Parameter(Name { text: name.into(), span })
            }
            GIVES => Subject::Result,
            _ => return None,
        };

        let gap = [self.rest.find("  "), self.rest.find('\t')].into_iter().flatten().min();
        let (written, type_span) = self.take(gap.unwrap_or(self.rest.len()));
        Some(Tag {
            keyword,
            subject,
            type_span,
            notation: Notation::parse(written, type_span.end),
            description: vec![self.span_of(self.rest.len())],
        })
    }

    fn take_word(&mut self) -> (&'a str, Span) {
        self.take(self.rest.find(char::is_whitespace).unwrap_or(self.rest.len()))
    }

    /// Takes so many bytes, and skips the space after them.
    fn take(&mut self, length: usize) -> (&'a str, Span) {
        let span = self.span_of(length);
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        (taken, span)
    }

    fn span_of(self, length: usize) -> Span {
        let start = self.end - self.rest.len() as u32;
        Span { start, end: start + length as u32 }
    }
}
