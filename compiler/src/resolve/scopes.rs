//! The resolver's state: the scopes that are open, and what is bound at the point it has reached.

use foldhash::{HashMap, HashMapExt, HashSet};
use synsema_bytecode::catalog::Builtin;
use synsema_grammar::ast::{Block, ExprId, Node, Span, StmtId, Tree};

use super::declarations::{bound_name, declarations, is_inert};
use super::{CONSTANTS, FunctionId, Meaning, Reference, Resolution, Variable, VariableId};
use crate::depth::Depth;

pub(super) struct Resolver<'t> {
    pub(super) tree: &'t Tree,
    pub(super) result: Resolution,
    pub(super) depth: Depth,
    /// For each name, its innermost variable among the open scopes.
    visible: HashMap<&'t str, VariableId>,
    /// The variables of the open scopes, outermost first.
    declared: Vec<(&'t str, VariableId)>,
    states: Vec<State>,
    /// The variables that became certain, in order, so that a branch can be undone.
    trail: Vec<VariableId>,
    scopes: Vec<Scope>,
    functions: Vec<FunctionId>,
    captured: HashSet<(FunctionId, VariableId)>,
    /// The name at which to note everything that is in scope.
    pub(super) probe: Option<ExprId>,
}

#[derive(Default)]
struct Scope {
    in_while: bool,
}

struct State {
    scope: usize,
    bound: Bound,
    /// The variable of the same name that this one hides.
    hides: Option<VariableId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Bound {
    NotYet,
    Maybe,
    Certainly,
}

/// Whether the statement after this one can run.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Continues,
    Leaves,
}

/// What a branch binds for certain, or `None` if it never reaches its end.
pub(super) type Outcome = Option<Vec<VariableId>>;

impl<'t> Resolver<'t> {
    pub(super) fn new(tree: &'t Tree) -> Self {
        let places = vec![None; tree.expr_count()];
        // About half of all expressions are names, and a name is read about three times.
        let references = Vec::with_capacity(tree.expr_count() / 2);
        let usual_variables = tree.expr_count() / 6;
        let variables = Vec::with_capacity(usual_variables);
        let bindings = HashMap::with_capacity(usual_variables);
        let captures = vec![Vec::new()];
        Self {
            tree,
            result: Resolution {
                places,
                references,
                variables,
                bindings,
                captures,
                ..Resolution::default()
            },
            depth: Depth::default(),
            visible: HashMap::with_capacity(tree.body.len()),
            declared: Vec::new(),
            states: Vec::with_capacity(usual_variables),
            trail: Vec::new(),
            scopes: Vec::new(),
            functions: vec![FunctionId::TOP_LEVEL],
            captured: HashSet::default(),
            probe: None,
        }
    }

    pub(super) fn file(mut self) -> Resolution {
        let tree = self.tree;
        self.scope(&tree.body, &[], |this| {
            // Tasks defined side by side are all bound before any of them can be called, so their
            // calls of each other need no check.
            for run in tree.body.chunk_by(|&a, &b| is_inert(tree, a) && is_inert(tree, b)) {
                let names = run.iter().filter_map(|&each| bound_name(&tree[each].kind));
                if run.len() > 1 {
                    names.for_each(|(name, _)| this.bind(&name.text, name.span));
                }
                this.block(run);
            }
        });
        self.result
    }

    /// Resolves `inside` in a new scope that holds `bound` and whatever `block` declares.
    pub(super) fn scope<T>(
        &mut self,
        block: &Block,
        bound: &[(&'t str, Span)],
        inside: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.scopes.push(Scope::default());
        let trail = self.trail.len();
        let outer = self.declared.len();
        for &(name, span) in bound {
            self.declare(name, span, None);
            self.bind(name, span);
        }
        for (statement, name) in declarations(self.tree, block) {
            self.declare(&name.text, name.span, Some(statement));
        }
        let result = inside(self);
        self.trail.truncate(trail);
        self.scopes.pop();
        if let Some(&first) = block.first() {
            let variables = self.declared.iter().skip(outer).map(|&(_, id)| id);
            self.result.scopes.insert(first, variables.collect());
        }
        for (name, id) in self.declared.drain(outer..) {
            match self.states.get(id.index()).and_then(|state| state.hides) {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(name),
            };
        }
        result
    }

    /// Resolves `inside` as the body of a task, lambda or test.
    pub(super) fn function(&mut self, node: Node, inside: impl FnOnce(&mut Self)) {
        let id = FunctionId(self.result.captures.len() as u32);
        self.result.captures.push(Vec::new());
        self.result.functions.insert(node, id);
        self.functions.push(id);
        inside(self);
        self.functions.pop();
    }

    /// Marks the variables that these names have bound as parameters.
    pub(super) fn mark_parameters(&mut self, names: &[(&str, Span)]) {
        for &(_, span) in names {
            if let Some(id) = self.result.binding(span) {
                self.variable(id).is_parameter = true;
            }
        }
    }

    fn declare(&mut self, name: &'t str, span: Span, definition: Option<StmtId>) {
        if let Some(again) = self.in_this_scope(name) {
            return self.variable(again).is_rebound = true;
        }
        let id = VariableId(self.states.len() as u32);
        let owner = self.current_function();
        let is_file_level = self.scopes.len() == 1;
        self.result.variables.push(Variable {
            name: name.into(),
            span,
            definition,
            owner,
            is_file_level,
            is_parameter: false,
            is_exported: false,
            is_rebound: false,
            is_captured: false,
            may_be_unbound: false,
        });
        let hides = self.visible.insert(name, id);
        self.states.push(State { scope: self.scopes.len(), bound: Bound::NotYet, hides });
        self.declared.push((name, id));
    }

    /// Notes that a binding of the current scope runs here.
    pub(super) fn bind(&mut self, name: &str, span: Span) {
        if let Some(id) = self.in_this_scope(name) {
            self.result.bindings.insert(span.start, id);
            self.make_certain(id);
        }
    }

    fn make_certain(&mut self, id: VariableId) {
        if std::mem::replace(&mut self.state(id).bound, Bound::Certainly) != Bound::Certainly {
            self.trail.push(id);
        }
    }

    /// Resolves code that may not run, and gives what it binds when it does.
    pub(super) fn branch(&mut self, inside: impl FnOnce(&mut Self) -> Flow) -> Outcome {
        let start = self.trail.len();
        let flow = inside(self);
        let bound = self.trail.split_off(start);
        bound.iter().for_each(|&id| self.state(id).bound = Bound::Maybe);
        (flow == Flow::Continues).then_some(bound)
    }

    /// Goes on after one of several branches has run.
    pub(super) fn join(&mut self, outcomes: impl IntoIterator<Item = Outcome>) -> Flow {
        let common = outcomes.into_iter().flatten().reduce(|mut common, mut other| {
            other.sort_unstable();
            common.retain(|id| other.binary_search(id).is_ok());
            common
        });
        let Some(common) = common else { return Flow::Leaves };
        common.into_iter().for_each(|id| self.make_certain(id));
        Flow::Continues
    }

    /// Resolves a `while`. It opens no scope, so each turn sees what earlier ones bound.
    pub(super) fn repeated(&mut self, body: &Block, inside: impl FnOnce(&mut Self) -> Flow) {
        let nested = self.set_in_while(true);
        if !nested {
            for (_, name) in declarations(self.tree, body) {
                let Some(id) = self.in_this_scope(&name.text) else { continue };
                self.variable(id).is_rebound = true;
                if self.state(id).bound == Bound::NotYet {
                    self.state(id).bound = Bound::Maybe;
                }
            }
        }
        self.branch(inside);
        self.set_in_while(nested);
    }

    fn set_in_while(&mut self, in_while: bool) -> bool {
        self.scopes.last_mut().is_some_and(|scope| std::mem::replace(&mut scope.in_while, in_while))
    }

    /// What a name means here.
    pub(super) fn look_up(&self, name: &str) -> Reference {
        let mut maybe = Vec::new();
        let mut certain = None;
        let hidden_by = |id: &VariableId| self.states.get(id.index())?.hides;
        for id in std::iter::successors(self.nearest(name), hidden_by) {
            // An inner function may run at any later time.
            let is_outer = self.result[id].owner != self.current_function();
            match self.states.get(id.index()).map(|state| state.bound) {
                Some(Bound::Certainly) => {
                    certain = Some(Meaning::Variable(id));
                    break;
                }
                Some(Bound::NotYet) if !is_outer => {}
                _ => maybe.push(id),
            }
        }
        Reference { maybe: maybe.into(), otherwise: certain.unwrap_or_else(|| predefined(name)) }
    }

    /// Works out what a name means here, and records it.
    pub(super) fn refer(&mut self, expression: ExprId, name: &str) {
        if self.probe == Some(expression) {
            let innermost = |name: &&str| self.look_up(name).variables().next();
            self.result.at_probe = self.visible.keys().filter_map(innermost).collect();
        }
        let reference = self.look_up(name);
        self.result.survey.has_unknown_code |= reference.certain() == Some(Meaning::Unknown);
        reference.maybe.iter().for_each(|&id| self.variable(id).may_be_unbound = true);
        reference.variables().for_each(|id| self.capture(id));
        if let Some(place) = self.result.places.get_mut(expression.index()) {
            *place = Some(self.result.references.len() as u32);
            self.result.references.push(reference);
        }
    }

    /// Hands a variable down through every function between its owner and this one.
    fn capture(&mut self, id: VariableId) {
        let Variable { owner, is_file_level, .. } = self.result[id];
        if owner == self.current_function() {
            return;
        }
        self.variable(id).is_captured = true;
        for &function in self.functions.iter().rev().take_while(|&&each| each != owner) {
            if is_file_level || !self.captured.insert((function, id)) {
                break;
            }
            let captures = self.result.captures.get_mut(function.0 as usize);
            captures.into_iter().for_each(|captures| captures.push(id));
        }
    }

    /// The innermost variable of this name, bound or not.
    pub(super) fn nearest(&self, name: &str) -> Option<VariableId> {
        self.visible.get(name).copied()
    }

    fn in_this_scope(&self, name: &str) -> Option<VariableId> {
        let id = self.nearest(name)?;
        (self.states.get(id.index())?.scope == self.scopes.len()).then_some(id)
    }

    fn current_function(&self) -> FunctionId {
        self.functions.last().copied().unwrap_or(FunctionId::TOP_LEVEL)
    }

    #[expect(clippy::indexing_slicing, reason = "an id is made only when its variable is pushed")]
    pub(super) fn variable(&mut self, id: VariableId) -> &mut Variable {
        &mut self.result.variables[id.index()]
    }

    #[expect(clippy::indexing_slicing, reason = "an id is made only when its state is pushed")]
    fn state(&mut self, id: VariableId) -> &mut State {
        &mut self.states[id.index()]
    }
}

fn predefined(name: &str) -> Meaning {
    let constant = || CONSTANTS.iter().find(|(known, _)| *known == name);
    Builtin::named(name)
        .map(Meaning::Builtin)
        .or_else(|| constant().map(|&(_, value)| Meaning::Constant(value)))
        .unwrap_or_default()
}
