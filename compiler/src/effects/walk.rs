//! The one pass over a tree that gathers its [`Facts`].

use synsema_bytecode::catalog::{Attribute, Builtin, CallsBuiltin, SystemBuiltin};
use synsema_grammar::ast::{ExprId, ExprKind, Name, Node, Span, StmtId, StmtKind, Tree};

use super::facts::{
    Context, Definition, Facts, Mention, Parameter, Role, Site, Target, changed_by,
};
use crate::resolve::{FunctionId, Meaning, Resolution};

const PRINT: Builtin = Builtin::System(SystemBuiltin::Print);

impl Facts {
    pub(crate) fn of(tree: &Tree, names: &Resolution) -> Self {
        let top = Context::inside(FunctionId::TOP_LEVEL);
        let pending = tree.body.iter().map(|&id| (Node::Stmt(id), top)).collect();
        let mut walk = Walk { tree, names, pending, facts: Self::default() };
        while let Some((node, context)) = walk.pending.pop() {
            match node {
                Node::Stmt(id) => walk.statement(id, context),
                Node::Expr(id) => walk.expression(id, context),
            }
        }
        let mut facts = walk.facts;
        // What a plain local holds was mentioned in the same function, so it leads nowhere new.
        facts.mentions.retain(|mention| match mention.target {
            Target::Variable(id) => names[id].is_captured || facts.definitions.contains_key(&id),
            Target::Lambda(_) | Target::Export(_) => true,
        });
        facts
    }
}

impl Context {
    fn inside(function: FunctionId) -> Self {
        Self { function, role: Role::Value, stored_in: None, is_guarded: false }
    }

    fn guarded(self) -> Self {
        Self { is_guarded: true, ..self }
    }
}

struct Walk<'a> {
    tree: &'a Tree,
    names: &'a Resolution,
    pending: Vec<(Node, Context)>,
    facts: Facts,
}

impl Walk<'_> {
    fn statement(&mut self, id: StmtId, context: Context) {
        let node = Node::Stmt(id);
        let statement = &self.tree[id];
        match &statement.kind {
            StmtKind::Task(task) => {
                let parameters = task.parameters.iter().map(|it| (&it.name, it.default));
                let function = self.function(node, parameters);
                self.define(&task.name, function.map(Definition::Function));
            }
            StmtKind::Let { name, value, .. } => {
                if let ExprKind::Lambda { parameters, .. } = &self.tree[*value].kind {
                    let function = self.lambda(*value, parameters);
                    // As the last statement of a task, a `let` hands its value to the caller.
                    if context.function != FunctionId::TOP_LEVEL {
                        self.mention_lambda(*value, function, context);
                    }
                    return self.define(name, function.map(Definition::Function));
                }
                self.define(name, None);
                self.children(
                    node,
                    Context { stored_in: self.names.binding(name.span), ..context },
                );
            }
            StmtKind::Set { target, .. } => {
                let stored_in = changed_by(self.tree, self.names, *target).next();
                self.children(node, Context { stored_in, ..context });
            }
            StmtKind::Use { alias, .. } => {
                self.define(alias, Some(Definition::Module(id)));
                self.facts.imports.push((id, context));
            }
            StmtKind::Test { .. } => {
                let function = self.function(node, []);
                self.facts.tests.extend(function);
            }
            StmtKind::Sandbox { .. } | StmtKind::Require(_) => {
                self.children(node, context.guarded());
            }
            StmtKind::Log(_) => self.printing(node, statement.span, context),
            StmtKind::Elsewhere { .. } => self.construct(node, context),
            _ => self.children(node, context),
        }
    }

    fn expression(&mut self, id: ExprId, context: Context) {
        let node = Node::Expr(id);
        let expression = &self.tree[id];
        let around = Context { role: Role::Value, ..context };
        match &expression.kind {
            ExprKind::Text(_) | ExprKind::Number(_) => {}
            ExprKind::Name(_) => self.name(id, context),
            ExprKind::Member { object, .. } if let Some(import) = self.module_named(*object) => {
                let target = Target::Export(import);
                self.facts.mentions.push(Mention { expression: id, target, context });
            }
            ExprKind::Lambda { parameters, .. } => {
                let function = self.lambda(id, parameters);
                self.mention_lambda(id, function, context);
            }
            ExprKind::Call { callee, arguments, .. } => {
                let handed = match self.names.certain(*callee) {
                    Some(Meaning::Builtin(Builtin::Calls(CallsBuiltin::AssertError))) => {
                        around.guarded()
                    }
                    Some(Meaning::Builtin(builtin)) if builtin.has(Attribute::CallsBack) => {
                        Context { role: Role::Callback(id), ..around }
                    }
                    _ => around,
                };
                let called = Context { role: Role::Callee(id), ..around };
                self.pending.push((Node::Expr(*callee), called));
                self.pending.extend(arguments.iter().map(|it| (Node::Expr(it.value), handed)));
            }
            ExprKind::Sandbox(_) => self.children(node, around.guarded()),
            ExprKind::Show { .. } => self.printing(node, expression.span, around),
            ExprKind::Elsewhere(_) => self.construct(node, around),
            _ => self.children(node, around),
        }
    }

    fn name(&mut self, id: ExprId, context: Context) {
        let Some(reference) = self.names.reference(id) else { return };
        for variable in reference.variables() {
            let target = Target::Variable(variable);
            self.facts.mentions.push(Mention { expression: id, target, context });
        }
        if let Some(Meaning::Builtin(builtin @ Builtin::Testing(_))) = reference.certain() {
            self.facts.fixtures.push(Site { builtin, span: self.tree[id].span, context });
        }
        if let Meaning::Builtin(builtin) = reference.otherwise
            && !builtin.entry().effects.is_empty()
        {
            let whole = if let Role::Callee(call) = context.role { call } else { id };
            let context = if reference.maybe.is_empty() { context } else { context.guarded() };
            self.facts.sites.push(Site { builtin, span: self.tree[whole].span, context });
        }
    }

    /// The `use` whose alias an expression is, if it can be nothing else.
    fn module_named(&self, name: ExprId) -> Option<StmtId> {
        let variable = &self.names[self.names.only_variable(name)?];
        let is_use = |&id: &StmtId| matches!(self.tree[id].kind, StmtKind::Use { .. });
        variable.definition.filter(|id| !variable.is_rebound && is_use(id))
    }

    fn printing(&mut self, node: Node, span: Span, context: Context) {
        self.facts.sites.push(Site { builtin: PRINT, span, context });
        self.children(node, context);
    }

    fn construct(&mut self, node: Node, context: Context) {
        let function = self.function(node, []);
        self.facts.constructs.extend(function.map(|it| (it, context)));
    }

    fn lambda(&mut self, id: ExprId, parameters: &[Name]) -> Option<FunctionId> {
        self.function(Node::Expr(id), parameters.iter().map(|name| (name, None)))
    }

    fn mention_lambda(&mut self, id: ExprId, function: Option<FunctionId>, context: Context) {
        let mention = |it| Mention { expression: id, target: Target::Lambda(it), context };
        self.facts.mentions.extend(function.map(mention));
    }

    fn function<'n>(
        &mut self,
        node: Node,
        parameters: impl IntoIterator<Item = (&'n Name, Option<ExprId>)>,
    ) -> Option<FunctionId> {
        let function = self.names.function(node)?;
        let parameters = parameters.into_iter().filter_map(|(name, default)| {
            Some(Parameter { variable: self.names.binding(name.span)?, default })
        });
        self.facts.parameters.insert(function, parameters.collect());
        self.children(node, Context::inside(function));
        Some(function)
    }

    fn define(&mut self, name: &Name, definition: Option<Definition>) {
        let Some(variable) = self.names.binding(name.span) else { return };
        if self.names[variable].is_exported {
            self.facts.exports.insert(name.text.clone(), variable);
        }
        if let Some(definition) = definition {
            self.facts.definitions.entry(variable).or_default().push(definition);
        }
    }

    fn children(&mut self, node: Node, context: Context) {
        self.tree.children(node, |child| self.pending.push((child, context)));
    }
}
