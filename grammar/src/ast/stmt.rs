//! Statements.
#![expect(missing_docs, reason = "a variant's comment shows its syntax, which names its fields")]

use super::{Block, Elsewhere, ExprId, Name, Pattern, Quoted, Span};

/// A statement. Its span runs from its first word, `export` included, to its last token.
#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Expr(ExprId),
    /// `let name be value`
    Let {
        name: Name,
        value: ExprId,
        exported: bool,
    },
    /// `set target to value`; the target is a name under any number of members and indexes.
    Set {
        target: ExprId,
        value: ExprId,
    },
    /// `give value`
    Give(Option<ExprId>),
    /// `stop operand`
    Stop(Option<ExprId>),
    /// `raise message`
    Raise(ExprId),
    /// `log value`
    Log(ExprId),
    /// `checkpoint value`
    Checkpoint(ExprId),
    /// `when`, each `otherwise when` after it, and the last `otherwise`.
    When {
        branches: Vec<(ExprId, Block)>,
        otherwise: Option<Block>,
    },
    /// `each variable in collection`
    Each {
        variable: Name,
        collection: ExprId,
        body: Block,
    },
    /// `while condition`
    While {
        condition: ExprId,
        body: Block,
    },
    /// `match subject`
    Match {
        subject: ExprId,
        arms: Vec<Arm>,
        otherwise: Option<Block>,
    },
    /// `try`, then `recover name`. `recover_span` is that of the keyword.
    Try {
        body: Block,
        recover_span: Span,
        name: Option<Name>,
        recover: Block,
    },
    /// `sandbox under map`
    Sandbox {
        under: Option<ExprId>,
        body: Block,
    },
    /// `trace "label"` and `measure "label"`, which only run their block.
    Traced {
        label: Quoted,
        body: Block,
    },
    Task(Box<Task>),
    /// `type name`, with each field and its type.
    Type {
        name: Name,
        fields: Vec<(Name, Name)>,
        exported: bool,
    },
    /// `enum name`
    Enum {
        name: Name,
        variants: Vec<Variant>,
        exported: bool,
    },
    /// `test "name"`
    Test {
        name: Quoted,
        body: Block,
    },
    /// `use "path" as alias`
    Use {
        path: Quoted,
        alias: Name,
    },
    Require(Box<Require>),
    /// `intent: "text"`
    Intent(Quoted),
    /// `invariant "label": condition`. A template label is kept as written, holes and all.
    Invariant {
        label: Option<Quoted>,
        condition: ExprId,
    },
    /// `serve`, `agent`, `spawn` and the other statements that do not run here.
    Elsewhere {
        construct: Box<Elsewhere>,
        exported: bool,
    },
}

/// `task name(parameters)`
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub name: Name,
    pub parameters: Vec<Parameter>,
    pub body: Block,
    pub exported: bool,
}

/// `name: declared_type = default`; the type is `text`, `number`, `bool`, `list` or `map`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Name,
    pub declared_type: Option<Name>,
    pub default: Option<ExprId>,
}

/// `name(fields)`
#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub name: Name,
    pub fields: Vec<Name>,
}

/// `is pattern when guard`
#[derive(Clone, Debug, PartialEq)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<ExprId>,
    pub body: Block,
    pub span: Span,
}

/// `require capability(scope) for net(host), …`
#[derive(Clone, Debug, PartialEq)]
pub struct Require {
    /// As written, with its dot: `file.read`.
    pub capability: Name,
    pub scope: Option<ExprId>,
    pub bound_to: Vec<ExprId>,
}
