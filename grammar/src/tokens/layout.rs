//! Lines and blocks: drops comments and line breaks, and adds `Newline`, `Indent` and `Dedent`.
//!
//! Invariant: every line ends in one `Newline` or one `Indent`, and every `Indent` has its `Dedent`
//! in the same batch, however broken the source.

use super::brackets::Brackets;
use super::{Kind, Lexer, Token};

/// How many blocks, and how many brackets, may be open at once.
pub(crate) const MAX_NESTING: usize = 1024;

/// A batch ends at the first top-level statement after this many tokens.
const BATCH_TOKENS: usize = 1024;

pub(super) struct Layout<'source> {
    source: &'source str,
    lexer: Lexer<'source>,
    /// The first token of the next batch.
    held: Option<Token>,
    /// The width of each open block.
    widths: Vec<usize>,
    brackets: Brackets,
    line_start: u32,
    at_line_start: bool,
}

impl<'source> Layout<'source> {
    pub(super) fn new(source: &'source str) -> Self {
        Self {
            source,
            lexer: Lexer::new(source),
            held: None,
            widths: Vec::new(),
            brackets: Brackets::default(),
            line_start: crate::byte_order_mark_length(source),
            at_line_start: true,
        }
    }

    /// Fills the empty `tokens` with the next batch.
    pub(super) fn fill(&mut self, tokens: &mut Vec<Token>) {
        while let Some(mut token) = self.held.take().or_else(|| self.lexer.next()) {
            if !self.at_line_start && leaves_layout_alone(token.kind) {
                tokens.push(token);
                continue;
            }
            match token.kind {
                Kind::LineBreak => {
                    self.line_start = token.span.end;
                    self.at_line_start = true;
                    continue;
                }
                Kind::Comment if !self.reads_as_subtraction(token, tokens) => continue,
                Kind::Comment => token.kind = Kind::GluedDashes,
                _ => {}
            }
            if self.at_line_start && !self.start_line(token, tokens) {
                self.held = Some(token);
                break;
            }
            self.at_line_start = false;
            if matches!(token.kind, Kind::GluedDashes | Kind::UnterminatedText) {
                self.brackets.forget_since(self.line_start);
            }
            self.brackets.track(token, tokens);
            if self.brackets.depth().max(self.widths.len()) > MAX_NESTING {
                // Each further level would be the same error, so the source ends here.
                token.kind = Kind::TooDeep;
                self.lexer = Lexer::new("");
                self.brackets = Brackets::default();
            }
            tokens.push(token);
        }
        self.brackets.abandon(tokens);
        self.end_line(0, tokens);
    }

    /// Ends the line before `first`, unless a bracket continues it. Gives false if `first` belongs
    /// to the next batch.
    fn start_line(&mut self, first: Token, tokens: &mut Vec<Token>) -> bool {
        let margin = self.source.get(self.line_start as usize..first.span.start as usize);
        let width = margin_width(margin.unwrap_or_default());
        if !self.brackets.is_empty() {
            if width > self.width() || !self.is_outside_brackets(first, tokens) {
                return true;
            }
            self.brackets.abandon(tokens);
        }
        if width == 0 && tokens.len() >= BATCH_TOKENS && !first.kind.continues_statement() {
            return false;
        }
        if width > self.width() {
            self.widths.push(width);
            tokens.push(Token::after(tokens, Kind::Indent));
        } else {
            self.end_line(width, tokens);
            if width != self.width() {
                tokens.push(Token { kind: Kind::BadIndent, span: first.span });
            }
        }
        true
    }

    /// Ends the line, and the blocks that are wider than `width`.
    fn end_line(&mut self, width: usize, tokens: &mut Vec<Token>) {
        if !tokens.is_empty() {
            tokens.push(Token::after(tokens, Kind::Newline));
        }
        while self.widths.pop_if(|open| *open > width).is_some() {
            tokens.push(Token::after(tokens, Kind::Dedent));
        }
    }

    fn width(&self) -> usize {
        self.widths.last().copied().unwrap_or(0)
    }

    /// Whether `first` can only start a statement, which shows that a bracket was left open.
    fn is_outside_brackets(&self, first: Token, tokens: &[Token]) -> bool {
        use Kind::*;
        matches!(first.kind, Let | Set | Give | Task | Each | While | Match | Try | Require)
            && !self.brackets.in_template()
            && tokens.last().is_some_and(|last| last.kind != Dot)
    }

    /// Whether a reader would take the dashes of `comment` for two minus signs: `5--1`, `f(a --1)`.
    fn reads_as_subtraction(&self, comment: Token, tokens: &[Token]) -> bool {
        use Kind::*;
        let text = comment.text(self.source).get(2..).unwrap_or_default();
        if self.at_line_start || !text.starts_with(|c: char| c.is_ascii_digit() || c == '(') {
            return false;
        }
        let before = self.source.get(..comment.span.start as usize).unwrap_or_default();
        let glued = !before.ends_with(|c: char| c.is_whitespace() || "([{,".contains(c));
        let after_operand = matches!(
            tokens,
            [.., Token { kind: Name | Number | CloseParen | CloseSquare, .. }]
                | [.., Token { kind: Dot, .. }, _]
        );
        glued || after_operand && self.brackets.innermost() == Some(OpenParen) && closes_paren(text)
    }
}

/// The commonest of the tokens that matter here only as the first of a line.
fn leaves_layout_alone(kind: Kind) -> bool {
    use Kind::*;
    kind.is_hard_keyword() || matches!(kind, Name | Number | Text | Comma | Colon | Dot)
}

/// How deep the white space at the start of a line sets it.
pub fn margin_width(margin: &str) -> usize {
    margin.bytes().map(width_of).sum()
}

fn width_of(byte: u8) -> usize {
    match byte {
        b' ' => 1,
        b'\t' => 4,
        _ => 0,
    }
}

fn closes_paren(text: &str) -> bool {
    let mut open = 1;
    text.bytes().any(|byte| {
        open += isize::from(byte == b'(') - isize::from(byte == b')');
        open == 0
    })
}
