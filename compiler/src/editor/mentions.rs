//! Every name that is written in a file, and what it stands for.
//!
//! A field of a map or a record is left out where it is read, because only a run can tell whose it is.

use foldhash::{HashMap, HashSet};
use synsema_bytecode::catalog::Builtin;
use synsema_grammar::ast::{ExprId, ExprKind, Name, Node, Pattern, Span, StmtId, StmtKind};

use super::lookup::{Definition, Lookup, NameKind};
use crate::resolve::{Meaning, bound_name};
use crate::schema::{Subject, TaggedTask, TypeName};
use crate::{Project, ProjectFile};

/// One name in a file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mention {
    pub(super) span: Span,
    pub(super) target: Target,
    pub(super) role: Role,
    /// The name or member expression, if it is one.
    pub(super) expression: Option<ExprId>,
    /// It is the `key` of a pattern `{key}`, which both picks an entry and binds a variable.
    pub(super) is_also_key: bool,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Target {
    Defined(Definition),
    Builtin(Builtin),
    Constant(f64),
    /// The capability of this `require`.
    Capability(StmtId),
}

/// What is done with a name where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It is bound.
    Binding,
    /// It is read, called or passed.
    Read,
    /// A `set` changes it, or a part of it.
    Write,
}

/// The name of the entry file that holds `offset`, or ends there.
pub(super) fn mention_at(project: &Project, offset: u32) -> Option<Mention> {
    let holds = |span: Span| (span.start..=span.end).contains(&offset);
    let tree = project.entry().tree();
    let around = tree.body.iter().copied().filter(|&top| holds(tree[top].span));
    let tagged = project.entry().source().tagged_tasks().iter().filter(|it| holds(it.comments));
    mentions_in(project, 0, around, tagged).into_iter().rfind(|mention| holds(mention.span))
}

/// The names of one of the project's files, in source order.
pub(super) fn mentions(project: &Project, file: usize) -> Vec<Mention> {
    let source = project.file(file).source();
    mentions_in(project, file, source.tree().body.iter().copied(), source.tagged_tasks().iter())
}

fn mentions_in<'p>(
    project: &'p Project,
    index: usize,
    statements: impl Iterator<Item = StmtId>,
    tagged_tasks: impl Iterator<Item = &'p TaggedTask>,
) -> Vec<Mention> {
    let file = project.file(index);
    let lookup = Lookup::new(project);
    let mut walk =
        Walk { project, file, index, lookup, written: HashSet::default(), found: Vec::new() };
    for node in statements.flat_map(|top| file.tree().descendants(Node::Stmt(top))) {
        match node {
            Node::Stmt(id) => walk.statement(id),
            Node::Expr(id) => walk.expression(id),
        }
    }
    tagged_tasks.for_each(|tagged| walk.tags(tagged));
    walk.found.sort_unstable_by_key(|mention| mention.span);
    walk.found
}

struct Walk<'p> {
    project: &'p Project,
    file: &'p ProjectFile,
    index: usize,
    lookup: Lookup<'p>,
    /// What the `set` statements so far change.
    written: HashSet<ExprId>,
    found: Vec<Mention>,
}

impl Walk<'_> {
    fn statement(&mut self, id: StmtId) {
        let statement = &self.file.tree()[id].kind;
        self.bindings(bound_name(statement).map(|(name, _)| name));
        match statement {
            StmtKind::Task(task) => self.bindings(task.parameters.iter().map(|it| &it.name)),
            StmtKind::Each { variable, .. } => self.bindings([variable]),
            StmtKind::Try { name, .. } => self.bindings(name),
            StmtKind::Match { arms, .. } => arms.iter().for_each(|arm| self.pattern(&arm.pattern)),
            StmtKind::Set { target, .. } => self.note_write(*target),
            StmtKind::Type { fields, .. } => {
                for (field, ty) in fields {
                    self.part(id, field, NameKind::Field);
                    self.type_name(&TypeName { module: None, name: ty.clone() });
                }
            }
            StmtKind::Enum { variants, .. } => {
                for variant in variants {
                    self.part(id, &variant.name, NameKind::Variant);
                    variant.fields.iter().for_each(|field| self.part(id, field, NameKind::Field));
                }
            }
            StmtKind::Require(require) => {
                self.add(require.capability.span, Target::Capability(id), Role::Read);
            }
            _ => {}
        }
    }

    fn expression(&mut self, id: ExprId) {
        let expression = &self.file.tree()[id];
        match &expression.kind {
            ExprKind::Name(_) if self.file.resolution().reference(id).is_none() => {
                self.binding(expression.span, false);
            }
            ExprKind::Name(_) => self.usage(id, expression.span),
            ExprKind::Member { field, .. } => self.usage(id, field.span),
            ExprKind::Lambda { parameters, .. } => self.bindings(parameters),
            ExprKind::Call { callee, arguments, .. } => {
                for name in arguments.iter().flat_map(|argument| &argument.name) {
                    if let Some(found) = self.lookup.parameter(self.index, *callee, &name.text) {
                        self.add(name.span, Target::Defined(found), Role::Read);
                    }
                }
            }
            _ => {}
        }
    }

    fn tags(&mut self, tagged: &TaggedTask) {
        let parameters = tagged.task(self.file.source()).into_iter().flat_map(|it| &it.parameters);
        let parameters: HashMap<_, _> = parameters.map(|it| (&it.name.text, &it.name)).collect();
        for tag in &tagged.tags {
            if let Subject::Parameter(name) = &tag.subject
                && let Some(parameter) = parameters.get(&name.text)
            {
                self.read_of(name.span, self.index, parameter);
            }
            if let Some(written) = tag.type_name() {
                self.type_name(written);
            }
        }
    }

    /// The name of a `type`, in a tag or after a field.
    fn type_name(&mut self, written: &TypeName) {
        if let Some(alias) = &written.module
            && let Some(import) = self.file.source().type_scope().module_named(&alias.text)
            && let Some((bound, _)) = bound_name(&self.file.tree()[import].kind)
        {
            self.read_of(alias.span, self.index, bound);
        }
        if let Some((file, statement)) = written.find(self.project, self.index)
            && let Some((bound, _)) = bound_name(&self.project.file(file).tree()[statement].kind)
        {
            self.read_of(written.name.span, file, bound);
        }
    }

    /// Adds `span` as a read of the variable that the name `bound` binds in some file.
    fn read_of(&mut self, span: Span, file: usize, bound: &Name) {
        if let Some(variable) = self.project.file(file).resolution().binding(bound.span) {
            self.add(span, Target::Defined(self.lookup.variable(file, variable)), Role::Read);
        }
    }

    /// The binders of a pattern that are not expressions, and so are not met by the walk.
    fn pattern(&mut self, whole: &Pattern) {
        let mut pending = vec![whole];
        while let Some(pattern) = pending.pop() {
            match pattern {
                Pattern::Expr(_) => {}
                Pattern::List { before, rest, after, .. } => {
                    self.bindings(rest.iter().flat_map(|rest| &rest.name));
                    pending.extend(before.iter().chain(after));
                }
                Pattern::Map { entries, .. } => {
                    for (key, value) in entries {
                        match value {
                            Some(value) => pending.push(value),
                            None => self.binding(key.span, true),
                        }
                    }
                }
            }
        }
    }

    /// `set tax.TABLE["k"]` changes `TABLE`: the last name on the way that has a definition.
    fn note_write(&mut self, mut target: ExprId) {
        while self.lookup.expression(self.index, target).is_none()
            && let ExprKind::Member { object, .. } | ExprKind::Index { object, .. } =
                self.file.tree()[target].kind
        {
            target = object;
        }
        self.written.insert(target);
    }

    fn usage(&mut self, id: ExprId, span: Span) {
        let defined = self.lookup.expression(self.index, id);
        let target = match (defined, self.file.resolution().certain(id)) {
            (Some(definition), _) => Target::Defined(definition),
            (_, Some(Meaning::Builtin(builtin))) => Target::Builtin(builtin),
            (_, Some(Meaning::Constant(value))) => Target::Constant(value),
            _ => return,
        };
        let role = if self.written.contains(&id) { Role::Write } else { Role::Read };
        self.found.push(Mention { span, target, role, expression: Some(id), is_also_key: false });
    }

    fn bindings<'a>(&mut self, names: impl IntoIterator<Item = &'a Name>) {
        names.into_iter().for_each(|name| self.binding(name.span, false));
    }

    fn binding(&mut self, span: Span, is_also_key: bool) {
        let Some(variable) = self.file.resolution().binding(span) else { return };
        let target = Target::Defined(self.lookup.variable(self.index, variable));
        self.found.push(Mention {
            span,
            target,
            role: Role::Binding,
            expression: None,
            is_also_key,
        });
    }

    /// A field or a variant, where its `type` or `enum` lists it.
    fn part(&mut self, owner: StmtId, name: &Name, kind: NameKind) {
        let file = self.index;
        let span = name.span;
        let definition = Definition { file, span, kind, statement: Some(owner), variable: None };
        self.add(span, Target::Defined(definition), Role::Binding);
    }

    fn add(&mut self, span: Span, target: Target, role: Role) {
        self.found.push(Mention { span, target, role, expression: None, is_also_key: false });
    }
}
