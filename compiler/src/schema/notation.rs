//! How a tag writes a type.
//!
//! ```text
//! type   = { "list" [bounds] "of" } item { bounds }
//! item   = WORD | [NAME "."] NAME | TEXT { "|" TEXT }
//! bounds = "(" [NUMBER] ".." [NUMBER] ")"
//! ```
//!
//! Bounds at the end go to the item if it can have any, and then to each list that has none yet,
//! innermost first.

use foldhash::HashSet;
use serde_json::Number;
use synsema_grammar::Lexeme;
use synsema_grammar::ast::{ExprKind, Name, Span, StmtKind};

use super::decimal::Decimal;
use super::types::{Bounds, Type};

/// A type as it is written. What its name means is not known yet.
#[derive(Debug)]
pub(crate) struct Notation {
    /// The bounds of each `list of`, outermost first.
    pub(super) lists: Vec<Bounds>,
    pub(super) item: Item,
    /// Its words, texts and numbers, in order.
    pub(crate) lexemes: Vec<(Span, Lexeme)>,
}

/// What follows the last `list of`.
#[derive(Debug)]
pub(super) enum Item {
    Builtin(Type),
    Named(TypeName),
}

/// `Line` or `orders.Line`
#[derive(Debug)]
pub(crate) struct TypeName {
    pub(crate) module: Option<Name>,
    pub(crate) name: Name,
}

/// Why a text is not a type.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum NotationError {
    #[error("the tag has no type")]
    Syntax,
    #[error("nothing lies between these bounds")]
    EmptyBounds,
    #[error("the bounds of a length must be whole numbers, 0 or more")]
    BadLength,
    #[error("only a number, a text or a list can have bounds, and only once")]
    StrayBounds,
}

type Result<T> = std::result::Result<T, NotationError>;

impl Notation {
    /// Reads all of `text`, which lies in its file just before the offset `end`.
    pub(super) fn parse(text: &str, end: u32) -> Result<Self> {
        Parser { rest: text, end, lexemes: Vec::new() }.notation()
    }

    pub(crate) fn type_name(&self) -> Option<&TypeName> {
        match &self.item {
            Item::Named(name) => Some(name),
            Item::Builtin(_) => None,
        }
    }
}

struct Parser<'a> {
    rest: &'a str,
    end: u32,
    lexemes: Vec<(Span, Lexeme)>,
}

impl<'a> Parser<'a> {
    fn notation(mut self) -> Result<Notation> {
        let mut lists = Vec::new();
        let item = loop {
            match self.item()? {
                Item::Builtin(Type::List(_, bounds)) if self.eat_keyword("of") => {
                    lists.push(bounds)
                }
                item => break item,
            }
        };

        let mut unbounded = lists.iter_mut().rev().filter(|bounds| bounds.is_open());
        while self.rest.starts_with('(') {
            let bounds = self.length_bounds()?;
            *unbounded.next().ok_or(NotationError::StrayBounds)? = bounds;
        }
        if !self.rest.is_empty() {
            return Err(NotationError::Syntax);
        }
        Ok(Notation { lists, item, lexemes: self.lexemes })
    }

    fn item(&mut self) -> Result<Item> {
        if self.rest.starts_with('"') {
            return self.choice().map(Item::Builtin);
        }
        let word = self.word()?;
        if self.eat(".") {
            return Ok(Item::Named(TypeName { module: Some(word), name: self.word()? }));
        }
        let Some(mut builtin) = Type::of_word(&word.text) else {
            return Ok(Item::Named(TypeName { module: None, name: word }));
        };

        self.lexemes.push((word.span, Lexeme::Keyword));
        match &mut builtin {
            Type::Number(bounds) | Type::Integer(bounds) => *bounds = self.bounds()?,
            Type::Text(bounds) | Type::List(_, bounds) => *bounds = self.length_bounds()?,
            _ => {}
        }
        Ok(Item::Builtin(builtin))
    }

    fn choice(&mut self) -> Result<Type> {
        let mut texts = vec![self.text()?];
        while self.eat("|") {
            texts.push(self.text()?);
        }
        // JSON Schema wants the members of an `enum` to be distinct.
        let mut seen = HashSet::default();
        texts.retain(|text| seen.insert(text.clone()));
        Ok(Type::Choice(texts))
    }

    fn text(&mut self) -> Result<String> {
        let length = quoted_length(self.rest).ok_or(NotationError::Syntax)?;
        let (literal, span) = self.take(length);
        self.lexemes.push((span, Lexeme::Text));
        text_value(literal).ok_or(NotationError::Syntax)
    }

    fn length_bounds(&mut self) -> Result<Bounds> {
        let bounds = self.bounds()?;
        if !bounds.min.iter().chain(&bounds.max).all(Number::is_u64) {
            return Err(NotationError::BadLength);
        }
        Ok(bounds)
    }

    /// They are open if none are written.
    fn bounds(&mut self) -> Result<Bounds> {
        if !self.eat("(") {
            return Ok(Bounds::default());
        }
        let min = self.number_before("..")?;
        let max = self.number_before(")")?;
        if let (Some(min), Some(max)) = (&min, &max)
            && Decimal::from(min) > Decimal::from(max)
        {
            return Err(NotationError::EmptyBounds);
        }
        Ok(Bounds { min, max })
    }

    /// Takes a number, if there is one, and then the mark.
    fn number_before(&mut self, mark: &str) -> Result<Option<Number>> {
        let (before, _) = self.rest.split_once(mark).ok_or(NotationError::Syntax)?;
        let (written, span) = self.take(before.trim_end().len());
        self.eat(mark);
        if written.is_empty() {
            return Ok(None);
        }
        self.lexemes.push((span, Lexeme::Number));
        number_value(written).map(Some).ok_or(NotationError::Syntax)
    }

    fn word(&mut self) -> Result<Name> {
        let (text, span) = self.take(word_length(self.rest));
        if text.is_empty() {
            return Err(NotationError::Syntax);
        }
        Ok(Name { text: text.into(), span })
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        if self.rest.get(..word_length(self.rest)) != Some(keyword) {
            return false;
        }
        let (_, span) = self.take(keyword.len());
        self.lexemes.push((span, Lexeme::Keyword));
        true
    }

    fn eat(&mut self, mark: &str) -> bool {
        let is_next = self.rest.starts_with(mark);
        if is_next {
            self.take(mark.len());
        }
        is_next
    }

    /// Takes so many bytes, and skips the space after them.
    fn take(&mut self, length: usize) -> (&'a str, Span) {
        let start = self.end - self.rest.len() as u32;
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        (taken, Span { start, end: start + length as u32 })
    }
}

fn word_length(text: &str) -> usize {
    text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(text.len())
}

/// The length of the quoted text that `text` starts with, quotes included.
fn quoted_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix('"')?;
    let mut is_escaped = false;
    for (offset, byte) in inside.bytes().enumerate() {
        if byte == b'"' && !is_escaped {
            return Some(offset + 2);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}

/// The parser is asked, so that an escape means in a tag what it means in the code below.
fn text_value(literal: &str) -> Option<String> {
    let tree = synsema_grammar::parse(literal).tree;
    let StmtKind::Expr(id) = tree[*tree.body.first()?].kind else { return None };
    match &tree[id].kind {
        ExprKind::Text(text) => Some(text.to_string()),
        _ => None,
    }
}

fn number_value(written: &str) -> Option<Number> {
    let digits = written.replace('_', "");
    match digits.parse::<i128>().ok().and_then(Number::from_i128) {
        Some(integer) => Some(integer),
        None => Number::from_f64(digits.parse().ok()?),
    }
}
