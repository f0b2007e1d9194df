//! The kinds of token: those that the lexer finds, and those that the later passes make.

use logos::Logos;

/// What a token is. Its text is read from the source when it is needed.
///
/// Patterns loop on one class of bytes only. Anything richer is finished by the lexer, because the
/// generated matcher recurses between states in an unoptimised build.
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[logos(skip r"[ \t]+")]
#[rustfmt::skip]
pub(crate) enum Kind {
    // The hard keywords, from `Analyze` to `With`.
    #[token("analyze")] Analyze,
    #[token("and")] And,
    #[token("as")] As,
    #[token("be")] Be,
    #[token("decide")] Decide,
    #[token("each")] Each,
    #[token("false")] False,
    #[token("generate")] Generate,
    #[token("give")] Give,
    #[token("in")] In,
    #[token("intent")] Intent,
    #[token("invariant")] Invariant,
    #[token("is")] Is,
    #[token("let")] Let,
    #[token("match")] Match,
    #[token("not")] Not,
    #[token("nothing")] Nothing,
    #[token("of")] Of,
    #[token("or")] Or,
    #[token("otherwise")] Otherwise,
    #[token("reason")] Reason,
    #[token("recover")] Recover,
    #[token("require")] Require,
    #[token("sandbox")] Sandbox,
    #[token("set")] Set,
    #[token("stop")] Stop,
    #[token("task")] Task,
    #[token("then")] Then,
    #[token("to")] To,
    #[token("true")] True,
    #[token("try")] Try,
    #[token("type")] Type,
    #[token("wait_for")] WaitFor,
    #[token("when")] When,
    #[token("while")] While,
    #[token("with")] With,

    #[regex("[a-zA-Z_][a-zA-Z0-9_]*")] Name,
    #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-]?[0-9][0-9_]*)?")]
    #[regex("0[xXoObB][0-9a-zA-Z_]*")] Number,
    #[regex(r#"["']"#)] Text,
    #[token("`")] TemplateStart,
    TemplateText,
    HoleStart,
    HoleEnd,
    TemplateEnd,
    #[token("--")] Comment,
    #[token("\n")] #[token("\r\n")] #[token("\r")] LineBreak,

    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("//")] SlashSlash,
    #[token("%")] Percent,
    #[token("**")] StarStar,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,
    #[token("=")] Assign,
    #[token("=>")] Arrow,
    #[token("|>")] Pipe,
    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenSquare,
    #[token("]")] CloseSquare,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("...")] Ellipsis,

    // Structure. `End` closes an open form, and `Broken` stands for a line that did not parse.
    Newline, Indent, Dedent, End, Broken, OpenLambda, OpenListPattern, OpenMapPattern,

    // Soft keywords. Words that the grammar treats alike share a kind; see `words`.
    About, Across, Agent, Approve, Ask, At, Auth, Auto, Between, Cache, Cert, Checkpoint, Choose,
    Describe, Description, Dns, Domain, Enum, Errors, Expect, Export, Flag, For, From, Given, Host,
    Judge, Key, Log, Mount, Observe, Per, Private, Proxy, Raise, Rate, RateLimit, Requires, Route,
    Routes, Send, Serve, Setting, Share, Show, Signal, Socket, Spawn, Static, Stream, Switch, Test,
    Timeout, Tls, Trace, Trust, Under, Use, Whether, Within,

    // Mistakes, which no rule of the grammar takes.
    #[regex(r"#|&&|\|\||[^\x00-\x7f]")] Stray,
    BadNumber, BadIndent, ForeignWord, GluedDashes, TooDeep, Unclosed, UnterminatedText,
}

impl Kind {
    pub(crate) fn is_hard_keyword(self) -> bool {
        self <= Self::With
    }

    pub(crate) fn is_soft_keyword(self) -> bool {
        (Self::About..=Self::Within).contains(&self)
    }

    /// Whether a soft keyword before this token is a keyword. `(`, `[` and `-` also continue an
    /// operand, so they leave it a name.
    pub(crate) fn is_starter(self) -> bool {
        use Kind::*;
        self.is_plain_starter()
            || matches!(self, Not | When | Sandbox | Reason | Decide | Analyze | Generate)
    }

    /// A name, or the start of a literal other than a list.
    pub(crate) fn is_plain_starter(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | Text | TemplateStart | OpenBrace | True | False | Nothing)
    }

    pub(crate) fn ends_operand(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | Text | TemplateEnd | True | False | Nothing)
            || matches!(self, CloseParen | CloseSquare | CloseBrace)
    }

    /// Whether the token after this one is the first of a line.
    pub(crate) fn ends_line(self) -> bool {
        matches!(self, Self::Newline | Self::Indent | Self::Dedent | Self::Broken)
    }

    /// Whether a line that starts with this token belongs to the statement above it.
    pub(crate) fn continues_statement(self) -> bool {
        matches!(self, Self::Otherwise | Self::Recover)
    }

    /// The token that closes this one, if this is an opening bracket.
    pub(crate) fn closer(self) -> Option<Self> {
        use Kind::*;
        match self {
            OpenParen | OpenLambda => Some(CloseParen),
            OpenSquare | OpenListPattern => Some(CloseSquare),
            OpenBrace | OpenMapPattern => Some(CloseBrace),
            HoleStart => Some(HoleEnd),
            TemplateStart => Some(TemplateEnd),
            _ => None,
        }
    }

    pub(crate) fn is_closer(self) -> bool {
        use Kind::*;
        matches!(self, CloseParen | CloseSquare | CloseBrace | HoleEnd | TemplateEnd)
    }
}
