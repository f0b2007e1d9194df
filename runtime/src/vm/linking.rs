//! A program's functions, joined into the form that the instruction loop reads.
//!
//! All instructions lie in one array whose length is a power of two. So a masked position needs no
//! bounds check, and a jump, a call or a return only sets that position.

use synsema_bytecode::Program;
use synsema_bytecode::code::{self, Function, Instruction, Operand, Register, Root};

use super::tables::Literal;

pub(super) struct Linked<'p> {
    /// Its jumps and paths count from the start of the program, and not of their function.
    pub(super) code: Vec<Instruction>,
    pub(super) entries: Vec<Entry<'p>>,
    pub(super) paths: Vec<Path>,
}

/// A function, and where its code starts.
#[derive(Clone, Copy)]
pub(super) struct Entry<'p> {
    pub(super) function: &'p Function,
    pub(super) start: u32,
}

/// A place such as `a.b[i]`.
pub(super) struct Path {
    pub(super) root: Root,
    pub(super) steps: Box<[Step]>,
}

pub(super) enum Step {
    /// Each has its own memory of where the key was found.
    Field(Literal),
    Index(Register),
}

impl<'p> Linked<'p> {
    pub(super) fn of(program: &'p Program, literal: impl Fn(u32) -> Literal) -> Self {
        let length: usize = program.functions.iter().map(|function| function.code.len()).sum();
        let length = length.next_power_of_two();
        let code = Vec::with_capacity(length);
        let mut linked = Self { code, entries: Vec::new(), paths: Vec::new() };
        for function in &program.functions {
            linked.add(function, &literal);
        }
        // The verifier has seen that no function runs or jumps past its end, so this never runs.
        linked.code.resize(length, Instruction::LeaveSandbox {});
        linked
    }

    fn add(&mut self, function: &'p Function, literal: &impl Fn(u32) -> Literal) {
        let start = self.code.len() as u32;
        let first_path = self.paths.len() as u32;
        self.entries.push(Entry { function, start });
        for mut instruction in function.code.iter().copied() {
            instruction.operands(|operand| match operand {
                Operand::Forward(target) | Operand::Backward(target) => *target += start,
                Operand::Path(path) => *path += first_path,
                _ => {}
            });
            self.code.push(instruction);
        }
        for path in &function.paths {
            let steps = path.steps.iter().map(|&step| match step {
                code::Step::Field(name) => Step::Field(literal(name)),
                code::Step::Index(key) => Step::Index(key),
            });
            self.paths.push(Path { root: path.root, steps: steps.collect() });
        }
    }
}
