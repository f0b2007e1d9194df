//! Expressions and patterns.
#![expect(missing_docs, reason = "a variant's comment shows its syntax, which names its fields")]

use super::{Block, ExprId, Name, Quoted, Span, StmtId};

/// An expression. Parentheses leave no node.
#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Nothing,
    Bool(bool),
    Number(Number),
    /// Quoted text, with its escapes worked out.
    Text(Box<str>),
    Template(Vec<TemplatePart>),
    /// A variable, builtin or constant.
    Name(Box<str>),
    List(Vec<ExprId>),
    /// Keys and values, in source order.
    Map(Vec<(ExprId, ExprId)>),
    /// `object.field`, and `field of object`.
    Member {
        object: ExprId,
        field: Name,
    },
    /// `object[index]`
    Index {
        object: ExprId,
        index: ExprId,
    },
    /// `callee(arguments)`. A pipe is the call it stands for: `x |> f(a)` is `f(x, a)`, with
    /// `piped` set, and its first argument is evaluated before the callee.
    Call {
        callee: ExprId,
        arguments: Vec<Argument>,
        piped: bool,
    },
    /// `-operand`
    Negate(ExprId),
    /// `not operand`
    Not(ExprId),
    /// `left + right` and the like.
    Arithmetic {
        operator: Arithmetic,
        left: ExprId,
        right: ExprId,
    },
    /// `left and right`
    And(ExprId, ExprId),
    /// `left or right`
    Or(ExprId, ExprId),
    /// `first < a <= b`; `rest` is never empty.
    Comparison {
        first: ExprId,
        rest: Vec<(Comparison, ExprId)>,
    },
    /// `(parameters) => body`
    Lambda {
        parameters: Vec<Name>,
        body: ExprId,
    },
    /// `when condition then value otherwise alternative`
    When {
        condition: ExprId,
        value: ExprId,
        alternative: Option<ExprId>,
    },
    /// `sandbox operand`
    Sandbox(ExprId),
    /// `show value as "label"`
    Show {
        value: ExprId,
        label: Option<Quoted>,
    },
    /// A block `when` or `sandbox` after `let`, `set` or `give`. On its own it is a statement.
    Block(StmtId),
    /// `ask`, `approve`, `confirm`, `reason`, `decide`, `analyze`, `generate` or `judge`.
    Elsewhere(Box<Elsewhere>),
}

/// A number literal, without a sign or underscores.
#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Integer(i64),
    /// An integer that does not fit 64 bits: its digits, with no prefix.
    Big {
        digits: Box<str>,
        radix: u8,
    },
    Float(f64),
    /// What precedes the `d`, such as `1.50` or `2e3`.
    Decimal(Box<str>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TemplatePart {
    Text(Box<str>),
    Hole(ExprId),
}

/// `value`, or `name = value`.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

/// What follows `is`.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// `_`, a binder, a variant or a value. Only name resolution can tell them apart.
    Expr(ExprId),
    /// `[before, ...rest, after]`; `after` is empty without a rest.
    List { before: Vec<Pattern>, rest: Option<Rest>, after: Vec<Pattern>, span: Span },
    /// `{key, key: pattern}`
    Map { entries: Vec<(Name, Option<Pattern>)>, span: Span },
}

/// `...` or `...name`.
#[derive(Clone, Debug, PartialEq)]
pub struct Rest {
    pub name: Option<Name>,
}

/// A construct that parses and does not run here, reduced to what static checks need.
#[derive(Clone, Debug, PartialEq)]
pub struct Elsewhere {
    /// Its first word, such as `serve`, `route`, `static` or `reason`. A `use` is never one.
    pub keyword: &'static str,
    pub keyword_span: Span,
    /// The name it binds in the enclosing scope: an agent, a `routes` group, `observe … as x`.
    pub binds: Option<Name>,
    /// The text that labels it: a route's method and path, the agent of a `spawn`.
    pub label: Option<Quoted>,
    /// The names of its `with` pairs, and its flag words such as `auth` in `requires auth`.
    pub words: Vec<Name>,
    /// Its expressions, in source order.
    pub operands: Vec<ExprId>,
    /// Its body. The clauses of `serve`, `host` and `routes` are statements of this same kind.
    pub body: Block,
}
