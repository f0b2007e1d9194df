//! What each name in one file means.
//!
//! A `let` binds only if it runs, so one read can find a local on one call and a global on the
//! next. A [`Reference`] therefore lists the variables that may be bound, innermost first, and then
//! the one meaning that is certain. Nearly always that list is empty, and a read is one slot.
//!
//! Invariant: resolution looks at one tree alone, so its result is cached with the file.

mod declarations;
mod expressions;
mod holes;
mod patterns;
mod scopes;
mod statements;
mod survey;

use std::ops::Index;

pub(crate) use declarations::bound_name;
use foldhash::{HashMap, HashSet};
pub(crate) use survey::Survey;
use synsema_bytecode::catalog::Builtin;
use synsema_grammar::ast::{Block, ExprId, Node, Span, StmtId, Tree};

/// The predefined floats.
pub(crate) const CONSTANTS: [(&str, f64); 5] = [
    ("pi", std::f64::consts::PI),
    ("tau", std::f64::consts::TAU),
    ("e", std::f64::consts::E),
    ("inf", f64::INFINITY),
    ("nan", f64::NAN),
];

/// Resolves every name of a file. A tree with syntax errors is fine.
pub(crate) fn resolve(tree: &Tree) -> Resolution {
    scopes::Resolver::new(tree).file()
}

/// The variables that a name could mean if it stood in place of the name `probe`, in the order of
/// their scopes, outermost first. Their ids are those that [`resolve`] gives.
pub(crate) fn in_scope(tree: &Tree, probe: ExprId) -> Vec<VariableId> {
    let mut resolver = scopes::Resolver::new(tree);
    resolver.probe = Some(probe);
    let mut variables = resolver.file().at_probe;
    variables.sort_unstable();
    variables
}

/// One name in one scope. Every `let` of that name there binds the same variable.
#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) name: Box<str>,
    /// The name in its first binding, or the keyword that brings it unnamed, such as `recover`.
    pub(crate) span: Span,
    /// The statement of its first binding, if that is a `let`, `task`, `type`, `enum` or `use`.
    pub(crate) definition: Option<StmtId>,
    /// The function whose frame it belongs to.
    pub(crate) owner: FunctionId,
    pub(crate) is_file_level: bool,
    pub(crate) is_parameter: bool,
    pub(crate) is_exported: bool,
    /// A `set` or a second binding can change it.
    pub(crate) is_rebound: bool,
    /// An inner function mentions it.
    pub(crate) is_captured: bool,
    /// Something mentions it where it may not be bound yet.
    pub(crate) may_be_unbound: bool,
}

/// Names a [`Variable`] of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct VariableId(u32);

impl VariableId {
    /// A dense index below [`Resolution::variable_count`].
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a function of one file: its top level, or a task, lambda or test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct FunctionId(pub(crate) u32);

impl FunctionId {
    pub(crate) const TOP_LEVEL: Self = Self(0);
}

/// What a name means where it is used.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reference {
    /// The first of these that is bound wins.
    pub(crate) maybe: Box<[VariableId]>,
    /// What it means if none is.
    pub(crate) otherwise: Meaning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Meaning {
    Variable(VariableId),
    Builtin(Builtin),
    Constant(f64),
    /// Undefined, or a builtin that does not run here.
    #[default]
    Unknown,
}

impl Reference {
    /// The meaning, if there is only one.
    pub(crate) fn certain(&self) -> Option<Meaning> {
        self.maybe.is_empty().then_some(self.otherwise)
    }

    /// Every variable that it may mean, innermost first.
    pub(crate) fn variables(&self) -> impl Iterator<Item = VariableId> {
        let last = match self.otherwise {
            Meaning::Variable(variable) => Some(variable),
            _ => None,
        };
        self.maybe.iter().copied().chain(last)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Resolution {
    /// Faults that stop the load.
    pub(crate) faults: Vec<(Span, String)>,
    pub(crate) survey: Survey,
    variables: Vec<Variable>,
    references: Vec<Reference>,
    /// By expression, its place in `references`; only names that are read or set have one.
    places: Vec<Option<u32>>,
    /// The variable that a name binds, by the name's first byte.
    bindings: HashMap<u32, VariableId>,
    /// The variables of each scope, by its block's first statement.
    scopes: HashMap<StmtId, Vec<VariableId>>,
    functions: HashMap<Node, FunctionId>,
    /// For each function, the outer variables that it needs, other than file-level ones.
    captures: Vec<Vec<VariableId>>,
    variant_patterns: HashSet<ExprId>,
    /// For each quoted text, the variables in scope that it names in braces, if there are any.
    named_in_text: HashMap<ExprId, Vec<VariableId>>,
    at_probe: Vec<VariableId>,
}

impl Resolution {
    /// What a name expression means. A binder and `_` in a pattern mean nothing.
    pub(crate) fn reference(&self, name: ExprId) -> Option<&Reference> {
        self.references.get((*self.places.get(name.index())?)? as usize)
    }

    /// What an expression means, if it is a name with only one meaning.
    pub(crate) fn certain(&self, name: ExprId) -> Option<Meaning> {
        self.reference(name)?.certain()
    }

    /// The one variable that a name means, if reading it does not fail.
    pub(crate) fn only_variable(&self, name: ExprId) -> Option<VariableId> {
        let reference = self.reference(name)?;
        match (&*reference.maybe, reference.otherwise) {
            (&[], Meaning::Variable(only)) | (&[only], Meaning::Unknown) => Some(only),
            _ => None,
        }
    }

    /// The variable that the name at this span binds.
    pub(crate) fn binding(&self, name: Span) -> Option<VariableId> {
        self.bindings.get(&name.start).copied()
    }

    pub(crate) fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// Every variable of the file.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        (0..).map(VariableId).zip(&self.variables)
    }

    /// The variables of the scope that a block opens.
    pub(crate) fn scope(&self, block: &Block) -> &[VariableId] {
        block.first().and_then(|first| self.scopes.get(first)).map_or(&[], Vec::as_slice)
    }

    /// The function of a task, lambda or test.
    pub(crate) fn function(&self, node: Node) -> Option<FunctionId> {
        self.functions.get(&node).copied()
    }

    pub(crate) fn captures(&self, function: FunctionId) -> &[VariableId] {
        self.captures.get(function.0 as usize).map_or(&[], Vec::as_slice)
    }

    /// Whether a call in a pattern takes a variant apart, instead of computing a value.
    pub(crate) fn is_variant_pattern(&self, call: ExprId) -> bool {
        self.variant_patterns.contains(&call)
    }

    /// The variables in scope that a quoted text names in braces, once for each mention.
    pub(crate) fn named_in_text(&self, text: ExprId) -> &[VariableId] {
        self.named_in_text.get(&text).map_or(&[], Vec::as_slice)
    }

    /// Each name that certainly means a builtin.
    pub(crate) fn builtin_uses(&self, tree: &Tree) -> impl Iterator<Item = (ExprId, Builtin)> {
        let nodes = tree.body.iter().flat_map(|&top| tree.descendants(Node::Stmt(top)));
        nodes.filter_map(|node| match node {
            Node::Expr(name) => match self.certain(name)? {
                Meaning::Builtin(builtin) => Some((name, builtin)),
                _ => None,
            },
            Node::Stmt(_) => None,
        })
    }
}

#[expect(clippy::indexing_slicing, reason = "only this resolution hands out its ids")]
impl Index<VariableId> for Resolution {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }
}
