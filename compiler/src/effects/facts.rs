//! Where one file names a task, a module or a builtin that has an effect.
//!
//! Invariant: facts come from one tree alone, so they are cached with the file, and a module that a
//! hundred tools import is walked once.

use std::sync::OnceLock;

use foldhash::HashMap;
use synsema_bytecode::catalog::Builtin;
use synsema_grammar::ast::{ExprId, ExprKind, Span, StmtId, Tree};

use super::flows::Flows;
use crate::resolve::{FunctionId, Resolution, VariableId};

#[derive(Default)]
pub(crate) struct Facts {
    pub(super) sites: Vec<Site>,
    /// Where it names a builtin that exists only in a test.
    pub(super) fixtures: Vec<Site>,
    pub(super) mentions: Vec<Mention>,
    /// Each task or module that a variable is bound to by name.
    pub(super) definitions: HashMap<VariableId, Vec<Definition>>,
    pub(super) exports: HashMap<Box<str>, VariableId>,
    pub(super) parameters: HashMap<FunctionId, Vec<Parameter>>,
    /// Each `use`, which runs its module's top level.
    pub(super) imports: Vec<(StmtId, Context)>,
    /// The bodies of constructs that do not run here.
    pub(super) constructs: Vec<(FunctionId, Context)>,
    pub(super) tests: Vec<FunctionId>,
    pub(super) flows: OnceLock<Flows>,
}

/// A builtin that has an effect.
pub(super) struct Site {
    pub(super) builtin: Builtin,
    pub(super) span: Span,
    pub(super) context: Context,
}

/// An expression whose value may be, or hold, something that can be called.
pub(super) struct Mention {
    pub(super) expression: ExprId,
    pub(super) target: Target,
    pub(super) context: Context,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Lambda(FunctionId),
    Variable(VariableId),
    /// A member of the module that this `use` loads.
    Export(StmtId),
}

#[derive(Clone, Copy)]
pub(super) enum Definition {
    Function(FunctionId),
    Module(StmtId),
}

pub(super) struct Parameter {
    pub(super) variable: VariableId,
    pub(super) default: Option<ExprId>,
}

/// What surrounds an expression.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) function: FunctionId,
    pub(super) role: Role,
    /// The variable that its value goes into.
    pub(super) stored_in: Option<VariableId>,
    /// It may not run, or its author expects a denial.
    pub(super) is_guarded: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The callee of this call.
    Callee(ExprId),
    /// An argument of this call of a builtin, which calls what it is handed.
    Callback(ExprId),
    Value,
}

impl Facts {
    pub(super) fn parameters(&self, function: FunctionId) -> &[Parameter] {
        self.parameters.get(&function).map_or(&[], Vec::as_slice)
    }
}

/// The variables that a `set` of this target may change.
pub(super) fn changed_by(
    tree: &Tree,
    names: &Resolution,
    mut target: ExprId,
) -> impl Iterator<Item = VariableId> {
    while let ExprKind::Member { object, .. } | ExprKind::Index { object, .. } = tree[target].kind {
        target = object;
    }
    names.reference(target).into_iter().flat_map(|it| it.variables())
}
