//! Runs the generated parser over a source, a batch of top-level statements at a time.
//!
//! Invariant: any source gives a tree, in linear time and constant stack. A line that does not
//! parse is cut out and its batch is read again, within a fixed allowance.

use lalrpop_util::ParseError;

use crate::ast::{Block, Span, Tree};
use crate::builder::Builder;
use crate::strict::depth;
use crate::tokens::{Batches, Token};
use crate::{SyntaxError, messages, recovery};

lalrpop_util::lalrpop_mod!(
    #[allow(
        unreachable_pub,
        unused_imports,
        clippy::all,
        clippy::restriction,
        reason = "generated code"
    )]
    syntax
);

/// Parsing stops after this many errors.
const MAX_ERRORS: usize = 100;

/// How many tokens may be read a second time. It binds only in one huge, much broken statement.
const MAX_TOKENS_REREAD: usize = 2_000_000;

/// A source's tree and its mistakes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The statements that parsed.
    pub tree: Tree,
    /// The first hundred mistakes, in source order. A source with any must not run.
    pub errors: Vec<SyntaxError>,
}

/// Parses one source file.
pub fn parse(source: &str) -> Parsed {
    if let Err(error) = check_is_text(source) {
        return Parsed { tree: Tree::default(), errors: vec![error] };
    }
    let mut parser = Parser { builder: Builder::new(source), errors: Vec::new(), reread: 0 };
    let mut batches = Batches::new(source);
    let mut batch = Vec::new();
    while parser.errors.len() < MAX_ERRORS && batches.fill(&mut batch) {
        parser.add(&mut batch);
    }
    let Parser { builder, mut errors, .. } = parser;
    if errors.is_empty() {
        errors.extend(builder.fallback);
    }
    errors.sort_by_key(|error| error.span.start);
    errors.truncate(MAX_ERRORS);
    Parsed { tree: builder.tree, errors }
}

fn check_is_text(source: &str) -> Result<(), SyntaxError> {
    if u32::try_from(source.len()).is_err() {
        return Err(SyntaxError::new(Span::default(), "the source is 4 GiB or larger"));
    }
    let Some(offset) = memchr::memchr(0, source.as_bytes()) else { return Ok(()) };
    let span = Span { start: offset as u32, end: offset as u32 + 1 };
    Err(SyntaxError::new(span, "the source contains a NUL byte")
        .help("save the file as UTF-8; inside a text, write `\\u0000`"))
}

struct Parser<'source> {
    builder: Builder<'source>,
    errors: Vec<SyntaxError>,
    reread: usize,
}

impl Parser<'_> {
    fn add(&mut self, batch: &mut Vec<Token>) {
        let mut statements = self.statements(batch);
        self.errors.append(&mut self.builder.errors);
        if depth::is_at_risk(batch.len()) {
            let tree = &self.builder.tree;
            statements
                .retain(|&id| depth::check(tree, id).map_err(|e| self.errors.push(e)).is_ok());
        }
        self.builder.tree.body.append(&mut statements);
    }

    fn statements(&mut self, batch: &mut Vec<Token>) -> Block {
        let checkpoint = self.builder.checkpoint();
        loop {
            let mut unread = batch.iter();
            let tokens = unread.by_ref().map(|token| (token.span.start, token, token.span.end));
            let expected = match syntax::ProgramParser::new().parse(&mut self.builder, tokens) {
                Ok(statements) => return statements,
                Err(ParseError::UnrecognizedToken { expected, .. }) => expected,
                Err(_) => Vec::new(),
            };
            let at = (batch.len() - unread.len()).saturating_sub(1);
            let line = recovery::line_around(batch, at);
            self.errors.push(messages::explain(self.builder.source, batch, &line, at, &expected));
            self.builder.roll_back(checkpoint);
            self.reread += at;
            if self.errors.len() >= MAX_ERRORS || self.reread > MAX_TOKENS_REREAD {
                return Block::new();
            }
            recovery::cut(batch, line, at);
        }
    }
}
