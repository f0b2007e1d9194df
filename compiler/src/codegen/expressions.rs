//! Expressions, and the operators that give a value.

use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::Register;
use synsema_grammar::ast::{Arithmetic, Elsewhere, ExprId, ExprKind};

use super::generator::{Generator, Target};

impl Generator<'_> {
    pub(super) fn expression(&mut self, id: ExprId, target: Target) {
        self.node(self.tree[id].span, |this| this.expression_parts(id, target));
    }

    /// A register that holds the expression's value: its variable's own, or a new one.
    pub(super) fn operand(&mut self, id: ExprId) -> Register {
        self.first_operand(id, Target::Discard)
    }

    /// As `operand`, but it may borrow the target, so that a long chain needs one register.
    pub(super) fn first_operand(&mut self, id: ExprId, target: Target) -> Register {
        self.register_named(id).unwrap_or_else(|| {
            let register = self.workspace(target);
            self.expression(id, Target::Temporary(register));
            register
        })
    }

    fn expression_parts(&mut self, id: ExprId, target: Target) {
        match &self.tree[id].kind {
            ExprKind::Nothing => self.deliver_nothing(target),
            &ExprKind::Bool(value) => self.produce(target, |to| LoadBool { to, value }),
            ExprKind::Number(number) => self.number(number, target),
            ExprKind::Text(text) => self.text(text, target),
            ExprKind::Template(parts) => self.template(parts, target),
            ExprKind::Name(name) => self.name(id, name, target),
            ExprKind::List(items) => self.list(items, target),
            ExprKind::Map(entries) => self.map(entries, target),
            ExprKind::Member { .. } | ExprKind::Index { .. } => self.read_place(id, target),
            ExprKind::Call { callee, arguments, piped } => {
                self.call(*callee, arguments, *piped, target)
            }
            ExprKind::Negate(_) if let Some(value) = self.small_int(id) => {
                self.produce(target, |to| LoadInt { to, value });
            }
            ExprKind::Negate(operand) => {
                let value = self.first_operand(*operand, target);
                self.produce(target, |to| Negate { to, value });
            }
            &ExprKind::Arithmetic { operator, left, right } => {
                self.arithmetic(operator, left, right, target);
            }
            ExprKind::Not(_)
            | ExprKind::And(..)
            | ExprKind::Or(..)
            | ExprKind::Comparison { .. } => {
                let truth = |value| {
                    move |this: &mut Self| this.produce(target, |to| LoadBool { to, value })
                };
                self.choose(id, target, truth(true), truth(false));
            }
            &ExprKind::When { condition, value, alternative } => self.choose(
                condition,
                target,
                |this| this.expression(value, target),
                |this| match alternative {
                    Some(alternative) => this.expression(alternative, target),
                    None => this.deliver_nothing(target),
                },
            ),
            ExprKind::Lambda { parameters, body } => self.lambda(id, parameters, *body, target),
            ExprKind::Sandbox(operand) => {
                self.sandbox(None, |this| this.expression(*operand, target))
            }
            ExprKind::Show { value, label } => self.show(*value, label.as_ref(), target),
            ExprKind::Block(statement) => match target {
                // The block's statements may read the variable, and a loop in it delivers each turn.
                Target::Variable(_) => {
                    let value = self.temporary();
                    self.statement(*statement, Target::Temporary(value));
                    self.deliver(value, target);
                }
                _ => self.statement(*statement, target),
            },
            ExprKind::Elsewhere(construct) => self.elsewhere(construct),
        }
    }

    pub(super) fn choose(
        &mut self,
        condition: ExprId,
        target: Target,
        if_true: impl FnOnce(&mut Self),
        if_false: impl FnOnce(&mut Self),
    ) {
        let fails = self.jump_if(condition, false);
        if_true(self);
        let done = (target != Target::Return).then(|| self.skip());
        self.land(fails);
        if_false(self);
        self.land(done);
    }

    fn arithmetic(&mut self, operator: Arithmetic, left: ExprId, right: ExprId, target: Target) {
        let left = self.first_operand(left, target);
        let takes_int = !matches!(operator, Arithmetic::Divide | Arithmetic::Power);
        if let Some(right) = self.small_int(right).filter(|_| takes_int) {
            return self.produce(target, |to| match operator {
                Arithmetic::Add => AddInt { to, left, right },
                Arithmetic::Subtract => SubtractInt { to, left, right },
                Arithmetic::Multiply => MultiplyInt { to, left, right },
                Arithmetic::FloorDivide => FloorDivideInt { to, left, right },
                _ => RemainderInt { to, left, right },
            });
        }
        let right = self.operand(right);
        self.produce(target, |to| match operator {
            Arithmetic::Add => Add { to, left: left.into(), right },
            Arithmetic::Subtract => Subtract { to, left, right },
            Arithmetic::Multiply => Multiply { to, left, right },
            Arithmetic::Divide => Divide { to, left, right },
            Arithmetic::FloorDivide => FloorDivide { to, left, right },
            Arithmetic::Remainder => Remainder { to, left, right },
            Arithmetic::Power => Power { to, left, right },
        });
    }

    pub(super) fn elsewhere(&mut self, construct: &Elsewhere) {
        let keyword = construct.keyword;
        self.raise(&format!(
            "`{keyword}` is not supported: it parses, but this runtime does not run it"
        ));
    }
}
