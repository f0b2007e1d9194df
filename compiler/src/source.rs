//! One file's bytes, and everything that follows from those bytes alone.
//!
//! Invariant: a `SourceFile` knows neither its name nor its importers and never changes, so any
//! number of projects and threads can share one, and its hash is that of the text that was parsed.

use std::fmt;
use std::sync::OnceLock;

use synsema_grammar::LineIndex;
use synsema_grammar::ast::{Node, Span, Stmt, StmtId, Tree};

use crate::Digest;
use crate::check::FileLints;
use crate::effects::Facts;
use crate::resolve::{Resolution, Survey, resolve};
use crate::schema::{TaggedTask, TypeScope};

/// A parsed source.
pub struct SourceFile {
    text: String,
    /// The bytes as they were given, if they are not UTF-8.
    undecodable: Option<Vec<u8>>,
    tree: Tree,
    faults: Vec<SyntaxFault>,
    lines: LineIndex,
    resolution: OnceLock<Resolution>,
    sha256: OnceLock<Digest>,
    effect_facts: OnceLock<Facts>,
    lints: OnceLock<FileLints>,
    tagged_tasks: OnceLock<Vec<TaggedTask>>,
    type_scope: OnceLock<TypeScope>,
}

/// A reason why the bytes are not a program.
pub(crate) struct SyntaxFault {
    pub(crate) span: Span,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
}

impl SourceFile {
    /// The size of the largest source that loads. A loader need read only one byte more.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Parses `bytes`. Whatever is wrong with them is reported by the project that uses the file.
    pub fn new(bytes: Vec<u8>) -> Self {
        let (text, undecodable, refusal) = match String::from_utf8(bytes) {
            Ok(text) => {
                let refusal = refuse(text.as_bytes(), None);
                (text, None, refusal)
            }
            Err(error) => {
                let refusal = refuse(error.as_bytes(), Some(error.utf8_error().valid_up_to()));
                let text = String::from_utf8_lossy(error.as_bytes()).into_owned();
                (text, Some(error.into_bytes()), refusal)
            }
        };
        let (tree, faults) = match refusal {
            Some(fault) => (Tree::default(), vec![fault]),
            None => parse(&text),
        };
        let lines = LineIndex::new(&text);
        Self {
            text,
            undecodable,
            tree,
            faults,
            lines,
            resolution: OnceLock::new(),
            effect_facts: OnceLock::new(),
            lints: OnceLock::new(),
            sha256: OnceLock::new(),
            tagged_tasks: OnceLock::new(),
            type_scope: OnceLock::new(),
        }
    }

    /// Stands for a file that cannot be read, so that it is reported like any that does not load.
    pub fn unreadable(cause: &dyn fmt::Display) -> Self {
        let message = format!("cannot read the file: {cause}");
        let fault = SyntaxFault { span: Span { start: 0, end: 0 }, message, help: None };
        Self { faults: vec![fault], ..Self::new(Vec::new()) }
    }

    /// A file in another language, which findings can point into.
    pub(crate) fn unparsed(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes).into_owned();
        Self { lines: LineIndex::new(&text), text, ..Self::new(Vec::new()) }
    }

    /// The text that spans refer to, with U+FFFD for any bytes that are not UTF-8.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where its lines start.
    pub fn lines(&self) -> &LineIndex {
        &self.lines
    }

    /// The hash of the exact bytes.
    pub fn sha256(&self) -> Digest {
        *self.sha256.get_or_init(|| Digest::of(self.bytes()))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.undecodable.as_deref().unwrap_or(self.text.as_bytes())
    }

    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    pub(crate) fn faults(&self) -> &[SyntaxFault] {
        &self.faults
    }

    pub(crate) fn resolution(&self) -> &Resolution {
        self.resolution.get_or_init(|| resolve(&self.tree))
    }

    pub(crate) fn effect_facts(&self) -> &Facts {
        self.effect_facts.get_or_init(|| Facts::of(&self.tree, self.resolution()))
    }

    pub(crate) fn survey(&self) -> &Survey {
        &self.resolution().survey
    }

    pub(crate) fn lints(&self) -> &FileLints {
        self.lints.get_or_init(|| FileLints::of(self))
    }

    pub(crate) fn tagged_tasks(&self) -> &[TaggedTask] {
        self.tagged_tasks.get_or_init(|| TaggedTask::all(self))
    }

    pub(crate) fn type_scope(&self) -> &TypeScope {
        self.type_scope.get_or_init(|| TypeScope::of(self))
    }

    /// The text of a span, as written.
    pub(crate) fn excerpt(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub(crate) fn top_level(&self) -> impl Iterator<Item = &Stmt> {
        self.tree.body.iter().map(|&id| &self.tree[id])
    }

    /// The top-level statement that a span lies in.
    pub(crate) fn top_level_around(&self, span: Span) -> Option<StmtId> {
        let earlier = self.tree.body.partition_point(|&id| self.tree[id].span.end <= span.start);
        self.tree.body.get(earlier).copied()
    }

    /// Every statement and expression, each parent before its children, in source order.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> {
        self.tree.body.iter().flat_map(|&top| self.tree.descendants(Node::Stmt(top)))
    }

    /// Every statement at any depth, in source order, and whether it is at the top level.
    pub(crate) fn statements(&self) -> impl Iterator<Item = (StmtId, bool)> {
        self.tree.body.iter().flat_map(|&top| {
            self.tree.descendants(Node::Stmt(top)).filter_map(move |node| match node {
                Node::Stmt(id) => Some((id, id == top)),
                Node::Expr(_) => None,
            })
        })
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceFile").field("bytes", &self.bytes().len()).finish_non_exhaustive()
    }
}

fn parse(text: &str) -> (Tree, Vec<SyntaxFault>) {
    let parsed = synsema_grammar::parse(text);
    let faults = parsed.errors.into_iter().map(|error| SyntaxFault {
        span: error.span,
        message: error.message,
        help: error.help,
    });
    (parsed.tree, faults.collect())
}

/// Why these bytes are not worth parsing, given the offset of the first that is not UTF-8.
fn refuse(bytes: &[u8], undecodable_at: Option<usize>) -> Option<SyntaxFault> {
    const SAVE_AS_UTF8: &str = "save it with the encoding UTF-8";
    let (offset, message, help) = if bytes.len() > SourceFile::MAX_BYTES {
        let message = format!("the file is larger than {} MiB", SourceFile::MAX_BYTES >> 20);
        (0, message, "keep data in a file of its own, and read it")
    } else if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..] = bytes
    {
        (0, "the file's encoding is UTF-16 or UTF-32, not UTF-8".to_owned(), SAVE_AS_UTF8)
    } else if let Some(offset) = undecodable_at {
        (offset, "the file's encoding is not UTF-8".to_owned(), SAVE_AS_UTF8)
    } else if let Some(offset) = memchr::memchr(0, bytes) {
        (offset, "the file holds a NUL byte".to_owned(), "remove it; a source is UTF-8 text")
    } else {
        return None;
    };
    let span = Span { start: offset as u32, end: offset as u32 };
    Some(SyntaxFault { span, message, help: Some(help.to_owned()) })
}
