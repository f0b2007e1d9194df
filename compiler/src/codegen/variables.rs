//! Where each variable lives, and how it is read and written.

use synsema_bytecode::catalog::elsewhere;
use synsema_bytecode::code::Instruction::*;
use synsema_bytecode::code::{Constant, Register, Root};
use synsema_grammar::ast::{Block, ExprId, Span};

use super::generator::{Generator, Jumps, PENDING, Target};
use crate::resolve::{Meaning, Variable, VariableId};

/// A file's further variables are globals, which keeps its top level in a narrow window.
const MAX_FILE_REGISTERS: Register = 100;

#[derive(Clone, Copy)]
pub(super) enum Storage {
    /// Only this function's own statements can change it, and never in the middle of an expression.
    Register(Register),
    /// In the cell that a register holds, because a closure shares it.
    Cell(Register),
    Global(u32),
    /// A copy in the running closure, of a variable that never changes.
    Captured(u16),
    /// A cell in the running closure.
    Shared(u16),
}

/// Whether closures must share the variable, instead of copying its value when they are made.
pub(super) fn needs_cell(variable: &Variable) -> bool {
    variable.is_captured && (variable.is_rebound || variable.may_be_unbound)
}

impl Generator<'_> {
    /// Gives a place to each variable of the block's scope that has none yet.
    pub(super) fn open_scope(&mut self, block: &Block) {
        for &id in self.names.scope(block) {
            let variable = &self.names[id];
            let is_reached_from_afar = variable.is_captured || variable.is_exported;
            let is_global = variable.is_file_level
                && (is_reached_from_afar || self.next_register > MAX_FILE_REGISTERS);
            if is_global || self.storage.contains_key(&id) {
                continue;
            }
            let to = self.temporary();
            if variable.may_be_unbound || needs_cell(variable) {
                self.emit(LoadUnbound { to });
            }
            self.house(id, to);
        }
    }

    /// Makes a register, which holds a value, the variable that the name at `name` binds.
    pub(super) fn adopt(&mut self, name: Span, register: Register) {
        if let Some(id) = self.names.binding(name) {
            self.house(id, register);
        }
    }

    fn house(&mut self, id: VariableId, register: Register) {
        if needs_cell(&self.names[id]) {
            self.emit(NewCell { variable: register });
            self.storage.insert(id, Storage::Cell(register));
        } else {
            self.storage.insert(id, Storage::Register(register));
        }
    }

    pub(super) fn storage_of(&mut self, id: VariableId) -> Storage {
        self.storage.get(&id).copied().unwrap_or_else(|| Storage::Global(self.global(id)))
    }

    pub(super) fn global(&mut self, id: VariableId) -> u32 {
        self.builder.global(self.file_index, id, &self.names[id].name)
    }

    /// The variable that an expression certainly names.
    pub(super) fn variable_named(&self, expression: ExprId) -> Option<VariableId> {
        match self.names.certain(expression)? {
            Meaning::Variable(id) => Some(id),
            _ => None,
        }
    }

    /// The register that an expression certainly names.
    pub(super) fn register_named(&self, expression: ExprId) -> Option<Register> {
        match self.storage.get(&self.variable_named(expression)?)? {
            Storage::Register(register) => Some(*register),
            _ => None,
        }
    }

    pub(super) fn read_variable(&mut self, id: VariableId, target: Target) {
        match self.storage_of(id) {
            Storage::Register(register) => self.deliver(register, target),
            Storage::Cell(cell) => self.produce(target, |to| LoadCell { to, cell }),
            Storage::Global(global) => self.produce(target, |to| LoadGlobal { to, global }),
            Storage::Captured(capture) => self.produce(target, |to| LoadCapture { to, capture }),
            Storage::Shared(capture) => self.produce(target, |to| LoadShared { to, capture }),
        }
    }

    /// Writes the value that `compute` sends to the target it is given, and passes it on to `result`.
    pub(super) fn write_variable(
        &mut self,
        id: VariableId,
        result: Target,
        compute: impl FnOnce(&mut Self, Target),
    ) {
        let storage = self.storage_of(id);
        if let Storage::Register(register) = storage {
            compute(self, Target::Variable(register));
            return self.deliver(register, result);
        }
        let value = self.temporary();
        compute(self, Target::Temporary(value));
        let from = value.into();
        match storage {
            Storage::Cell(cell) => self.emit(StoreCell { cell, from }),
            Storage::Global(global) => self.emit(StoreGlobal { global, from }),
            Storage::Shared(capture) => self.emit(StoreShared { capture, from }),
            // Nothing writes a variable that is captured by copy.
            Storage::Register(_) | Storage::Captured(_) => {}
        }
        self.deliver(value, result);
    }

    /// `write_variable`, for the variable that the name at `name` binds.
    pub(super) fn bind(
        &mut self,
        name: Span,
        result: Target,
        compute: impl FnOnce(&mut Self, Target),
    ) {
        if let Some(id) = self.names.binding(name) {
            self.write_variable(id, result, compute);
        }
    }

    /// The variable as the start of a path.
    pub(super) fn root_of(&mut self, id: VariableId) -> Root {
        let load = |this: &mut Self, capture| {
            let to = this.temporary();
            this.emit(LoadCapture { to, capture });
            to
        };
        match self.storage_of(id) {
            Storage::Register(register) => Root::Register(register),
            Storage::Cell(cell) => Root::Cell(cell),
            Storage::Global(global) => Root::Global(global),
            Storage::Captured(capture) => Root::Register(load(self, capture)),
            Storage::Shared(capture) => Root::Cell(load(self, capture)),
        }
    }

    /// Reads a name: the first of its variables that is bound, or else its certain meaning.
    pub(super) fn name(&mut self, expression: ExprId, name: &str, target: Target) {
        let Some(reference) = self.names.reference(expression) else {
            return self.meaning(Meaning::Unknown, name, target);
        };
        if let Some(meaning) = reference.certain() {
            return self.meaning(meaning, name, target);
        }
        let value = self.workspace(target);
        let mut found = Jumps::new();
        for &variable in &reference.maybe {
            self.read_variable(variable, Target::Temporary(value));
            found.push(self.jump(JumpIfBound { value, when: true, target: PENDING }));
        }
        self.meaning(reference.otherwise, name, Target::Temporary(value));
        self.land(found);
        self.deliver(value, target);
    }

    fn meaning(&mut self, meaning: Meaning, name: &str, target: Target) {
        match meaning {
            Meaning::Variable(variable) => self.read_variable(variable, target),
            Meaning::Builtin(builtin) => self.constant(Constant::Builtin(builtin), target),
            Meaning::Constant(number) => self.float(number, target),
            Meaning::Unknown => self.raise(&match elsewhere::lookup(name) {
                Some(unsupported) => unsupported.to_string(),
                None => format!("Undefined variable: '{name}'"),
            }),
        }
    }
}
