//! Branches, loops, `try` and `sandbox`, and the ways out of them.

use synsema_bytecode::catalog::{Builtin, CollectionsBuiltin};
use synsema_bytecode::code::Instruction::{self, *};
use synsema_bytecode::code::{Handler, Register, Registers};
use synsema_grammar::ast::{Argument, Block, ExprId, Name, Span, StmtId};

use super::generator::{Generator, Jumps, PENDING, Target};
use super::unit::push;

/// A loop whose body is being compiled.
pub(super) struct OpenLoop {
    stops: Jumps,
    /// How many sandboxes are open around it.
    sandboxes: u16,
}

impl Generator<'_> {
    pub(super) fn when(
        &mut self,
        branches: &[(ExprId, Block)],
        otherwise: Option<&[StmtId]>,
        target: Target,
    ) {
        let has_ending = otherwise.is_some() || target != Target::Discard;
        let mut done = Jumps::new();
        for (position, (condition, block)) in branches.iter().enumerate() {
            let fails = self.jump_if(*condition, false);
            self.block(block, target);
            if has_ending || position + 1 < branches.len() {
                done.push(self.skip());
            }
            self.land(fails);
        }
        self.block(otherwise.unwrap_or_default(), target);
        self.land(done);
    }

    /// Compiles a loop, whose value is that of its last turn.
    pub(super) fn repeat(&mut self, target: Target, turns: impl FnOnce(&mut Self, Target)) {
        let last = (target != Target::Discard).then(|| self.workspace(target));
        let turn = last.map_or(Target::Discard, Target::Temporary);
        self.deliver_nothing(turn);
        self.loops.push(OpenLoop { stops: Jumps::new(), sandboxes: self.sandboxes });
        turns(self, turn);
        let stops = self.loops.pop().map(|open| open.stops);
        self.land(stops.unwrap_or_default());
        last.into_iter().for_each(|last| self.deliver(last, target));
    }

    pub(super) fn while_loop(&mut self, condition: ExprId, body: &Block, turn: Target) {
        let start = self.here();
        let fails = self.jump_if(condition, false);
        // The last turn's value would make this turn's writes copy it.
        self.deliver_nothing(turn);
        self.block(body, turn);
        self.emit(Loop { target: start });
        self.land(fails);
    }

    pub(super) fn each(&mut self, name: &Name, collection: ExprId, body: &Block, turn: Target) {
        let variable = self.temporary();
        let mut next_turn = match self.builtin_call(collection) {
            Some((
                Builtin::Collections(CollectionsBuiltin::Range),
                bounds @ ([_] | [_, _] | [_, _, _]),
            )) => self.start_range(bounds, variable),
            _ => {
                let held = self.temporary();
                let position = self.temporary();
                self.expression(collection, Target::Temporary(held));
                self.emit(EachStart { collection: held, position });
                EachNext { collection: held, position, variable, target: PENDING }
            }
        };
        let first_turn = self.skip();
        if let EachNext { target, .. } | CountNext { target, .. } | RangeNext { target, .. } =
            &mut next_turn
        {
            *target = self.here();
        }
        self.adopt(name.span, variable);
        self.deliver_nothing(turn);
        self.scoped_block(body, turn);
        self.land([first_turn]);
        self.emit(next_turn);
    }

    /// Gives the instruction that starts each turn.
    fn start_range(&mut self, given: &[Argument], variable: Register) -> Instruction {
        let start = self.next_register;
        if given.len() == 1 {
            self.produce(Target::Discard, |to| LoadInt { to, value: 0 });
        }
        self.arguments(given);
        let bounds = Registers { start, count: self.next_register - start };
        self.emit(RangeStart { bounds });
        match given.len() {
            3 => RangeNext { bounds, variable, target: PENDING },
            _ => CountNext { next: start, end: start + 1, variable, target: PENDING },
        }
    }

    pub(super) fn stop(&mut self, operand: Option<ExprId>) {
        operand.into_iter().for_each(|operand| self.expression(operand, Target::Discard));
        let Some(mut open) = self.loops.pop() else { return self.abort("`stop` outside a loop") };
        self.leave_sandboxes(open.sandboxes);
        open.stops.push(self.skip());
        self.loops.push(open);
    }

    pub(super) fn give(&mut self, value: Option<ExprId>) {
        let target = if self.is_task { Target::Return } else { Target::Discard };
        match value {
            Some(value) => self.expression(value, target),
            None => self.deliver_nothing(target),
        }
        if !self.is_task {
            self.abort("`give` outside a task");
        }
    }

    fn abort(&mut self, message: &str) {
        let message = self.builder.text(message);
        self.emit(Abort { message });
    }

    pub(super) fn try_block(&mut self, body: &Block, name: Span, recover: &Block, target: Target) {
        let message = self.temporary();
        let handler = Handler { target: PENDING, message, sandboxes: self.sandboxes };
        let number = push(&mut self.function.handlers, handler);
        let outer = self.handler.replace(number);
        self.block(body, target);
        self.handler = outer;
        let done = self.skip();
        let handler = Handler { target: self.here(), ..handler };
        if let Some(slot) = self.function.handlers.get_mut(number as usize) {
            *slot = handler;
        }
        self.adopt(name, message);
        self.scoped_block(recover, target);
        self.land([done]);
    }

    pub(super) fn sandbox(&mut self, under: Option<ExprId>, inside: impl FnOnce(&mut Self)) {
        let enter =
            under.map_or(EnterSandbox {}, |map| EnterSandboxUnder { map: self.operand(map) });
        self.emit(enter);
        self.sandboxes += 1;
        inside(self);
        self.sandboxes -= 1;
        self.emit(LeaveSandbox {});
    }
}
