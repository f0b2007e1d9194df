//! Statements. Each has a value, which only the last of a block delivers.

use synsema_bytecode::code::Instruction::*;
use synsema_grammar::ast::{Block, ExprId, Quoted, StmtId, StmtKind};

use super::generator::{Generator, Target};

impl Generator<'_> {
    pub(super) fn block(&mut self, block: &[StmtId], target: Target) {
        let Some((&last, rest)) = block.split_last() else { return self.deliver_nothing(target) };
        rest.iter().for_each(|&statement| self.statement(statement, Target::Discard));
        self.statement(last, target);
    }

    pub(super) fn scoped_block(&mut self, block: &Block, target: Target) {
        self.briefly(|this| {
            this.open_scope(block);
            this.block(block, target);
        });
    }

    pub(super) fn statement(&mut self, id: StmtId, target: Target) {
        self.node(self.tree[id].span, |this| this.statement_parts(id, target));
    }

    fn statement_parts(&mut self, id: StmtId, target: Target) {
        match &self.tree[id].kind {
            StmtKind::Expr(value) => self.expression(*value, target),
            StmtKind::Let { name, value, .. } => {
                self.bind(name.span, target, |this, to| this.expression(*value, to));
            }
            StmtKind::Set { target: place, value } => self.set(*place, *value, target),
            StmtKind::Give(value) => self.give(*value),
            StmtKind::Stop(operand) => self.stop(*operand),
            StmtKind::Raise(message) => {
                let message = self.operand(*message);
                self.emit(Raise { message });
            }
            StmtKind::When { branches, otherwise } => {
                self.when(branches, otherwise.as_deref(), target)
            }
            StmtKind::Each { variable, collection, body } => {
                self.repeat(target, |this, turn| this.each(variable, *collection, body, turn));
            }
            StmtKind::While { condition, body } => {
                self.repeat(target, |this, turn| this.while_loop(*condition, body, turn));
            }
            StmtKind::Match { subject, arms, otherwise } => {
                self.match_arms(*subject, arms, otherwise.as_deref(), target);
            }
            StmtKind::Try { body, recover_span, name, recover } => {
                self.try_block(
                    body,
                    name.as_ref().map_or(*recover_span, |it| it.span),
                    recover,
                    target,
                );
            }
            StmtKind::Sandbox { under, body } => {
                self.sandbox(*under, |this| this.scoped_block(body, target))
            }
            StmtKind::Traced { body, .. } => self.block(body, target),
            StmtKind::Task(task) => {
                self.bind(task.name.span, target, |this, to| this.task(id, task, to))
            }
            StmtKind::Type { name, fields, .. } => {
                self.bind(name.span, target, |this, to| this.record_type(name, fields, to));
            }
            StmtKind::Enum { name, variants, .. } => {
                self.bind(name.span, target, |this, to| this.enumeration(name, variants, to));
            }
            StmtKind::Use { path, alias } => {
                self.bind(alias.span, target, |this, to| this.import(id, path, to))
            }
            StmtKind::Elsewhere { construct, .. } => self.elsewhere(construct),
            valueless => {
                match valueless {
                    StmtKind::Log(value) => self.log(*value),
                    StmtKind::Checkpoint(value) => self.expression(*value, Target::Discard),
                    StmtKind::Invariant { label, condition } => {
                        self.invariant(label.as_ref(), *condition)
                    }
                    StmtKind::Intent(_) if self.replaces_an_intent(id) => {
                        self.raise("Cannot declare a new intent once the program is running");
                    }
                    _ => {}
                }
                self.deliver_nothing(target);
            }
        }
    }

    fn import(&mut self, statement: StmtId, path: &Quoted, target: Target) {
        match self.file.import(statement) {
            Some(file) => self.produce(target, |to| Import { to, file: file as u32 }),
            None => self.raise(&format!(
                "`use {:?}` is not supported: this runtime runs no packages or trusted modules",
                path.value
            )),
        }
    }

    fn invariant(&mut self, label: Option<&Quoted>, condition: ExprId) {
        let holds = self.jump_if(condition, true);
        let label = label.map_or("unnamed invariant", |label| &label.value);
        self.raise(&format!("Invariant violation: {label}"));
        self.land(holds);
    }

    /// Whether the entry file has an intent already, and code has run, by the time this one does.
    fn replaces_an_intent(&self, intent: StmtId) -> bool {
        let earlier = self.tree.body.iter().take_while(|&&each| each != intent);
        let mut has_intent = false;
        let mut has_run = false;
        for &statement in earlier {
            match self.tree[statement].kind {
                StmtKind::Intent(_) => has_intent = true,
                StmtKind::Require(_) => {}
                _ => has_run = true,
            }
            if has_intent && has_run {
                return self.file_index == 0;
            }
        }
        false
    }
}
