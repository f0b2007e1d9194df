//! The verifier: what must hold before any bytecode runs.
//!
//! Invariant: a [`Program`] has passed these checks and cannot be changed. They make it safe to
//! run, not trustworthy: anyone can edit a ceiling, and the gate still judges every effect.

use std::collections::HashSet;
use std::ops::Deref;

use super::{
    Constant, Effect, Function, Instruction, MAX_REGISTERS, Operand, Path, Root, Step, Unit,
};

/// A verified program.
#[derive(Clone, Debug, PartialEq)]
pub struct Program(Unit);

/// Why bytecode was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("damaged bytecode: {0}")]
pub struct VerifyError(String);

impl Program {
    /// Checks every operand, jump and direct effect.
    pub fn verify(unit: Unit) -> Result<Self, VerifyError> {
        tables(&unit).map_err(|fault| VerifyError(fault.into()))?;
        for (number, function) in unit.functions.iter().enumerate() {
            let verified = Verifier { unit: &unit, function }.function();
            verified.map_err(|fault| VerifyError(format!("{fault} in function {number}")))?;
        }
        Ok(Self(unit))
    }
}

impl Deref for Program {
    type Target = Unit;

    #[inline]
    fn deref(&self) -> &Unit {
        &self.0
    }
}

type Verdict = Result<(), &'static str>;

fn ensure(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}

fn has<T>(table: &[T], index: u32) -> bool {
    (index as usize) < table.len()
}

fn tables(unit: &Unit) -> Verdict {
    ensure(!unit.files.is_empty(), "no entry file")?;
    let mut starts = unit.files.iter().map(|file| &file.body).chain(&unit.tests);
    let takes_nothing = |&start: &u32| {
        unit.functions.get(start as usize).is_some_and(|function| function.parameters.is_empty())
    };
    ensure(starts.all(takes_nothing), "a file or test with no body")?;
    let mut exports = unit.files.iter().flat_map(|file| &file.exports);
    ensure(exports.all(|export| has(&unit.globals, export.global)), "an unknown export")?;
    let mut names = unit.shapes.iter().flatten().chain(&unit.globals);
    ensure(names.all(|&name| has(&unit.texts, name)), "an unknown name")?;
    let is_distinct = |shape: &Vec<u32>| {
        let keys: HashSet<_> = shape.iter().map(|&key| unit.texts.get(key as usize)).collect();
        keys.len() == shape.len()
    };
    ensure(unit.shapes.iter().all(is_distinct), "a repeated key")?;
    let has_a_base = |constant: &Constant| match constant {
        Constant::Big { radix, .. } => matches!(radix, 2 | 8 | 10 | 16),
        _ => true,
    };
    ensure(unit.constants.iter().all(has_a_base), "a number in an unknown base")
}

struct Verifier<'a> {
    unit: &'a Unit,
    function: &'a Function,
}

impl Verifier<'_> {
    fn function(&self) -> Verdict {
        let function = self.function;
        let frame = function.parameters.len() + 1..=MAX_REGISTERS;
        ensure(frame.contains(&function.registers.into()), "a frame of the wrong size")?;
        ensure(has(&self.unit.files, function.file), "an unknown file")?;
        ensure(function.sites.len() == function.code.len(), "missing positions")?;
        ensure(function.code.last().is_some_and(|last| !last.falls_through()), "no ending")?;
        function.paths.iter().try_for_each(|path| self.path(path))?;
        function.effects.iter().try_for_each(|effect| self.effect(effect))?;
        for (position, (&instruction, site)) in
            function.code.iter().zip(&function.sites).enumerate()
        {
            self.instruction(position, instruction)?;
            if site.handler.is_some() {
                let handler = function.handler_at(position).ok_or("an unknown handler")?;
                self.forward(position, handler.target)?;
                self.register(handler.message)?;
            }
        }
        Ok(())
    }

    fn instruction(&self, position: usize, mut instruction: Instruction) -> Verdict {
        let mut verdict = Ok(());
        instruction.operands(|operand| verdict = verdict.and(self.operand(position, operand)));
        verdict?;
        match instruction {
            Instruction::CallDirect { arguments, function, .. } => {
                let callee = self.unit.functions.get(function as usize);
                let fits = callee.is_some_and(|it| it.parameters.len() == arguments.count.into());
                ensure(fits && arguments.start > 0, "a direct call with the wrong arguments")
            }
            Instruction::CallBuiltin { arguments, builtin, .. } => {
                let fits = builtin.entry().arity.allows(arguments.count.into());
                ensure(fits, "a builtin call with the wrong arguments")
            }
            Instruction::StoreCall { arguments, builtin, .. } => {
                let fits = builtin.entry().arity.allows(arguments.count.into());
                ensure(fits && arguments.count > 0, "a builtin call with the wrong arguments")
            }
            Instruction::StoreConcat { parts: operands, .. }
            | Instruction::StoreDifference { right: operands, .. }
            | Instruction::StoreSum { operands, .. } => {
                ensure(operands.count > 0, "a store of nothing")
            }
            Instruction::Call { callee_and_arguments, .. }
            | Instruction::CallNamed { callee_and_arguments, .. } => {
                ensure(callee_and_arguments.count > 0, "a call of nothing")
            }
            _ => Ok(()),
        }
    }

    fn operand(&self, position: usize, operand: Operand) -> Verdict {
        let unit = self.unit;
        let function = self.function;
        match operand {
            Operand::Read(&mut register) | Operand::Write(&mut register) => self.register(register),
            Operand::Source(source) => self.register(source.register()),
            Operand::Reads(registers) => {
                ensure(registers.range().end <= function.registers.into(), "an unknown register")
            }
            Operand::Forward(&mut target) => self.forward(position, target),
            Operand::Backward(&mut target) => ensure(has(&function.code, target), "a stray jump"),
            Operand::Constant(&mut at) => ensure(has(&unit.constants, at), "an unknown constant"),
            Operand::Text(&mut at) => ensure(has(&unit.texts, at), "an unknown text"),
            Operand::Shape(&mut at) => ensure(has(&unit.shapes, at), "an unknown shape"),
            Operand::Global(&mut at) => ensure(has(&unit.globals, at), "an unknown global"),
            Operand::Function(&mut at) => ensure(has(&unit.functions, at), "an unknown function"),
            Operand::File(&mut at) => ensure(has(&unit.files, at), "an unknown file"),
            Operand::Path(&mut at) => ensure(has(&function.paths, at), "an unknown path"),
            Operand::Effect(&mut at) => ensure(has(&function.effects, at), "an unlisted effect"),
            Operand::Builtin(builtin) => {
                ensure(builtin.entry().effects.is_empty(), "an effect with no annotation")
            }
            Operand::Change(_)
            | Operand::Count(_)
            | Operand::Int(_)
            | Operand::Float(_)
            | Operand::Bool(_) => Ok(()),
        }
    }

    /// Only loops may go backward, since only they cost fuel.
    fn forward(&self, position: usize, target: u32) -> Verdict {
        ensure(target as usize > position && has(&self.function.code, target), "a stray jump")
    }

    fn register(&self, register: u16) -> Verdict {
        ensure(register < self.function.registers, "an unknown register")
    }

    fn path(&self, path: &Path) -> Verdict {
        match path.root {
            Root::Register(register) | Root::Cell(register) => self.register(register)?,
            Root::Global(global) => ensure(has(&self.unit.globals, global), "an unknown global")?,
        }
        path.steps.iter().try_for_each(|step| match *step {
            Step::Field(text) => ensure(has(&self.unit.texts, text), "an unknown text"),
            Step::Index(register) => self.register(register),
        })
    }

    fn effect(&self, effect: &Effect) -> Verdict {
        ensure(has(&self.unit.shapes, effect.names), "an unknown shape")?;
        let declared = effect.builtin.entry().effects.iter().map(|each| each.capability);
        let annotated = effect.uses.iter().map(|(capability, _)| *capability);
        ensure(declared.eq(annotated), "an effect annotated with the wrong capability")
    }
}
