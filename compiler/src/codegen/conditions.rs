//! Expressions whose truth decides a jump, so that no bool is made.

use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::Register;
use synsema_grammar::ast::{Comparison, ExprId, ExprKind};

use super::generator::{Generator, Jumps, PENDING};

impl Generator<'_> {
    /// Jumps if the expression's truth is `when`, and otherwise goes on.
    pub(super) fn jump_if(&mut self, id: ExprId, when: bool) -> Jumps {
        self.node(self.tree[id].span, |this| match &this.tree[id].kind {
            &ExprKind::Bool(truth) => Jumps::from_iter((truth == when).then(|| this.skip())),
            &ExprKind::Not(operand) => this.jump_if(operand, !when),
            &ExprKind::And(left, right) => this.short_circuit(left, false, right, when),
            &ExprKind::Or(left, right) => this.short_circuit(left, true, right, when),
            ExprKind::Comparison { first, rest } => this.chain(*first, rest, when),
            _ => {
                let value = this.operand(id);
                vec![this.jump(JumpIf { value, when, target: PENDING })]
            }
        })
    }

    /// `left` settles the whole when its truth is `decisive`.
    fn short_circuit(&mut self, left: ExprId, decisive: bool, right: ExprId, when: bool) -> Jumps {
        let settled = self.jump_if(left, decisive);
        let last = self.jump_if(right, when);
        self.settle(settled, decisive == when, last)
    }

    fn settle(&mut self, mut early: Jumps, early_ones_jump: bool, last: Jumps) -> Jumps {
        if !early_ones_jump {
            self.land(early.drain(..));
        }
        early.extend(last);
        early
    }

    fn chain(&mut self, first: ExprId, rest: &[(Comparison, ExprId)], when: bool) -> Jumps {
        let Some((&(operator, last), middle)) = rest.split_last() else { return Jumps::new() };
        let mut left = self.operand(first);
        let mut failed = Jumps::new();
        for &(operator, right) in middle {
            let right = self.operand(right);
            failed.push(self.briefly(|this| this.compare_registers(left, operator, right, false)));
            left = right;
        }
        let last = self.compare(left, operator, last, when);
        self.settle(failed, !when, vec![last])
    }

    /// Compares with an expression, which stays in the instruction if it is a simple literal.
    pub(super) fn compare(
        &mut self,
        left: Register,
        operator: Comparison,
        right: ExprId,
        when: bool,
    ) -> usize {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let target = PENDING;
        let when_equal = when == (operator == Equal);
        let jump = match (operator, self.small_int(right), &self.tree[right].kind) {
            (Equal | NotEqual, Some(right), _) => {
                JumpIfEqualInt { left, right, when: when_equal, target }
            }
            (Less, Some(right), _) => JumpIfLessInt { left, right, when, target },
            (LessOrEqual, Some(right), _) => JumpIfAtMostInt { left, right, when, target },
            (Greater, Some(right), _) => JumpIfGreaterInt { left, right, when, target },
            (GreaterOrEqual, Some(right), _) => JumpIfAtLeastInt { left, right, when, target },
            (Equal | NotEqual, _, ExprKind::Nothing) => {
                JumpIfNothing { value: left, when: when_equal, target }
            }
            (Equal | NotEqual, _, ExprKind::Text(text)) => {
                JumpIfEqualText { left, right: self.builder.text(text), when: when_equal, target }
            }
            _ => {
                let right = self.operand(right);
                return self.compare_registers(left, operator, right, when);
            }
        };
        self.jump(jump)
    }

    fn compare_registers(
        &mut self,
        left: Register,
        operator: Comparison,
        right: Register,
        when: bool,
    ) -> usize {
        let target = PENDING;
        let jump = match operator {
            Comparison::Equal => JumpIfEqual { left, right, when, target },
            Comparison::NotEqual => JumpIfEqual { left, right, when: !when, target },
            Comparison::Less => JumpIfLess { left, right, when, target },
            Comparison::LessOrEqual => JumpIfAtMost { left, right, when, target },
            Comparison::Greater => JumpIfLess { left: right, right: left, when, target },
            Comparison::GreaterOrEqual => JumpIfAtMost { left: right, right: left, when, target },
            Comparison::In | Comparison::NotIn => {
                let value = self.temporary();
                self.emit(In { to: value, item: left, container: right });
                JumpIf { value, when: when == (operator == Comparison::In), target }
            }
        };
        self.jump(jump)
    }
}
