//! Files, tasks, lambdas, tests, types and enums.

use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::{Export, File, Parameter, ParameterDefault};
use synsema_grammar::ast::{
    self, Block, ExprId, ExprKind, Name, Node, StmtId, StmtKind, Task, Variant,
};

use super::constructors::{TAG, tag_of};
use super::generator::{Generator, PENDING, Target, each_of};
use super::unit::UnitBuilder;
use super::variables::{Storage, needs_cell};
use crate::resolve::{FunctionId, VariableId};
use crate::{Project, ProjectFile};

pub(super) fn file(
    project: &Project,
    index: usize,
    file: &ProjectFile,
    name: &str,
    builder: &mut UnitBuilder,
) -> File {
    let mut top_level = Generator::new(project, index, file, builder);
    let tree = file.tree();
    let names = file.resolution();
    top_level.scoped_block(&tree.body, Target::Discard);
    for &statement in tree.body.iter().filter(|_| index == 0) {
        if let StmtKind::Test { name, body } = &tree[statement].kind {
            top_level.test(statement, &name.value, body);
        }
    }
    let exported = names.scope(&tree.body).iter().filter(|&&id| names[id].is_exported);
    let export = |&id: &VariableId| Export {
        global: top_level.global(id),
        is_task: names[id].definition.is_some_and(|it| matches!(tree[it].kind, StmtKind::Task(_))),
    };
    let exports = exported.map(export).collect();
    File { path: name.into(), body: top_level.finish(FunctionId::TOP_LEVEL), exports }
}

impl Generator<'_> {
    fn test(&mut self, statement: StmtId, name: &str, body: &Block) {
        let Some(id) = self.names.function(Node::Stmt(statement)) else { return };
        let mut test = self.inner();
        test.function.name = Some(name.into());
        test.scoped_block(body, Target::Discard);
        let test = test.finish(id);
        self.builder.unit.tests.push(test);
    }

    pub(super) fn task(&mut self, statement: StmtId, task: &Task, target: Target) {
        // A local task that keeps its name finds itself in its own frame, so it forms no cycle.
        let own_name = self.names.binding(task.name.span);
        let own_name =
            own_name.filter(|&id| !self.names[id].is_file_level && !needs_cell(&self.names[id]));
        self.closure(Node::Stmt(statement), own_name, target, |inner| {
            inner.function.name = Some(task.name.text.to_string());
            inner.checks_result =
                inner.file_index == 0 && inner.builder.checked_task == Some(statement);
            inner.function.declarations = inner.project.declarations(inner.file_index, task);
            inner.parameters(&task.parameters);
            inner.scoped_block(&task.body, Target::Return);
        });
    }

    pub(super) fn lambda(&mut self, lambda: ExprId, names: &[Name], body: ExprId, target: Target) {
        let plain =
            |name: &Name| ast::Parameter { name: name.clone(), declared_type: None, default: None };
        self.closure(Node::Expr(lambda), None, target, |inner| {
            inner.parameters(&names.iter().map(plain).collect::<Vec<_>>());
            inner.expression(body, Target::Return);
        });
    }

    fn closure(
        &mut self,
        node: Node,
        own_name: Option<VariableId>,
        target: Target,
        body: impl FnOnce(&mut Generator),
    ) {
        let Some(id) = self.names.function(node) else { return };
        let captured = self.names.captures(id).iter().copied();
        let captured: Vec<_> = captured.filter(|&variable| Some(variable) != own_name).collect();

        let mut inner = self.inner();
        inner.is_task = true;
        inner.storage.extend(own_name.map(|variable| (variable, Storage::Register(0))));
        for (&variable, capture) in captured.iter().zip(0..u16::MAX) {
            let is_shared = needs_cell(&inner.names[variable]);
            let storage =
                if is_shared { Storage::Shared(capture) } else { Storage::Captured(capture) };
            inner.storage.insert(variable, storage);
        }
        body(&mut inner);
        let function = inner.finish(id);

        let captures =
            self.in_order(&captured, |this, &variable, to| match this.storage_of(variable) {
                Storage::Cell(cell) => this.deliver(cell, to),
                Storage::Shared(capture) => this.produce(to, |to| LoadCapture { to, capture }),
                _ => this.read_variable(variable, to),
            });
        self.produce(target, |to| NewClosure { to, captures, function });
    }

    /// The start of a task: it fills in the defaults of the arguments that were left out.
    fn parameters(&mut self, parameters: &[ast::Parameter]) {
        let registers = self.temporaries(parameters.len());
        for (parameter, value) in parameters.iter().zip(each_of(registers)) {
            if let Some(default) = parameter.default {
                let given = self.jump(JumpIfBound { value, when: true, target: PENDING });
                self.expression(default, Target::Temporary(value));
                self.land([given]);
            }
            self.adopt(parameter.name.span, value);
            self.function.parameters.push(Parameter {
                name: parameter.name.text.to_string(),
                declared_type: parameter.declared_type.as_ref().map(|it| it.text.to_string()),
                default: match parameter.default.map(|default| &self.tree[default].kind) {
                    None => ParameterDefault::None,
                    Some(ExprKind::Nothing) => ParameterDefault::Nothing,
                    Some(_) => ParameterDefault::Computed,
                },
            });
        }
    }

    pub(super) fn record_type(&mut self, name: &Name, fields: &[(Name, Name)], target: Target) {
        let shape = self.builder.shape(fields.iter().map(|(field, _)| &*field.text));
        let name = self.builder.text(&name.text);
        self.produce(target, |to| NewConstructor { to, name, shape, is_variant: false });
    }

    pub(super) fn enumeration(&mut self, name: &Name, variants: &[Variant], target: Target) {
        let object = self.workspace(target);
        self.tagged("__enum", &name.text, Target::Temporary(object));
        let value = self.temporary();
        for variant in variants {
            let tag = tag_of(name, &variant.name);
            if variant.fields.is_empty() {
                self.briefly(|this| this.tagged(TAG, &tag, Target::Temporary(value)));
            } else {
                let fields = variant.fields.iter().map(|field| &*field.text);
                let shape = self.builder.shape(std::iter::once(TAG).chain(fields));
                let name = self.builder.text(&tag);
                self.emit(NewConstructor { to: value, name, shape, is_variant: true });
            }
            let field = self.builder.text(&variant.name.text);
            self.emit(SetField { object, field, from: value.into() });
        }
        self.deliver(object, target);
    }

    /// The map `{key: tag}`.
    fn tagged(&mut self, key: &str, tag: &str, target: Target) {
        let values = self.in_order(&[tag], |this, tag, to| this.text(tag, to));
        let shape = self.builder.shape([key]);
        self.produce(target, |to| NewRecord { to, values, shape });
    }
}
