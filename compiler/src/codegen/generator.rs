//! The state of compiling one function: its code, its registers and its open jumps.
//!
//! Invariant: registers are handed out as a stack. All above the newest are free, so a callee's
//! frame can start at its arguments.

use foldhash::HashMap;
use synsema_bytecode::code::{
    Function, Instruction, Liveness, MAX_REGISTERS, Operand, Register, Registers, Site,
};
use synsema_grammar::ast::{Span, Tree};

use super::control::OpenLoop;
use super::unit::UnitBuilder;
use super::variables::Storage;
use crate::depth::Depth;
use crate::resolve::{FunctionId, Resolution, VariableId};
use crate::{Project, ProjectFile};

pub(super) struct Generator<'a> {
    pub(super) project: &'a Project,
    pub(super) file_index: usize,
    pub(super) file: &'a ProjectFile,
    pub(super) tree: &'a Tree,
    pub(super) names: &'a Resolution,
    pub(super) builder: &'a mut UnitBuilder,
    pub(super) function: Function,
    pub(super) storage: HashMap<VariableId, Storage>,
    pub(super) next_register: Register,
    /// Whether `give` has a task to leave.
    pub(super) is_task: bool,
    /// Whether the host is shown each value that the function gives.
    pub(super) checks_result: bool,
    pub(super) loops: Vec<OpenLoop>,
    pub(super) handler: Option<u32>,
    pub(super) sandboxes: u16,
    /// What an error in the next instruction points at.
    span: Span,
    depth: Depth,
}

/// Where a value goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Discard,
    /// Only the last instruction may write it: the expression may read it, or fail half way.
    Variable(Register),
    /// It may also hold values on the way.
    Temporary(Register),
    Return,
}

/// The positions of forward jumps that wait for their target.
pub(super) type Jumps = Vec<usize>;

/// The target of a jump that has not landed.
pub(super) const PENDING: u32 = u32::MAX;

impl<'a> Generator<'a> {
    pub(super) fn new(
        project: &'a Project,
        file_index: usize,
        file: &'a ProjectFile,
        builder: &'a mut UnitBuilder,
    ) -> Self {
        Self {
            project,
            file_index,
            file,
            tree: file.tree(),
            names: file.resolution(),
            builder,
            function: Function { file: file_index as u32, registers: 1, ..Function::default() },
            storage: HashMap::default(),
            next_register: 1,
            is_task: false,
            checks_result: false,
            loops: Vec::new(),
            handler: None,
            sandboxes: 0,
            span: Span::default(),
            depth: Depth::default(),
        }
    }

    /// The generator of a function that is written inside this one.
    pub(super) fn inner(&mut self) -> Generator<'_> {
        let fresh = Generator::new(self.project, self.file_index, self.file, self.builder);
        Generator { span: self.span, depth: self.depth, ..fresh }
    }

    /// Stores the function in the unit, and gives its number.
    pub(super) fn finish(mut self, id: FunctionId) -> u32 {
        self.deliver_nothing(Target::Return);
        Liveness::mark_last_uses(&mut self.function);
        let number = self.builder.function(self.file_index, id);
        if let Some(slot) = self.builder.unit.functions.get_mut(number as usize) {
            *slot = self.function;
        }
        number
    }

    /// Compiles one node of the tree, and frees the registers that it took.
    pub(super) fn node<T>(&mut self, span: Span, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let registers = self.next_register;
        let result = self.depth.enter().run(|| inside(self));
        self.depth.leave();
        self.span = outer;
        self.next_register = registers;
        result
    }

    /// Frees the registers that `inside` takes.
    pub(super) fn briefly<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.node(self.span, inside)
    }

    pub(super) fn emit(&mut self, instruction: Instruction) {
        let position = self.file.lines().position(self.span.start);
        let site = Site { line: position.line, column: position.column, handler: self.handler };
        self.function.code.push(instruction);
        self.function.sites.push(site);
    }

    pub(super) fn here(&self) -> u32 {
        self.function.code.len() as u32
    }

    /// Emits a jump whose target is [`PENDING`].
    pub(super) fn jump(&mut self, instruction: Instruction) -> usize {
        self.emit(instruction);
        self.function.code.len() - 1
    }

    pub(super) fn skip(&mut self) -> usize {
        self.jump(Instruction::Jump { target: PENDING })
    }

    /// Points the jumps at the next instruction.
    pub(super) fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            let Some(instruction) = self.function.code.get_mut(jump) else { continue };
            instruction.operands(|operand| {
                if let Operand::Forward(target) = operand {
                    *target = here;
                }
            });
        }
    }

    pub(super) fn temporary(&mut self) -> Register {
        self.temporaries(1).start
    }

    pub(super) fn temporaries(&mut self, count: usize) -> Registers {
        let start = self.next_register;
        if usize::from(start) + count > MAX_REGISTERS {
            self.builder.too_large.get_or_insert((self.file_index, self.span));
            return Registers { start: 0, count: 0 };
        }
        self.next_register += count as u16;
        self.function.registers = self.function.registers.max(self.next_register);
        Registers { start, count: count as u16 }
    }

    /// Lets `write` leave a value in a register, and sends it on to the target.
    pub(super) fn produce(&mut self, target: Target, write: impl FnOnce(Register) -> Instruction) {
        let to = match target {
            Target::Variable(to) | Target::Temporary(to) => to,
            Target::Discard | Target::Return => self.temporary(),
        };
        self.emit(write(to));
        self.deliver(to, target);
    }

    /// A register that may be written many times before its value is delivered to the target.
    pub(super) fn workspace(&mut self, target: Target) -> Register {
        match target {
            Target::Temporary(register) => register,
            _ => self.temporary(),
        }
    }

    pub(super) fn deliver(&mut self, from: Register, target: Target) {
        match target {
            Target::Variable(to) | Target::Temporary(to) if to != from => {
                self.emit(Instruction::Copy { to, from: from.into() });
            }
            Target::Return => {
                self.leave_sandboxes(0);
                if self.checks_result {
                    self.emit(Instruction::CheckResult { value: from });
                }
                self.emit(Instruction::Return { from: from.into() });
            }
            _ => {}
        }
    }

    pub(super) fn deliver_nothing(&mut self, target: Target) {
        if target != Target::Discard {
            self.produce(target, |to| Instruction::LoadNothing { to });
        }
    }

    /// Ends the open sandboxes but for the outermost `kept`, on the way out of them.
    pub(super) fn leave_sandboxes(&mut self, kept: u16) {
        (kept..self.sandboxes).for_each(|_| self.emit(Instruction::LeaveSandbox {}));
    }

    /// Raises an error when this point is reached.
    pub(super) fn raise(&mut self, message: &str) {
        let text = self.builder.text(message);
        let message = self.temporary();
        self.emit(Instruction::LoadText { to: message, text });
        self.emit(Instruction::Raise { message });
    }
}

/// Each of the registers.
pub(super) fn each_of(registers: Registers) -> std::ops::Range<Register> {
    registers.start..registers.start + registers.count
}
