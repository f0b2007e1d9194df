//! The kinds of operand, by what an instruction does with them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::catalog::Builtin;

/// The most registers that one function may use.
pub const MAX_REGISTERS: usize = 1 << 15;

/// A slot of the running function's frame. Register 0 holds the closure, and parameters follow.
pub type Register = u16;

/// Consecutive registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registers {
    /// The first.
    pub start: Register,
    /// How many.
    pub count: u16,
}

impl Registers {
    /// Their positions in the frame.
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        usize::from(self.start)..usize::from(self.start) + usize::from(self.count)
    }
}

/// A register whose value is kept somewhere else: copied, or moved if nothing reads it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source(u16);

impl Source {
    const LAST_USE: u16 = MAX_REGISTERS as u16;

    /// The register.
    #[inline(always)]
    pub fn register(self) -> Register {
        self.0 & !Self::LAST_USE
    }

    /// Whether the value may be moved.
    #[inline(always)]
    pub fn is_last_use(self) -> bool {
        self.0 & Self::LAST_USE != 0
    }

    /// Allows the move.
    pub fn mark_last_use(&mut self) {
        self.0 |= Self::LAST_USE;
    }
}

impl From<Register> for Source {
    fn from(register: Register) -> Self {
        Self(register)
    }
}

/// What [`Store`](super::Instruction::Store) does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    /// The one operand takes the place's value.
    Replace,
    /// `append(place, operand)`.
    Append,
    /// `place + operand + operand …`.
    Add,
    /// `append(first, second)`, in place if the place still holds `first`.
    AppendToFirst,
    /// `first + second + …`, in place if the place still holds `first`.
    AddToFirst,
}

/// One operand of an instruction, with its role.
#[derive(Debug)]
pub enum Operand<'a> {
    /// A register that is read, and perhaps changed.
    Read(&'a mut Register),
    /// A register that is read for the last time or copied.
    Source(&'a mut Source),
    /// A register whose old value does not matter.
    Write(&'a mut Register),
    /// Registers that are read, and perhaps emptied.
    Reads(&'a mut Registers),
    /// A later instruction.
    Forward(&'a mut u32),
    /// Any instruction; going there costs fuel.
    Backward(&'a mut u32),
    /// One of the program's constants.
    Constant(&'a mut u32),
    /// One of the program's texts.
    Text(&'a mut u32),
    /// One of the program's lists of keys.
    Shape(&'a mut u32),
    /// One of the program's globals.
    Global(&'a mut u32),
    /// One of the program's functions.
    Function(&'a mut u32),
    /// One of the program's files.
    File(&'a mut u32),
    /// One of the function's paths.
    Path(&'a mut u32),
    /// One of the function's effects.
    Effect(&'a mut u32),
    /// A builtin with no effect.
    Builtin(&'a mut Builtin),
    /// A kind of update.
    Change(&'a mut Change),
    /// A position or a count.
    Count(&'a mut u16),
    /// A small integer.
    Int(&'a mut i32),
    /// A float, as its little-endian bytes.
    Float(&'a mut [u8; 8]),
    /// A truth value.
    Bool(&'a mut bool),
}
