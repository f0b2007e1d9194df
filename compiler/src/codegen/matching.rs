//! `match`: each pattern becomes tests that jump to the next arm.

use synsema_bytecode::code::Instruction::{self, *};
use synsema_bytecode::code::Register;
use synsema_grammar::ast::{Arm, Comparison, ExprId, ExprKind, Pattern, Span, StmtId};

use super::constructors::Constructor;
use super::generator::{Generator, Jumps, PENDING, Target};

impl Generator<'_> {
    pub(super) fn match_arms(
        &mut self,
        subject: ExprId,
        arms: &[Arm],
        otherwise: Option<&[StmtId]>,
        target: Target,
    ) {
        let subject = self.operand(subject);
        let mut done = Jumps::new();
        for arm in arms {
            self.node(arm.span, |this| {
                let mut fails = Jumps::new();
                this.open_scope(&arm.body);
                this.pattern(&arm.pattern, subject, &mut fails);
                fails.extend(arm.guard.into_iter().flat_map(|guard| this.jump_if(guard, false)));
                this.block(&arm.body, target);
                done.push(this.skip());
                this.land(fails);
            });
        }
        self.block(otherwise.unwrap_or_default(), target);
        self.land(done);
    }

    fn pattern(&mut self, pattern: &Pattern, value: Register, fails: &mut Jumps) {
        match pattern {
            Pattern::Expr(expression) => self.expression_pattern(*expression, value, fails),
            Pattern::List { before, rest, after, .. } => {
                let length = (before.len() + after.len()) as i32;
                fails.push(self.jump(MatchList {
                    value,
                    length,
                    or_more: rest.is_some(),
                    target: PENDING,
                }));
                let from_the_end = after.iter().zip(-(after.len() as i32)..);
                for (item, index) in before.iter().zip(0..) {
                    self.part(
                        |to| GetItem { to, object: value, index },
                        |this, it| this.pattern(item, it, fails),
                    );
                }
                if let Some(name) = rest.as_ref().and_then(|rest| rest.name.as_ref()) {
                    let before = self.count(before.len());
                    let after = self.count(after.len());
                    let rest = |to| ListRest { to, list: value, before, after };
                    self.part(rest, |this, rest| this.binder(name.span, rest));
                }
                for (item, index) in from_the_end {
                    self.part(
                        |to| GetItem { to, object: value, index },
                        |this, it| this.pattern(item, it, fails),
                    );
                }
            }
            Pattern::Map { entries, .. } => {
                fails.push(self.jump(MatchMap { value, target: PENDING }));
                for (name, inner) in entries {
                    let field = self.builder.text(&name.text);
                    fails.push(self.jump(MatchKey { map: value, key: field, target: PENDING }));
                    self.part(
                        |to| GetField { to, object: value, field },
                        |this, entry| match inner {
                            Some(inner) => this.pattern(inner, entry, fails),
                            None => this.binder(name.span, entry),
                        },
                    );
                }
            }
        }
    }

    fn expression_pattern(&mut self, id: ExprId, value: Register, fails: &mut Jumps) {
        let span = self.tree[id].span;
        self.node(span, |this| match &this.tree[id].kind {
            ExprKind::Name(_) if this.names.reference(id).is_none() => this.binder(span, value),
            ExprKind::Call { callee, arguments, .. }
                if this.names.is_variant_pattern(id)
                    && let Some(Constructor { tag: Some(tag), fields }) =
                        this.known_constructor(*callee)
                    && fields.len() == arguments.len() =>
            {
                fails.push(this.match_tag(value, &tag));
                for (field, argument) in fields.into_iter().zip(arguments) {
                    this.field_pattern(argument.value, value, field, fails);
                }
            }
            ExprKind::Call { callee, arguments, .. } if this.names.is_variant_pattern(id) => {
                let variant = this.operand(*callee);
                let count = this.count(arguments.len());
                fails.push(this.jump(MatchVariant { value, variant, target: PENDING }));
                // With no fields, the one instruction still checks their number.
                for position in 0..count.max(1) {
                    let field = arguments.get(usize::from(position));
                    this.part(
                        |to| VariantField { to, value, variant, position, count },
                        |this, part| {
                            field
                                .iter()
                                .for_each(|it| this.expression_pattern(it.value, part, fails))
                        },
                    );
                }
            }
            ExprKind::Member { .. }
                if let Some(Constructor { tag: Some(tag), .. }) = this.known_constructor(id) =>
            {
                fails.push(this.match_tag(value, &tag));
            }
            ExprKind::Member { .. } => {
                let variant = this.operand(id);
                fails.push(this.jump(MatchVariant { value, variant, target: PENDING }));
            }
            _ => fails.push(this.compare(value, Comparison::Equal, id, false)),
        });
    }

    fn match_tag(&mut self, value: Register, tag: &str) -> usize {
        let tag = self.builder.text(tag);
        self.jump(MatchTag { value, tag, target: PENDING })
    }

    fn field_pattern(&mut self, pattern: ExprId, object: Register, name: &str, fails: &mut Jumps) {
        let field = self.builder.text(name);
        let read = |to| GetField { to, object, field };
        let expression = &self.tree[pattern];
        match self.names.binding(expression.span) {
            // A binder is read straight into its variable.
            Some(variable) if matches!(expression.kind, ExprKind::Name(_)) => {
                self.briefly(|this| {
                    this.write_variable(variable, Target::Discard, |this, to| {
                        this.produce(to, read)
                    });
                })
            }
            _ => self.part(read, |this, part| this.expression_pattern(pattern, part, fails)),
        }
    }

    /// Takes a part out of the subject, for as long as `test` needs it.
    fn part(
        &mut self,
        take: impl FnOnce(Register) -> Instruction,
        test: impl FnOnce(&mut Self, Register),
    ) {
        self.briefly(|this| {
            let part = this.temporary();
            this.emit(take(part));
            test(this, part);
        });
    }

    fn binder(&mut self, name: Span, value: Register) {
        self.bind(name, Target::Discard, |this, to| this.deliver(value, to));
    }

    /// A number of parts as an operand. They fall under the limit on registers.
    fn count(&mut self, parts: usize) -> u16 {
        self.briefly(|this| this.temporaries(parts).count)
    }
}
