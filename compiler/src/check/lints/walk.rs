//! The one pass over a file's tree, which shows each node to the rules that care about it.

use foldhash::HashSet;
use synsema_bytecode::catalog::{Builtin, CallsBuiltin};
use synsema_grammar::ast::{ExprId, ExprKind, Node, Span, StmtId, StmtKind, Tree};

use super::implicit_result::final_statements;
use super::lost_write::{Loop, Write};
use super::suggest::Guesses;
use super::{
    Finding, Members, deceptive_text, deprecated, or_default, request_options, unsupported,
};
use crate::SourceFile;
use crate::depth::Depth;
use crate::resolve::{FunctionId, Meaning, Resolution, VariableId, bound_name};

pub(super) fn file(source: &SourceFile) -> (Vec<Finding>, Members) {
    let tree = source.tree();
    let names = source.resolution();
    let mut walk = Walk {
        source,
        tree,
        names,
        findings: Vec::new(),
        members: Members::default(),
        around: Around::default(),
        loops: Vec::new(),
        last_reads: vec![None; names.variable_count()],
        writes: Vec::new(),
        leaving: HashSet::default(),
        length_reads: Vec::new(),
        mentions_fmt: None,
        bound_names: None,
        guesses: Guesses::default(),
        depth: Depth::default(),
    };
    tree.body.iter().for_each(|&statement| walk.node(Node::Stmt(statement), None));
    walk.find_unreachable(&tree.body);
    walk.find_lost_writes();
    walk.find_unused_names();
    walk.find_length_fields();
    (walk.findings, walk.members)
}

pub(super) struct Walk<'a> {
    pub(super) source: &'a SourceFile,
    pub(super) tree: &'a Tree,
    pub(super) names: &'a Resolution,
    pub(super) findings: Vec<Finding>,
    pub(super) members: Members,
    pub(super) around: Around,
    /// The open loops, outermost first.
    pub(super) loops: Vec<Loop>,
    /// By variable, where it is last read, if it ever is.
    last_reads: Vec<Option<u32>>,
    pub(super) writes: Vec<Write>,
    /// The statements after which the next one never runs.
    pub(super) leaving: HashSet<StmtId>,
    /// Each `object.length`: its span, the object, and the span of the field.
    pub(super) length_reads: Vec<(Span, ExprId, Span)>,
    /// Whether the file uses `fmt`, once that has been asked.
    pub(super) mentions_fmt: Option<bool>,
    bound_names: Option<HashSet<&'a str>>,
    pub(super) guesses: Guesses,
    depth: Depth,
}

/// What encloses the current node.
#[derive(Clone, Copy, Default)]
pub(super) struct Around {
    /// The innermost task, lambda or test.
    pub(super) function: Option<FunctionId>,
    /// A loop of that same function.
    is_in_loop: bool,
    /// A construct that does not run here, and may bring names of its own.
    is_elsewhere: bool,
    /// The argument of `assert_error`.
    is_meant_to_fail: bool,
    /// The name that the enclosing `set` changes.
    pub(super) changed: Option<ExprId>,
}

impl<'a> Walk<'a> {
    fn node(&mut self, node: Node, parent: Option<Node>) {
        let around = self.around;
        let loops = self.loops.len();
        match node {
            Node::Stmt(id) => self.statement(id),
            Node::Expr(id) => self.expression(id, parent),
        }
        let tree = self.tree;
        self.depth.enter().run(|| tree.children(node, |child| self.node(child, Some(node))));
        self.depth.leave();
        self.around = around;
        self.loops.truncate(loops);
        if let Node::Stmt(id) = node {
            self.follow_control(id);
        }
    }

    fn statement(&mut self, id: StmtId) {
        let statement = &self.tree[id];
        match &statement.kind {
            StmtKind::Task(task) => {
                self.enter_function(Node::Stmt(id));
                self.use_value_of(&task.body);
            }
            StmtKind::Test { .. } => self.enter_function(Node::Stmt(id)),
            StmtKind::Each { variable, collection, .. } => {
                let item = self.names.binding(variable.span);
                self.enter_loop(Loop { item, repeats_from: self.tree[*collection].span.end });
            }
            StmtKind::While { .. } => {
                self.enter_loop(Loop { item: None, repeats_from: statement.span.start });
            }
            StmtKind::Set { target, .. } => self.note_write(*target, statement.span),
            StmtKind::Stop(_) if self.around.function.is_some() && !self.around.is_in_loop => {
                self.report(unsupported::stop_without_loop(statement.span));
            }
            StmtKind::Use { path, .. } => self.findings.extend(unsupported::package(path)),
            StmtKind::Require(require) => {
                self.findings.extend(deceptive_text::in_hosts(self.tree, require));
            }
            StmtKind::Elsewhere { construct, .. } => {
                self.report(unsupported::construct(construct));
                self.around.is_elsewhere = true;
            }
            _ => {}
        }
    }

    fn expression(&mut self, id: ExprId, parent: Option<Node>) {
        match &self.tree[id].kind {
            ExprKind::Name(name) => self.name(id, name, parent),
            ExprKind::Text(value) => self.quoted_text(id, value, parent),
            ExprKind::Or(left, right) => {
                let span = self.tree[id].span;
                self.findings.extend(or_default::find(self.source, span, *left, *right));
            }
            ExprKind::Member { object, field } => {
                if &*field.text == "length" && self.is_judged() {
                    self.length_reads.push((self.tree[id].span, *object, field.span));
                }
                self.member(id, *object, field, parent);
            }
            ExprKind::Call { callee, arguments, .. } if !self.names.is_variant_pattern(id) => {
                self.call(id, *callee, arguments);
                if let Some(builtin) = self.builtin(*callee) {
                    self.findings.extend(request_options::find(self.source, builtin, id));
                    self.around.is_meant_to_fail |=
                        builtin == Builtin::Calls(CallsBuiltin::AssertError);
                }
            }
            ExprKind::Lambda { .. } => self.enter_function(Node::Expr(id)),
            ExprKind::Block(statement) => self.use_value_of(&[*statement]),
            ExprKind::Elsewhere(construct) => {
                self.report(unsupported::construct(construct));
                self.around.is_elsewhere = true;
            }
            _ => {}
        }
    }

    fn name(&mut self, id: ExprId, name: &str, parent: Option<Node>) {
        let Some(reference) = self.names.reference(id) else { return };
        let span = self.tree[id].span;
        let is_changed = self.around.changed == Some(id);
        for variable in reference.variables() {
            // A write through a module's name is seen by the module.
            if !is_changed || matches!(self.definition(variable), Some(StmtKind::Use { .. })) {
                self.note_read(variable, span.start);
            }
        }
        match reference.certain() {
            Some(Meaning::Unknown) => self.unbound_name(id, name, parent),
            Some(Meaning::Builtin(builtin)) => {
                let finding = deprecated::name(builtin, span, |new_name| self.binds(new_name));
                self.findings.extend(finding);
            }
            _ => {}
        }
    }

    fn note_read(&mut self, variable: VariableId, offset: u32) {
        if let Some(last_read) = self.last_reads.get_mut(variable.index()) {
            *last_read = Some(offset);
        }
    }

    pub(super) fn last_read(&self, variable: VariableId) -> Option<u32> {
        *self.last_reads.get(variable.index())?
    }

    fn enter_function(&mut self, node: Node) {
        self.around.function = self.names.function(node);
        self.around.is_in_loop = false;
    }

    fn enter_loop(&mut self, open: Loop) {
        self.loops.push(open);
        self.around.is_in_loop = true;
    }

    /// A definition that ends a block is that block's value, so it is not there for nothing.
    fn use_value_of(&mut self, block: &[StmtId]) {
        for statement in final_statements(self.tree, block) {
            let name = bound_name(&statement.kind);
            if let Some(variable) = name.and_then(|(name, _)| self.names.binding(name.span)) {
                self.note_read(variable, self.last_read(variable).unwrap_or_default());
            }
        }
    }

    /// Whether code that fails here is a mistake, for certain.
    pub(super) fn is_judged(&self) -> bool {
        !self.around.is_elsewhere && !self.around.is_meant_to_fail
    }

    /// Reports code that fails when it runs.
    pub(super) fn report(&mut self, finding: Finding) {
        if self.is_judged() {
            self.findings.push(finding);
        }
    }

    pub(super) fn builtin(&self, name: ExprId) -> Option<Builtin> {
        match self.names.certain(name)? {
            Meaning::Builtin(builtin) => Some(builtin),
            _ => None,
        }
    }

    pub(super) fn definition(&self, variable: VariableId) -> Option<&'a StmtKind> {
        Some(&self.tree[self.names[variable].definition?].kind)
    }

    /// The one statement that can have given a name its value.
    pub(super) fn only_definition(&self, name: ExprId) -> Option<StmtId> {
        let reference = self.names.reference(name)?;
        let variable = match (&*reference.maybe, reference.otherwise) {
            (&[], Meaning::Variable(only)) | (&[only], Meaning::Unknown) => &self.names[only],
            _ => return None,
        };
        variable.definition.filter(|_| !variable.is_rebound)
    }

    /// Whether any scope of the file has a variable of this name.
    pub(super) fn binds(&mut self, name: &str) -> bool {
        let all = || self.names.variables().map(|(_, variable)| &*variable.name).collect();
        self.bound_names.get_or_insert_with(all).contains(name)
    }
}
